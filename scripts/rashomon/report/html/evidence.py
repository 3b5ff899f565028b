"""The evidence for each claim, growing pair by pair toward the threshold."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence

from rashomon.model.pair import Outcome, Pair
from rashomon.report.html.axes import chart, level, pair_axis
from rashomon.report.html.markup import Html, prose, tag
from rashomon.report.section import section_of
from rashomon.report.sentences.wording import claim as claim_made
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted
from rashomon.verdict.doubt import FOR_BETTER, FOR_NO_BETTER, FOR_NO_WORSE, FOR_WORSE, without_doubtful
from rashomon.verdict.effect import evidence_sequence, tally
from rashomon.verdict.evidence import THRESHOLD, Tally, evidence_for_better, evidence_for_no_worse

_HEIGHT = 250
_FLOOR = 0.1  # a claim that has fallen below this leaves the picture
_LABEL_HEIGHT = 16


def evidence_figure(summary: Summary) -> Html | None:
    sequence = evidence_sequence(summary.pairs)
    if not (sequence and section_of(summary).uses_the_plain_test):
        return None
    curves = _curves(summary, sequence)
    top = max(2.5 * THRESHOLD, 1.5 * max(map(max, curves.values())))
    numbers = {pair.plan: number for number, pair in enumerate(summary.pairs, 1)}
    ticks = [(count / len(sequence), numbers[pair.plan]) for count, pair in enumerate(sequence, 1)]
    state = f"Confirmed: {claim_made(summary.finding)}." if summary.finding.confirmed else "Not confirmed."
    ends = ", ".join(f"{claim} {_figure(values[-1])}" for claim, values in curves.items())
    picture = chart(
        "evidence",
        _HEIGHT,
        f"Evidence after {counted(len(sequence), 'pair')}: {ends}. The threshold is {THRESHOLD:g}. {state}",
        _levels(top),
        pair_axis(ticks, _HEIGHT),
        _lines(curves, top),
        _ends(curves, top),
    )
    caption = tag("figcaption", tag("b", state), " ", prose(" ".join(_explanation(summary, curves))))
    return tag("figure.card", tag("h3", "How the evidence grew, pair by pair"), picture, caption)


def _curves(summary: Summary, sequence: Sequence[Pair]) -> dict[str, list[float]]:
    def totals(claim: Sequence[Outcome]) -> list[Tally]:
        return [tally(without_doubtful(sequence[:count], claim)) for count in range(len(sequence) + 1)]

    margin = summary.manifest.settings.margin
    no_worse = [evidence_for_no_worse(total, margin) for total in totals(FOR_NO_WORSE)]
    no_better = [evidence_for_no_worse(total.mirrored, margin) for total in totals(FOR_NO_BETTER)]
    # The third line is the bet that the verdict rests on, or else a confirmed run would show no winning bet.
    third = (
        {"no worse": no_worse} if summary.finding.cheaper else {"same": list(map(min, no_worse, no_better))}
    )
    return {
        **third,
        "worse": [evidence_for_better(total.mirrored) for total in totals(FOR_WORSE)],
        "better": [evidence_for_better(total) for total in totals(FOR_BETTER)],
    }


def _explanation(summary: Summary, curves: Mapping[str, Sequence[float]]) -> Iterator[str]:
    yield (
        "Each line is a bet on one claim about the candidate, and starts at 1. A win lifts “better” and "
        "sinks “worse”, and a loss does the reverse. A tie leaves those two level, and lifts the dotted "
        f"line. A bet on a false claim ever reaches {THRESHOLD:g} in at most 1 run in {THRESHOLD:g}, so that "
        "is the threshold for confirming. The scale is logarithmic."
    )
    if doubtful := sum(bool(pair.doubt) for pair in summary.pairs):
        yield f"A pair in doubt lifts no line, and this run has {doubtful}."
    crossed = max(map(max, curves.values())) >= THRESHOLD
    if not summary.manifest.settings.confirm:
        yield "This run did not use --confirm, so no line confirms anything, however high it is."
    elif crossed and not summary.finding.confirmed:
        yield (
            "Reaching the threshold is not enough: the test counts it only at the end of a batch of "
            "tasks, and only if nothing in the verdict above stands against it."
        )
    if left_out := summary.tally.pairs - (len(curves["better"]) - 1):
        yield f"Left out: {counted(left_out, 'valid pair')} after a gap in the schedule."


def _style(claim: str) -> str:
    return claim if claim in ("better", "worse") else "same"


def _y(value: float, top: float) -> float:
    return round(_HEIGHT * math.log(top / value) / math.log(top / _FLOOR), 1)


def _figure(value: float) -> str:
    """Rounded down, so that nothing short of the threshold reads as reaching it."""
    if value < _FLOOR:
        return f"< {_FLOOR}"
    return f"{math.floor(value * 10) / 10:g}" if value < 1000 else f"> {_power(int(math.log10(value)))}"


def _power(exponent: int) -> str:
    return f"{10.0**exponent:g}" if exponent < 4 else f"1e{exponent}"


def _levels(top: float) -> Iterator[Html]:
    threshold = _y(THRESHOLD, top)
    decades = int(math.log10(top))
    for exponent in (-1, *range(0, decades + 1, decades // 5 + 1)):
        y = _y(10.0**exponent, top)
        crowded = abs(y - threshold) < 12 or 0 < _HEIGHT - y < 12
        yield level(y, "" if crowded else _power(exponent))
    yield level(threshold, f"{THRESHOLD:g}", "threshold")
    yield tag("text.threshold", "threshold", x=4, y=round(threshold - 7, 1))


def _lines(curves: Mapping[str, Sequence[float]], top: float) -> Html:
    """An inner picture that stretches to the width, and clips what falls below the floor."""
    lines = (
        tag(
            f"polyline.{_style(claim)}",
            points=" ".join(f"{x},{_y(value, top)}" for x, value in enumerate(values)),
        )
        for claim, values in curves.items()
    )
    return tag("svg", lines, viewBox=f"0 0 {len(curves['better']) - 1} {_HEIGHT}", preserveAspectRatio="none")


def _ends(curves: Mapping[str, Sequence[float]], top: float) -> Iterator[Html]:
    """Each line is named where it ends, with the names pushed apart from the bottom up."""
    lowest = float(_HEIGHT)
    for claim, values in sorted(curves.items(), key=lambda curve: curve[1][-1]):
        y = _y(values[-1], top)
        if y <= _HEIGHT:
            yield tag(f"circle.{_style(claim)}", cx="100%", cy=y, r=4)
        label_y = min(y, lowest)
        lowest = label_y - _LABEL_HEIGHT
        yield tag(
            f"text.end.{_style(claim)}", f"{claim} {_figure(values[-1])}", x="100%", dx=10, y=label_y, dy=4
        )
