"""Keeping from the judge which side had the instruction, with no mark where something was taken out.

Only what an agent says is reworded. The task, the criteria and the code are never touched.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

from rashomon.scoring.trial import Trial
from rashomon.store.arm import Arm

# Only ASCII letters end a word here, since Chinese and Japanese put no space around a name.
_START, _END = r"(?<![A-Za-z0-9_./-])", r"(?![A-Za-z0-9_/-]|\.[A-Za-z0-9])"
_KIND = r"(?:skill|plugin|slash command|(?:sub)?agent|output style|MCP server)"
_ADVICE = r"(?:guidance|guidelines?|instructions?|rules?|conventions?|workflow|checklist|process)"
_QUOTES = r"[`\"'*]{0,2}"
_FOLLOWING = r"(?:as per|per|following|using|applying|according to|based on|guided by|in line with|via|with)"
_AS_TOLD = r"as (?:\w+ed|set out|laid out) (?:by|in)"
_USED = r"(?:us|follow|load|invok|appl|consult|check|read|r[au]n|start)\w*"
_SPEAKER = r"(?:(?:First|Now|Next),? )?(?:I(?:['\u2019](?:ll|ve|m)| will| have| am)? |Let me )(?:\w+ )??"
_SENTENCE_START = r"(?:^|(?<=[.!?] ))"
_NOTHING_MORE = r"(?: (?:here|now|first|for this\b ?\w*))?(?:[.:!] ?|$)"
# What follows "the skill" when it is an instruction, unlike "the skill of a pilot".
_NOT_AN_ABILITY = (
    r"['\u2019]s|[.,;:!)]|$| (?:says|asks|tells|requires|recommends|suggests|specifies|for this)\b"
)
_HELD = "\ue000"  # stands for a reference while its sentence is reworded
_REWORDINGS: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(pattern, re.IGNORECASE | re.MULTILINE), replacement)
    for pattern, replacement in (
        (rf" ?\((?:\w+:? ){{0,4}}{_HELD}\)", ""),
        (rf"{_HELD}(?:,? (?:in|at|from|and) {_HELD})+", _HELD),
        (rf"^[ \t]*(?:[\w-]+: |#+ )?{_HELD}[ \t]*$\n?", ""),
        (
            rf"{_SENTENCE_START}(?:{_SPEAKER})?{_USED} {_HELD}{_NOTHING_MORE}",
            "",
        ),
        (rf"{_SENTENCE_START}({_SPEAKER}){_USED} {_HELD},? and (?:I )?", r"\1"),
        (rf"{_SENTENCE_START}(?:{_FOLLOWING}|{_AS_TOLD}) {_HELD}[,:] (\w?)", lambda found: found[1].upper()),
        (rf",? (?:{_FOLLOWING}|{_AS_TOLD}) {_HELD}(?=[.,;:!]|$)|,? as {_HELD} \w+s(?=[.,;:!]|$)", ""),
        (rf"{_SENTENCE_START}{_HELD}", "My approach"),
        (_HELD, "my approach"),
    )
]
_CODE_BLOCK = re.compile(r"(?ms)(^```.*?^```)")
_MODEL = re.compile(
    r"\bclaude-(?:[\w.]+-)*?(?:[a-z]+-\d|\d)(?:[\w-]|\.\d)*(?:\[1m\])?"
    r"|\bClaude(?: \d[\d.]*)? (?:Opus|Sonnet|Haiku|(?-i:[A-Z][a-z]+)(?= \d))"
    r"(?: \d+(?:\.\d+)?)?(?: \(1M context\))?"
    r"|\b(?:Opus|Sonnet|Haiku) \d+(?:\.\d+)?",
    re.IGNORECASE,
)


class Blinding:
    def __init__(self, arms: Sequence[Arm], trials: Sequence[Trial], task: str, code: str) -> None:
        """`task` and `code` reach the judge as they are, so a word that they hold gives nothing away."""
        names = sorted({name for arm in arms for name in arm.blind_names if name}, key=len, reverse=True)
        own = [name for name in names if not re.search(_any_of([name]), f"{task}\n{code}", re.IGNORECASE)]
        # As a word, `review` is ordinary, and `tide-table` can only be the instruction.
        coined = "|".join(re.escape(name) for name in own if re.search("[-_:]", name)) or "(?!)"
        self._coined = re.compile(rf"(?<![A-Za-z0-9])(?:{coined})(?![A-Za-z0-9])", re.IGNORECASE)
        self._place = re.compile(_places(names), re.IGNORECASE)
        self._reference = re.compile(_references(names, own, coined, task), re.IGNORECASE)
        several = len({(trial.model, trial.models_used) for trial in trials}) > 1
        self._hides_models = several and not _MODEL.search(task)

    def prose(self, text: str) -> str:
        pieces = _CODE_BLOCK.split(text.replace(_HELD, ""))
        pieces[::2] = map(self._reworded, pieces[::2])
        pieces[1::2] = (self._place.sub(_inside, block) for block in pieces[1::2])
        blind = "".join(pieces).strip()
        return _MODEL.sub("Claude", blind) if self._hides_models else blind

    def narration(self, text: str) -> str:
        """What is said between steps matters little, so a sentence on the instruction goes whole."""
        sentences = re.split(r"(?<=[.!?] )|(?<=\n)", text)
        return self.prose("".join(one for one in sentences if not self._reference.search(one)))

    def name(self, text: str) -> str:
        """For the names of branches and worktrees."""
        return self._coined.sub("work", text)

    def _reworded(self, text: str) -> str:
        text, found = self._reference.subn(_HELD, text)
        for pattern, replacement in _REWORDINGS if found else ():
            text = pattern.sub(replacement, text)
        return self.name(self._place.sub(_inside, text))


def _any_of(names: Iterable[str]) -> str:
    """Each as `tide-table`, `tide_table` or "Tide Table"."""
    forms = ("[-_ ]".join(map(re.escape, re.split("[-_ ]", name))) for name in names)
    return f"(?:{'|'.join(forms) or '(?!)'})"


def _places(names: Sequence[str]) -> str:
    """The folder of a skill or plugin. Group 1 is the path of a file in it."""
    folders = (
        r"(?:/project/|\./)?\.claude/(?:skills|commands|agents)|(?:/work|\.\.)/plugins(?:/[\w.-]+/skills)?"
    )
    return rf"(?:{folders})/{_any_of(names)}(?:\.md)?(?![\w-])(?:/([\w./-]*[\w/])?)?"


def _inside(found: re.Match[str]) -> str:
    return found[1] or "."


def _references(names: Sequence[str], own: Sequence[str], coined: str, task: str) -> str:
    name = rf"{_QUOTES}/?{_any_of(names)}{_QUOTES}"
    titled = "|".join(re.escape(re.sub("[-_]", " ", n).title()) for n in own if re.search("[-_ ]", n))
    forms = [
        rf"{name} {_KIND}",
        rf"{_KIND}:? [`\"'*]{{1,2}}/?{_any_of(names)}[`\"'*]{{1,2}}",
        rf"skill:? {name}",
        rf"{_QUOTES}{_any_of(own)}{_QUOTES}(?= {_ADVICE})",
        rf"{_QUOTES}/{_any_of(names)}{_QUOTES} command",
        rf"{_QUOTES}/{_any_of(own)}{_QUOTES}",
        rf"(?:(?<=following )|(?<=per )){_QUOTES}{_any_of(own)}{_QUOTES}(?=[.,)])",
        rf"`?{_places(names)}`?",
        rf"{_QUOTES}(?:{coined}|(?-i:{titled or '(?!)'})){_QUOTES}(?: command)?",
    ]
    if names and "skill" not in task.lower():
        forms += [rf"(?:the|this) skill(?={_NOT_AN_ABILITY})", r"`?SKILL\.md`?"]
    whose = r"(?:(?:the|my|your|our|this) )?(?:(?:project|repo|repository)['\u2019]s )?"
    return rf"{_START}{whose}(?:{'|'.join(forms)})(?:(?:['\u2019]s)? {_ADVICE})?{_END}"
