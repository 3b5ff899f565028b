"""A rule of an instruction, how often each side followed it, and the verdict that those counts give."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import Enum

from rashomon.model.pair import Outcome, Pair
from rashomon.model.trial import CriterionResult, Side
from rashomon.report.criteria import Count

ENOUGH = 3  # how often a rule must arise on each side


@dataclass(frozen=True)
class Rule:
    id: str  # also the id of its check, in every task that has one
    quote: str  # as the file spells it
    file: str = ""
    line: int = 0
    start: int = 0  # of the quote, in characters of the file's text without a BOM or CRs
    guard: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.quote)

    def overlaps(self, other: Rule) -> bool:
        return self.file == other.file and self.start < other.end and other.start < self.end


class RuleVerdict(str, Enum):
    NEEDED = "needed"
    IGNORED = "ignored"
    REDUNDANT = "redundant"
    UNCLEAR = "unclear"
    UNTESTED = "untested"
    GUARD = "guard"


@dataclass(frozen=True)
class RuleResult:
    rule: Rule
    with_it: Count
    without_it: Count
    # A trial without the rule broke it, and did not count. Breaking it may be what got that trial stopped.
    broken_uncounted: bool = False

    @property
    def shortfall(self) -> int:
        """How many more pairs it must arise in."""
        return max(0, ENOUGH - min(self.with_it.exercised, self.without_it.exercised))

    @property
    def verdict(self) -> RuleVerdict:
        with_it, without_it = self.with_it, self.without_it
        if self.rule.guard:
            return RuleVerdict.GUARD
        if self.shortfall:
            return RuleVerdict.UNCLEAR if with_it.exercised or without_it.exercised else RuleVerdict.UNTESTED
        share_with, share_without = (count.met / count.exercised for count in (with_it, without_it))
        if share_without == 1:
            is_habit = share_with > 0.5 and not self.broken_uncounted
            return RuleVerdict.REDUNDANT if is_habit else RuleVerdict.UNCLEAR
        if share_with < 0.5:
            return RuleVerdict.IGNORED
        # 2 of 3 against 1 of 3 is "mostly" on both sides, and yet a coin gives it all the time.
        return RuleVerdict.NEEDED if round(share_with - share_without, 9) > 0.5 else RuleVerdict.UNCLEAR

    def json(self) -> dict[str, object]:
        counts = {"with": asdict(self.with_it), "without": asdict(self.without_it)}
        return {"id": self.rule.id, "quote": self.rule.quote, "verdict": self.verdict.value, **counts}


def rule_result(rule: Rule, pairs: Sequence[Pair]) -> RuleResult:
    """In each of `pairs`, the candidate has the rule and the baseline lacks it."""

    def count(side: Side) -> Count:
        seen = [followed(pair, side, rule) for pair in pairs]
        return Count(seen.count(True), len(seen) - seen.count(None))

    uncounted = (pair.baseline for pair in pairs if why_uncounted(pair, Side.BASELINE))
    marks = (scored.criteria.get(rule.id) for scored in uncounted if scored)
    broken = any(mark and mark.result is CriterionResult.NOT_MET for mark in marks)
    return RuleResult(rule, count(Side.CANDIDATE), count(Side.BASELINE), broken)


def followed(pair: Pair, side: Side, rule: Rule) -> bool | None:
    """None if the rule did not arise, has no mark, or the trial does not count."""
    scored = pair.side(side)
    if not scored or why_uncounted(pair, side) or not (mark := scored.criteria.get(rule.id)):
        return None
    return {CriterionResult.MET: True, CriterionResult.NOT_MET: False}.get(mark.result)


def why_uncounted(pair: Pair, side: Side) -> str:
    """Why this trial says nothing about any rule. Empty if it counts."""
    scored = pair.side(side)
    if not scored or pair.outcome is Outcome.PENDING:
        return "it is not finished"
    if pair.outcome is Outcome.INVALID:
        return pair.detail
    if scored.trial.ending.ran_out:
        return f"it {scored.trial.ending.how_it_stopped}"
    if scored.obstacles:
        return f"{scored.obstacles[0].name}. {scored.obstacles[0].remedy.rstrip('.')}"
    if scored.trial.loaded is False:
        return "the instruction did not load"
    return "" if scored.grade and scored.grade.usable else "the grader gave no usable answer"
