"""Putting a study's question to a model, and storing the answer."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial

from rashomon.claude.confinement import rule_pattern
from rashomon.model.arm import Arm
from rashomon.model.steps import Answer, ModelQuestion
from rashomon.model.trial import Ending
from rashomon.runner.agent.call import Request, ask, paid
from rashomon.runner.agent.plain_call import CallRole, NoAnswer, plain_request, structured_reply
from rashomon.runner.before.preflight import prepare_or_pause
from rashomon.runner.budget import Paused
from rashomon.runner.session import Session
from rashomon.runner.trial.environment import TrialEnvironment, trial_environment
from rashomon.runner.trial.grants import agent_confinement
from rashomon.store.run import PauseCause
from rashomon.workspace.ignore_rules import ignored_tops

_READING_TOOLS, _READING_TURNS, _READING_SECONDS = "Read,Glob,Grep", 60, 900.0


def answer_question(session: Session, question: ModelQuestion) -> Answer:
    role = CallRole(question.agent, question.agent, question.schema)
    prompt = session.redact(question.prompt(session.run.path))
    with _project_copy(session) if question.look_up else nullcontext() as env:
        asking = (_READING_TOOLS, _READING_TURNS) if env else ()

        def once(last: bool, allowance: float | None) -> Answer:
            label = f"{question.id}: {question.agent}"
            with session.showing(label), plain_request(session, role, prompt, *asking) as request:
                response = ask(session, _in_project(request, env) if env else request, allowance)
            try:
                return Answer(question.id, structured_reply(response))
            except NoAnswer as error:
                if last and response.ending is Ending.API:  # stored, it would never be asked again
                    reason = f"the {question.agent} gave no usable answer ({error})"
                    raise Paused(PauseCause.REPEATED_FAULT, reason) from error
                return Answer(question.id, problem=str(error))

        answer = paid(session, partial(once, False))
        if answer.reply is None:
            answer = paid(session, partial(once, True))
        if answer.reply and env and question.look_up:
            answer = replace(answer, found=question.look_up(answer.reply, env.worktree.path))
    session.run.write_answer(answer)
    return answer


@contextmanager
def _project_copy(session: Session) -> Iterator[TrialEnvironment]:
    """It is set up as a trial's is, so a set-up that fails is found before anything is spent."""
    with trial_environment(session, Arm("neither arm"), session.manifest.suite.defaults) as env:
        with session.showing("copying the project"):
            prepare_or_pause(env)
        yield env


def _in_project(request: Request, env: TrialEnvironment) -> Request:
    """With no shell there is nothing to sandbox. Claude Code refuses a read outside the working folder,
    since nobody is there to allow it."""
    confined = agent_confinement(env, ()).settings(False, env.worktree.folder / "confinement.json")
    # The set-up may have copied in an .env, and what the model writes is saved for the user to commit.
    ignored = (env.worktree.path / name for name in ignored_tops(env.worktree.observer))
    confined["permissions"]["deny"] += [f"Read({rule_pattern(path)})" for path in ignored]
    seconds = max(_READING_SECONDS, env.session.manifest.settings.timeout)
    flags = [*request.flags, "--permission-mode", "dontAsk"]
    return replace(request, cwd=env.worktree.path, flags=flags, settings=confined, seconds=seconds)
