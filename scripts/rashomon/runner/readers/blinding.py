"""Keeping from the judge which side had the instruction.

No sentence is reworded: it is shown or left out whole, with no mark, since a mark would tell as much.
Only an instruction's path and a model's name are replaced. The task and the code are never touched.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, zip_longest

from rashomon.instructions.fences import fenced
from rashomon.model.arm import Arm
from rashomon.model.trial import Message, Speaker, Trial

# Agents announce their skills in short remarks between steps, in any words. A long remark may be the work.
_LONG_REMARK = 500

_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!^\d\.)(?<!^\d\d\.) +(?![a-z ])"  # but not a list's number, or "e.g. this"
    r"|[。！？]\s*"
    r"|[.!?|]\s*\n"
    r"|^#.*\n+"
    r"|\n\s*\n"
    r"|\n(?=\s*(?:[-*+|#>]|\d+[.)] ))",  # any other line end may be a wrapped sentence
    re.MULTILINE,
)
# A figure, inline code, a file's name or a question: without it the message may no longer answer the task.
_DETAIL = re.compile(r"`[^`\n]*`|(?<![\w/-])[\w/-]+\.\w\w+|\d+|[?？]")
_LIST_NUMBER = re.compile(r"^ *\d+[.)] ", re.MULTILINE)
_MODEL = re.compile(
    r"\bclaude-(?:[\w.]+-)*?(?:[a-z]+-\d|\d)(?:[\w-]|\.\d)*(?:\[1m\])?"
    r"|\bClaude(?: \d[\d.]*)? (?:Opus|Sonnet|Haiku|(?-i:[A-Z][a-z]+)(?= \d))"
    r"(?: \d+(?:\.\d+)?)?(?: \(1M context\))?"
    r"|\b(?:Opus|Sonnet|Haiku) \d+(?:\.\d+)?",
    re.IGNORECASE,
)


class Blinding:
    def __init__(self, arms: Sequence[Arm], trials: Sequence[Trial], task: str, code: str) -> None:
        """`task` and `code` reach the judge as they are, so leaving out a word that they hold hides nothing.
        Nor does leaving out one that both `trials` say."""
        names = sorted({name for arm in arms for name in arm.blind_names if name}, key=len, reverse=True)
        # "skill" also finds an instruction under a nickname, as in "the TDD skill".
        self._words = [*names, "skill", "SKILL.md"] if names else []
        telling = [
            word
            for word in self._words
            if not re.search(rf"\b{_spellings([word])}", f"{task}\n{code}", re.IGNORECASE)
            and not (trials and all(_has(word, trial.answer) for trial in trials))
        ]
        self._telling = _as_word("|".join(map(_as_a_name, telling)))
        self._named_by_task = _as_word(_spellings(n for n in names if _as_word(_spellings([n])).search(task)))
        self._path = _instruction_path(names)
        # A branch may well be called `review`, but hardly `tide-table`.
        compounds = _spellings(word for word in telling if re.search("[-_:]", word))
        self._compound = re.compile(rf"(?<![A-Za-z0-9]){compounds}(?![A-Za-z0-9])", re.IGNORECASE)
        several_models = len({(trial.model, trial.models_used) for trial in trials}) > 1
        self._hides_models = several_models and not _MODEL.search(task)

    def messages(self, said: Sequence[Message]) -> list[Message]:
        """The user's words, and the agent's without the short remarks that the user did not reply to."""
        shown = []
        for message, following in zip_longest(said, said[1:]):
            replied_to = following is not None and following.speaker is Speaker.USER
            if message.speaker is Speaker.USER:
                shown.append(message)
            elif message.closing or replied_to or len(message.text) >= _LONG_REMARK:
                shown.append(replace(message, text=self.prose(message.text)))
        return shown

    def prose(self, text: str) -> str:
        """Without the sentences that name the instruction. Losing the answer would do more harm than the
        name does, so a sentence stays if it is all there is, or has a detail that no other has."""
        pieces = list(_pieces(text))
        rest = "".join(piece for piece, is_code in pieces if is_code or not self._names_instruction(piece))
        known = self._details(rest)
        shown = ""
        for piece, is_code in pieces:
            if is_code or not self._names_instruction(piece) or self._details(piece) - known:
                shown += piece
            elif not shown.endswith("\n"):
                shown += piece[len(piece.rstrip()) :].lstrip(" ")  # its line end still parts the others
        shown = self._path.sub(lambda found: found["file"] or ".", shown.strip() or text.strip())
        return _MODEL.sub("Claude", shown) if self._hides_models else shown

    def name(self, text: str, said: str = "") -> str:
        """For the names of branches and worktrees. One that is in what was `said` must read the same."""
        return self._compound.sub(lambda found: found[0] if found[0] in said else "work", text)

    def tells_apart(self, first: str, second: str) -> bool:
        """Whether one result, as the judge is shown it, names the instruction and the other does not."""
        return any(_has(word, first) != _has(word, second) for word in self._words)

    def _names_instruction(self, sentence: str) -> bool:
        if self._named_by_task.search(sentence):
            return False
        # A script's path is only shortened, since the sentence tells of work that was done.
        files = [found["file"] or "" for found in self._path.finditer(sentence)]
        cites_its_text = any(not file or file.endswith(".md") for file in files)
        return cites_its_text or bool(self._telling.search(sentence))

    def _details(self, text: str) -> set[str]:
        without_names = self._telling.sub("", self._path.sub("", _LIST_NUMBER.sub("", text)))
        return set(_DETAIL.findall(without_names)) - {"``"}  # what is left of a name in code


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    """Each sentence or fenced block with the space after it, and whether it is a block."""
    lines = text.splitlines(keepends=True)
    for is_code, run in groupby(zip(lines, fenced(lines)), key=lambda line: line[1]):
        passage = "".join(line for line, _ in run)
        ends = [] if is_code else [found.end() for found in _SENTENCE_END.finditer(passage)]
        for start, end in zip([0, *ends], [*ends, len(passage)]):
            yield passage[start:end], is_code


def _as_word(pattern: str) -> re.Pattern[str]:
    """Alone or as a slash command, but not as part of a path or a longer name.

    Only ASCII letters continue a word, since Chinese and Japanese put no space around a name."""
    before, after = r"(?<![A-Za-z0-9_./-])", r"(?![A-Za-z0-9_/-]|\.[A-Za-z0-9])"
    return re.compile(rf"{before}/?(?:{pattern or '(?!)'}){after}", re.IGNORECASE)


def _as_a_name(word: str) -> str:
    """A name such as `security` is also a word that a finding needs. It names the instruction only after a
    slash, in code or quotes, or as what was used: "Using brainstorming to", but not "using security keys"."""
    if not word.isalpha() or word == "skill":
        return re.escape(word)
    used = rf"(?:us|follow|invok|load)(?:ed|ing) {word}(?= to | for |[.,;:!]|\s*$)"
    return rf"(?<=/){word}|(?<=[`\"“]){word}(?=[`\"”])|{used}"


def _has(word: str, text: str) -> bool:
    return bool(_as_word(re.escape(word)).search(text))


def _spellings(names: Iterable[str]) -> str:
    """A pattern for each name as `tide-table`, `tide_table` or "Tide Table"."""
    forms = ("[-_ ]".join(map(re.escape, re.split("[-_ ]", name))) for name in names)
    return f"(?:{'|'.join(forms) or '(?!)'})"


def _instruction_path(names: Sequence[str]) -> re.Pattern[str]:
    """The folder of a skill or plugin, and perhaps a `file` in it."""
    in_project = r"(?:/project/|\./)?\.claude/(?:skills|commands|agents)"
    in_plugin = r"(?:/work|\.\.)/plugins(?:/[\w.-]+/skills)?"
    folder = rf"(?:{in_project}|{in_plugin})/{_spellings(names)}(?:\.md)?(?![\w-])"
    return re.compile(rf"{folder}(?:/(?P<file>[\w./-]*[\w/])?)?", re.IGNORECASE)
