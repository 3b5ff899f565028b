"""What one process needs while it works on a run."""

from __future__ import annotations

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Callable

from rashomon.claude.binary import Claude
from rashomon.model.manifest import Manifest
from rashomon.runner.budget import Budget
from rashomon.store.run import MANIFEST, RunFolder
from rashomon.system.patterns import TimedMatcher
from rashomon.system.reaper import MARKER
from rashomon.system.scratch import Scratch, remove_dead, remove_tree, scratch_space
from rashomon.verdict.text_checks import Matcher


class Progress:
    """Hears what the engine does. This one ignores it."""

    def started(self, label: str) -> None: ...

    def ended(self, label: str, result: str) -> None:
        """An empty result is not worth a line."""


@dataclass
class Session:
    run: RunFolder
    manifest: Manifest
    budget: Budget
    scratch: Scratch
    matcher: Matcher
    progress: Progress
    claude: Claude
    trial_slots: threading.Semaphore  # one for each of --jobs
    cancel: threading.Event = field(default_factory=threading.Event)  # ends what is running
    halted: list[BaseException] = field(default_factory=list)  # why nothing new may start
    may_use_up_limit: bool = False  # the user went on after another run of the sweep had paused near it
    _warning: threading.Lock = field(default_factory=threading.Lock)
    _warned: set[str] = field(default_factory=set)

    def redact(self, text: str) -> str:
        return self.claude.secrets.redact(text)

    def redact_output(self, text: str) -> str:
        return self.claude.secrets.redact_output(text)

    def warn(self, warning: str) -> bool:
        """Say it once, and keep it for the report. True if this call added it to the run's record."""
        with self._warning:
            if warning in self._warned:
                return False
            self._warned.add(warning)
            # Mining has a ledger of calls, and no manifest on disk.
            stored = self.run.manifest() if (self.run.path / MANIFEST).exists() else None
            if stored and warning in stored.notices:
                return False
            self.progress.ended("Warning", warning)
            if stored:
                self.run.write_manifest(replace(stored, notices=(*stored.notices, warning)))
            return stored is not None

    @contextmanager
    def showing(self, label: str) -> Iterator[Callable[[str], None]]:
        """Show `label` as running. The function that this gives sets the line for its end."""
        result = [""]
        self.progress.started(label)
        try:
            yield result.append
        finally:
            self.progress.ended(label, result[-1])

    @contextmanager
    def temp_folder(self) -> Iterator[Path]:
        folder = self.scratch.temp / uuid.uuid4().hex[:6]
        folder.mkdir()
        try:
            yield folder
        finally:
            remove_tree(folder)

    def marker(self, folder: Path) -> dict[str, str]:
        return {MARKER: str(self.scratch.folder / folder.name)}


@contextmanager
def open_session(run: RunFolder, manifest: Manifest, claude: Claude, progress: Progress) -> Iterator[Session]:
    """The caller holds the run's lock."""
    remove_dead(run.path)
    run.stop_request.unlink(missing_ok=True)
    space = scratch_space(Path(manifest.repository), run.path, manifest.settings.keep)
    with space as scratch, TimedMatcher() as matcher:
        budget = Budget(manifest.settings.max_cost, manifest.settings.jobs, run.calls())
        slots = threading.Semaphore(manifest.settings.jobs)
        yield Session(run, manifest, budget, scratch, matcher, progress, claude, slots)
