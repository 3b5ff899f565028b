"""What Claude Code and the API behind it do to a run: versions, settings, limits and refusals."""

import json
import os
from pathlib import Path

import pytest

from devtools.scripted import Reply, bash
from devtools.world import CLAUDE, write_files
from outside_tools import needs_sandbox
from rashomon.claude.binary import OLDEST_VERSION
from support import FAST, SKILL, add_skill, agent, has_skill, stored, trials

pytestmark = pytest.mark.slow
ONE_PAIR = ("skill", SKILL, "--pairs", 1, *FAST)


def only_candidate(*steps):
    return lambda request: agent(*steps * has_skill(request))(request)


def wrapped(world, before):
    """The real binary, behind a shell line. It stands in for what cannot be had here."""
    path = world.folder / "claude"
    path.write_text(f'#!/bin/sh\n{before}\nexec {CLAUDE} "$@"\n')
    path.chmod(0o755)
    return "--claude", path


def announcing(world, event):
    return wrapped(world, f"case $1 in -p) echo '{json.dumps(event)}';; esac")


def test_an_old_claude_code_is_refused_by_a_new_run_a_resume_and_the_doctor(world):
    add_skill(world)
    world.model.script = agent()
    world.json(*ONE_PAIR)
    world.model.requests.clear()
    old = wrapped(world, "case $1 in --version) echo '2.1.99 (Claude Code)'; exit;; esac")
    for command in (ONE_PAIR, ("resume", "latest", "--pairs", 2), ("doctor",)):
        done = world.rashomon(*command, *old)
        assert done.returncode == 2 and ".".join(map(str, OLDEST_VERSION)) in done.stdout + done.stderr
    assert not world.model.requests


def test_the_users_effort_and_header_helper_reach_every_call_and_the_header_is_not_stored(world):
    token = "Tok3n-0123456789"
    settings = {
        "model": "claude-opus-4-7",
        "modelSettings": {"claude-opus-4-7": {"effortLevel": "low"}},
        "customHeadersHelper": f"""echo '{{"x-gateway": "{token}"}}'""",
    }
    write_files(world.home, {".claude/settings.json": json.dumps(settings)})
    world.commit({".claude/settings.json": '{"modelSettings": {"claude-opus-5": {"effortLevel": "high"}}}'})
    add_skill(world, checks=[])
    world.model.script = agent(bash("echo $ANTHROPIC_CUSTOM_HEADERS"))
    result = world.json("skill", SKILL, "--pairs", 1, "--no-sandbox")
    sent = {
        (r.is_judge, r.body["output_config"]["effort"], r.headers["x-gateway"]) for r in world.model.requests
    }
    assert sent == {(False, "low", token), (True, "low", token)}
    assert token not in world.run("grep", "-r", token, result["run"]).stdout
    write_files(world.home, {".claude/settings.json": '{"customHeadersHelper": "echo no"}'})
    add_skill(world)
    assert "customHeadersHelper" in world.json(*ONE_PAIR)["error"]


def test_the_proxy_helper_is_carried(world):
    write_files(world.home, {".claude/settings.json": '{"proxyAuthHelper": "echo Basic c2NyaXB0ZWQ="}'})
    # The scripted model is its own proxy.
    world.env.update(HTTP_PROXY=world.model.url, HTTPS_PROXY=world.model.url)
    world.env["CLAUDE_CODE_ENABLE_PROXY_AUTH_HELPER"] = "1"
    add_skill(world)
    world.model.script = agent()
    world.json(*ONE_PAIR)
    assert {r.headers.get("proxy-authorization") for r in trials(world)} == {"Basic c2NyaXB0ZWQ="}


def test_claude_code_is_told_of_a_temp_folder_for_each_trial(world):
    add_skill(world)
    world.model.script = agent()
    log = world.folder / "temp-folders"
    world.json(*ONE_PAIR, *wrapped(world, f'case $1 in -p) echo "$CLAUDE_CODE_TMPDIR" >> {log};; esac'))
    folders = set(log.read_text().split())
    assert len(folders) == 2 and not any(map(os.path.exists, folders))


def test_a_sandbox_whose_filter_cannot_start_is_a_fault(world):
    add_skill(world)
    world.model.script = agent(bash("echo 'apply-seccomp: write /proc/self/setgroups: denied' >&2; exit 1"))
    pair = world.json(*ONE_PAIR)["outcomes"][0]
    assert pair["outcome"] == "invalid" and "the sandbox did not start" in pair["detail"]


def test_another_model_that_takes_over_after_a_refusal_makes_the_pair_invalid(world):
    def script(request):
        refused = has_skill(request) and request.body["model"] == trials(world)[0].body["model"]
        return Reply("No", refusal="cyber") if refused else Reply("4 m above datum.")

    add_skill(world)
    world.model.script = script
    pair = world.json(*ONE_PAIR)["outcomes"][0]
    assert pair["outcome"] == "invalid" and "another model took over" in pair["detail"]


@pytest.mark.parametrize(
    ("reply", "ending"),
    [
        (Reply("4", thinking=100), "out-of-time"),
        (Reply("prompt is too long: 250000 tokens > 200000 maximum", status=400), "out-of-context"),
    ],
)
def test_thinking_too_long_or_filling_the_context_is_the_trials_own_result(world, reply, ending):
    add_skill(world)
    world.model.script = only_candidate(*[reply] * 9)
    result = world.json(*ONE_PAIR, "--timeout", 10)
    assert stored(result, "pairs/*/candidate/trial.json")[0]["ending"] == ending
    assert result["outcomes"][0]["outcome"] == "loss"


@pytest.mark.parametrize(
    ("reply", "cause", "words"),
    [
        (Reply("You have reached your specified API usage limits.", status=400), "billing", "spend limit"),
        (Reply("Your organization does not have access.", status=403), "access", "organization"),
        (Reply(status=529), "overloaded", "overloaded"),
    ],
)
@pytest.mark.parametrize("model", [(), ("--model", "claude-opus-4-7")])  # only the default one falls back
def test_a_refusal_of_the_account_pauses_the_run_and_resume_goes_on(world, reply, cause, words, model):
    add_skill(world)
    world.model.script = lambda request: reply
    paused = world.json(*ONE_PAIR, *model)
    assert (paused["exit"], paused["trials"], stored(paused, "pause-cause.json")) == (3, 0, [cause])
    assert words in paused["reason"]
    world.model.script = agent()
    assert world.json("resume", "latest")["pairs"]["attempted"] == 1


def test_a_short_overload_uses_no_attempt(world):
    add_skill(world)
    world.env["CLAUDE_CODE_MAX_RETRIES"] = "1"
    world.model.script = lambda r: Reply(status=529) if len(world.model.requests) < 3 else agent()(r)
    result = world.json(*ONE_PAIR)
    assert (result["pairs"]["attempted"], result["pairs"]["wins"], len(stored(result, "calls/*"))) == (
        1,
        1,
        3,
    )


def test_missing_cloud_credentials_pause_the_run(world):
    """A real binary with no credentials would look for them on the network, so only its events are here."""
    said = [{"type": "text", "text": "API Error: Could not load credentials from any providers"}]
    event = {"type": "assistant", "error": "cloud_credential_error", "message": {"content": said}}
    add_skill(world)
    paused = world.json(
        *ONE_PAIR, *wrapped(world, f"case $1 in -p) echo '{json.dumps(event)}'; exit 1;; esac")
    )
    assert (
        stored(paused, "pause-cause.json") == ["access"] and "Could not load credentials" in paused["reason"]
    )


def test_a_rate_limit_says_when_it_resets_and_paid_overage_is_reported(world):
    """Only a subscription's login gets these events."""
    add_skill(world)
    world.env["TZ"] = "UTC"
    limit = {"status": "rejected", "resetsAt": 1_900_000_000}
    world.model.script = lambda request: Reply(status=429)
    paused = world.json(*ONE_PAIR, *announcing(world, {"type": "rate_limit_event", "rate_limit_info": limit}))
    assert "resets at 2030-03-17 17:46 UTC" in paused["reason"]
    world.model.script = agent()
    announcing(world, {"type": "rate_limit_event", "rate_limit_info": {**limit, "isUsingOverage": True}})
    result = world.json("resume", "latest")
    assert result["stderr"].count("billed as extra usage") == 1
    assert "billed as extra usage" in Path(result["run"], "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("step", "ending"),
    [(bash("sleep 9"), "completed"), (bash("sleep 100"), "out-of-time"), (Reply("4", stall=True), "api")],
)
def test_a_trial_that_is_still_working_runs_on_to_three_times_its_limit(world, step, ending):
    add_skill(world)
    world.model.script = lambda request: Reply(status=429)
    manifest = Path(world.json(*ONE_PAIR)["run"]) / "run.json"
    # Giving --timeout would make the limit a hard one.
    manifest.write_text(manifest.read_text().replace('"timeout": 600.0', '"timeout": 8.0'))
    world.model.script = only_candidate(step)
    (trial,) = stored(world.json("resume", "latest"), "pairs/*/candidate/trial.json")
    assert trial["ending"] == ending
    assert trial["seconds"] >= (24 if ending == "out-of-time" else 8)


@needs_sandbox
def test_a_sandboxed_command_can_use_its_temp_folder_and_commit(world):
    add_skill(world)
    work = "mktemp >/dev/null && cat > a <<END && git add -A && git commit -qm A && echo worked\ntext\nEND"
    world.model.script = agent(bash(work))
    world.json("skill", SKILL, "--pairs", 1)
    assert [r.results[-1] for r in world.model.requests if r.calls and r.calls[-1]["name"] == "Bash"] == [
        "worked"
    ] * 2
