"""Taking commits through validation and writing, newest first, until there are enough tasks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from rashomon.mining.cache import MiningCache, digest
from rashomon.mining.commits import PastChange
from rashomon.mining.diagnosis import Diagnosis, diagnose
from rashomon.mining.options import MiningOptions
from rashomon.mining.rejections import EXPLANATIONS, Reason, Rejection
from rashomon.mining.request_checks import request_checks
from rashomon.mining.suite_file import MinedTask
from rashomon.mining.validation import Validation, validate
from rashomon.mining.writer import WRITER, Draft, checked, write_request, writer_input
from rashomon.runner.agent.plain_call import agent_prompt
from rashomon.runner.budget import Paused
from rashomon.runner.parallel import side_by_side
from rashomon.runner.session import Session
from rashomon.runner.trial.rehearsal import Rehearsal
from rashomon.terminal_text import one_line
from rashomon.workspace.git import Git


@dataclass
class Harvest:
    tasks: list[MinedTask] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    validations: dict[PastChange, Validation] = field(default_factory=dict)
    remembered: list[PastChange] = field(default_factory=list)  # rejected by an earlier run
    diagnosis: Diagnosis | None = None
    paused: str = ""  # why the writer had to stop


@dataclass(frozen=True)
class Miner:
    git: Git
    options: MiningOptions
    cache: MiningCache
    rehearsal: Rehearsal  # runs the tests
    session: Session  # shows progress, and pays the writer
    harvest: Harvest = field(default_factory=Harvest)

    def mine(self, candidates: Sequence[PastChange]) -> Harvest:
        harvest, waiting = self.harvest, list(candidates)
        valid: list[PastChange] = []
        while (
            (needed := self.options.count - len(harvest.tasks)) and (waiting or valid) and not harvest.paused
        ):
            if waiting and len(valid) < needed:
                size = max(needed - len(valid), self._jobs)
                valid += self._validate_all(waiting[:size], len(candidates))
                del waiting[:size]
            else:
                self._write_all(valid[:needed])
                del valid[:needed]
        harvest.diagnosis = diagnose(harvest.validations, self.git.folder)
        if harvest.diagnosis or all(found.reason for found in harvest.validations.values()):
            # The user will now mend something that we cannot see, such as what is installed.
            for change in (change for change, found in harvest.validations.items() if found.reason):
                self.cache.forget(self._validation_name(change))
        return harvest

    @property
    def _jobs(self) -> int:
        return self.session.manifest.settings.jobs

    def _validate_all(self, changes: Sequence[PastChange], total: int) -> list[PastChange]:
        numbered = enumerate(changes, len(self.harvest.validations) + 1)
        jobs = [partial(self._validate, change, f"[{number}/{total}]") for number, change in numbered]
        for change, found in zip(changes, side_by_side(self.rehearsal.session, jobs, self._jobs)):
            self.harvest.validations[change] = found
            if found.reason:
                log = self.cache.log(self._validation_name(change))
                self.harvest.rejections.append(change.rejected(found.reason, str(log)))
        return [change for change in changes if not self.harvest.validations[change].reason]

    def _validate(self, change: PastChange, position: str) -> Validation:
        name = self._validation_name(change)
        found = self.cache.result(name, Validation)
        if found and not ((found.reason or found.no_second_check) and self.options.retry):
            if found.reason:
                self.harvest.remembered.append(change)
            return found
        with self.session.showing(f"{position} {self._label(change)}") as say:
            found = validate(self.rehearsal, change, self.options)
            self.cache.save(name, found)
            say(EXPLANATIONS[found.reason] if found.reason else "valid")
        return found

    def _validation_name(self, change: PastChange) -> str:
        options, tests = self.options, change.tests
        commands = (
            options.setup,
            options.test.filled(tests),
            options.test_all,
            bool(options.unconfined_because),
        )
        inputs = (commands, change.hidden_tests.paths, change.source, options.seconds, options.megabytes)
        return f"{change.commit[:12]}-tests-{digest(*inputs)}"

    def _write_all(self, changes: Sequence[PastChange]) -> None:
        done: dict[PastChange, MinedTask | Rejection] = {}

        def write(change: PastChange) -> None:
            done[change] = self._write(change) if self.options.with_model else self._unreviewed(change)

        try:
            side_by_side(self.session, [partial(write, change) for change in changes], self._jobs)
        except Paused as paused:
            self.harvest.paused = str(paused)
        results = [done[change] for change in changes if change in done]
        self.harvest.tasks += [result for result in results if isinstance(result, MinedTask)]
        self.harvest.rejections += [result for result in results if isinstance(result, Rejection)]
        if results and all(getattr(result, "reason", None) is Reason.WRITER_FAILED for result in results):
            # More commits would meet the same outage.
            self.harvest.paused = self.harvest.paused or "the writer gave no answer, as its log shows"

    def _write(self, change: PastChange) -> MinedTask | Rejection:
        checks = request_checks(self.git, change)
        material = writer_input(self.git, change, checks)
        inputs = (agent_prompt(WRITER.agent), material, self.session.manifest.settings.model)
        name = f"{change.commit[:12]}-request-{digest(*inputs)}"
        draft = self.cache.result(name, Draft)
        if not draft or draft.reason is Reason.WRITER_FAILED or (draft.reason and self.options.retry):
            with self.session.showing(f"request for {self._label(change)}") as say:
                draft = write_request(self.session, material, checks)
                self.cache.save(name, draft)
                say(f"{EXPLANATIONS[draft.reason]}. {draft.detail}" if draft.reason else "written")
        if draft.reason:
            return change.rejected(draft.reason, str(self.cache.log(name)))
        return MinedTask(change, draft.request, self._second_check(change))

    def _unreviewed(self, change: PastChange) -> MinedTask | Rejection:
        if not change.message:
            return change.rejected(Reason.NO_REQUEST)
        draft = checked(change.message, request_checks(self.git, change))
        return MinedTask(change, change.message, self._second_check(change), True, draft.detail)

    def _second_check(self, change: PastChange) -> str:
        unusable = self.harvest.validations[change].no_second_check
        return "" if unusable else self.options.all_tests_command(change.tests)

    def _label(self, change: PastChange) -> str:
        return f"{change.commit[:8]} {one_line(change.subject, 50)}"
