"""Scoring `contains` and `regex` checks on a text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import Callable, Optional

from rashomon.model.check import Check, CheckResult, CheckStatus, CheckType, result

# A pattern, its flags, and the number of matches at which counting may stop.
Query = tuple[str, str, int]


# Counts each query's matches in a text; None where a pattern ran out of time.
Matcher = Callable[[Sequence[Query], str], list[Optional[int]]]

# Typographic forms of the apostrophe, the quotation mark, the space and the hyphen or minus, and
# invisible signs, such as the one that asks for an emoji in colour.
_PLAIN_SIGNS = str.maketrans(
    "\u2018\u2019\u02bc\u201c\u201d\xa0\u2007\u2009\u202f\u2010\u2011\u2212",
    "'''\"\"    ---",
    "\xad\u200b\u2060\ufe0f",
)


def pattern_problem(pattern: str, flags: str = "s") -> str | None:
    """Why Python cannot compile the pattern, if it cannot."""
    try:
        re.compile(pattern, sum(getattr(re, letter.upper()) for letter in flags))
    except (re.error, RecursionError, OverflowError, ValueError) as error:
        return f"invalid pattern {pattern!r}: {error}"
    return None


def score_text(checks: Sequence[Check], text: str, matcher: Matcher) -> list[CheckResult]:
    """Score `contains` and `regex` checks on one text, with one call of the matcher for all."""
    if not text.strip():
        # Otherwise "does not contain TODO" would reward doing nothing.
        return [result(False, "the output is missing or empty") for _ in checks]
    queries = [
        query for check in checks for query in _queries(check) if not pattern_problem(query[0], query[1])
    ]
    counts = dict(zip(queries, matcher(queries, text))) if queries else {}
    folded = _folded(text) if any(check.needles for check in checks) else ""
    return [
        _contains(check, text, folded) if check.type is CheckType.CONTAINS else _regex(check, counts)
        for check in checks
    ]


def score_patterns(check: Check, text: str, matcher: Matcher) -> CheckResult:
    """Score a `regex` check on a text that may rightly be empty, such as a list of new files."""
    queries = [query for query in _queries(check) if not pattern_problem(query[0], query[1])]
    return _regex(check, dict(zip(queries, matcher(queries, text))))


def _queries(check: Check) -> list[Query]:
    enough = check.at_least if check.at_most is None else check.at_most + 1
    return [(pattern, check.flags, max(enough, 1)) for pattern in check.patterns]


def _folded(text: str) -> str:
    """The same for texts that differ only in letter case, line ends, typography or an accent's encoding."""
    lower = text.casefold().replace("\r\n", "\n")
    return lower if lower.isascii() else unicodedata.normalize("NFC", lower.translate(_PLAIN_SIGNS))


def _contains(check: Check, text: str, folded: str) -> CheckResult:
    def occurs(needle: str) -> bool:
        # A needle of signs alone, such as a curly quote that must be absent, is about those very signs.
        return _folded(needle) in folded if any(map(str.isalnum, needle)) else needle in text

    wrong = [needle for needle in check.needles if occurs(needle) == check.absent]
    seen = "found" if bool(wrong) == check.absent else "not found"
    return result(not wrong, f"{seen}: {', '.join(map(repr, wrong or check.needles))}")


def _regex(check: Check, counts: dict[Query, Optional[int]]) -> CheckResult:
    least, most = (0, 0) if check.absent else (check.at_least, check.at_most)
    for query in _queries(check):
        pattern = query[0]
        if query not in counts:
            return result(False, str(pattern_problem(pattern, check.flags)))
        count = counts[query]
        shown = check.description or repr(pattern)
        if count is None:
            return CheckResult(CheckStatus.UNSCORED, f"the pattern {shown} ran out of time; simplify it")
        if count < least:
            return result(False, f"{'too few matches' if count else 'no match'} for {shown}")
        if most is not None and count > most:
            return result(False, f"{'too many matches' if most else 'a match'} for {shown}")
    return result(True, "no pattern matches" if most == 0 else "every pattern matches")
