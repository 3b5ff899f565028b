"""The supporting facts of a run, as plain text that every form of report shares."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from rashomon.model.check import CheckStatus
from rashomon.model.pair import Outcome, Pair
from rashomon.model.review import GRADE_MEANINGS
from rashomon.model.trial import Classification, Side, Trial
from rashomon.report.sentences.key_difference import (
    classification,
    judge_reason,
    key_difference,
    what_decided,
)
from rashomon.report.sentences.sizes import size_facts
from rashomon.report.sentences.wording import claim, record, trigger_rates
from rashomon.runner.budget import Spend
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, one_line
from rashomon.verdict.check_health import judge_agreement
from rashomon.verdict.evidence import Effect

_WINNERS = {
    Effect.BETTER: "candidate",
    Effect.WORSE: "baseline",
    Effect.SAME: "none: no difference seen",
    Effect.TRADE_OFF: "depends on the task",
    Effect.UNKNOWN: "could not tell",
}
_KINDS_OF_DIFFERENCE: dict[str | None, str] = {
    Classification.STRUCTURAL.value: "structural (in the substance of the work)",
    Classification.CONTEXT_ADDITION.value: "context-addition (one side knew more about the project)",
    Classification.EXPRESSIVE.value: "expressive (only in the wording)",
    Classification.VARIANCE.value: "variance (what any two runs would show)",
}


def review_facts(summary: Summary) -> list[tuple[str, str]]:
    return [("Skill quality", _quality(summary)), ("Trigger check", _trigger_check(summary))]


def arm_facts(summary: Summary) -> list[tuple[str, str]]:
    """The models, where an arm has its own, and which of several parts were used."""
    manifest, rows = summary.manifest, []
    if any(arm.model or arm.declared_model for arm in manifest.arms):
        rows.append(("Models", "; ".join(_models_of(summary, side) for side in Side)))
    if len(uses := parts_used(summary)) > 1 and (trials := len(_sound_trials(summary, Side.CANDIDATE))):
        used = [f"{label} ({count} of {trials})" for label, count in uses.items() if count]
        unused = [label for label, count in uses.items() if not count]
        rows += [("Parts used", ", ".join(used) or "none"), ("Never used", ", ".join(unused) or "none")]
    return rows


def parts_used(summary: Summary) -> dict[str, int]:
    """In how many of its trials each of the candidate's parts was used."""
    trials = _sound_trials(summary, Side.CANDIDATE)
    return {p.label: sum(p.label in trial.used for trial in trials) for p in summary.manifest.candidate.parts}


def _sound_trials(summary: Summary, side: Side) -> list[Trial]:
    sides = (pair.side(side) for pair in summary.pairs)
    return [scored.trial for scored in sides if scored and not scored.trial.ending.is_fault]


def _models_of(summary: Summary, side: Side) -> str:
    arm = summary.manifest.arm(side)
    ran = ", ".join(sorted({trial.model for trial in _sound_trials(summary, side)})) or "no model yet"
    declared = (
        f" (its `model: {arm.declared_model}` is part of what was tested)" if arm.declared_model else ""
    )
    return f"the {side.value} ran on {ran}{declared}"


def pair_facts(summary: Summary) -> list[tuple[str, str]]:
    if not summary.tally.pairs:
        return []
    tried = sum(bool(tally.pairs) for tally in summary.records.values())
    tasks = f"on {tried} of {counted(len(summary.records), 'task')}"
    no_worse = claim(summary.finding).startswith("no worse")
    winner = "none: the candidate is no worse" if no_worse else _WINNERS[summary.finding.effect]
    whose = "" if winner == Side.CANDIDATE.value else "the candidate had "
    rows = [
        ("Winner", f"{winner} ({whose}{record(summary.tally)}, {tasks})"),
        *size_facts(summary),
        ("Difference", _KINDS_OF_DIFFERENCE.get(classification(summary), "not classified by the judge")),
        ("Key difference", one_line(key_difference(summary) or what_decided(summary), 400)),
    ]
    if sum(seen := judge_agreement(summary.pairs)):
        said = [
            f"agreed with the checks in {seen.agreed} of the {counted(sum(seen), 'pair')} they told apart",
            f"disagreed in {seen.disagreed}" if seen.disagreed else "",
            f"named no winner in {seen.undecided}" if seen.undecided else "",
        ]
        rows.append(("Judge", "; ".join(filter(None, said))))
    return rows


def pair_remarks(pair: Pair, expects_a_load: bool) -> list[str]:
    """Conditions that were not equal, to be shown beside the pair."""
    sides = [(side.value, scored.trial) for side in Side if (scored := pair.side(side))]
    denied = [
        f"{name} was denied {', '.join(trial.denied_tools)}" for name, trial in sides if trial.denied_tools
    ]
    unloaded = [name for name, trial in sides if expects_a_load and pair.valid and trial.loaded is False]
    unchecked = pair.valid and pair.awaits_judge
    unscored = {
        name
        for scored in pair.sides
        for name, result in scored.results.items()
        if result.status is CheckStatus.UNSCORED
    }
    return [
        *denied,
        *(
            f"{name} also used {', '.join(extra)}"
            for name, trial in sides
            if (extra := _extra_models(trial, sides))
        ),
        *(["the judge failed, so nothing checked this result"] if unchecked else []),
        *(f"the {name}'s version did not load" for name in unloaded),
        *([f"flaky: {', '.join(pair.flaky)}"] if pair.flaky else []),
        *([f"not scored: {', '.join(sorted(unscored))}"] if unscored else []),
    ]


def _extra_models(trial: Trial, sides: Sequence[tuple[str, Trial]]) -> list[str]:
    """Beside the run's model, those that only this side used, as when a skill names its own."""
    others = {name for _, other in sides if other is not trial for name in other.models_used}
    return sorted(set(trial.models_used) - others - {trial.model}) if others else []


def money(spend: Spend) -> str:
    if not spend.unknown_calls:
        return f"${spend.known:.2f}"
    return f"unknown (${spend.known:.2f}, and {counted(spend.unknown_calls, 'call')} that reported no cost)"


def brief_money(spend: Spend) -> str:
    return f"{'at least ' if spend.unknown_calls else ''}${spend.known:.2f}"


def trial_cost(usd: float | None) -> str:
    return "unknown" if usd is None else f"${usd:.{3 if usd < 1 else 2}f}"


def models(summary: Summary) -> list[str]:
    sides = (side for pair in summary.all_pairs for side in pair.sides)
    return sorted({side.trial.model for side in (*sides, *summary.done.single_trials)} - {""})


def judge_models(summary: Summary) -> list[str]:
    """Those that answered, which the settings of a resumed run may no longer name."""
    return sorted({judgment.model for pair in summary.all_pairs for judgment in pair.judgments} - {""})


def facts_to_verify(summary: Summary) -> list[str]:
    """A win by added context is worth only as much as that context is accurate."""
    added = [
        judgment
        for pair in summary.pairs
        for judgment in pair.judgments
        if pair.outcome is Outcome.WIN and judgment.classification is Classification.CONTEXT_ADDITION
    ]
    claims = (fact for judgment in added for fact in judgment.facts_to_verify or [judge_reason(judgment)])
    return list(dict.fromkeys(claims))


def _quality(summary: Summary) -> str:
    review = summary.manifest.review
    counts = Counter(finding.severity.value for finding in review.findings)
    found = ", ".join(f"{count} {severity}" for severity, count in counts.items())
    if review.grade is None:
        return f"lint: {found or 'clean'}; review not run (/recipe-eval-skill adds one)"
    return f"{review.grade}, {GRADE_MEANINGS[review.grade]}" + (f" ({found})" if found else "")


def _trigger_check(summary: Summary) -> str:
    if not (check := summary.triggers):
        return "not run" if summary.manifest.suite.triggers else "not run: it needs `triggers:` in a suite"
    state = {True: "passed", False: "failed", None: "too few runs observed"}[check.passed]
    return f"{state}: {trigger_rates(check)}"
