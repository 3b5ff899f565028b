"""One trial, from a fresh worktree to its record in the run folder."""

from __future__ import annotations

from dataclasses import replace

from rashomon.model.check import CheckType, Target
from rashomon.model.outputs import Change, paths_of
from rashomon.model.trial import Ending, Trial
from rashomon.runner.agent.call import Response, ask, paid
from rashomon.runner.agent.request import agent_request
from rashomon.runner.obstacles.broken_parts import find_obstacles
from rashomon.runner.obstacles.refusals import find_refusals
from rashomon.runner.session import Session
from rashomon.runner.trial.checks import score_checks
from rashomon.runner.trial.environment import SETUP_LOG, SetupFailed, TrialEnvironment, trial_environment
from rashomon.runner.trial.job import TrialJob
from rashomon.runner.trial.outputs import Collected, collect, note_start
from rashomon.runner.trial.scrubbing import scrubbed
from rashomon.runner.trial.unlisted_skill import why_unlisted
from rashomon.runner.trial.usage import find_usage
from rashomon.store.trial_folder import SavedWork, TrialFolder
from rashomon.terminal_text import counted
from rashomon.verdict.unseen import unseen_work
from rashomon.work.changes import MOST_NAMES
from rashomon.workspace.git import GitError


def run_trial(session: Session, job: TrialJob) -> None:
    folder = job.folder
    folder.path.mkdir(parents=True, exist_ok=True)

    def attempt(allowance: float | None) -> None:
        env = trial_environment(session, job.arm, job.task)
        with session.showing(job.label) as say, env as prepared:
            try:
                trial = _work(prepared, folder, allowance)
            except SetupFailed as error:
                folder.write_work(SavedWork(), ())
                # No path is named, since the engine compares failures by their words.
                why = error.logged(folder.path, f"the trial's {SETUP_LOG}")
                trial = Trial(Ending.SETUP, scrubbed(prepared, why), cost_usd=0.0)
            prepared.require_disk_space()
            folder.write_trial(trial)
            kept = f"; kept in {prepared.worktree.path}" if session.manifest.settings.keep else ""
            say((trial.detail or f"{counted(trial.turns or 0, 'turn')} in {trial.seconds:.0f} s") + kept)

    paid(session, attempt)


def _work(env: TrialEnvironment, folder: TrialFolder, allowance: float | None) -> Trial:
    session, task = env.session, env.task
    start = note_start(env.worktree, env.prepare(), session.manifest.suite.sets_up(task))
    # Checks on new files see caches and dependencies too. Listing those is slow, so it is done only for them.
    watching = any(c.type is CheckType.FILE_EXISTS or c.target is Target.FILES for c in task.checks)
    ignored = env.worktree.ignored_files() if watching else set()
    request = replace(agent_request(env, "trial"), transcript=folder.transcript)
    response = ask(session, request, allowance)
    trial = _record(env, response)
    did = "\n".join(f"{step.input}\n{step.output}" for step in response.stream.steps)
    try:
        work = Collected() if trial.ending.is_fault else collect(env, start, trial.answer, did)
        new = sorted(env.worktree.ignored_files() - ignored)[:MOST_NAMES] if watching else []
    except GitError as error:
        work, new = Collected(), []
        trial = replace(trial, ending=Ending.CRASH, detail=f"its diff is unreadable: {error}")
    steps = tuple(
        replace(step, input=scrubbed(env, step.input), output=scrubbed(env, step.output))
        for step in response.stream.steps
    )
    folder.write_work(work.saved, steps)
    outputs = work.saved.outputs
    tracked = [file for file in outputs.files if not file.ignored]
    unseen = unseen_work(outputs, folder.whole_diff(), f"{task.prompt}\n{trial.answer}", task.checks)
    trial = replace(
        trial,
        changed_files=work.files,
        diff_lines=work.lines,
        diff_bytes=len(work.saved.diff),
        outputs_bytes=folder.size_of("outputs.json"),
        diff_digest=work.digest(trial.messages),
        diff_cut=work.cut,
        created=tuple(dict.fromkeys([*paths_of(outputs.files, Change.ADDED), *map(session.redact, new)])),
        deleted=paths_of(tracked, Change.DELETED),
        obstacles=(*trial.obstacles, *unseen),
        refusals=find_refusals(response.stream, steps, session.manifest, task),
        gradable=not trial.ending.is_fault,
    )
    checks = [check for check in task.checks if check.objective and not trial.ending.is_fault]
    folder.write_results(score_checks(session, checks, trial, folder, env))
    return trial


def _record(env: TrialEnvironment, response: Response) -> Trial:
    stream, ending, detail = response.stream, response.ending, response.detail
    usage = find_usage(env, stream)
    if usage.wrong_copy and not ending.is_fault:
        ending, detail = Ending.WRONG_COPY, f"another copy of the skill loaded, from {usage.wrong_copy}"
    return Trial(
        ending,
        detail,
        answer="" if ending.is_fault else scrubbed(env, stream.answer),
        messages=tuple(replace(said, text=scrubbed(env, said.text)) for said in stream.messages),
        loaded=usage.loaded,
        loaded_at=usage.step,
        used=usage.used,
        unlisted=why_unlisted(env, stream) if usage.loaded is False else None,
        obstacles=find_obstacles(env, stream),
        own_model=bool(env.arm.model or env.arm.declared_model),
        model=str(stream.init.get("model", "")),
        models_used=tuple(sorted(stream.result.get("modelUsage") or ())),
        claude_version=str(stream.init.get("claude_code_version", "")),
        turns=stream.turns,
        tokens=stream.tokens,
        cost_usd=stream.cost,
        model_use=tuple(stream.token_use.by_model(stream.result)),
        seconds=response.seconds,
        denied_tools=tuple(sorted({denial.tool for denial in stream.denials})),
    )
