"""The variables by which git finds a repository."""

from __future__ import annotations

# Set by git for its hooks and aliases. Inherited, they would point our commands, or an agent's,
# at the user's repository.
LOCATION_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        "DIR",
        "WORK_TREE",
        "INDEX_FILE",
        "OBJECT_DIRECTORY",
        "ALTERNATE_OBJECT_DIRECTORIES",
        "COMMON_DIR",
        "NAMESPACE",
        "PREFIX",
    )
)
