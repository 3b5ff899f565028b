"""A small project with a past, whose tests need only the shell and Python."""

import sys

from rashomon.mining.command_template import CommandTemplate
from rashomon.mining.commits import find_changes
from rashomon.mining.options import MiningOptions
from rashomon.workspace.git import user_git

TEST = f'for file in {{tests}}; do PYTHONPATH=. {sys.executable} -S "$file" || exit 1; done'
OLD_TIDES = "def height(metres):\n    return metres\n"
FIX = "return round(metres * 3.28084, 1)"
NEW_TIDES = f"{OLD_TIDES}\n\ndef in_feet(metres):\n    {FIX}\n"
FEET_TEST = "from tides import in_feet\n\nassert in_feet(2) == 6.6\n"


def commit(world, message, files):
    """A file whose content is None is deleted."""
    world.write({name: content for name, content in files.items() if content is not None})
    for name in (name for name, content in files.items() if content is None):
        (world.repo / name).unlink()
    world.git("add", "-A")
    world.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-m", message)
    return world.git("rev-parse", "HEAD").strip()


def feet_history(world, message="Give heights in feet"):
    commit(world, "Start", {"tides.py": OLD_TIDES})
    return commit(world, message, {"tides.py": NEW_TIDES, "tests/test_feet.py": FEET_TEST})


def add_port(world, name, test_start=""):
    """A commit that adds a module and its test."""
    test = f"{test_start}\nimport {name}\n\nassert {name}.DEPTH == 4\n"
    return commit(world, f"Add {name}", {f"{name}.py": "DEPTH = 2 + 2\n", f"tests/test_{name}.py": test})


def found(world, test=TEST, **options):
    return list(find_changes(user_git(world.repo), MiningOptions(CommandTemplate(test), **options), str))
