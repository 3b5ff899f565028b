"""Pairs and trigger requests as JSON. The fields are a contract: add to them, but keep them."""

from __future__ import annotations

from typing import Any

from rashomon.report import facts
from rashomon.scoring.costs import MEASURES, compare, stops
from rashomon.scoring.pair import Outcome, Pair
from rashomon.scoring.trial import Side
from rashomon.scoring.triggers import Rate, TriggerCheck
from rashomon.studies.summary import Summary

JSON_FORMAT = 1  # of what commands print, which only gains fields


def pairs_json(summary: Summary) -> dict[str, Any]:
    manifest, total, judgment = summary.manifest, summary.tally, facts.key_judgment(summary)
    return {
        "effect": summary.finding.effect.value,
        "strength": summary.strength,
        "recommendation": summary.verdict.recommendation.value,
        "cause": summary.verdict.cause.value,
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
        "triggers": triggers_json(summary.triggers) if summary.triggers else None,
        "classification": facts.classification(summary),
        "key_difference": facts.judge_reason(judgment) if judgment else None,
        "facts_to_verify": facts.facts_to_verify(summary),
        "tasks": {task: own._asdict() for task, own in summary.records.items()},
        "ratios": {measure: compare(summary.pairs, measure).ratio for measure in MEASURES},
        "stopped": {side.value: stops(summary.pairs, side) for side in Side},
        "outcomes": [_pair(pair) for pair in summary.pairs],
        "parts_used": facts.parts_used(summary),
        "notices": manifest.notices,
        "earlier_runs": manifest.earlier_runs,
        "rescored": bool(manifest.rescored),
        "series": manifest.series,
    }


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


def triggers_json(check: TriggerCheck) -> dict[str, Any]:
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
