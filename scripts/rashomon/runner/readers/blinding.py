"""Keeping from the judge which side had the instruction, with no mark where something was taken out.

Only what an agent says is reworded. The task, the criteria and the code are never touched.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from rashomon.instructions.fences import fenced
from rashomon.model.arm import Arm
from rashomon.model.trial import Trial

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
_CODE = "\ue001"  # and this for inline code
# After these words a name is where advice came from. "The following docs" and "one per commit" are not.
_CREDITED = (
    r"(?:(?<=following )(?<!the following )|(?<=followed )|(?<=according to )|(?<=invoked )"
    r"|(?<=\(per )|(?<=, per )|(?<=as per )|(?-i:(?<=Per )))"
)
_STARTED = r"(?:(?<=\br[au]n )|(?<=running )|(?<=loaded )|(?<=invoked ))"
_APPLIED = r"(?:(?<=\bused )|(?<=\busing )|(?<=\buse ))"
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
        (rf"{_SENTENCE_START}(?:I(?:['\u2019]m| am) (?:now )?)?{_USED}(?<=ing) {_HELD} to ", "I'll "),
        (rf"((?:\bI(?:['\u2019]ll| will)|\bLet me) (?:\w+ )??){_USED} {_HELD} to ", r"\1"),
        (rf"\bI(?:['\u2019]ve| have)? {_USED} {_HELD} to ", "I went on to "),
        (rf"{_SENTENCE_START}(?:{_FOLLOWING}|{_AS_TOLD}) {_HELD}[,:] (\w?)", lambda found: found[1].upper()),
        (rf",? (?:{_FOLLOWING}|{_AS_TOLD}) {_HELD}(?=[.,;:!]|$)|,? as {_HELD} \w+s(?=[.,;:!]|$)", ""),
        (rf"{_SENTENCE_START}{_HELD}", "My approach"),
        (_HELD, "my approach"),
    )
]
_INLINE_CODE = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)")
_TEXTS = r"[\w./-]*\.md"  # the files of a skill that advise, unlike its scripts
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
        # `review` is an ordinary word. `tide-table` is less so, though `rate-limit` and `pre-commit` are.
        coined = "|".join(re.escape(name) for name in own if re.search("[-_:]", name)) or "(?!)"
        self._coined = re.compile(rf"(?<![A-Za-z0-9])(?:{coined})(?![A-Za-z0-9])", re.IGNORECASE)
        self._place = re.compile(_places(names), re.IGNORECASE)
        self._reference = re.compile(_references(names, own, coined, task), re.IGNORECASE)
        self._only_a_name = re.compile(
            rf"/?{_any_of(names)}|{_places(names, _TEXTS)}|SKILL\.md", re.IGNORECASE
        )
        several = len({(trial.model, trial.models_used) for trial in trials}) > 1
        self._hides_models = several and not _MODEL.search(task)

    def prose(self, text: str) -> str:
        lines = text.replace(_HELD, "").replace(_CODE, "").splitlines(keepends=True)
        runs = groupby(zip(fenced(lines), lines), key=itemgetter(0))
        pieces = ((is_code, "".join(map(itemgetter(1), run))) for is_code, run in runs)
        reworded = "".join(piece if is_code else self._reworded(piece) for is_code, piece in pieces)
        blind = self._place.sub(_inside, reworded).strip()
        return _MODEL.sub("Claude", blind) if self._hides_models else blind

    def narration(self, text: str) -> str:
        """What is said between steps matters little, so a sentence on the instruction goes whole."""
        sentences = re.split(r"(?<=[.!?] )|(?<=\n)", text)
        return self.prose("".join(one for one in sentences if not self._reference.search(one)))

    def name(self, text: str, said: str = "") -> str:
        """For the names of branches and worktrees. One that is in what was `said` must read the same."""
        return self._coined.sub(lambda found: found[0] if found[0] in said else "work", text)

    def _reworded(self, text: str) -> str:
        code: list[str] = []

        def set_aside(span: re.Match[str]) -> str:
            if self._only_a_name.fullmatch(span[0].strip("`")):
                return span[0]
            code.append(span[0])
            return _CODE

        text, found = self._reference.subn(_HELD, _INLINE_CODE.sub(set_aside, text))
        for pattern, replacement in _REWORDINGS if found else ():
            text = pattern.sub(replacement, text)
        return re.sub(_CODE, lambda _: code.pop(0), text)


def _any_of(names: Iterable[str]) -> str:
    """Each as `tide-table`, `tide_table` or "Tide Table"."""
    forms = ("[-_ ]".join(map(re.escape, re.split("[-_ ]", name))) for name in names)
    return f"(?:{'|'.join(forms) or '(?!)'})"


def _places(names: Sequence[str], files: str = r"[\w./-]*[\w/]") -> str:
    """The folder of a skill or plugin. Group 1 is the path of a file in it."""
    folders = (
        r"(?:/project/|\./)?\.claude/(?:skills|commands|agents)|(?:/work|\.\.)/plugins(?:/[\w.-]+/skills)?"
    )
    return rf"(?:{folders})/{_any_of(names)}(?:\.md)?(?![\w-])(?:/({files})?)?"


def _inside(found: re.Match[str]) -> str:
    return found[1] or "."


def _references(names: Sequence[str], own: Sequence[str], coined: str, task: str) -> str:
    """What plainly means the instruction. Its name alone may be a package, a route or a heading."""
    name = rf"{_QUOTES}/?{_any_of(names)}{_QUOTES}"
    qualified = _any_of(name for name in own if ":" in name)
    forms = [
        rf"{name} {_KIND}(?: \({name}\))?",
        rf"{_KIND}:? [`\"'*]{{1,2}}/?{_any_of(names)}[`\"'*]{{1,2}}",
        rf"skill:? {name}",
        rf"{_QUOTES}/{_any_of(names)}{_QUOTES} command",
        rf"{_QUOTES}/?{qualified}{_QUOTES}(?: command)?",
        rf"`?{_places(names, _TEXTS)}`?",
    ]
    if names and "skill" not in task.lower():
        forms += [rf"(?:the|this) skill(?={_NOT_AN_ABILITY})", r"`?SKILL\.md`?"]
    whose = r"(?:(?:the|my|your|our|this) )?(?:(?:project|repo|repository)['\u2019]s )?"
    with_what_precedes = [
        rf"{whose}(?:{'|'.join(forms)})",
        rf"{_CREDITED}{whose}{_QUOTES}{_any_of(own)}{_QUOTES}(?= {_ADVICE})",
        rf"{_CREDITED}{_QUOTES}/?(?:{coined}){_QUOTES}(?=[.,)])",
        rf"{_STARTED}{_QUOTES}/{_any_of(own)}{_QUOTES}",
        rf"{_APPLIED}{_QUOTES}/(?:{coined}){_QUOTES}",
    ]
    return rf"{_START}(?:{'|'.join(with_what_precedes)})(?:(?:['\u2019]s)? {_ADVICE})?{_END}"
