"""A study's tables and quotes. Where a table has estimates, one more column charts them on one scale."""

from __future__ import annotations

from rashomon.report.blocks import Block, Estimate, Shape
from rashomon.report.html.axes import percent
from rashomon.report.html.long_text import diff_block, text_block
from rashomon.report.html.markup import Content, Html, table, tag
from rashomon.report.sentences.sizes import signed
from rashomon.store.run import MANIFEST

_HEIGHT = 22
_QUOTE_LIMIT = 100_000
_NEVER_WRAPPED = len("300 of 300")


def paint(block: Block) -> Html:
    if block.shape is Shape.TABLE:
        return _table(block)
    if block.shape is Shape.DIFF:
        body = diff_block(str(block.items), _QUOTE_LIMIT, MANIFEST)
    else:
        body = text_block(str(block.items), _QUOTE_LIMIT, MANIFEST, block.shape.name.lower())
    return tag("div.excerpt", tag("h2", block.title), body)


def _table(block: Block) -> Html:
    header, rows = block.header, [list(map(_cell, row)) for row in block.items]
    if any(block.estimates):
        header = (*header[:2], "Effect", *header[2:])
        for row, estimate in zip(rows, block.estimates):
            row[1:2] = [
                tag(f"span.badge.{estimate.tone if estimate else 'void'}", row[1]),
                estimate_chart(estimate),
            ]
    caption = tag("figcaption", block.caption) if block.caption else None
    return tag("figure.card.items", tag("h2", block.title), table("stacks", header, rows), caption)


def _cell(text: str) -> Content:
    return tag("span.short", text) if 0 < len(text) <= _NEVER_WRAPPED else text


def estimate_chart(estimate: Estimate | None) -> Html | None:
    if not estimate:
        return None
    low, value, high = (percent((at + 1) / 2) for at in (estimate.low, estimate.value, estimate.high))
    words = f"{signed(estimate.value)}, roughly from {signed(estimate.low)} to {signed(estimate.high)}"
    middle = _HEIGHT / 2
    return tag(
        f"svg.estimate.{estimate.tone}",
        tag("title", words),
        tag("line.grid", x1=0, x2="100%", y1=middle, y2=middle),
        tag("line.threshold", x1="50%", x2="50%", y1=0, y2=_HEIGHT),
        tag("line.range", x1=low, x2=high, y1=middle, y2=middle),
        tag("circle", cx=value, cy=middle, r=5),
        width="100%",
        height=_HEIGHT,
        role="img",
        aria_label=words,
    )
