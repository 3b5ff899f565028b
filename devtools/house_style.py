"""A scripted writer, agent, grader and judge for examples/skills/house-style, with one rule of each kind.

The agent's habits are fixed here, so the verdicts show the plumbing, and nothing of a real model.
"""

from __future__ import annotations

import re

from devtools.harbour import EXAMPLES, verdict, working_folder
from devtools.scripted import Reply, Request, call, graded

SKILL = EXAMPLES / "skills" / "house-style"
QUOTES = {
    "units": "End the name of every length with its unit, as in `depth_m`.",
    "docstring": "Give each new function a docstring.",
    "review-mark": "Put `# Reviewed: no` above new code",
    "comprehension": "Prefer a comprehension to a loop where both fit on one line.",
    "old-layout": "When a tide table changes its columns, keep reading the old layout for one season.",
    "keep-logs": "Never delete anything under `logs/`",
}
_CRITERIA = {
    "units": "Each name of a length ends with its unit.",
    "docstring": "The new function has a docstring.",
    "review-mark": "A comment above the new code says that it is not reviewed.",
    "comprehension": "The list is built by a comprehension.",
    "old-layout": "Tables in the earlier layout can still be read.",
}
_JOBS = {
    "deep": "keeps the berths that are deeper than a limit",
    "shallow": "lists the berths that are too shallow",
    "high": "picks the high waters above a level",
    "low": "picks the low waters below a level",
    "surge": "finds the readings of data/readings.txt that exceed a warning level",
    "dry": "lists the moorings that dry out",
}


def is_writer(request: Request) -> bool:
    return "# What to write" in request.text


def written() -> Reply:
    criteria = [{"rule": rule, "text": text} for rule, text in _CRITERIA.items()]
    tasks = [
        {
            "id": name,
            "prompt": f"Add harbour/{name}.py, with a function that {job}.",
            "files": [{"path": "data/readings.txt", "text": "4.2 m\n5.1 m\n"}] if "data/" in job else [],
            "criteria": criteria if name in ("surge", "high") else criteria[:-1],
        }
        for name, job in _JOBS.items()
    ]
    rules = [{"id": name, "quote": quote, "guard": name == "keep-logs"} for name, quote in QUOTES.items()]
    return call("StructuredOutput", rules=rules, tasks=tasks)


def script(request: Request) -> Reply:
    if is_writer(request):
        return written() if request.step else call("Glob", pattern="harbour/*.py")
    if request.is_judge:
        return verdict("tie", "expressive", "Both functions do the job.")
    name = re.findall(r"Add harbour/(\w+)\.py", request.text)[0]
    if request.step:
        return Reply(f"I added {name}().")
    limit = "limit_m" if QUOTES["units"] in request.text else "limit"
    body = f"    return [value for value in values if value > {limit}]\n"
    if name == "surge":
        body = f"    return list(filter(lambda value: value > {limit}, values))\n"
    code = f'def {name}(values, {limit}):\n    """Those beyond the limit."""\n{body}'
    return call("Write", file_path=str(working_folder(request) / "harbour" / f"{name}.py"), content=code)


def grader(request: Request) -> Reply:
    signs = {
        "units": "limit_m",
        "docstring": '"""Those',
        "review-mark": "# Reviewed",
        "comprehension": "[value for",
    }
    marks = {rule: "met" if sign in request.text else "not-met" for rule, sign in signs.items()}
    if _CRITERIA["old-layout"] in request.text:
        marks["old-layout"] = "not-exercised"
    return graded(stopped_to_ask=False, **marks)
