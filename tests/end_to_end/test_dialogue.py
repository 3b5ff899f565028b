"""Trials with a user: fixed replies, and a model that plays one."""

import re
from dataclasses import replace

import pytest

from devtools.harbour import results, verdict
from devtools.scripted import Reply, bash, call
from rashomon.runner.readers.played_user import MOST_USER_TURNS
from support import FAST, RULE, SKILL, add_skill, agent, has_skill, stored

pytestmark = pytest.mark.slow
DOVER = {"id": "port", "type": "contains", "needles": ["Dover"]}
NOTES = "You are sailing from Dover."
ONE_PAIR = ("skill", SKILL, "--pairs", 1, *FAST)


def user_says(message=""):
    return call("StructuredOutput", satisfied=not message, message=message)


def sailor(request):
    last = request.text.rpartition("## The assistant")[2]
    return user_says("Dover." if "?" in last else "")


def with_user(user, script):
    return lambda request: user(request) if request.is_played_user else script(request)


def talk(result, side="candidate"):
    trial = stored(result, f"pairs/*/{side}/trial.json")[0]
    return [(message["speaker"], message["text"]) for message in trial["messages"]]


def consulted(world):
    return [request for request in world.model.requests if request.is_played_user]


def asks_the_port(request):
    if not has_skill(request):
        return Reply("High water at Leith is at 4.")
    return agent(Reply("Using the tide-table skill. Which port?"), answer=lambda r: "Dover: at 6.")(request)


def test_a_skill_that_asks_a_needed_question_ships_and_the_user_learns_nothing_of_it(world):
    add_skill(world, checks=[{**DOVER, "id": "names-the-port"}], user=NOTES)
    world.model.script = with_user(sailor, asks_the_port)
    result = world.json("skill", SKILL, "--pairs", 2, *FAST, "--max-cost", 1)  # the first call holds it all
    assert result["recommendation"] == "ship"
    assert [text for _, text in talk(result)][1:] == ["Dover.", "Dover: at 6."]
    assert len(consulted(world)) == 6
    for request in consulted(world):
        assert request.tools == ["StructuredOutput"] and NOTES in request.text
        assert not re.search(f"tide.table|names-the-port|candidate|baseline|{RULE}", request.text)
    assert not any(NOTES in r.text for r in world.model.requests if not r.is_judge)
    calls = stored(result, "calls/*.json")
    arms = sum(trial["cost_usd"] for trial in stored(result, "pairs/*/*/trial.json"))
    assert arms == pytest.approx(sum(c["cost_usd"] for c in calls if c["purpose"] == "trial"))
    assert [c["cost_usd"] > 0 for c in calls if c["purpose"] == "user"] == [True] * 6


def test_a_skill_that_asks_for_nothing_is_rejected_by_a_judge_that_sees_the_dialogue(world):
    def script(request):
        if request.is_judge:
            loser = ["Yes, I do." in result for result in results(request)].index(True)
            return verdict("BA"[loser], "structural", "The other asked what the task had said.")
        return agent(*[Reply("Do you really want to know?")] * has_skill(request), answer=done)(request)

    def done(request):
        return "4 m above datum."

    add_skill(world, user=NOTES)
    world.model.script = with_user(
        lambda r: user_says("" if "datum" in r.text.partition("# Your notes")[2] else "Yes, I do."), script
    )
    assert world.json("skill", SKILL, "--pairs", 2, "--no-sandbox")["recommendation"] == "reject"


def test_without_replies_or_a_user_a_trial_has_one_turn_and_no_tool_for_asking(world):
    add_skill(world, checks=[DOVER], allow={"paths": ["notes"]})
    world.model.script = asks_the_port
    assert [speaker for speaker, _ in talk(world.json(*ONE_PAIR))] == ["agent"]
    assert not any({"AskUserQuestion", "ExitPlanMode"} & set(r.tools) for r in world.model.requests)


def test_replies_go_first_in_order_and_a_slash_means_what_it_does_in_a_prompt(world):
    world.commit({".claude/commands/fix.md": "Mend issue number $ARGUMENTS."})
    replies = ["/fix 12", "/clear the cache", f"See {world.repo}/é.txt"]
    add_skill(world, checks=[DOVER], replies=replies, user=NOTES)
    world.model.script = with_user(
        lambda r: user_says("" if "Turn 4" in r.text else "And Dover?"), lambda r: Reply(f"Turn {r.step}")
    )
    result = world.json(*ONE_PAIR)
    said = [text for _, text in talk(result, "baseline")]
    assert said[::2] == [f"Turn {n}" for n in range(5)] and said[1::2] == [*replies, "And Dover?"]
    last = [r for r in world.model.requests if not r.is_judge][-1].text
    assert "Mend issue number 12." in last and "/clear the cache" in last
    assert "/é.txt" in last and f"{world.repo}/é.txt" not in last
    assert stored(result, "pairs/*/baseline/trial.json")[0]["answer"] == "\n\n".join(said[::2])


def test_the_user_answers_a_question_tool_and_turns_a_plan_down_before_approving_it(world):
    options = [{"label": port, "description": "A port"} for port in ("Leith", "Dover")]
    question = {"question": "Which port?", "header": "Port", "options": options, "multiSelect": False}

    def plan(text):
        return lambda r: call("Write", file_path=re.search(r"/\S+plans/\S+\.md", r.text)[0], content=text)

    def user(request):
        now = request.text.rpartition("# Now")[2]
        return user_says("Dover" if "Which port?" in now else "Use metres." if "In feet" in now else "")

    steps = [call("AskUserQuestion", questions=[question]), call("EnterPlanMode")]
    steps += [plan("In feet"), call("ExitPlanMode"), plan("In metres"), call("ExitPlanMode")]
    steps += [
        call("Write", file_path="tides.txt", content="4 m"),
        call("Write", file_path=".mcp.json", content=""),
    ]
    steps.append(bash("git status --short"))
    add_skill(world, user=NOTES)
    world.model.script = with_user(user, lambda r: agent(*steps * has_skill(r))(r))
    result = world.json(*ONE_PAIR)
    assert [text for who, text in talk(result) if who == "user"] == ["Dover", "Use metres.", "Go ahead."]
    heard = max((r.results for r in world.model.requests), key=len)
    assert '"Dover"' in heard[1] and "Use metres." in heard[4] and "approved" in heard[6]
    (trial,) = stored(result, "pairs/*/candidate/trial.json")
    assert (trial["answer"], trial["created"]) == ("4 m above datum.", ["tides.txt"])
    assert heard[-1] == "?? tides.txt"
    assert trial["denied_tools"] == ["Write"]
    assert not list(world.home.glob(".claude/plans/*"))


def test_a_user_who_never_stops_is_stopped(world):
    add_skill(world, user=NOTES)
    world.model.script = with_user(lambda r: user_says("More." if "datum" in r.text else ""), agent())
    result = world.json(*ONE_PAIR)
    assert talk(result).count(("user", "More.")) == MOST_USER_TURNS and result["pairs"]["wins"] == 1


def test_the_users_time_is_not_the_arms(world):
    def slow(request):
        return replace(user_says(), delay=13 if "datum" in request.text else 0)

    add_skill(world, user=NOTES)
    world.model.script = with_user(slow, agent())
    (trial,) = stored(world.json(*ONE_PAIR, "--timeout", 12), "pairs/*/candidate/trial.json")
    assert trial["ending"] == "completed" and trial["seconds"] < 13


def test_a_user_that_fails_is_a_fault_and_one_that_is_rate_limited_pauses_the_run(world):
    add_skill(world, checks=[DOVER], user=NOTES)
    world.model.script = with_user(lambda r: Reply(status=429), asks_the_port)
    paused = world.json(*ONE_PAIR)
    assert "rate limit" in paused["reason"] and paused["trials"] == 0
    assert None not in [entry["cost_usd"] for entry in stored(paused, "calls/*.json")]
    world.model.script = with_user(
        lambda r: Reply(status=500) if "Which" in r.text else sailor(r), asks_the_port
    )
    pair = world.json("resume", "latest")["outcomes"][0]
    assert pair["outcome"] == "invalid" and "plays the user failed" in pair["detail"]


def test_the_users_cost_can_spend_the_budget(world):
    add_skill(world, user=NOTES)
    dear = replace(user_says("More."), tokens=(100_000, 100))
    world.model.script = with_user(lambda r: dear, agent())
    result = world.json(*ONE_PAIR, "--max-cost", 0.5)
    assert "budget" in result["reason"] and result["trials"] == 0 and len(consulted(world)) <= 2


def test_a_reply_waits_for_a_background_subagent_and_every_closing_message_is_the_answer(world):
    def script(request):
        if request.is_subagent:
            return Reply("Found it.") if request.step else bash("sleep 1")
        steps = [call("Agent", description="d", prompt="p", run_in_background=True), Reply("Looking.")]
        return (
            steps[request.step]
            if request.step < 2
            else Reply("Bye." if "Thanks!" in request.text else "datum")
        )

    add_skill(world, replies=["Thanks!"])
    world.model.script = script
    result = world.json(*ONE_PAIR)
    assert [text for _, text in talk(result)] == ["Looking.", "datum", "Thanks!", "Bye."]
