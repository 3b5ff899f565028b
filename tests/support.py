"""A tiny skill and a scripted agent for tests that go through the real binary."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from devtools.harbour import listed_skill, results, verdict
from devtools.scripted import Reply, call

SKILL = ".claude/skills/tide-table"
RULE = "Give heights above chart datum."
FAST = ("--no-sandbox", "--no-judge")
DATUM = {"id": "datum", "type": "contains", "needles": ["datum"]}


def skill_text(body=RULE, description="Use for tide questions.", extra=""):
    return f"---\nname: tide-table\ndescription: {description}\n{extra}---\n\n{body}\n"


def suite_text(checks=(DATUM,), tasks=("When is high water?",), **rest):
    listed = [{"id": f"t{n}", "prompt": prompt} for n, prompt in enumerate(tasks, 1)]
    return json.dumps({"checks": list(checks), "tasks": listed, **rest})


def add_skill(world, text=None, **suite):
    world.write({f"{SKILL}/SKILL.md": text or skill_text(), f"{SKILL}/evals/suite.yaml": suite_text(**suite)})


def has_skill(request):
    return listed_skill(request, "tide questions") is not None


def agent(*steps, answer=None):
    """Loads the skill if it is on offer, takes `steps`, then answers by the rule if the rule reached it."""

    def script(request):
        if request.is_judge:
            return judge(request)
        name = listed_skill(request, "tide questions")
        plan = [call("Skill", skill=name)] * bool(name) + list(steps)
        if request.step < len(plan):
            step = plan[request.step]
            return step(request) if callable(step) else step
        return Reply(answer(request) if answer else "4 m above datum." if RULE in request.text else "4 m.")

    return script


def judge(request):
    first, second = ("datum" in result for result in results(request))
    if first == second:
        return verdict("tie", "expressive", "No difference in substance.")
    return verdict("A" if first else "B", "structural", f"Result {'A' if first else 'B'} names the datum.")


def trials(world):
    """The first request of each trial."""
    return [r for r in world.model.requests if not r.is_judge and not r.is_subagent and r.step == 0]


def stored(result, pattern):
    return [json.loads(path.read_bytes()) for path in sorted(Path(result["run"]).glob(pattern))]


def leftovers(world):
    return sorted(path.name for path in world.tmp.iterdir() if "rashomon" in path.name)


def processes_in(folder):
    """The processes whose working folder is, or was, below `folder`."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            if os.readlink(link).startswith(str(folder)):
                found.append(int(link.parent.name))
    return found


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
