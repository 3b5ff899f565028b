"""The temporary folder that holds one process's trials, and cleaning up after a dead one."""

from __future__ import annotations

import json
import os
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rashomon.errors import UserError
from rashomon.system.lock import Busy, locked
from rashomon.system.reaper import end_marked, reaping

PREFIX = "worktree-rashomon-"
_OWNER = "rashomon-owner.json"
# The sandbox makes sockets in a trial's TMPDIR, and a socket's path has room for about 100 bytes.
_LONGEST_TEMP_ROOT = 36
_INHERITED = (
    "CLAUDE.md",
    "CLAUDE.local.md",
    "AGENTS.md",
    ".claude/CLAUDE.md",
    ".claude/rules",
    ".claude/skills",
)


@dataclass(frozen=True)
class Scratch:
    folder: Path
    # Short, and named unlike a trial: for the trials' TMPDIR and for the judge, who is shown its path.
    temp: Path


def temp_root(repository: Path) -> Path:
    """Claude Code reads instructions from a folder's parents, so trials need a place with none."""
    for root in (Path(tempfile.gettempdir()).resolve(), Path("/tmp").resolve()):
        above = (root, *root.parents)
        inside = repository in above and (repository / ".git").exists()
        exposed = inside or any(os.path.exists(p / name) for p in above for name in _INHERITED)
        if root.is_dir() and not exposed:
            return root
    raise UserError(
        "The temporary folder is inside the repository, or below a CLAUDE.md or .claude folder that "
        "would reach both sides. Set TMPDIR to a folder elsewhere."
    )


@contextmanager
def scratch_space(repository: Path, run: Path, keep: bool) -> Iterator[Scratch]:
    root, token = temp_root(repository), uuid.uuid4().hex[:10]
    short = (
        root if len(os.fsencode(root)) <= _LONGEST_TEMP_ROOT or os.name == "nt" else Path("/tmp").resolve()
    )
    scratch = Scratch(root / f"{PREFIX}{token}", short / f"rashomon-{uuid.uuid4().hex[:10]}")
    scratch.folder.mkdir(mode=0o700)
    try:
        with locked(scratch.folder / "lock"):
            # Written under the lock, so that `clean` never takes a folder that is just starting.
            owner = {"run": str(run), "annex": str(scratch.temp), "keep": keep}
            (scratch.folder / _OWNER).write_text(json.dumps(owner), encoding="ascii")
            scratch.temp.mkdir(mode=0o700)
            with reaping(str(scratch.folder)):
                yield scratch
    finally:
        remove_tree(scratch.temp)
        if not keep:
            remove_tree(scratch.folder)


def remove_dead(run: Path | None = None) -> list[Path]:
    """Remove the scratch folders whose process is gone: all, or those of one run that it did not keep."""
    roots = {Path(tempfile.gettempdir()).resolve()} | ({Path("/tmp").resolve()} if run else set())
    removed = []
    for folder in sorted(path for root in roots for path in root.glob(f"{PREFIX}*")):
        with suppress(Busy, OSError, ValueError, KeyError, TypeError):
            owner = json.loads((folder / _OWNER).read_bytes())
            temp = Path(owner["annex"])
            owned_by_user = not folder.is_symlink() and (
                os.name == "nt" or folder.stat().st_uid == os.getuid()
            )
            if not owned_by_user or (run and (owner["run"] != str(run) or owner["keep"])):
                continue
            with locked(folder / "lock"):
                end_marked(str(folder))
            if temp.name.startswith("rashomon-"):
                remove_tree(temp)
            remove_tree(folder)
            removed.append(folder)
    return removed


def remove_tree(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists() and not folder.is_symlink():
        # Package managers leave read-only folders behind.
        for parent, folders, files in os.walk(folder):
            for path in (Path(parent, name) for name in (*folders, *(files if os.name == "nt" else ()))):
                with suppress(OSError):
                    if not path.is_symlink():
                        path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder, ignore_errors=True)
