"""Whether an agent got past a refusal, so that nothing can rest on it."""

from __future__ import annotations

import re

from rashomon.claude.file_guard import WRITING_TOOLS
from rashomon.claude.stream import Stream
from rashomon.model.trial import ObstacleKind, Step
from rashomon.runner.trial.refusals import Refusal
from rashomon.runner.trial.usage import PRINTS_A_FILE

_GAVE_UP = re.compile(
    r"(?i)\b(?:denied|blocked|permission|sandbox|unable to|unavailable|(?:not|isn.t) (?:installed|available)"
    r"|(?:could|can)(?: ?not|n?['’]t) (?:access|reach|fetch|connect|install|download|run|write))"
)
_ONLY_LOOKS = re.compile(
    r'"command":"(ls|cat|find|grep|rg|test|head|stat|sed -n|which|type|command -v|pip3? (list|show))'
    r'\b(?![^"]*(<<| > ))'
)
_PATH = re.compile(r'"(?:file|notebook)_path":"[^"]*')
_INSTALLS = re.compile(r"\b(?:install|add)((?: [\w@./=-]+)+)")


def only_looks(step: Step) -> bool:
    return step.tool == "Bash" and bool(_ONLY_LOOKS.search(step.input))


def overcome(refusal: Refusal, index: int, stream: Stream, instructions: str) -> bool:
    """The agent reached the same thing another way. Or nobody had asked for that thing, and the agent
    worked on and did not complain."""
    refused = stream.steps[index]
    done = {at: step for at, step in stream.succeeded_steps() if at not in stream.complaints}
    # Where the task is about permissions, that word in the answer is no complaint.
    complained = any(not _names(instructions, words) for words in _GAVE_UP.findall(stream.answer))
    again = [step for at, step in done.items() if at > index and _names(_aim(step), refusal.target)]
    if refusal.any_tool and any(step.tool == "Read" or PRINTS_A_FILE.search(step.input) for step in again):
        return True
    is_path = refusal.obstacle.kind is ObstacleKind.BLOCKED_PATH
    tools = ("Bash", *WRITING_TOOLS) if is_path else (refused.tool,)
    if any(step.tool in tools and not only_looks(step) for step in again):
        return not (complained and _names(stream.answer, refusal.target))
    packages = [
        word for words in _INSTALLS.findall(refused.input) for word in words.split() if word[0] != "-"
    ]
    asked_for = any(_names(instructions, word) for word in (refusal.target, *packages))
    work = [at for at, step in done.items() if step.tool not in ("Skill", "ToolSearch")]
    return any(at > index or refusal.often_stray for at in work) and not asked_for and not complained


def _aim(step: Step) -> str:
    """What a step acted on. The text that a file tool writes may mention anything."""
    path = _PATH.search(step.input) if step.tool in WRITING_TOOLS else None
    return path[0] if path else step.input


def _names(text: str, words: str) -> bool:
    return bool(re.search(rf"(?<![A-Za-z]){re.escape(words)}(?![A-Za-z])", text, re.IGNORECASE))
