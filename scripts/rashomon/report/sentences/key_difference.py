"""What set the two arms apart, in the pairs that made the verdict."""

from __future__ import annotations

import re
from collections import Counter

from rashomon.model.pair import Basis, Outcome, Pair
from rashomon.model.trial import Judgment, Side
from rashomon.studies.summary import Summary
from rashomon.terminal_text import listed

# "A" names a side unless it starts a sentence as the article. A judge that opens with the name goes on
# with a verb, which nearly always ends in "s", or with a mark such as an apostrophe.
_BARE_LETTER = re.compile(r"\bB\b|[\w,;(] ?\bA\b|\bA(?:[':,’]| (?:did|and|\w+[^s\W]s|is)\b)")


def key_difference(summary: Summary) -> str | None:
    """The judge's reason if it speaks for the winner, and otherwise what decided. None with no judge."""
    if judgment := key_judgment(summary):
        return judge_reason(judgment)
    return what_decided(summary) if any(pair.judgments for pair in _key_pairs(summary)) else None


def what_decided(summary: Summary) -> str:
    pair = _key_pairs(summary)[0]
    if pair.basis is not Basis.CHECKS:
        return pair.detail
    loser, winner = pair.sides if pair.outcome is Outcome.WIN else reversed(pair.sides)
    failed = [c.id for c in pair.checks if winner.results[c.id].passed and not loser.results[c.id].passed]
    side = Side.BASELINE if pair.outcome is Outcome.WIN else Side.CANDIDATE
    return f"only the {side.value} failed {listed(failed)} ({pair.detail})"


def classification(summary: Summary) -> str | None:
    judgment = key_judgment(summary)
    return judgment.classification.value if judgment and judgment.classification else None


def key_judgment(summary: Summary) -> Judgment | None:
    """From the pairs that made the verdict, a judgment of the commonest kind that agrees with it."""
    judgments = [
        judgment
        for pair in _key_pairs(summary)
        for judgment in pair.judgments
        if judgment.usable and pair.winner in (None, judgment.winner)
    ]
    kinds = Counter(judgment.classification for judgment in judgments)
    return max(judgments, key=lambda judgment: kinds[judgment.classification], default=None)


def judge_reason(judgment: Judgment) -> str:
    """The judge knows the sides only as Result A and Result B."""
    sides = {"A": judgment.shown_first, "B": judgment.shown_first.other}
    named = re.sub(r"\b[Rr]esult ([AB])\b", lambda found: f"the {sides[found[1]].value}", judgment.reason)
    named = re.sub(r"(^|[.!?] )the (?=baseline|candidate)", r"\1The ", named)
    return f"{named} (A is the {sides['A'].value}.)" if _BARE_LETTER.search(named) else named


def _key_pairs(summary: Summary) -> list[Pair]:
    total = summary.tally
    wanted = Outcome.LOSS if total.losses > total.wins else Outcome.WIN if total.wins else Outcome.TIE
    return [pair for pair in summary.pairs if pair.outcome is wanted]
