"""Pairs and trigger requests as JSON. The fields are a contract: add to them, but keep them."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict
from typing import Any

from rashomon.model.pair import Outcome, Pair
from rashomon.model.trial import Side
from rashomon.model.triggers import Rate, TriggerCheck
from rashomon.report.criteria import criteria
from rashomon.report.sentences import facts
from rashomon.report.sentences.caveats import stale_judge, unblinded_pairs
from rashomon.report.sentences.key_difference import classification, judge_reason, key_difference
from rashomon.report.sentences.qualifiers import harmed_tasks, untried_tasks
from rashomon.report.sentences.sizes import outlook, sizes
from rashomon.runner.budget import Spend
from rashomon.studies.summary import Summary
from rashomon.verdict.check_health import always_failing, deleted_tests, flaky_checks, judge_agreement
from rashomon.verdict.costs import MEASURES, compare, stops
from rashomon.verdict.recommendation import load_count

JSON_FORMAT = 1  # of what commands print, which only gains fields


def pairs_json(summary: Summary, expects_a_load: bool) -> dict[str, Any]:
    manifest, total, ahead = summary.manifest, summary.tally, outlook(summary)
    (net, cost), (loaded, sound) = sizes(summary), load_count(summary.pairs)
    return {
        "effect": summary.finding.effect.value,
        "strength": summary.strength,
        "recommendation": summary.verdict.recommendation.value,
        "cause": summary.verdict.cause.value,
        "no_worse": summary.finding.no_worse,
        "cheaper": summary.finding.cheaper,
        "margin": manifest.settings.margin,
        "net_win_rate": asdict(net),
        "cost_ratio": asdict(cost),
        "to_settle": asdict(ahead) if ahead else None,
        "rests_on_time_outs": summary.verdict.rests_on_time_outs,
        "obstacles": _obstacles(summary),
        "pairs": {
            "attempted": len(summary.pairs) - summary.count(Outcome.PENDING),
            "valid": total.pairs,
            **total._asdict(),
            "invalid": summary.count(Outcome.INVALID),
            "unjudged": summary.count(Outcome.UNJUDGED),
        },
        "trials": summary.trials,
        "models": facts.models(summary),
        "judge_models": facts.judge_models(summary),
        "grade": manifest.review.grade,
        "triggers": triggers_json(summary.triggers) if summary.triggers else None,
        "classification": classification(summary),
        "key_difference": key_difference(summary),
        "facts_to_verify": facts.facts_to_verify(summary),
        "tasks": {task: record._asdict() for task, record in summary.records.items()},
        "criteria": [
            {
                "task": c.task,
                "id": c.check.id,
                "baseline": asdict(c.baseline),
                "candidate": asdict(c.candidate),
            }
            for c in criteria(summary)
        ],
        "harmed_tasks": harmed_tasks(summary),
        "untried_tasks": untried_tasks(summary),
        "load_rate": {"loaded": loaded, "trials": sound},
        "judge_agreement": judge_agreement(summary.pairs)._asdict(),
        "judge_could_know": unblinded_pairs(summary),
        "flaky_checks": flaky_checks(summary.pairs),
        "failing_checks": [check._asdict() for check in always_failing(summary.pairs)],
        "deleted_tests": deleted_tests(summary.pairs),
        "ratios": {measure: compare(summary.pairs, measure).ratio for measure in MEASURES},
        "stopped": {side.value: stops(summary.pairs, side) for side in Side},
        "outcomes": [_pair(pair, expects_a_load) for pair in summary.pairs],
        "parts_used": facts.parts_used(summary),
        "notices": [*manifest.notices, *stale_judge(summary)],
        "earlier_runs": manifest.earlier_runs,
        "rescored": bool(manifest.rescored),
        "series": manifest.series,
    }


def cost_json(spent: Spend) -> dict[str, float | None]:
    return {"cost_usd": spent.total, "known_cost_usd": spent.known}


def _obstacles(summary: Summary) -> list[dict[str, Any]]:
    met = Counter(obstacle for pair in summary.pairs for side in pair.sides for obstacle in side.obstacles)
    deciding = summary.verdict.obstacles
    return [
        {
            "kind": obstacle.kind.value,
            "name": obstacle.name,
            "remedy": obstacle.remedy,
            "quote": obstacle.quote,
            "trials": count,
            "decisive": obstacle in deciding,
        }
        for obstacle, count in met.most_common()
    ]


def _pair(pair: Pair, expects_a_load: bool) -> dict[str, Any]:
    return {
        "id": pair.plan.id,
        "task": pair.plan.task,
        "outcome": pair.outcome.value,
        "basis": pair.basis.value,
        "doubt": pair.doubt.value if pair.doubt else None,
        "detail": pair.detail,
        "remarks": facts.pair_remarks(pair, expects_a_load),
        "judge": [
            {
                "classification": judgment.classification,
                "reason": judge_reason(judgment),
                "model": judgment.model or None,
            }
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
            {"request": request, "should": should, **counts(rates.should if should else rates.should_not)}
            for (request, should), rates in check.by_request.items()
        ],
    }
