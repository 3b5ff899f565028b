"""Sending the suite's trigger requests with the skill installed among its neighbours."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from rashomon.model.done import Observed
from rashomon.model.task import Task
from rashomon.model.triggers import Observation, TriggerRun
from rashomon.runner.agent.call import ask, paid
from rashomon.runner.agent.request import agent_request
from rashomon.runner.session import Session
from rashomon.runner.trial.environment import trial_environment
from rashomon.runner.trial.unlisted_skill import why_unlisted
from rashomon.runner.trial.usage import find_usage, other_skills

# An agent often looks around before it picks a skill, but one that has not by now is doing the work.
MOST_TURNS = 10


def observe_trigger(session: Session, run: TriggerRun) -> Observed:
    return Observed(run, paid(session, partial(_observe, session, run)))


def _observe(session: Session, run: TriggerRun, allowance: float | None) -> Observation:
    name, blank = run.id, Observation(run.request, run.should, None)
    arm = replace(session.manifest.candidate, prefix="")
    shared = session.manifest.suite.defaults
    task = Task(name, blank.request, max_turns=MOST_TURNS, cwd=shared.cwd, mcp_servers=shared.mcp_servers)
    with session.showing(f"trigger {name}") as say, trial_environment(session, arm, task) as env:
        env.prepare(with_setup=False)
        request = replace(agent_request(env, "trigger"), enough=lambda s: bool(find_usage(env, s).loaded))
        response = ask(session, request, allowance)
        usage = find_usage(env, response.stream)
        if usage.loaded:
            observation = replace(blank, fired=True)
        elif usage.wrong_copy or response.ending.is_fault:
            observation = replace(blank, detail=response.detail or "another copy of the skill loaded")
        else:
            others = other_skills(env, response.stream)
            observation = replace(
                blank, fired=False, other_skills=others, unlisted=why_unlisted(env, response.stream)
            )
        session.run.write_observation(name, observation)
        say(observation.detail or ("loaded" if observation.fired else "did not load"))
    return observation
