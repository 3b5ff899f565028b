"""Costs are compared as if no trial had found another's tokens in the prompt cache."""

import pytest

from made_pairs import pairs
from rashomon.claude.token_use import TokenUse
from rashomon.verdict.costs import compare, cost_ratios, headline_ratio

SHARED = 10_000


def bill(*conversations, searches=0):
    """Each conversation is a model, its price in dollars a million tokens, its output, and whether it found
    the shared tokens cached. Reading the cache is cheaper here than the list price that the code assumes."""
    use, usage = TokenUse(), {}
    for index, (model, price, output, warm) in enumerate(conversations):
        for read in (SHARED * warm, SHARED):
            message = {"model": model, "usage": {"cache_read_input_tokens": read}}
            use.take({"type": "assistant", "parent_tool_use_id": index or None, "message": message})
        read, written = SHARED * (1 + warm), SHARED * (not warm)
        usage[f"{model}[1m]"] = {
            "outputTokens": output,
            "cacheReadInputTokens": read,
            "cacheCreationInputTokens": written,
            "webSearchRequests": searches,
            "costUSD": price * (5 * output + 0.05 * read + 1.25 * written) / 1e6 + 0.01 * searches,
        }
    cost = sum(model["costUSD"] for model in usage.values())
    return {"cost_usd": cost, "model_use": tuple(use.by_model({"modelUsage": usage}))}


def ratio(baseline, candidate):
    made = pairs("T", baseline=baseline, candidate=candidate)
    assert cost_ratios(made) == [compare(made, "cost_usd").ratio]
    return cost_ratios(made)[0]


def test_equal_work_costs_the_same_whoever_warms_the_cache_also_in_a_subagent():
    for main, helper in [(True, True), (True, False), (False, True)]:
        first = bill(("opus", 4, 500, main), ("haiku", 1, 200, helper))
        second = bill(("opus", 4, 500, not main), ("haiku", 1, 200, not helper))
        assert ratio(first, second) == pytest.approx(1)


def test_more_work_a_dearer_model_and_searches_still_cost_more_with_a_warm_cache():
    cold = bill(("opus", 4, 500, False))
    truly = bill(("opus", 4, 4000, False))["cost_usd"] / cold["cost_usd"]
    assert ratio(cold, bill(("opus", 4, 4000, True))) == pytest.approx(truly, rel=0.03)
    assert ratio(cold, bill(("opus", 4, 500, True), searches=10)) > 2.5
    assert ratio(bill(("haiku", 1, 500, False)), bill(("opus", 4, 500, True))) > 3


def test_the_headline_has_the_typical_ratio_and_none_that_the_whole_bill_contradicts():
    def costing(*costs):
        return [pair for cost in costs for pair in pairs("T", candidate={"cost_usd": cost})]

    assert headline_ratio(costing(1, 1, 4)) == 1
    assert headline_ratio(costing(0.5, 0.5, 1)) == pytest.approx(0.5)
    assert headline_ratio(costing(0.5, 0.5, 9)) == 1
