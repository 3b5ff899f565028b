"""What the charts share. Widths are percentages and heights are pixels, so text keeps its size on a phone."""

from __future__ import annotations

from collections.abc import Sequence

from rashomon.report.html.markup import Content, Html, join, tag

_MOST_LABELS = 10


def chart(kind: str, height: int, description: str, *contents: Content) -> Html:
    svg = tag("svg", *contents, width="100%", height=height, role="img", aria_label=description)
    return tag(f"div.chart.{kind}", svg)


def percent(share: float) -> str:
    return f"{share:.2%}"


def level(y: float, label: str, kind: str = "grid") -> Html:
    at = round(y, 1)
    return join(
        tag(f"line.{kind}", x1=0, x2="100%", y1=at, y2=at),
        tag(f"text.level.{kind}", label, x=-8, y=round(y + 4, 1)),
    )


def pair_axis(ticks: Sequence[tuple[float, int]], height: int) -> Html:
    """`ticks` holds each pair's share of the width, and its number on the page."""
    every = -(-len(ticks) // _MOST_LABELS)
    return join(
        tag("text.level", "pair", x=-8, y=height + 18),
        (
            tag("text.tick", str(number), x=percent(share), y=height + 18)
            for share, number in ticks[::-1][::every]
        ),
    )
