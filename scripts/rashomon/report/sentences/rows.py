"""The labels and table rows that the forms of the report share."""

from __future__ import annotations

from typing import NamedTuple

from rashomon.model.pair import Basis, Pair
from rashomon.model.trial import Side
from rashomon.model.triggers import TriggerCheck
from rashomon.report.section import section_of
from rashomon.report.sentences.caveats import run_caveats
from rashomon.report.sentences.facts import models, money, pair_remarks, trial_cost
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, one_line
from rashomon.verdict.costs import MEASURES, compare, found_cache_warm, stops

COST_HEADER = ("Mean per trial", "Baseline", "Candidate", "Ratio")
PAIR_HEADER = ("Pair", "Task", "Outcome", "Because")
TRIGGER_HEADER = ("Request", "Expected", "Loaded", "Loaded instead")
_SHAPES = {"tokens": "{:,.0f}", "seconds": "{:,.0f} s"}


class TriggerRow(NamedTuple):
    request: str
    expected: str
    loaded: str
    instead: str
    sound: bool | None  # whether every observed run did as expected; None if none was observed


def strength(summary: Summary) -> str | None:
    """A run with no verdict from pairs has none."""
    if not (summary.tally.pairs and summary.finished):
        return None
    return section_of(summary).confirmed_badge() if summary.finding.confirmed else summary.strength


def notes(summary: Summary) -> list[str]:
    return [*section_of(summary).caveats(), *run_caveats(summary)]


def caveats(summary: Summary) -> list[str]:
    """The notes and the plan's notices. One line may be both."""
    return list(dict.fromkeys([*notes(summary), *summary.manifest.notices]))


def outcome(pair: Pair) -> str:
    return f"{pair.basis.value} tie" if pair.basis in (Basis.SWAYED, Basis.DISPUTED) else pair.outcome.value


def remarks(summary: Summary, pair: Pair) -> list[str]:
    return pair_remarks(pair, section_of(summary).expects_a_load)


def pair_rows(summary: Summary) -> list[tuple[str, str, str, str]]:
    return [
        (str(n), pair.plan.task, outcome(pair), "; ".join([one_line(pair.detail), *remarks(summary, pair)]))
        for n, pair in enumerate(summary.pairs, 1)
    ]


def cost_rows(summary: Summary) -> list[tuple[str, str, str, str]]:
    """Measure, baseline, candidate and ratio: the means of a trial, over the valid pairs."""
    rows = []
    labels = {**MEASURES, "cost_usd": "Cost, cold cache"} if found_cache_warm(summary.pairs) else MEASURES
    for measure, label in labels.items():
        both = compare(summary.pairs, measure)
        shape = trial_cost if measure == "cost_usd" else _SHAPES.get(measure, "{:.1f}").format
        baseline, candidate = ("unknown" if v is None else shape(v) for v in (both.baseline, both.candidate))
        rows.append((label, baseline, candidate, "" if both.ratio is None else f"×{both.ratio:.2f}"))
    baseline, candidate = (f"{stops(summary.pairs, side)} of {summary.tally.pairs}" for side in Side)
    return [*rows, ("Stopped or asked", baseline, candidate, "")]


def spent(summary: Summary) -> str:
    used = models(summary)
    work = f"{counted(summary.trials, 'trial')} on {', '.join(used)}, " if used else ""
    return f"{work}cost {money(summary.spend)}"


def trigger_rows(check: TriggerCheck) -> list[TriggerRow]:
    """The requests that went wrong come first, since a long table is cut."""
    rows = []
    for (request, should), observed in check.by_request.items():
        rate = observed.should if should else observed.should_not
        loaded = f"{rate.fired} of {rate.valid}" if rate.valid else "not observed"
        if failed := rate.sent - rate.valid:
            loaded += f" ({counted(failed, 'run')} failed)"
        sound = rate.fired == (rate.valid if should else 0) if rate.valid else None
        expected = "should" if should else "should not"
        rows.append(TriggerRow(request, expected, loaded, ", ".join(observed.loaded_instead), sound))
    return sorted(rows, key=lambda row: row.sound is True)
