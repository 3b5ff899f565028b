"""What the user should know about how their checkout becomes a trial's project."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rashomon.claude.settings import configured_folder
from rashomon.files import MEGABYTE
from rashomon.model.task import Suite
from rashomon.workspace.checkout import SYMLINK, Checkout
from rashomon.workspace.repository import is_partial

HEAVY_MEGABYTES = 100
MANY_FILES = 10_000


def checkout_warnings(checkout: Checkout, suite: Suite) -> Iterator[str]:
    if checkout.is_empty_project:
        return
    if not checkout.entries:
        yield "The snapshot is empty, so trials start in a project with no files."
    yield from _heavy_uncommitted(checkout)
    if suite.history and is_partial(checkout.object_folders[0]):
        yield (
            "This is a partial clone, so commands that read old files, such as `git blame` and `git log -p`, "
            "can fail in trials. Use a full clone."
        )
    if not any(task.cwd for task in (suite.defaults, *suite.tasks)):
        yield from _started_elsewhere(checkout)


def _heavy_uncommitted(checkout: Checkout) -> Iterator[str]:
    sizes, counts = Counter[str](), Counter[str]()
    for name, entry in checkout.entries.items():
        if entry.source and entry.mode != SYMLINK:
            size = entry.source.stat().st_size
            for path in (name, *map(str, Path(name).parents)):
                sizes[path] += size
                counts[path] += 1
    heavy = sizes["."] > HEAVY_MEGABYTES * MEGABYTE
    if heavy or counts["."] > MANY_FILES:
        share = sizes if heavy else counts  # name the deepest place that holds most of it
        worst = max((p for p in share if 2 * share[p] > share["."]), key=lambda p: len(Path(p).parts))
        yield (
            f"Uncommitted files of {sizes['.'] / MEGABYTE:,.0f} MB ({counts['.']:,} in all)"
            f"{'' if worst == '.' else f', mostly {worst},'} will be kept in the run folder and copied "
            "into every trial. Add what the tasks do not need to .gitignore or .git/info/exclude."
        )


def _started_elsewhere(checkout: Checkout) -> Iterator[str]:
    here = Path.cwd()
    if here != checkout.root and here.is_relative_to(checkout.root):
        inside = here.relative_to(checkout.root)
        configured = set(map(configured_folder, checkout.entries))
        if folder := next((p for p in (inside, *inside.parents) if p.as_posix() in configured), None):
            yield (
                f"Trials start at the project's root, without the agent configuration of {folder}. "
                f"To start there, put `cwd: {folder}` in the suite."
            )
