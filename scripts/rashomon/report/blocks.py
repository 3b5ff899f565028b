"""The pieces that a report is made of. Text, Markdown and the page each have a painter for them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any


class Shape(Enum):
    TABLE = "rows of cells"
    FACTS = "a label and a sentence each"
    NOTES = "sentences"
    DIFF = "the characters of a diff"
    CODE = "the characters of a file or a prompt"
    WORDS = "the characters of running text"
    CULPRIT = "the characters of lines that do harm"


@dataclass(frozen=True)
class Estimate:
    """A net win rate, from -1 to 1, with its interval."""

    value: float
    low: float
    high: float
    tone: str  # "good", "bad" or "even"


@dataclass(frozen=True)
class Block:
    shape: Shape
    items: Sequence[Any]  # as the shape's value says
    title: str = ""  # only the page shows a table's
    header: Sequence[str] = ()  # of a table
    estimates: Sequence[Estimate | None] = ()  # one for each row, which the page charts after two cells
    caption: str = ""  # below a table on the page
    fold: str = ""  # the title of a detail that may be folded away; never text from a user or a model
