"""Each pair's cost and turns in the two arms, and the means."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Callable

from rashomon.model.pair import Pair
from rashomon.model.trial import Side
from rashomon.report.html.axes import chart, level, pair_axis, percent
from rashomon.report.html.markup import Html, join, table, tag
from rashomon.report.sentences.facts import trial_cost
from rashomon.report.sentences.rows import COST_HEADER, cost_rows
from rashomon.studies.summary import Summary

_HEIGHT = 64
_WIDEST_BAR = 0.06


def cost_figure(summary: Summary) -> Html | None:
    sides = [pair.side(side) for pair in summary.pairs for side in Side]
    if not any(sides):
        return None
    known = all(side and None not in (side.trial.cost_usd, side.trial.turns) for side in sides)
    names = (tag(f"span.arm.{side.value}", side.value) for side in Side)
    key = tag("span.key", names, None if known else "? unknown")
    return tag(
        "figure.card",
        tag("div.spread", tag("h3", "Cost as billed"), key),
        _bars(summary.pairs, "cost_usd", "Cost", trial_cost),
        tag("h3", "Turns"),
        _bars(summary.pairs, "turns", "Turns", "{:g}".format),
        table("figures", COST_HEADER, cost_rows(summary)) if summary.tally.pairs else None,
    )


def _bars(pairs: Sequence[Pair], measure: str, name: str, shape: Callable[[float], str]) -> Html:
    values: dict[tuple[int, Side], float | None] = {
        (number, side): getattr(scored.trial, measure) if (scored := pair.side(side)) else None
        for number, pair in enumerate(pairs, 1)
        for side in Side
    }
    top = max(filter(None, values.values()), default=0)
    width = min(_WIDEST_BAR, 0.36 / len(pairs))
    centres = {number: (number - 0.5) / len(pairs) for number in range(1, len(pairs) + 1)}

    def marks() -> Iterator[Html]:
        for (number, side), value in values.items():
            left = centres[number] - (width if side is Side.BASELINE else 0)
            title = tag(
                "title", f"Pair {number}, {side.value}: {'unknown' if value is None else shape(value)}"
            )
            if value is None:
                yield tag("text.tick.unknown", title, "?", x=percent(left + width / 2), y=_HEIGHT - 5)
                continue
            height = round(_HEIGHT * value / (top or 1), 1)
            box = {"x": percent(left), "y": round(_HEIGHT - height, 1), "width": percent(width * 0.92)}
            yield tag(f"rect.{side.value}", title, height=height, **box)

    levels = join(level(_HEIGHT, "0"), level(0, shape(top))) if top else level(_HEIGHT, "")
    axis = pair_axis([(share, number) for number, share in centres.items()], _HEIGHT)
    description = f"{name} of each pair on the two sides. The figures are with each pair, below."
    return chart("bars", _HEIGHT, description, levels, marks(), axis)
