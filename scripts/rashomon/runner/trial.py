"""One trial, from a fresh worktree to its record in the run folder."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import replace

from rashomon.errors import UserError
from rashomon.host.changes import MOST_NAMES, Changes, apply_patch, read_changes
from rashomon.host.git import GitError
from rashomon.runner.agent_request import agent_request
from rashomon.runner.checks import score_checks
from rashomon.runner.claude_call import Response, ask, paid
from rashomon.runner.obstacles import find_obstacles
from rashomon.runner.session import Session
from rashomon.runner.trial_environment import SetupFailed, TrialEnvironment, trial_environment
from rashomon.runner.usage import find_usage
from rashomon.scoring.checks import Check, CheckType, Target
from rashomon.scoring.pair import PairPlan
from rashomon.scoring.trial import Ending, Side, Trial
from rashomon.store.arm import Arm
from rashomon.store.run import TrialFolder
from rashomon.terminal_text import counted


def run_trial(session: Session, plan: PairPlan, side: Side, arm: Arm) -> None:
    folder, task = session.run.side(plan, side), session.manifest.suite.task(plan.task)
    folder.path.mkdir(parents=True, exist_ok=True)

    def attempt(allowance: float | None) -> None:
        place = trial_environment(session, arm, task)
        with session.showing(f"{plan.id} {task.id}: {side.value}") as say, place as prepared:
            try:
                trial = _work(prepared, folder, allowance)
            except SetupFailed as error:
                folder.write_work(b"", None, ())
                trial = Trial(Ending.SETUP, _neutral(prepared, str(error)), cost_usd=0.0)
            prepared.require_disk_space()
            folder.write_trial(trial)
            kept = f"; kept in {prepared.worktree.path}" if session.manifest.settings.keep else ""
            say((trial.detail or f"{counted(trial.turns or 0, 'turn')} in {trial.seconds:.0f} s") + kept)

    paid(session, attempt)


def rescore_trial(session: Session, plan: PairPlan, side: Side, arm: Arm, checks: Sequence[Check]) -> None:
    """Score `checks` on a finished trial, rebuilding its worktree if one of them needs it."""
    folder = session.run.side(plan, side)
    trial = folder.trial()
    assert trial
    task, patch = session.manifest.suite.task(plan.task), folder.patch()
    with trial_environment(session, arm, task) as place:
        rebuilt = None
        if any(check.needs_worktree for check in checks) and patch is not None and not trial.diff_cut:
            try:
                place.prepare()
                apply_patch(place.worktree, session.claude.secrets.reveal_bytes(patch))
                rebuilt = place
            except SetupFailed as error:
                raise UserError(
                    f"Cannot rebuild a trial's worktree: {error}. Mend it and try again."
                ) from error
            except GitError:
                pass  # the patch does not fit, and the checks will say that they are unscored
        results = score_checks(session, checks, trial, folder, rebuilt)
        place.require_disk_space()
    folder.write_results({**folder.results(), **results})


def _work(place: TrialEnvironment, folder: TrialFolder, allowance: float | None) -> Trial:
    session = place.session
    base_tree = place.prepare()
    # Checks on new files see ignored ones too. Listing those can be slow, so it is done only for them.
    watching = any(c.type is CheckType.FILE_EXISTS or c.target is Target.FILES for c in place.task.checks)
    ignored = place.worktree.ignored_files() if watching else set()
    request = replace(agent_request(place, "trial"), transcript=folder.transcript)
    response = ask(session, request, allowance)
    trial = _record(place, response)
    try:
        changes = Changes() if trial.ending.is_fault else read_changes(place.worktree, base_tree)
        if watching:
            new = sorted(place.worktree.ignored_files() - ignored)[:MOST_NAMES]
            changes = replace(changes, created=(*changes.created, *new))
    except GitError as error:
        changes, trial = (
            Changes(),
            replace(trial, ending=Ending.CRASH, detail=f"its diff is unreadable: {error}"),
        )
    diff, binary = (_neutral_bytes(place, patch) for patch in (changes.diff, changes.binary_patch or b""))
    steps = tuple(replace(step, input=_neutral(place, step.input)) for step in response.stream.steps)
    folder.write_work(diff, None if changes.binary_patch is None else binary, steps)
    trial = replace(
        trial,
        changed_files=changes.files,
        diff_lines=changes.lines,
        diff_bytes=len(diff),
        # Two cut diffs may differ past the cut, so they must never look identical.
        diff_digest=hashlib.sha256(diff + (os.urandom(8) if changes.cut else b"")).hexdigest(),
        diff_cut=changes.cut,
        created=tuple(map(session.redact, changes.created)),
    )
    checks = [check for check in place.task.checks if check.objective and not trial.ending.is_fault]
    folder.write_results(score_checks(session, checks, trial, folder, place))
    return trial


def _record(place: TrialEnvironment, response: Response) -> Trial:
    stream, ending, detail = response.stream, response.ending, response.detail
    usage = find_usage(place, stream)
    if usage.wrong_copy and not ending.is_fault:
        ending, detail = Ending.WRONG_COPY, f"another copy of the skill loaded, from {usage.wrong_copy}"
    denied = (str(denial.get("tool_name")) for denial in stream.result.get("permission_denials") or ())
    return Trial(
        ending,
        detail,
        answer="" if ending.is_fault else _neutral(place, stream.answer),
        loaded=usage.loaded,
        loaded_at=usage.step,
        used=usage.used,
        obstacles=find_obstacles(place, stream),
        own_model=bool(place.arm.model or place.arm.declared_model),
        model=str(stream.init.get("model", "")),
        models_used=tuple(sorted(stream.result.get("modelUsage") or ())),
        claude_version=str(stream.init.get("claude_code_version", "")),
        turns=stream.turns,
        tokens=stream.tokens,
        cost_usd=stream.cost,
        seconds=response.seconds,
        denied_tools=tuple(sorted(set(denied))),
    )


def _neutral(place: TrialEnvironment, text: str) -> str:
    """Without secrets, and with the same stand-ins for every trial's paths, so that equal work is equal."""
    worktree, scratch = place.worktree, place.session.scratch
    for path, name in ((worktree.path, "/project"), (worktree.folder, "/work"), (place.tmp, "/tmp")):
        # Claude Code also names folders after the project's path, with dashes for the slashes.
        text = text.replace(str(path), name).replace(re.sub(r"\W", "-", str(path)), name.replace("/", "-"))
    return place.session.redact(
        text.replace(scratch.folder.name, "work").replace(worktree.folder.name, "trial")
    )


def _neutral_bytes(place: TrialEnvironment, data: bytes) -> bytes:
    return _neutral(place, data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")
