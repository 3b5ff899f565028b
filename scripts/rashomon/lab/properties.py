"""Reading a fixture's expected property, a short phrase, as a check."""

from __future__ import annotations

import re
from dataclasses import dataclass

from rashomon.errors import UserError
from rashomon.model.check import Check, CheckType

JUDGING_VERBS = ("is", "explains", "describes", "mentions", "avoids", "follows", "handles", "asks")

_MANUAL = re.compile(rf"manual\s*:|(?=(?:{'|'.join(JUDGING_VERBS)})\s)", re.IGNORECASE)
# A lone "no" is an answer to look for. Any other lone prefix has lost its text.
_ABSENT = re.compile(r"(?:does\s+not\s+contain|without):?(?:\s+|$)|no\s+", re.IGNORECASE)
_PRESENT = re.compile(r"contains:?(?:\s+|$)", re.IGNORECASE)
_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}


@dataclass(frozen=True)
class Property:
    check: Check  # its id is the phrase as written
    doubtful: bool = False  # matched literally, though it reads like something to judge

    @property
    def reading(self) -> str:
        if not self.check.objective:
            return f"manual: {self.check.description}"
        return f"{'absent' if self.check.absent else 'present'}: {self.check.needles[0]!r}"


def read_property(written: object, where: str) -> Property:
    if not isinstance(written, str):
        raise UserError(f'{where}: an expected property is text, such as "contains 429".')
    phrase = written.strip()
    manual, absent = _MANUAL.match(phrase), _ABSENT.match(phrase)
    prefix = manual or absent or _PRESENT.match(phrase)
    rest = phrase[prefix.end() :].strip() if prefix else phrase
    needle = _unquoted(rest)
    if not needle.strip():
        raise UserError(f"{where}: {written!r} names nothing to check. Add the text, or remove the entry.")
    if manual:
        return Property(Check(phrase, CheckType.MANUAL, description=rest))
    # "no hallucinations" passes on nearly any output, so one ordinary word is enough for doubt.
    prose = len(rest.split()) > 1 or (bool(absent) and rest.isalpha() and rest.islower())
    check = Check(phrase, CheckType.CONTAINS, needles=(needle,), absent=bool(absent))
    return Property(check, doubtful=prose and needle == rest)


def _unquoted(text: str) -> str:
    closing = _QUOTES.get(text[:1])
    if not closing or len(text) < 2 or not text.endswith(closing):
        return text
    inner = text[1:-1]
    # Neither a code fence nor `"a" or "b"` is one quoted string.
    return text if inner.endswith(closing) or f"{closing} " in inner else inner
