"""Scoring a run's finished trials again, with the same checks or new ones."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from rashomon.errors import UserError
from rashomon.model.check import Check, CheckResult, CheckStatus, CheckType, Target, scoring_key
from rashomon.model.manifest import Manifest
from rashomon.model.outputs import Change
from rashomon.model.task import Suite, Task
from rashomon.model.trial import Obstacle, ObstacleKind, Side, Trial
from rashomon.runner.loop import StepSource
from rashomon.runner.parallel import side_by_side
from rashomon.runner.session import Session
from rashomon.runner.trial.checks import score_checks
from rashomon.runner.trial.environment import SetupFailed, TrialEnvironment, trial_environment
from rashomon.runner.trial.job import TrialJob, side_job, single_job
from rashomon.store.history import now
from rashomon.store.pairs import unscored_checks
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


def rescored_manifest(manifest: Manifest, suite: Suite | None, rejudge: bool) -> Manifest:
    """The trials stand, so only checks can change: not prompts, files or the set-up that they ran with."""
    tasks = (
        tuple(_with_checks(manifest, task, suite) for task in manifest.suite.tasks)
        if suite
        else manifest.suite.tasks
    )
    if (
        suite
        and not manifest.compares_prompts
        and not suite.checks
        and not any(_match(t, suite) for t in tasks)
    ):
        names = ", ".join(task.id for task in tasks)
        raise UserError(f"The suite has none of this run's tasks ({names}). Keep their ids or prompts.")
    stale = manifest.stale_judgments or _manual(tasks) != _manual(manifest.suite.tasks)
    return replace(
        manifest,
        suite=replace(manifest.suite, tasks=tasks),
        settings=replace(manifest.settings, judge=manifest.settings.judge or rejudge),
        stale_judgments=stale and manifest.settings.judge and not rejudge,
        judging=manifest.judging + rejudge,
        rescored=(*manifest.rescored, now()),
    )


def rescore(session: Session, study: StepSource) -> None:
    """The session holds the new manifest. It is stored last, so a failure leaves the run as it was."""
    run, manifest = session.run, session.manifest
    jobs = [single_job(session, plan) for plan in run.trial_plans()]
    for plan in run.plans():
        sides = [Side.CANDIDATE] if plan.baseline_from else Side
        jobs += [side_job(session, study, plan, side) for side in sides]
    finished = [(job, trial) for job in jobs if (trial := job.folder.trial()) and not trial.ending.is_fault]
    to_score = ((job, _to_score(job.folder, job.task)) for job, _ in finished)
    work = [partial(rescore_trial, session, job, checks) for job, checks in to_score if checks]
    side_by_side(session, work, manifest.settings.jobs)
    run.keep_earlier(len(manifest.rescored))
    run.write_manifest(manifest)
    for job, trial in finished:
        _note_unscored(job.folder, trial, job.task)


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


def _note_unscored(folder: TrialFolder, trial: Trial, task: Task) -> None:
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
        raise UserError(f"Cannot rebuild a trial's worktree: {error}. Mend it and try again.") from error
    except (GitError, IsADirectoryError):
        return False  # the patch does not fit, and the checks will say that they are unscored
    return True


def _to_score(folder: TrialFolder, task: Task) -> list[Check]:
    """What is new, what is free to do again, and commands that could not run last time."""
    new, saved = unscored_checks(folder, task.checks), folder.results()
    return [
        check
        for check in task.checks
        if check.objective
        if check in new
        or (not check.needs_worktree and check.target is not Target.TRACE)
        or saved[scoring_key(check)].status in (CheckStatus.NOT_STARTED, CheckStatus.UNSCORED)
    ]


def _match(task: Task, suite: Suite) -> Task | None:
    by_prompt = (other for other in suite.tasks if other.prompt.strip() == task.prompt.strip())
    same = sorted(by_prompt, key=lambda other: other.id != task.id)
    if not same and any(other.id == task.id for other in suite.tasks):
        raise UserError(
            f"The prompt of task {task.id!r} has changed, so its trials answer another question. "
            "Restore it, or start a new run."
        )
    return same[0] if same else None


def _with_checks(manifest: Manifest, task: Task, suite: Suite) -> Task:
    if manifest.compares_prompts:
        return replace(task, checks=suite.every_check())
    if match := _match(task, suite):
        return replace(task, checks=match.checks)
    # A probe that the run wrote would lose its rules, and have commands run on files that a model chose.
    is_probe = any(check.type is CheckType.RULE for check in task.checks)
    return task if is_probe or not suite.checks else replace(task, checks=suite.checks)


def _manual(tasks: tuple[Task, ...]) -> list[list[tuple[str, float]]]:
    return [[(c.description, c.weight) for c in task.checks if not c.objective] for task in tasks]
