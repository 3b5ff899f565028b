"""The first screen's picture: how large the effect and the difference in cost are, with their intervals."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from rashomon.report.html.axes import chart, percent
from rashomon.report.html.markup import Content, Html, tag
from rashomon.report.sentences.facts import trial_cost
from rashomon.report.sentences.sizes import Size, cost_change, cost_range, net_range, signed, sizes
from rashomon.report.sentences.wording import record
from rashomon.studies.summary import Summary
from rashomon.verdict.costs import compare
from rashomon.verdict.recommendation import Cause

_HEIGHT, _MIDDLE = 44, 13
_WIDEST_COST_SCALE = 64


def sizes_figure(summary: Summary) -> Html | None:
    if not summary.tally.pairs:
        return None
    net, cost = sizes(summary)
    hindered = summary.verdict.cause is Cause.NOT_MEASURED
    caption = (
        "The dot is what this run saw. The bar is where the true value likely lies: each end is wrong "
        "at most 1 time in 20."
    )
    warning = tag("b", "The set-up may have caused these figures. ") if hindered else None
    return tag(
        "figure.sizes", _effect(summary, net), _cost(summary, cost), tag("figcaption", warning, caption)
    )


def _effect(summary: Summary, net: Size) -> Html:
    assert net.estimate is not None and net.high is not None
    margin = summary.manifest.settings.margin
    value, low, high = ((at + 1) / 2 for at in (net.estimate, net.low, net.high))
    likely = (
        f"Likely {net_range(net)}{', so the two sides may be equal' if net.low <= 0 <= net.high else ''}."
    )
    band = tag("rect.margin", x=percent((1 - margin) / 2), width=percent(margin), height=2 * _MIDDLE)
    return _size(
        _tone(summary, better=net.low > 0, worse=net.high < 0),
        ("Effect on the work", signed(net.estimate)),
        chart(
            "size",
            _HEIGHT,
            f"{signed(net.estimate)}. {likely}",
            band,
            _scale(("always loses", "no difference", "always wins")),
            _interval(low, high),
            _dot(value),
        ),
        likely,
        f"Wins less losses, per pair: {record(summary.tally)}. Shaded is the margin of ±{100 * margin:g}%, "
        "which counts as no real difference.",
    )


def _cost(summary: Summary, cost: Size) -> Html:
    if cost.estimate is None:
        return _size("even", ("Cost", "unknown"), None, "No pair has a cost for both sides.", "")
    known = [ratio for ratio in (cost.estimate, cost.low, cost.high) if ratio]
    doublings = max(1, *(math.ceil(abs(math.log2(ratio)) + 0.1) for ratio in known))
    top = min(2**doublings, _WIDEST_COST_SCALE)

    def position(ratio: float) -> float:
        return min(max((1 + math.log(ratio, top)) / 2, 0), 1)

    ends = cost_range(cost)
    likely = f"Likely {ends}." if ends else "Too few pairs to give a range."
    means = compare(summary.pairs, "cost_usd")
    baseline, candidate = trial_cost(means.baseline), trial_cost(means.candidate)
    method = f"Its mean trial cost {candidate}, and the baseline's {baseline}"
    if means.ratio and f"{means.ratio:.2f}" != f"{cost.estimate:.2f}":
        method += f", which is ×{means.ratio:.2f}: a few pairs can move a mean"
    picture = chart(
        "size",
        _HEIGHT,
        f"×{cost.estimate:.2f}. {likely}",
        _scale((f"1/{top} the cost", "same cost", f"{top}× the cost")),
        _interval(position(cost.low) if cost.low else None, position(cost.high) if cost.high else None),
        _dot(position(cost.estimate)),
    )
    return _size(
        _tone(summary, better=cost.high is not None and cost.high < 1, worse=cost.low > 1),
        ("Typical cost", cost_change(cost.estimate)),
        picture,
        likely,
        f"The candidate cost ×{cost.estimate:.2f} in the median pair. {method}.",
    )


def _tone(summary: Summary, *, better: bool, worse: bool) -> str:
    """Colour reads as a claim, so it takes a confirmed run and an interval that is clear of the middle."""
    if not summary.finding.confirmed:
        return "even"
    return "good" if better else "bad" if worse else "even"


def _size(tone: str, heading: tuple[str, str], picture: Content, likely: str, method: str) -> Html:
    name, value = heading
    title = tag("div.spread", tag("h3", name), tag("b.value", value))
    return tag(f"div.size.{tone}", title, picture, tag("p", likely), tag("p.aside", method))


def _scale(labels: Sequence[str]) -> Iterator[Html]:
    yield tag("line.grid", x1=0, x2="100%", y1=_MIDDLE, y2=_MIDDLE)
    yield tag("line.threshold", x1="50%", x2="50%", y1=0, y2=2 * _MIDDLE)
    for label, share, anchor in zip(labels, (0, 0.5, 1), ("start", "middle", "end")):
        yield tag("text", label, x=percent(share), y=_HEIGHT - 3, text_anchor=anchor)


def _interval(low: float | None, high: float | None) -> Iterator[Html]:
    """An end that nothing bounds runs off the scale, as a dotted line with an arrow."""
    kind = "open" if None in (low, high) else "closed"
    start, stop = percent(low or 0), percent(1 if high is None else high)
    yield tag(f"line.interval.{kind}", x1=start, x2=stop, y1=_MIDDLE, y2=_MIDDLE)
    for end, x, side in ((low, start, -1), (high, stop, 1)):
        arrow = f"M{-8 * side},-6 L0,0 L{-8 * side},6"
        yield tag("svg.cap", tag("path", d=arrow if end is None else "M0,-7 V7"), x=x, y=_MIDDLE)


def _dot(share: float) -> Html:
    return tag("circle.seen", cx=percent(share), cy=_MIDDLE, r=7)
