"""Scoring a trial's objective checks, from its folder and, where needed, its worktree."""

from __future__ import annotations

from collections.abc import Sequence

from rashomon.model.check import Check, CheckResult, CheckStatus, CheckType, Target, result, scoring_key
from rashomon.model.trial import Speaker, Trial
from rashomon.runner.session import Session
from rashomon.runner.trial.check_command import run_check
from rashomon.runner.trial.environment import TrialEnvironment
from rashomon.store.trial_folder import TrialFolder
from rashomon.system.commands import shell
from rashomon.verdict.objective_checks import Work, score_check
from rashomon.work.changes import DIFF_LIMIT

_SHOWN_OUTPUT = 4000


def score_checks(
    session: Session,
    checks: Sequence[Check],
    trial: Trial,
    folder: TrialFolder,
    env: TrialEnvironment | None,
) -> dict[Check, CheckResult]:
    """`env` is None when no worktree is at hand, which leaves the checks that need one unscored."""
    steps = folder.steps()
    said = (message.text for message in trial.messages if message.speaker is Speaker.AGENT)
    work = Work(
        answer=trial.answer,
        diff=folder.diff(),
        steps=steps or (),
        created=trial.created,
        trace=lambda: folder.content(folder.transcript.name).decode("utf-8", "replace"),
        read_file=lambda name: env.worktree.read(name, DIFF_LIMIT) if env else None,
        messages="\n\n".join(said),
    )
    results = {}
    if env and any(check.run for check in checks):
        # A check such as `ruff check .` must judge the agent's work, not the skill's own scripts.
        for name in env.arm.withdrawn:
            env.worktree.withdraw(name)
    # Commands go last, since they may change the files that other checks read.
    for check in sorted(checks, key=lambda check: check.type is CheckType.COMMAND):
        if check.needs_worktree and env is None:
            scored = CheckResult(
                CheckStatus.UNSCORED, "the worktree could not be rebuilt from the saved diff"
            )
        elif check.type is CheckType.COMMAND and env:
            scored = _run(session, check, env)
        elif check.target is Target.DIFF and trial.diff_cut:
            scored = CheckResult(CheckStatus.UNSCORED, "the diff is over 5 MB and was cut")
        elif check.tools and steps is None:
            scored = CheckResult(CheckStatus.UNSCORED, "the record of the agent's steps is damaged")
        else:
            scored = score_check(check, work, session.matcher)
        results[scoring_key(check)] = scored
    return results


def _run(session: Session, check: Check, env: TrialEnvironment) -> CheckResult:
    # Before each command, since an earlier one ran the agent's code.
    env.place_hidden_tests(all_tests=check.runs_hidden_tests)
    seconds = check.timeout or session.manifest.settings.timeout
    done = run_check(env, shell(check.run), seconds, check.sandbox)
    output = session.redact_output(done.output)
    output = output if len(output) <= _SHOWN_OUTPUT else f"[cut]\n{output[-_SHOWN_OUTPUT:]}"
    if done.timed_out:
        return CheckResult(CheckStatus.HUNG, f"stopped after {seconds:g} s\n{output}")
    if done.could_not_start:
        return CheckResult(CheckStatus.NOT_STARTED, f"exit {done.code}\n{output}")
    return result(done.succeeded, f"exit {done.code}\n{output}")
