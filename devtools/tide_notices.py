"""A scripted agent, judge and mender for examples/skills/tide-notices.

The agent names the datum only if the lesson reached it. That shows the plumbing, and nothing of a real model.
"""

from __future__ import annotations

import re

from devtools.harbour import listed_skill, results, verdict
from devtools.scripted import Reply, Request, call

LESSON = "Say that each height is above chart datum, since charts give depths from there."


def is_mender(request: Request) -> bool:
    return "# Edits kept so far" in request.text


def edit(old: str, new: str, why: str = "The notice left out what the height is measured from.") -> Reply:
    return call("StructuredOutput", old=old, new=new, why=why)


def script(request: Request) -> Reply:
    if is_mender(request):
        return edit("", LESSON)
    if request.is_judge:
        first, second = ("chart datum" in result for result in results(request))
        if first == second:
            return verdict("tie", "expressive", "Both say the same.")
        return verdict("A" if first else "B", "structural", "Only one says what the height is measured from.")
    skill = listed_skill(request, "about the tide") or listed_skill(request, "known pitfalls")
    if skill and request.step == 0:
        return call("Skill", skill=skill)
    port, water, height = re.findall(r"notice for (\w+): (\w+ water) is ([\d.]+ m)", request.text)[0]
    return Reply(f"{port}: {water} of {height}{' above chart datum' if LESSON in request.text else ''}.")
