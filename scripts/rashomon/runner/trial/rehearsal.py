"""A trial's environment without a model or a run folder, for trying commands in it."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from rashomon.claude.binary import configured_claude
from rashomon.errors import UserError
from rashomon.model.arm import Arm
from rashomon.model.manifest import Manifest, Settings
from rashomon.model.task import Suite, Task
from rashomon.runner.before.exclusions import exclude
from rashomon.runner.before.task_plan import resolve_task
from rashomon.runner.session import Progress, Session, open_session
from rashomon.runner.trial.environment import TrialEnvironment, trial_environment
from rashomon.store.home import HOME
from rashomon.store.run import RunFolder
from rashomon.workspace.checkout import Checkout
from rashomon.workspace.snapshot import take_snapshot

_UNCONFINED = Settings(sandbox=False)


class CannotCheckOut(UserError):
    pass


@dataclass(frozen=True)
class Rehearsal:
    session: Session
    checkout: Checkout

    @contextmanager
    def environment(self, task: Task) -> Iterator[TrialEnvironment]:
        """Not yet prepared. Several threads may each have one."""
        manifest = self.session.manifest
        try:
            task, checkout, _ = resolve_task(self.checkout, manifest, task)
        except UserError as error:
            raise CannotCheckOut(str(error)) from error
        # Its objects have a folder of their own, so that hundreds of rehearsals do not fill the disk.
        with tempfile.TemporaryDirectory(dir=self.session.scratch.folder) as folder:
            run, scratch = RunFolder(Path(folder)), replace(self.session.scratch, folder=Path(folder))
            snapshot = take_snapshot(checkout, run.objects, manifest.suite.history, task.start)
            rehearsed = replace(manifest, snapshot=snapshot)
            session = replace(self.session, run=run, manifest=rehearsed, scratch=scratch)
            with trial_environment(session, rehearsed.baseline, task) as env:
                yield env


@contextmanager
def open_rehearsal(
    checkout: Checkout, setup: str = "", settings: Settings = _UNCONFINED
) -> Iterator[Rehearsal]:
    root, checkout = checkout.root, replace(checkout)
    suite = Suite(setup=setup)
    manifest = Manifest("rehearsal", "", Arm(""), Arm(""), suite, settings, repository=str(root))
    exclude(checkout, manifest)
    # Nothing is written there. The path lets a session find the worktrees of one that was killed.
    run = RunFolder(root / HOME / "rehearsal")
    with open_session(run, manifest, configured_claude("", root), Progress()) as session:
        yield Rehearsal(session, checkout)
