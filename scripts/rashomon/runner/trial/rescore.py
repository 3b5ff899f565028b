"""Scoring checks on a finished trial, in a worktree that is rebuilt from its saved patches."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

from rashomon.errors import UserError
from rashomon.model.check import Check, CheckResult, CheckStatus, scoring_key
from rashomon.model.outputs import Change
from rashomon.model.task import Task
from rashomon.model.trial import Obstacle, ObstacleKind, Trial
from rashomon.runner.session import Session
from rashomon.runner.trial.checks import score_checks
from rashomon.runner.trial.environment import SetupFailed, TrialEnvironment, trial_environment
from rashomon.runner.trial.job import TrialJob
from rashomon.store.trial_folder import TrialFolder
from rashomon.verdict.diffs import split_diff
from rashomon.verdict.unseen import is_named
from rashomon.work.changes import apply_patch
from rashomon.work.ignored import dependency_folders
from rashomon.workspace.git import GitError

_NO_COMMITS = CheckResult(CheckStatus.UNSCORED, "it runs git, and the trial's commits cannot be rebuilt")
# With a check unscored, the judge decides the pair. This kind of obstacle puts that in doubt whoever wins.
_NOT_REBUILT = Obstacle(
    ObstacleKind.UNREADABLE_OUTPUT,
    "a check could not be scored on the work as it was rebuilt",
    "Start a new run with these checks.",
)


def rescore_trial(session: Session, job: TrialJob, checks: Sequence[Check]) -> None:
    """Score `checks` on a finished trial, rebuilding its worktree if one of them needs it."""
    folder = job.folder
    trial = folder.trial()
    assert trial
    on_history = [check for check in checks if _needs_commits(check, folder)]
    checks = [check for check in checks if check not in on_history]
    with trial_environment(session, job.arm, job.task) as env:
        needed = any(check.needs_worktree for check in checks)
        if needed and not trial.diff_cut and _rebuild(env, folder):
            results = _score_rebuilt(env, checks, trial, folder)
        else:
            results = score_checks(session, checks, trial, folder, None)
        env.require_disk_space()
    results.update({scoring_key(check): _NO_COMMITS for check in on_history})
    folder.write_results({**folder.results(), **results})


def note_unscored(folder: TrialFolder, trial: Trial, task: Task) -> None:
    """Record an unscored check as an obstacle. Otherwise a pair that it would decide counts as a tie."""
    saved = folder.results()
    statuses = [
        saved[scoring_key(c)].status for c in task.checks if c.objective and c.weight and c.needs_worktree
    ]
    others = tuple(obstacle for obstacle in trial.obstacles if obstacle != _NOT_REBUILT)
    obstacles = (*others, _NOT_REBUILT) if CheckStatus.UNSCORED in statuses else others
    if obstacles != trial.obstacles:
        folder.write_trial(replace(trial, obstacles=obstacles))


def _needs_commits(check: Check, folder: TrialFolder) -> bool:
    return check.runs_git and bool(folder.outputs().refs)


def _score_rebuilt(
    env: TrialEnvironment, checks: Sequence[Check], trial: Trial, folder: TrialFolder
) -> dict[Check, CheckResult]:
    """A result that may come of what the rebuilt worktree lacks is unscored."""
    outputs, saved = folder.outputs(), split_diff(folder.content("ignored.patch").decode("utf-8", "replace"))
    unsaved = [
        f.path for f in outputs.files if f.ignored and f.change is not Change.DELETED and f.path not in saved
    ]
    dependencies = dependency_folders(outputs.ignored_folders)
    missing = [name for name in dependencies if not os.path.lexists(env.worktree.path / name)]
    results = score_checks(env.session, checks, trial, folder, env)
    failed = [check for check, result in results.items() if check.run and not result.passed]
    may_differ = unsaved or outputs.ignored_folders
    if failed and may_differ and (missing or not _passes_as_before(env, trial, folder)):
        reason = f"lacks {missing[0]}" if missing else "fails a command that the trial passed"
        results.update(dict.fromkeys(failed, _unfaithful(reason)))
    for check, result in results.items():
        text = "\n".join((check.run, check.path, "" if result.passed else result.detail))
        lacking = (path for path in unsaved if check.needs_worktree and is_named(path, text))
        if path := next(lacking, None):
            results[check] = _unfaithful(f"lacks the trial's {path}")
    return results


def _passes_as_before(env: TrialEnvironment, trial: Trial, folder: TrialFolder) -> bool:
    passed = [
        c
        for c, result in folder.results().items()
        if c.run and result.passed and not _needs_commits(c, folder)
    ]
    return all(result.passed for result in score_checks(env.session, passed, trial, folder, env).values())


def _unfaithful(reason: str) -> CheckResult:
    return CheckResult(CheckStatus.UNSCORED, f"the rebuilt worktree {reason}")


def _rebuild(env: TrialEnvironment, folder: TrialFolder) -> bool:
    if (patch := folder.patch()) is None:
        return False
    reveal, worktree = env.session.claude.secrets.reveal_bytes, env.worktree
    try:
        env.prepare()
        apply_patch(worktree, reveal(patch))
        # The ignored files are saved whole, so what set-up made of them gives way.
        ignored = folder.content("ignored.patch")
        saved = split_diff(ignored.decode("utf-8", "replace"))
        for file in folder.outputs().files:
            path = worktree.path / file.path
            if (
                file.ignored
                and (file.path in saved or file.change is Change.DELETED)
                and path.resolve() == path
            ):
                path.unlink(missing_ok=True)
        apply_patch(worktree, reveal(ignored))
    except SetupFailed as error:
        why = error.logged(env.session.run.path)
        raise UserError(f"Cannot rebuild a trial's worktree: {why}. Mend it and try again.") from error
    except (GitError, IsADirectoryError):
        return False  # the patch does not fit, and the checks will say that they are unscored
    return True
