"""Audits and probes of an agent that follows each rule only by chance."""

from collections import Counter

from devtools.simulate_probes import (
    GUARD,
    IDLE,
    NEEDED,
    NEVER_ARISES,
    REDUNDANT,
    World,
    audited,
    probed,
    sixteen_sections,
)


def test_a_needed_rule_that_is_missed_twice_by_chance_is_not_removed_as_ignored():
    """With these seeds, the agent mostly misses a needed rule in the first trials that have it."""
    runs = [audited(sixteen_sections(NEEDED * 4, 1), seed) for seed in (32, 124, 163, 195)]
    assert all(run.removed and set(run.removed) <= set(IDLE) for run in runs)


def test_a_probe_mostly_tells_a_needed_rule_from_a_redundant_one():
    world = World((NEEDED[0], REDUNDANT[1], GUARD, NEVER_ARISES), tasks_for_a_rule=2)
    needed, redundant, guard, untested = map(Counter, zip(*(probed(world, seed) for seed in range(40))))
    assert needed["needed"] >= 30 and redundant["redundant"] >= 28
    assert not (needed["redundant"] or redundant["needed"])
    assert (guard, untested) == ({"guard": 40}, {"untested": 40})
