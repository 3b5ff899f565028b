"""What `rashomon mine` found, as text and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from rashomon.mining.commits import PastChange
from rashomon.mining.miner import Harvest
from rashomon.mining.options import MiningOptions
from rashomon.mining.rejections import EXPLANATIONS, Reason, Rejection
from rashomon.report.sentences.facts import brief_money
from rashomon.runner.budget import Spend
from rashomon.store.home import HOME
from rashomon.terminal_text import counted, one_line

_LOGS_SHOWN = 3


@dataclass(frozen=True)
class MiningReport:
    options: MiningOptions
    candidates: Sequence[PastChange]
    passed_over: Sequence[Rejection]  # the commits that were no candidates
    shallow: bool  # the clone ended before --commits did
    dry_run: bool
    harvest: Harvest = field(default_factory=Harvest)
    suite: Path | None = None
    spend: Spend = Spend(0.0, 0)

    @property
    def commits(self) -> int:
        return len(self.candidates) + len(self.passed_over)

    @property
    def rejections(self) -> list[Rejection]:
        return [*self.passed_over, *self.harvest.rejections]

    @property
    def rejected(self) -> dict[Reason, int]:
        counts = Counter(rejection.reason for rejection in self.rejections)
        return {reason: counts[reason] for reason in Reason if counts[reason]}


def mining_json(report: MiningReport) -> dict[str, Any]:
    harvest = report.harvest
    tasks = [
        {"id": task.id, **_commit(task.change), "prompt": task.prompt}
        | {"unreviewed": task.unreviewed, "warning": task.warning, "test_all": task.test_all or None}
        for task in harvest.tasks
    ]
    return {
        "format": 1,
        "dry_run": report.dry_run,
        "suite": str(report.suite) if report.suite else None,
        "tasks": tasks,
        "rejected": {reason.value: count for reason, count in report.rejected.items()},
        "rejections": [asdict(rejection) for rejection in harvest.rejections],
        "commits": report.commits,
        "candidates": [_commit(change) for change in report.candidates],
        "tried": len(harvest.validations),
        "cause": harvest.diagnosis.cause.value if harvest.diagnosis else None,
        "paused": harvest.paused or None,
        "advice": list(_advice(report)),
        "cost_usd": report.spend.total,
    }


def _commit(change: PastChange) -> dict[str, Any]:
    files = {"tests": change.tests, "source": change.source}
    return {"commit": change.commit, "start": change.parent, "subject": change.subject, **files}


def found_line(report: MiningReport) -> str:
    commits = counted(report.commits, "commit")
    return f"Small changes to both source and tests: {len(report.candidates)} in {commits}."


def render_mining(report: MiningReport, next_step: str) -> str:
    blocks = (
        _plan(report) if report.dry_run else _tasks(report),
        _rejected(report),
        _advice(report),
        [f"Suite: {report.suite}"] if report.suite else [],
        [f"Next  {next_step}"],
    )
    return "\n\n".join(filter(None, map("\n".join, blocks)))


def _plan(report: MiningReport) -> Iterator[str]:
    options = report.options
    yield found_line(report)
    yield from (f"  {change.commit[:8]}  {one_line(change.subject, 90)}" for change in report.candidates)
    if report.candidates:
        yield f"\nThey would be tried in this order, up to {counted(options.count, 'task')}. For the first:"
        if options.setup:
            yield f"  set-up: {one_line(options.setup, 400)}"
        yield f"  tests: {one_line(options.test.filled(report.candidates[0].tests), 400)}"
        if all_tests := options.all_tests_command(report.candidates[0].tests):
            yield f"  all tests: {one_line(all_tests, 400)}"
        if because := options.unconfined_because:
            yield f"These commands run each commit's code with your rights, outside the sandbox ({because})."
        else:
            yield "The tests run in the sandbox, as a trial's checks do. A set-up has your rights."
        if options.with_model:
            yield "Each task's request would take one or two calls to the model."


def _tasks(report: MiningReport) -> Iterator[str]:
    harvest = report.harvest
    valid = sum(not found.reason for found in harvest.validations.values())
    yield (
        f"{counted(len(harvest.tasks), 'task')} from {counted(report.commits, 'commit')}: "
        f"{counted(len(report.candidates), 'candidate')}, {len(harvest.validations)} tried, {valid} valid."
    )
    for task in harvest.tasks:
        yield f"  {task.id}: {one_line(task.prompt, 70)}"
        if task.warning:
            yield f"    {one_line(task.warning, 110)}"
    if report.spend.known or report.spend.unknown_calls:
        yield f"The requests cost {brief_money(report.spend)}."


def _rejected(report: MiningReport) -> Iterator[str]:
    if report.rejected:
        yield "Rejected"
    for reason, count in report.rejected.items():
        yield f"{count:6}  {EXPLANATIONS[reason]}"
        logs = [
            rejection.log for rejection in report.rejections if rejection.reason is reason and rejection.log
        ]
        yield from (f"          {log}" for log in logs[:_LOGS_SHOWN])
        if len(logs) > _LOGS_SHOWN:
            yield f"          and {len(logs) - _LOGS_SHOWN} more in that folder"


def _advice(report: MiningReport) -> Iterator[str]:
    harvest = report.harvest
    if report.shallow:
        yield (
            f"This is a shallow clone, whose history ends after {counted(report.commits, 'commit')}. "
            "Run `git fetch --unshallow` for the rest."
        )
    if not report.candidates:
        yield from _why_no_candidate(report)
    elif harvest.diagnosis:
        yield harvest.diagnosis.message
    elif not (report.dry_run or harvest.tasks or harvest.paused):
        yield "No commit made a usable task. The logs say why; --commits looks further back."
    gaps = Counter(harvest.validations[task.change].no_second_check for task in harvest.tasks)
    for gap, count in gaps.items():
        if gap:
            yield (
                f"No check that the other tests still pass in {counted(count, 'task')}: {gap}. "
                f"See the logs in {HOME}/mining/logs, and give --test-all a command that passes in time."
            )
    if harvest.remembered:
        earlier = counted(len(harvest.remembered), "rejected commit")
        yield f"{earlier} had been tried before. If you have mended something since, add --retry."
    if harvest.paused:
        yield f"Stopped early: {harvest.paused}."
    if any(task.unreviewed for task in harvest.tasks):
        yield "The requests are commit messages, marked as unreviewed. Read and edit them before a run."


def _why_no_candidate(report: MiningReport) -> Iterator[str]:
    reasons = set(report.rejected) - {Reason.NO_PARENT, Reason.RELEASE, Reason.BRANCH_SYNC}
    if reasons == {Reason.NO_TESTS}:
        yield (
            "No commit adds or changes a test file. If your tests have unusual names, give them with "
            "--test-files, as in --test-files 'check_*.sh'."
        )
    elif Reason.OUTSIDE_PATH in reasons:
        yield "No usable commit changes source in --path. Give a wider folder, or more --commits."
    elif reasons or not report.shallow:
        further = " Look further back with --commits." if report.commits == report.options.commits else ""
        yield f"No commit is a small change to both source and tests.{further}"
