"""Who pays, how costs are compared, and which of the API's answers are the trial's own result."""

import json
import time
from dataclasses import replace

import pytest

from devtools.scripted import Reply, call
from devtools.world import write_files
from support import FAST, SKILL, add_skill, agent, has_skill, stored, suite_text, trials

ONE_PAIR = ("skill", SKILL, "--pairs", 1, *FAST)


def stay_on_loopback(world):
    """With a login or a cloud provider, Claude Code knows other hosts. The scripted model is no proxy."""
    world.env.update(HTTPS_PROXY=world.model.url, HTTP_PROXY=world.model.url, NO_PROXY="127.0.0.1")


def subscribe(world):
    login = {
        "accessToken": "made-up",
        "refreshToken": "made-up",
        "expiresAt": 4102444800000,
        "scopes": ["user:inference", "user:profile"],
        "subscriptionType": "max",
    }
    write_files(world.home, {".claude/.credentials.json": json.dumps({"claudeAiOauth": login})})
    stay_on_loopback(world)


def use_bedrock(world):
    stay_on_loopback(world)
    world.env.update(
        CLAUDE_CODE_USE_BEDROCK="1",
        CLAUDE_CODE_SKIP_BEDROCK_AUTH="1",
        ANTHROPIC_BEDROCK_BASE_URL=world.model.url,
        AWS_ENDPOINT_URL=world.model.url,
        AWS_EC2_METADATA_DISABLED="true",
        AWS_REGION="us-east-1",
        AWS_ACCESS_KEY_ID="dummy",
        AWS_SECRET_ACCESS_KEY="dummy",
    )


@pytest.mark.slow
def test_the_plan_and_doctor_name_the_account_that_claude_code_then_uses(world):
    def payer():
        said = world.json("skill", SKILL, "--dry-run")["paid_by"]
        assert said in world.rashomon("doctor").stdout
        return said

    add_skill(world)
    subscribe(world)
    world.model.script = agent()
    assert "ANTHROPIC_API_KEY, billed by use" in payer()
    assert "Paid by" in world.json(*ONE_PAIR)["stderr"]
    assert {request.headers["x-api-key"] for request in trials(world)} == {world.env.pop("ANTHROPIC_API_KEY")}
    assert "Claude Max subscription" in payer()
    use_bedrock(world)
    world.env["ANTHROPIC_API_KEY"] = "unused-made-up-key"
    assert payer() == "your Amazon Bedrock account"


def near_the_limit(world):
    def script(request):
        limit = {"status": "allowed_warning", "representative-claim": "seven_day"}
        limit.update({"reset": str(int(time.time()) + 86400), "7d-surpassed-threshold": "0.75"})
        limit.update({"7d-reset": limit["reset"], "7d-utilization": "0.96" if trials(world)[1:] else "0.76"})
        return replace(
            agent()(request), headers={f"anthropic-ratelimit-unified-{k}": limit[k] for k in limit}
        )

    add_skill(world)
    subscribe(world)
    del world.env["ANTHROPIC_API_KEY"]
    world.model.script = script


@pytest.mark.slow
def test_a_subscription_near_its_limit_pauses_once_and_keeps_what_it_paid_for(world):
    near_the_limit(world)
    paused = world.json("skill", SKILL, "--pairs", 2, "--jobs", 1, *FAST)
    assert (paused["exit"], paused["trials"], len(trials(world))) == (3, 2, 2)
    assert "has used 96% of its limit, and resets at" in paused["reason"]
    assert (world.json("resume", "latest")["pairs"]["wins"], len(trials(world))) == (2, 4)


@pytest.mark.slow
def test_a_sweep_pauses_there_once_and_not_once_for_each_skill(world):
    near_the_limit(world)
    page = "---\ndescription: Use for knots.\n---\nTie a bowline."
    world.commit(
        {".claude/skills/knots/SKILL.md": page, ".claude/skills/knots/evals/suite.yaml": suite_text()}
    )
    paused = world.rashomon("sweep", "--pairs", 2, "--jobs", 1, *FAST).stdout
    assert "96% of its limit" in paused and len(trials(world)) == 2
    world.rashomon("resume", paused.partition("rashomon resume ")[2].split()[0])
    assert len(trials(world)) == 8


@pytest.mark.slow
def test_the_prompt_cache_changes_what_is_spent_and_not_the_comparison(world):
    def script(request):
        first = len(world.model.requests) == 1
        return Reply("4 m above datum.", cache=(0, 9500) if first else (9000, 500))

    add_skill(world)
    world.model.script = script
    result = world.json(*ONE_PAIR, "--force-load")
    cheap, dear = sorted(trial["cost_usd"] for trial in stored(result, "pairs/*/*/trial.json"))
    assert dear > 3 * cheap and result["cost_usd"] == pytest.approx(cheap + dear)
    assert result["ratios"]["cost_usd"] == result["cost_ratio"]["estimate"] == 1
    assert "Cost, cold cache" in world.rashomon("report", "latest").stdout


@pytest.mark.parametrize(
    ("reply", "ending"),
    [
        (Reply("No", refusal="cyber"), "refused"),  # Claude Code tries another model first
        (Reply("No", refusal="other"), "refused"),
        (Reply("4", overflows=True), "out-of-output-tokens"),
    ],
)
@pytest.mark.slow
def test_a_refusal_or_an_endless_reply_is_the_trials_own_result(world, reply, ending):
    add_skill(world)
    world.model.script = lambda request: reply if has_skill(request) else Reply("4 m above datum.")
    result = world.json(*ONE_PAIR, "--force-load")
    assert [trial["ending"] for trial in stored(result, "pairs/*/candidate/trial.json")] == [ending]
    assert [pair["outcome"] for pair in result["outcomes"]] == ["loss"]


@pytest.mark.slow
def test_nor_is_the_api_blamed_when_a_subagent_is_refused_or_overflows(world):
    def script(request):
        if request.is_subagent:
            return Reply("No", refusal="other") if "Ask-one" in request.text else Reply("4", overflows=True)
        asks = [call("Agent", description="d", prompt=prompt) for prompt in ("Ask-one", "Ask-two")]
        return agent(*asks)(request) if has_skill(request) else Reply("4 m.")

    add_skill(world)
    world.model.script = script
    assert [pair["detail"][:6] for pair in world.json(*ONE_PAIR)["outcomes"]] == ["checks"]


@pytest.mark.slow
def test_a_finished_trial_does_not_wait_for_its_wake_up_or_its_monitor(world):
    timers = agent(
        call("ScheduleWakeup", delaySeconds=1200, reason="In case.", prompt="Look again.", noop=False),
        call("Monitor", command="sleep 900", description="Tides", timeout_ms=900_000, persistent=False),
    )
    add_skill(world)
    world.model.script = lambda request: timers(request) if has_skill(request) else Reply("4 m.")
    result = world.json(*ONE_PAIR)  # the trial's limit of 600 s is longer than the world waits
    (steps,), (trial,) = (stored(result, f"pairs/*/candidate/{name}.json") for name in ("steps", "trial"))
    assert result["pairs"]["wins"] == 1 and trial["cost_usd"] and not any(step["failed"] for step in steps)


@pytest.mark.slow
def test_bedrock_without_the_model_advises_another_and_its_outage_pauses_the_run(world):
    add_skill(world)
    use_bedrock(world)
    for status, message in [
        (400, "The provided model identifier is invalid."),
        (403, "You don't have access to the model with the specified model ID."),
    ]:
        world.model.script = lambda request, message=message, status=status: Reply(message, status=status)
        result = world.json(*ONE_PAIR)
        assert result["exit"] == 2 and "Choose another with --model" in result["error"]
    denied = "User: tides is not authorized to perform: bedrock:InvokeModelWithResponseStream"
    world.model.script = lambda request: Reply(denied, status=403)
    paused = world.json(*ONE_PAIR)
    assert paused["exit"] == 3 and denied in paused["reason"] and "--model" in paused["next_step"]
    world.model.script = lambda request: Reply("Bedrock is unable to process your request.", status=503)
    paused = world.json(*ONE_PAIR)
    assert (paused["exit"], paused["pairs"]["invalid"]) == (3, 0) and "overloaded" in paused["reason"]
