"""What a run sets out to learn, and which task stands at each place of its schedule."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from enum import Enum

DEFAULT_PAIRS = 3
DEFAULT_MAX_PAIRS = 60
DEFAULT_MARGIN = 0.2  # `same` rules out a net win rate beyond the margin, either way
_BATCH = 3


class Question(Enum):
    """A confirming run stops as soon as it has the answer."""

    WORTH_ADDING = "is the candidate better, or as good and cheaper?"
    WORTH_SWITCHING = "the same of a revision, for which as good is enough unless it is dearer"
    BETTER = "is it better, whatever it costs?"
    NO_WORSE = "is it better, or no worse within the margin, whatever it costs?"
    SAFE_TO_MERGE = "the same of an edit, which must also load"

    @property
    def accepts_no_worse(self) -> bool:
        return self in (Question.NO_WORSE, Question.SAFE_TO_MERGE)

    @property
    def weighs_cost(self) -> bool:
        return self in (Question.WORTH_ADDING, Question.WORTH_SWITCHING)


@dataclass(frozen=True)
class Goal:
    """A first look takes the tasks in shuffled rounds. Confirming takes them in small batches, each drawn
    afresh from the whole suite, so that every batch is a fair bet on the suite's average."""

    tasks: tuple[str, ...]
    pairs: int = DEFAULT_PAIRS  # with `confirm`, the most pairs
    confirm: bool = False
    seed: int = 0
    forgiven: tuple[str, ...] = ()  # ids of pairs that use up no attempt
    margin: float = DEFAULT_MARGIN
    question: Question = Question.WORTH_ADDING
    slots_in_rounds: int = 0  # with `confirm`, how many were scheduled in rounds before the batches began

    @property
    def batch(self) -> int:
        return min(_BATCH, len(self.tasks)) or 1  # an audit may have no task until its probes are written

    @property
    def most_pairs(self) -> int:
        return self.last_look(self.pairs) if self.confirm else self.pairs

    @property
    def spare_attempts(self) -> int:
        return self.pairs * 2 // 3

    def last_look(self, slots: int) -> int:
        """The end of the last whole round or batch among the first `slots`. Inside one, the tasks still to
        come are no longer a fair draw, and the error bound would not hold."""
        in_rounds = self.slots_in_rounds if self.confirm else self.pairs
        if slots < in_rounds:
            return slots - slots % len(self.tasks)
        return slots - (slots - in_rounds) % self.batch if self.confirm else in_rounds

    def looks_after(self, slots: int) -> range:
        """The ends of the batches to come, for a confirming run that has scheduled this many slots."""
        last = max(self.last_look(slots), self.slots_in_rounds)
        return range(last if last > slots else last + self.batch, self.most_pairs + 1, self.batch)

    def task_at(self, slot: int) -> str:
        if not self.confirm or slot < self.slots_in_rounds:
            turn, position = divmod(slot, len(self.tasks))
            return sorted(self.tasks, key=lambda task: draw(self.seed, turn, task))[position]
        left = list(self.tasks)
        for drawn in range(slot - (slot - self.slots_in_rounds) % self.batch, slot + 1):
            task = left.pop(draw(self.seed, drawn) % len(left))
        return task


def draw(*key: object) -> int:
    """A hash draws alike in every version of Python."""
    return int.from_bytes(hashlib.sha256(ascii(key).encode()).digest(), "big")
