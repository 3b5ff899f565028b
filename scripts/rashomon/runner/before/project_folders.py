"""The places on this disk where the user's project can be read, and which trials must therefore not read."""

from __future__ import annotations

import tempfile
from pathlib import Path

from rashomon.claude.settings import config_folder
from rashomon.model.task import Suite
from rashomon.store.home import HOME
from rashomon.workspace.checkout import Checkout
from rashomon.workspace.repository import history_folders


def project_folders(checkout: Checkout, suite: Suite) -> list[Path]:
    root = checkout.root
    others = history_folders(root) if (root / ".git").exists() else []
    folders = [root, *others] if checkout.is_empty_project else others
    # Making one of these unreadable, or a folder above it, would take a trial's own tools away.
    needed = (Path.home().resolve(), Path(tempfile.gettempdir()).resolve())
    folders = [folder for folder in folders if not any(path.is_relative_to(folder) for path in needed)]
    folders.append(root / HOME if checkout.is_empty_project else root)
    if any(task.start or task.hidden_tests for task in suite.tasks):
        # The fix may have been written with Claude Code, which keeps copies of the files that it edits.
        folders += config_folder().glob("file-history")
    return folders
