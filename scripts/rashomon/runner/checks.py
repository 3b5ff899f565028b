"""Scoring a trial's objective checks, from its folder and, where needed, its worktree."""

from __future__ import annotations

from collections.abc import Sequence

from rashomon.host.changes import DIFF_LIMIT
from rashomon.host.commands import shell
from rashomon.runner.session import Session
from rashomon.runner.trial_environment import TrialEnvironment
from rashomon.scoring.checks import Check, CheckResult, CheckStatus, CheckType, Target, result, scoring_key
from rashomon.scoring.trial import Speaker, Trial
from rashomon.scoring.work import Work, score_check
from rashomon.store.trial_folder import TrialFolder

_SHOWN_OUTPUT = 4000


def score_checks(
    session: Session,
    checks: Sequence[Check],
    trial: Trial,
    folder: TrialFolder,
    place: TrialEnvironment | None,
) -> dict[Check, CheckResult]:
    """`place` is None when no worktree is at hand, which leaves the checks that need one unscored."""
    steps = folder.steps()
    work = Work(
        trial.answer,
        folder.diff(),
        steps or (),
        trial.created,
        lambda: (
            folder.transcript.read_bytes().decode("utf-8", "replace") if folder.transcript.exists() else ""
        ),
        lambda name: place.worktree.read(name, DIFF_LIMIT) if place else None,
        "\n\n".join(said.text for said in trial.messages if said.speaker is Speaker.AGENT) or trial.answer,
    )
    results = {}
    if place and any(check.run for check in checks):
        # A check such as `ruff check .` must judge the agent's work, not the skill's own scripts.
        for name in place.arm.withdrawn:
            place.worktree.withdraw(name)
    # Commands go last, since they may change the files that other checks read.
    for check in sorted(checks, key=lambda check: check.type is CheckType.COMMAND):
        if check.needs_worktree and place is None:
            scored = CheckResult(
                CheckStatus.UNSCORED, "the worktree could not be rebuilt from the saved diff"
            )
        elif check.type is CheckType.COMMAND and place:
            scored = _run(session, check, place)
        elif check.target is Target.DIFF and trial.diff_cut:
            scored = CheckResult(CheckStatus.UNSCORED, "the diff is over 5 MB and was cut")
        elif check.tools and steps is None:
            scored = CheckResult(CheckStatus.UNSCORED, "the record of the agent's steps is damaged")
        else:
            scored = score_check(check, work, session.matcher)
        results[scoring_key(check)] = scored
    return results


def _run(session: Session, check: Check, place: TrialEnvironment) -> CheckResult:
    place.place_hidden_tests()  # before each, since an earlier command ran the agent's code
    seconds = check.timeout or session.manifest.settings.timeout
    done = place.command(shell(check.run), seconds)
    output = session.redact(done.output)
    output = output if len(output) <= _SHOWN_OUTPUT else f"[cut]\n{output[-_SHOWN_OUTPUT:]}"
    if done.timed_out:
        return CheckResult(CheckStatus.HUNG, f"stopped after {seconds:g} s\n{output}")
    if done.could_not_start:
        return CheckResult(CheckStatus.NOT_STARTED, f"exit {done.code}\n{output}")
    return result(done.succeeded, f"exit {done.code}\n{output}")
