"""One trial's worktree, in a private repository with one neutral commit."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from rashomon.claude.sandbox import PLACEHOLDERS
from rashomon.errors import UserError
from rashomon.files import real_path
from rashomon.model.snapshot import Snapshot
from rashomon.system.scratch import remove_tree
from rashomon.workspace.git import Git, GitError, literal_pattern, nul_joined, private_git
from rashomon.workspace.snapshot import borrow, lost_objects
from rashomon.workspace.trial_repository import ORIGIN, copy_objects, create, forget_reflogs, point_refs

# By-products that are no one's work, even where the project forgot to ignore them.
_CACHES = (
    *("__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", "node_modules/", ".venv/"),
    *(".DS_Store", ".cc-writes"),
)
_PLACEHOLDER_ENDINGS = tuple(f"/{name}" for name in PLACEHOLDERS)  # a killed sandbox leaves them, empty
_SUBJECT = "Initial commit"
_STAND_IN = ".rashomon-no-such-file"


@dataclass(frozen=True)
class Worktree:
    folder: Path  # holds the worktree and whatever else belongs to the trial
    snapshot: Snapshot

    @cached_property
    def path(self) -> Path:
        return self.folder / "project"

    @cached_property
    def _git(self) -> Git:
        return private_git(self.path, self.path / ".git")

    @cached_property
    def observer(self) -> Git:
        """Our own copy of the git folder. The agent may delete or reconfigure the one in the worktree."""
        return private_git(self.path, self.folder / "observer")

    @property
    def _packed(self) -> Path:
        """The snapshot's objects, kept beside the trials for all that start from it."""
        return self.folder.with_name(f"objects-{self.snapshot.tree}{self.snapshot.parent[:12]}")

    def check_out(self, objects: Path, files: Iterable[tuple[str, bytes, bool]]) -> str:
        """Lay `files` (name, content, executable) over the snapshot and commit. Returns the tree."""
        git, git_dir = self._git, self.path / ".git"
        create(git_dir, self.snapshot, self.folder.parent)
        (git_dir / "info").mkdir()
        (git_dir / "info" / "exclude").write_text("\n".join(_CACHES) + "\n", encoding="ascii")
        try:
            copy_objects(git, git_dir, self.snapshot, objects, self._packed)
            git("read-tree", self.snapshot.tree)
            # Written before any symlink exists, so that no file can land outside.
            if names := [self.write(*file) for file in files]:
                git("update-index", "--add", "--replace", "-z", "--stdin", stdin=nul_joined(names))
            tree = git.line("write-tree") if names else self.snapshot.tree
            git("checkout-index", "--all", "--force", "--index")
        except GitError as error:
            raise lost_objects(error) from error
        self._commit(tree)
        return tree

    def absorb_setup(self, first_tree: str) -> str:
        """Make what set-up changed part of the commit, so that the agent starts from a clean status."""
        tree = stage_all(self._git)
        if tree != first_tree:
            self._commit_setup(tree)
        forget_reflogs(self.path / ".git")
        return tree

    def _commit_setup(self, tree: str) -> None:
        if os.fsdecode((self.path / ".git/HEAD").read_bytes()) == f"ref: refs/heads/{self.snapshot.branch}\n":
            self._commit(tree)
        elif tree != self._git.resolve("HEAD^{tree}"):
            # The set-up made a branch for the agent to work on, which must stay ahead of the default one.
            commit = self._git.line("commit-tree", tree, "-p", "HEAD", "-m", "Set up")
            self._git("update-ref", "HEAD", commit)

    def hand_over(self, sandboxed: bool, start_folder: str = "") -> None:
        shared = (file.name for file in self._packed.glob("pack/*"))
        needless = shutil.ignore_patterns(ORIGIN, *shared)
        try:
            shutil.copytree(self.path / ".git", self.folder / "observer", symlinks=True, ignore=needless)
        except shutil.Error as error:  # it lists every file, and one reason is enough
            raise OSError(error.args[0][0][2]) from error
        borrow(self.folder / "observer" / "objects", [self._packed])
        if sandboxed:
            # They appear in each folder from the root down to the one in which the agent starts.
            start = PurePosixPath("/", literal_pattern(start_folder))
            patterns = (f"{home / name}\n" for home in (start, *start.parents) for name in PLACEHOLDERS)
            with (self.path / ".git" / "info" / "exclude").open("ab") as exclude:
                exclude.writelines(map(os.fsencode, patterns))

    def withdraw(self, folder: str) -> None:
        """Take a committed folder out of the files, the index and history alike, so that git's status stays
        as the agent left it."""
        if real_path(self.path / folder).is_relative_to(self.path):
            remove_tree(self.path / folder)
        with suppress(GitError):  # the agent may have broken its repository
            # The agent's code may have put programs in this repository, and git runs here unconfined.
            git = partial(self._git, "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
            tracked = git("ls-files", "-z", "--", folder)
            git("update-index", "--force-remove", "-z", "--stdin", stdin=tracked)
            if tree := self._git.resolve(f"HEAD:{folder}"):
                empty = self._git.line("hash-object", "-w", "-t", "tree", "--stdin")
                git("update-ref", f"refs/replace/{tree}", empty)

    def ignored_files(self) -> set[str]:
        return set(self.observer.records("ls-files", "--others", "--ignored", "--exclude-standard", "-z"))

    def read(self, name: str, limit: int) -> str | None:
        path = real_path(self.path / name)
        if not path.is_relative_to(self.path) or not path.is_file():
            return None
        with path.open("rb") as stream:
            return stream.read(limit).decode("utf-8", "replace")

    def write(self, name: str, data: bytes, executable: bool) -> str:
        path = self.path / name
        if Path(name).is_absolute() or {"..", ".git"} & {part.lower() for part in Path(name).parts}:
            raise UserError(f"Cannot place {name} in a trial: the path must stay inside the project.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        path.chmod(0o755 if executable else 0o644)
        return name

    def _commit(self, tree: str) -> None:
        parent = ["-p", self.snapshot.parent] if self.snapshot.parent else []
        commit = self._git.line("commit-tree", tree, *parent, "-m", _SUBJECT)
        point_refs(self.path / ".git", self.snapshot, commit)


def stage_all(git: Git) -> str:
    """The tree of everything in the worktree that is not ignored. Unlike `git add -A`, this takes
    the files of a repository that the agent started inside it."""
    git("add", "--update")
    opened: list[str] = []
    while True:
        new = git.records("ls-files", "--others", "--exclude-standard", "-z")
        entries = [name + _STAND_IN for name in new if name.endswith("/") and name + _STAND_IN not in opened]
        if not entries:
            break
        # Git looks inside a repository, by all the rules of what is ignored, once the index has a file there.
        blob = git.line("hash-object", "-w", "--stdin")
        records = nul_joined(f"100644 {blob}\t{entry}" for entry in entries)
        git("update-index", "--replace", "-z", "--index-info", stdin=records)
        opened += entries
    names = [
        name
        for name in new
        if not name.endswith("/")
        if not f"/{name}".endswith(_PLACEHOLDER_ENDINGS) or (git.folder / name).lstat().st_size
    ]
    if changed := nul_joined([*names, *opened]):  # the stand-ins are not on disk, so this removes them
        git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=changed)
    return git.line("write-tree")
