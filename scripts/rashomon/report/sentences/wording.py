"""Phrases that several studies and forms of report share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rashomon.model.manifest import Manifest
from rashomon.model.steps import Span
from rashomon.model.trial import Unlisted
from rashomon.model.triggers import TriggerCheck
from rashomon.terminal_text import counted, last_words, listed
from rashomon.verdict.check_health import FailingCheck
from rashomon.verdict.effect import EffectFound
from rashomon.verdict.evidence import Effect, Tally
from rashomon.verdict.recommendation import Verdict

_TO_GET_IT_LISTED: dict[Unlisted | None, str] = {
    Unlisted.PATHS: "Its `paths:` keep it off the skill list until the agent touches such a file. "
    "Widen them, or choose tasks that do.",
    Unlisted.NO_ROOM: "The skill list had no room for its description, so the agent saw only its name, as "
    "your users would. Remove or shorten other skills, or raise `skillListingBudgetFraction`.",
}


def record(total: Tally) -> str:
    return ", ".join(map(counted, total, ("win", "tie", "loss"), ("wins", "ties", "losses")))


def recommendation(verdict: Verdict) -> str:
    return verdict.recommendation.value.replace("-", " ").capitalize()


def claim(finding: EffectFound) -> str:
    """What the pairs show, in a word or three."""
    if finding.cheaper and finding.effect is not Effect.BETTER:
        return "no worse and cheaper"
    return "no worse" if finding.no_worse and finding.effect is Effect.UNKNOWN else finding.effect.value


def margin_in_words(manifest: Manifest) -> str:
    return f"{100 * manifest.settings.margin:g} pairs in 100"


def failing_check(failing: Sequence[FailingCheck]) -> str:
    """About the first one, with the end of its output, which is where an error stands."""
    first = failing[0]
    tasks = listed([failure.task for failure in failing if failure.check == first.check])
    output = last_words(first.output)
    return f"The check '{first.check}' failed in every trial of both sides on {tasks}: {output}"


def trigger_rates(check: TriggerCheck) -> str:
    rates = (("should", check.should), ("should not", check.should_not))
    return "; ".join(
        f"loaded in {rate.fired} of {rate.valid} runs where it {name} "
        f"(95% interval {rate.interval[0]:.0%} to {rate.interval[1]:.0%})"
        for name, rate in rates
        if rate.sent
    )


def cited(span: Span) -> str:
    one = span.start_line == span.end_line
    return f"{span.file}, " + (
        f"line {span.start_line}" if one else f"lines {span.start_line}-{span.end_line}"
    )


def unlisted_advice(reasons: Iterable[Unlisted | None]) -> str:
    """Where the agent never saw the description, rewording it would not help."""
    return _TO_GET_IT_LISTED.get(next(filter(None, reasons), None), "")
