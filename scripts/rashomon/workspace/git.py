"""Running git. Only features of Git 2.5 are used."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rashomon.errors import UserError
from rashomon.system.git_variables import LOCATION_VARIABLES
from rashomon.system.process import capture


class GitError(UserError):
    pass


@dataclass(frozen=True)
class Git:
    """Git, bound to a folder and an environment."""

    folder: Path
    env: Mapping[str, str] = field(repr=False)

    def __call__(self, *args: str, stdin: bytes = b"") -> bytes:
        try:
            done = subprocess.run(
                ["git", *args],
                cwd=self.folder,
                env=self.env,
                input=stdin,
                capture_output=True,
                start_new_session=True,  # Ctrl-C must not look like a failure of git
            )
        except FileNotFoundError as error:
            if error.filename == "git":
                raise UserError("git is not on PATH. Install Git 2.5 or newer.") from error
            raise GitError(f"the folder {self.folder} is gone") from error
        if done.returncode:
            raise GitError(f"git {args[0]} failed: {done.stderr.decode('utf-8', 'replace').strip()[-500:]}")
        return done.stdout

    def with_env(self, **variables: str) -> Git:
        return Git(self.folder, {**self.env, **variables})

    def line(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self(*args, stdin=stdin)).rstrip("\r\n")

    def records(self, *args: str, stdin: bytes = b"") -> list[str]:
        """The output of a command that was given -z."""
        return os.fsdecode(self(*args, stdin=stdin)).split("\0")[:-1]

    def resolve(self, revision: str) -> str | None:
        try:
            return None if revision.startswith("-") else self.line("rev-parse", "--verify", "-q", revision)
        except GitError:
            return None

    def path(self, name: str) -> Path:
        """Where this repository keeps `name`, such as objects, also in a linked worktree."""
        return (self.folder / self.line("rev-parse", "--git-path", name)).resolve()


def nul_joined(names: Iterable[str]) -> bytes:
    """The input of a command that is given -z."""
    return b"".join(os.fsencode(name) + b"\0" for name in names)


def literal_pattern(path: str) -> str:
    """The line of an ignore file that matches this path and no other."""
    return re.sub(r"([*?\[\\])", r"\\\1", path)


def git_version() -> tuple[int, ...]:
    """Such as (2, 39). Empty if git does not run."""
    return tuple(map(int, re.findall(r"\d+", capture(["git", "--version"]) or "")[:2]))


def user_git(folder: Path) -> Git:
    """For reading the user's repository, with the user's configuration."""
    env = {name: value for name, value in os.environ.items() if name not in LOCATION_VARIABLES}
    return Git(folder, {**env, "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"})


def private_git(folder: Path, git_dir: Path) -> Git:
    """For our own repositories. No configuration of the user's applies: no hook, filter or signing."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "XDG_"))}
    for role in ("AUTHOR", "COMMITTER"):
        env.update({f"GIT_{role}_NAME": "Developer", f"GIT_{role}_EMAIL": "developer@example.com"})
    env.update(HOME=str(git_dir), GIT_CONFIG_NOSYSTEM="1", GIT_LITERAL_PATHSPECS="1", LC_ALL="C")
    return Git(folder, {**env, "GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(folder)})


def find_repository(start: Path) -> Path | None:
    try:
        root = user_git(start).line("rev-parse", "--show-toplevel")
    except GitError as error:
        if "not a git repository" not in str(error):
            raise
        root = ""
    return Path(root).resolve() if root else None


def repository_root(start: Path, other_remedy: str = "") -> Path:
    if root := find_repository(start):
        return root
    remedy = f"Go to your project, or run `git init` there. {other_remedy}"
    raise UserError(f"{start} is not in a Git repository. {remedy.strip()}")
