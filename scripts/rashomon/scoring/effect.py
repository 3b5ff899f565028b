"""From a run's pairs to the effect that they show."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rashomon.scoring.evidence import Effect, Tally, settle
from rashomon.scoring.pair import Outcome, Pair

FEWEST_VALID = 2


@dataclass(frozen=True)
class EffectFound:
    effect: Effect
    confirmed: bool = False


def tally(pairs: Iterable[Pair]) -> Tally:
    outcomes = [pair.outcome for pair in pairs]
    return Tally(*(outcomes.count(outcome) for outcome in (Outcome.WIN, Outcome.TIE, Outcome.LOSS)))


def task_records(tasks: Sequence[str], pairs: Sequence[Pair]) -> dict[str, Tally]:
    return {task: tally(pair for pair in pairs if pair.plan.task == task) for task in tasks}


def evidence_sequence(pairs: Sequence[Pair]) -> list[Pair]:
    """One valid pair for each slot, in the order scheduled, up to the first slot without one."""
    by_slot = {pair.plan.slot: pair for pair in sorted(pairs, key=lambda p: p.plan.order) if pair.valid}
    sequence: list[Pair] = []
    while len(sequence) in by_slot:
        sequence.append(by_slot[len(sequence)])
    return sequence


def confirmed_effect(tasks: Sequence[str], pairs: Sequence[Pair]) -> Effect:
    """The sequential test. It looks only after whole rounds of the tasks: in between, the tasks that
    happened to come first would weigh more, and the error bound would not hold."""
    sequence = evidence_sequence(pairs)
    if len(sequence) % len(tasks) or any(pair.plan.slot >= len(sequence) for pair in pairs):
        return Effect.UNKNOWN
    effect = settle(tally(sequence))
    records = task_records(tasks, pairs).values()
    # A task that lost its only pair may be a trade-off, which takes a second round to show.
    if effect is Effect.BETTER and Tally(losses=1) in records:
        return Effect.UNKNOWN
    return Effect.UNKNOWN if effect is Effect.SAME and not _may_be_same(records, pairs) else effect


def indicative_effect(tasks: Sequence[str], pairs: Sequence[Pair]) -> Effect:
    total = tally(pairs)
    if total.pairs < FEWEST_VALID:
        return Effect.UNKNOWN
    if total.wins >= 2 + 3 * total.losses:
        return Effect.BETTER
    if total.losses >= 2 + 3 * total.wins:
        return Effect.WORSE
    same = total.ties == total.pairs and _may_be_same(task_records(tasks, pairs).values(), pairs)
    return Effect.SAME if same else Effect.UNKNOWN


def find_effect(tasks: Sequence[str], pairs: Sequence[Pair], confirm: bool) -> EffectFound:
    effect = (confirmed_effect if confirm else indicative_effect)(tasks, pairs)
    records = task_records(tasks, pairs).values()
    helped = any(record.wins >= 2 and not record.losses for record in records)
    hurt = any(record.losses >= 2 and not record.wins for record in records)
    if helped and hurt and effect is not Effect.WORSE:
        return EffectFound(Effect.TRADE_OFF)
    return EffectFound(effect, confirm and effect is not Effect.UNKNOWN)


def mostly_doubtful(pairs: Sequence[Pair]) -> bool:
    doubtful = sum(pair.doubtful for pair in pairs)
    return doubtful > 0 and 2 * doubtful >= tally(pairs).ties


def _may_be_same(records: Iterable[Tally], pairs: Sequence[Pair]) -> bool:
    # An untried task has 0 pairs and 0 wins, so it fails this too.
    one_sided = any(record.pairs in (record.wins, record.losses) for record in records)
    return not one_sided and not mostly_doubtful(pairs)
