"""A trial's surroundings: its worktree after set-up, and the agent at work in it."""

from __future__ import annotations

import os
import re
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rashomon.errors import UserError
from rashomon.files import MEGABYTE
from rashomon.host.claude import trial_flags
from rashomon.host.commands import CommandResult, run_command, shell
from rashomon.host.confinement import Confinement
from rashomon.host.git import LOCATION_VARIABLES
from rashomon.host.reaper import MARKER, end_marked
from rashomon.host.scratch import PREFIX, remove_tree
from rashomon.host.worktree import Worktree, stage_all
from rashomon.runner.claude_call import Request
from rashomon.runner.session import Session
from rashomon.store.manifest import Arm
from rashomon.store.task import Task
from rashomon.terminal_text import one_line

SETUP_SECONDS = 900.0


class SetupFailed(Exception):
    pass


@dataclass(frozen=True)
class TrialEnvironment:
    session: Session
    worktree: Worktree
    tmp: Path
    arm: Arm
    task: Task

    def prepare(self, with_setup: bool = True) -> str:
        """Check out and set up. Returns the tree that the trial's diff starts from."""
        manifest = self.session.manifest
        secrets = self.session.claude.secrets
        laid = (*manifest.shared_files, *self.task.files, *self.arm.files)
        files = [(file.path, secrets.reveal_bytes(file.data), file.executable) for file in laid]
        tree = self.worktree.check_out(self.session.run.objects, files)
        if with_setup and manifest.suite.setup:
            self._set_up("set-up", shell(manifest.suite.setup))
            tree = self.worktree.absorb_setup(tree)
        self.worktree.hand_over(manifest.settings.sandbox)
        if self.task.scaffold:
            # Not committed: a scaffold may be there to leave uncommitted work for the agent.
            script = self.worktree.folder / "scaffold.sh"
            script.write_bytes(secrets.reveal(self.task.scaffold).encode("utf-8", "replace"))
            # It was written for `claude plugin eval`, where it may set global git config in a scratch HOME.
            self._set_up("the scaffold", ["env", f"HOME={self.tmp}", "bash", str(script)])
            tree = stage_all(self.worktree.observer)
        return tree

    def command(self, argv: Sequence[str], seconds: float, leave_children: bool = False) -> CommandResult:
        inherited = {k: v for k, v in os.environ.items() if k not in LOCATION_VARIABLES and k != "PWD"}
        env = {**inherited, **self._own_variables(), "RASHOMON_REPO": self.session.manifest.repository}
        path, cancel = self.worktree.path, self.session.cancel
        argv = list(map(self.session.claude.secrets.reveal, argv))
        return run_command(argv, path, env, seconds, cancel, leave_children=leave_children)

    def request(self, purpose: str, **settings: Any) -> Request:
        session, task = self.session, self.task
        reveal = session.claude.secrets.reveal
        prompt = reveal(task.prompt if self.arm.prompt is None else self.arm.prompt)
        # A path into the user's checkout would lead both arms to the same files, outside the trial.
        checkout = re.escape(session.manifest.repository) + r"(?![\w-]|\.\w)"
        prompt = re.sub(rf"(?<![\w.-]){checkout}", lambda _: str(self.worktree.path), prompt)
        flags = trial_flags(task.denied_tools, task.max_turns)
        if task.system_prompt:
            extra = self.worktree.folder / "system.md"
            extra.write_bytes(reveal(task.system_prompt).encode("utf-8", "replace"))
            flags.append(f"--append-system-prompt-file={extra}")
        # Where there is no sandbox, this keeps `git config --global` from the user's own file.
        git_config = {"GIT_CONFIG_GLOBAL": str(self.tmp / "gitconfig")}
        own = {name: reveal(value) for name, value in task.env}
        confined = self._confinement()
        return Request(
            purpose,
            # The space keeps a task such as "/clear the cache" from being taken as a command.
            f"{self.arm.prefix} {prompt}" if self.arm.prefix or prompt.startswith("/") else prompt,
            self.worktree.path,
            flags,
            {**session.claude.env, **own, **git_config, **self._own_variables()},
            task.timeout or session.manifest.settings.timeout,
            session.manifest.settings.model,
            {**confined, "hooks": {**confined["hooks"], **settings.get("hooks", {})}},
        )

    def require_disk_space(self) -> None:
        """On a full disk an agent's edits and a check's commands fail, and that is not their doing."""
        if shutil.disk_usage(self.session.scratch.folder).free < MEGABYTE:
            folder = self.session.scratch.folder.parent
            raise UserError(f"The disk that holds {folder} is full. Free some space, or set TMPDIR.")

    def _own_variables(self) -> dict[str, str]:
        return {"TMPDIR": str(self.tmp), **self.session.marker(self.worktree.folder)}

    def _confinement(self) -> dict[str, Any]:
        manifest, scratch = self.session.manifest, self.session.scratch
        denied = [*map(Path, manifest.unreadable), *scratch.folder.parent.glob(f"{PREFIX}*"), scratch.temp]
        allowed = [*map(Path, manifest.readable), self.session.run.objects]
        places = Confinement([self.worktree.path, self.tmp], [*denied, self.session.run.path], allowed)
        return places.settings(manifest.settings.sandbox, self.worktree.folder / "confinement.json")

    def _set_up(self, name: str, argv: Sequence[str]) -> None:
        done = self.command(argv, SETUP_SECONDS, leave_children=True)
        if not done.succeeded:
            self.require_disk_space()
            how = "ran out of time" if done.timed_out else f"failed with exit {done.code}"
            raise SetupFailed(f"{name} {how}: {one_line(self.session.redact(done.output)[-300:], 300)}")


@contextmanager
def trial_environment(session: Session, arm: Arm, task: Task) -> Iterator[TrialEnvironment]:
    folder = session.scratch.folder / uuid.uuid4().hex[:8]
    try:
        with session.temp_folder() as tmp:
            yield TrialEnvironment(session, Worktree(folder, session.manifest.snapshot), tmp, arm, task)
    finally:
        if session.manifest.suite.setup or task.scaffold:
            end_marked(session.marker(folder)[MARKER])
        if not session.manifest.settings.keep:
            remove_tree(folder)
