"""Sending the suite's trigger requests with the skill installed among its neighbours."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from rashomon.model.task import Task, Triggers
from rashomon.model.triggers import REPEATS, Observation, TriggerCheck
from rashomon.runner.agent.call import ask, paid
from rashomon.runner.agent.request import agent_request
from rashomon.runner.parallel import side_by_side
from rashomon.runner.session import Session
from rashomon.runner.trial.environment import trial_environment
from rashomon.runner.trial.unlisted_skill import why_unlisted
from rashomon.runner.trial.usage import find_usage, other_skills
from rashomon.store.run import RunFolder

# An agent often looks around before it picks a skill, but one that has not by now is doing the work.
MOST_TURNS = 10


def requests(triggers: Triggers) -> dict[str, Observation]:
    """Each run to make, by the name of its record, with nothing observed yet."""
    return {
        f"{'should' if should else 'should-not'}-{number:03}-{repeat}": Observation(request, should, None)
        for should, group in ((True, triggers.should), (False, triggers.should_not))
        for number, request in enumerate(group, 1)
        for repeat in range(1, REPEATS + 1)
    }


def load_triggers(run: RunFolder, triggers: Triggers) -> TriggerCheck | None:
    """None until every request has been sent."""
    saved = [run.observation(name) for name in requests(triggers)]
    return TriggerCheck(tuple(filter(None, saved))) if saved and all(saved) else None


def run_triggers(session: Session) -> None:
    jobs = []
    for name, blank in requests(session.manifest.suite.triggers).items():
        earlier = session.run.observation(name)
        if earlier is None or earlier.fired is None:
            jobs.append(partial(paid, session, partial(_observe, session, name, blank)))
    side_by_side(session, jobs, session.manifest.settings.jobs)


def _observe(session: Session, name: str, blank: Observation, allowance: float | None) -> None:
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
