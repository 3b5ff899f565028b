"""The report as JSON. Its fields are a contract: add to them, but keep them."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from rashomon.report import facts
from rashomon.report.verdict import statement
from rashomon.scoring.costs import MEASURES, compare, stops
from rashomon.scoring.pair import Outcome, Pair
from rashomon.scoring.trial import Side
from rashomon.scoring.triggers import Rate, TriggerCheck
from rashomon.store.manifest import FORMAT, Kind
from rashomon.store.run import REPORT
from rashomon.studies.patch import PATCH, span_text
from rashomon.studies.summary import Summary


def as_json(summary: Summary) -> dict[str, Any]:
    manifest, said, total = summary.manifest, statement(summary), summary.tally
    judgment = facts.key_judgment(summary)
    head = {"format": FORMAT, "run": str(summary.run.path), "kind": manifest.kind.value}
    tail = {
        "reason": said.reason,
        "next_step": said.next_step,
        "subject": manifest.subject,
        "finished": summary.finished,
        "cost_usd": summary.spend.total,
        "known_cost_usd": summary.spend.known,
        "report": str(summary.run.path / REPORT),
    }
    if manifest.kind is Kind.TRIGGERS:
        check = summary.triggers or TriggerCheck(())
        return {**head, **_triggers(check), **tail}
    document = {
        **head,
        "effect": summary.finding.effect.value,
        "strength": summary.strength,
        "recommendation": summary.verdict.recommendation.value,
        "cause": summary.verdict.cause.value,
        **tail,
        "pairs": {
            "attempted": len(summary.pairs) - summary.count(Outcome.PENDING),
            "valid": total.pairs,
            **total._asdict(),
            "invalid": summary.count(Outcome.INVALID),
            "unjudged": summary.count(Outcome.UNJUDGED),
        },
        "trials": summary.trials,
        "models": facts.models(summary),
        "grade": manifest.review.grade,
        "triggers": _triggers(summary.triggers) if summary.triggers else None,
        "classification": facts.classification(summary),
        "key_difference": facts.judge_reason(judgment) if judgment else None,
        "facts_to_verify": facts.facts_to_verify(summary),
        "tasks": {task: own._asdict() for task, own in summary.records.items()},
        "ratios": {measure: compare(summary.pairs, measure).ratio for measure in MEASURES},
        "stopped": {side.value: stops(summary.pairs, side) for side in Side},
        "outcomes": [_pair(pair) for pair in summary.pairs],
        "notes": facts.notes(summary),
        "notices": manifest.notices,
        "earlier_runs": manifest.earlier_runs,
        "rescored": bool(manifest.rescored),
        "series": manifest.series,
    }
    if summary.hunt:
        span = summary.hunt.culprit
        document["status"] = summary.hunt.status.value
        document["culprit"] = {**asdict(span), "text": span_text(manifest, span)} if span else None
        document["patch"] = str(summary.run.path / PATCH) if span else None
    return document


def _pair(pair: Pair) -> dict[str, Any]:
    return {
        "id": pair.plan.id,
        "task": pair.plan.task,
        "outcome": pair.outcome.value,
        "basis": pair.basis.value,
        "detail": pair.detail,
        "remarks": facts.pair_remarks(pair),
        "judge": [
            {"classification": judgment.classification, "reason": facts.judge_reason(judgment)}
            for judgment in pair.judgments
        ],
    }


def _triggers(check: TriggerCheck) -> dict[str, Any]:
    def counts(rate: Rate) -> dict[str, int]:
        return {"fired": rate.fired, "valid": rate.valid}

    return {
        "passed": bool(check.passed and check.observations),
        "should": counts(check.should),
        "should_not": counts(check.should_not),
        "intervals": {"should": check.should.interval, "should_not": check.should_not.interval},
        "loaded_instead": dict(check.loaded_instead),
        "requests": [
            {"request": request, "should": should, **counts(own.should if should else own.should_not)}
            for (request, should), own in check.by_request.items()
        ],
    }
