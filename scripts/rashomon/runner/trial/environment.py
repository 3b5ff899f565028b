"""A trial's surroundings: its worktree and plugins after set-up, and the commands that run in it."""

from __future__ import annotations

import os
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from rashomon.claude.settings import is_agent_config
from rashomon.errors import UserError
from rashomon.files import MEGABYTE, write_atomic
from rashomon.model.arm import Arm
from rashomon.model.task import Task
from rashomon.runner.session import Session
from rashomon.system.commands import run_command, shell
from rashomon.system.git_variables import LOCATION_VARIABLES
from rashomon.system.reaper import MARKER, end_marked
from rashomon.system.scratch import remove_tree
from rashomon.terminal_text import last_words
from rashomon.workspace.checkout import PLAIN
from rashomon.workspace.hidden_tests import place_hidden_tests, tests_and_settings
from rashomon.workspace.placement import Content, place_from_commit, replace_files
from rashomon.workspace.python_layer import layer_variables, make_layer
from rashomon.workspace.worktree import Worktree, stage_all

SETUP_SECONDS = 900.0
SETUP_LOG = "setup.log"
_SETUP_LOG_BYTES = 4 * MEGABYTE


class SetupFailed(Exception):
    def __init__(self, what: str, output: str = "") -> None:
        """`output` is the command's, already redacted."""
        super().__init__(f"{what}: {last_words(output, 200)}" if output.strip() else what)
        self.output = output

    def logged(self, folder: Path, shown_as: str = "") -> str:
        """Save the output in `folder`, and return the message with the log's name."""
        if not self.output.strip():
            return str(self)
        write_atomic(folder / SETUP_LOG, self.output.encode("utf-8", "replace"))
        return f"{self} (all output: {shown_as or folder / SETUP_LOG})"


@dataclass(frozen=True)
class TrialEnvironment:
    session: Session
    worktree: Worktree
    tmp: Path
    arm: Arm
    task: Task
    _tests_after_setup: dict[str, Content] = field(default_factory=dict)

    @property
    def start_folder(self) -> Path:
        return self.worktree.path / self.task.cwd

    @property
    def plugin_folders(self) -> list[Path]:
        return [Path(os.path.normpath(self.worktree.path / plugin.folder)) for plugin in self.arm.plugins]

    @property
    def python_folder(self) -> Path:
        return self.worktree.folder / "python"

    @property
    def git_config(self) -> Path:
        """The file that the agent's git takes as its global configuration."""
        return self.tmp / "gitconfig"

    def prepare(self, with_setup: bool = True) -> str:
        """Check out and set up. Returns the tree that the trial's diff starts from."""
        manifest = self.session.manifest
        secrets = self.session.claude.secrets
        shared = (file for file in manifest.shared_files if not self.task.start or is_agent_config(file.path))
        files_wait = self.task.files_after_setup and with_setup and bool(manifest.suite.setup)
        laid = (*shared, *(() if files_wait else self.task.files), *self.arm.project_files)
        files = [(file.path, secrets.reveal_bytes(file.data), file.executable) for file in laid]
        tree = self.worktree.check_out(self.session.run.objects, files)
        self.git_config.touch()  # the sandbox would cover a missing one with a file that git cannot read
        self._place_plugins()
        if (with_setup and manifest.suite.setup) or self.task.scaffold:
            make_layer(self.python_folder)
        if with_setup and manifest.suite.setup:
            self._set_up("set-up", shell(manifest.suite.setup))
            if files_wait:
                self._place_task_files()
            tree = self.worktree.absorb_setup(tree)
        self.worktree.hand_over(manifest.settings.sandbox, self.task.cwd)
        if self.task.scaffold:
            # Not committed: a scaffold may be there to leave uncommitted work for the agent.
            script = self.worktree.folder / "scaffold.sh"
            script.write_bytes(secrets.reveal(self.task.scaffold).encode("utf-8", "replace"))
            # It was written for `claude plugin eval`, where it may set global git config in a scratch HOME.
            self._set_up("the scaffold", ["env", f"HOME={self.tmp}", "bash", str(script)])
            tree = stage_all(self.worktree.observer)
        if with_setup and not self.start_folder.is_dir():
            raise SetupFailed(f"there is no folder {self.task.cwd} to start in")
        if self.task.hidden_tests:
            self._tests_after_setup.update(tests_and_settings(self.worktree))
        return tree

    def place_hidden_tests(self, all_tests: bool = True) -> None:
        """With their commit's test settings. `all_tests` also undoes what the agent did to other tests."""
        objects, earlier = self.session.run.objects, self._tests_after_setup
        place_hidden_tests(self.worktree, objects, self.task, earlier, self.arm.withdrawn, all_tests)

    def place_files(self, commit: str, paths: Sequence[str]) -> None:
        """Make these files or folders as one of the user's commits has them. What it lacks is deleted."""
        place_from_commit(self.worktree, self.session.run.objects, commit, paths)

    def command_variables(self) -> dict[str, str]:
        """The environment of the suite's own commands."""
        inherited = {k: v for k, v in os.environ.items() if k not in LOCATION_VARIABLES and k != "PWD"}
        return {**inherited, **self.trial_variables(), "RASHOMON_REPO": self.session.manifest.repository}

    def require_disk_space(self) -> None:
        """On a full disk an agent's edits and a check's commands fail, and that is not their doing."""
        if shutil.disk_usage(self.session.scratch.folder).free < MEGABYTE:
            folder = self.session.scratch.folder.parent
            raise UserError(f"The disk that holds {folder} is full. Free some space, or set TMPDIR.")

    def trial_variables(self) -> dict[str, str]:
        python = layer_variables(self.python_folder, os.environ)
        return {"TMPDIR": str(self.tmp), **python, **self.session.marker(self.worktree.folder)}

    def _place_task_files(self) -> None:
        reveal, of_the_arm = self.session.claude.secrets.reveal_bytes, {f.path for f in self.arm.files}
        files = {f.path: Content(PLAIN, reveal(f.data)) for f in self.task.files if f.path not in of_the_arm}
        replace_files(self.worktree, list(files), files)

    def _place_plugins(self) -> None:
        reveal = self.session.claude.secrets.reveal_bytes
        for file in self.arm.plugin_files:
            path = Path(os.path.normpath(self.worktree.path / file.path))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(reveal(file.data))
            path.chmod(0o755 if file.executable else 0o644)
        for plugin, folder in zip(self.arm.plugins, self.plugin_folders):
            for name in plugin.linked:
                if (folder / name).parent.is_dir():  # an audit may have taken that skill out
                    (folder / name).symlink_to(Path(plugin.source, name))

    def _set_up(self, name: str, argv: Sequence[str]) -> None:
        argv, variables = list(map(self.session.claude.secrets.reveal, argv)), self.command_variables()
        path, cancel = self.worktree.path, self.session.cancel
        done = run_command(
            argv, path, variables, SETUP_SECONDS, cancel, leave_children=True, kept_bytes=_SETUP_LOG_BYTES
        )
        if not done.succeeded:
            self.require_disk_space()
            how = "ran out of time" if done.timed_out else f"failed with exit {done.code}"
            raise SetupFailed(f"{name} {how}", self.session.redact_output(done.output))


@contextmanager
def trial_environment(session: Session, arm: Arm, task: Task) -> Iterator[TrialEnvironment]:
    folder = session.scratch.folder / uuid.uuid4().hex[:8]
    try:
        with session.temp_folder() as tmp:
            worktree = Worktree(folder, session.manifest.snapshot_at(task.start))
            yield TrialEnvironment(session, worktree, tmp, arm, task)
    finally:
        if session.manifest.suite.sets_up(task):
            end_marked(session.marker(folder)[MARKER])
        if not session.manifest.settings.keep:
            remove_tree(folder)
