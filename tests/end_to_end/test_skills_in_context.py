"""A skill among subagents, a plugin, a marketplace or many neighbours, and a task that names it."""

import json

import pytest

from devtools.harbour import listed_skill
from devtools.scripted import Reply, call
from made_plugins import hooks
from support import FAST, RULE, SKILL, add_skill, agent, skill_text, stored, suite_text, trials

pytestmark = pytest.mark.slow
IN_KIT = "kit/skills/tide-table"
KIT = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', f"{IN_KIT}/SKILL.md": skill_text()}


def warnings(world, *command):
    return "\n".join(world.json(*command, "--task", "When?", "--dry-run")["warnings"])


@pytest.mark.parametrize(("folder", "background"), [(SKILL, False), (IN_KIT, True)])
def test_a_skill_that_only_a_subagent_calls_has_loaded(world, folder, background):
    files = KIT if folder == IN_KIT else {f"{SKILL}/SKILL.md": skill_text()}
    world.commit({**files, f"{folder}/evals/suite.yaml": suite_text()})

    def delegating(request):
        if request.is_subagent:
            return agent(answer=lambda r: "FOUND-IT" if RULE in r.text else "Unsure.")(request)
        if request.step == 0:
            helper = {"subagent_type": "general-purpose", "description": "Ask", "prompt": "When?"}
            return call("Agent", **helper, run_in_background=background)
        return Reply("4 m above datum." if "FOUND-IT" in request.text else "4 m.")

    world.model.script = delegating
    result = world.json("skill", folder, "--pairs", 2, *FAST)
    assert (result["recommendation"], result["pairs"]["wins"]) == ("ship", 2)


def test_a_subagents_subagent_is_seen_to_load_the_skill_and_a_one_reply_subagent_to_use_the_cache(world):
    def ask(prompt):
        return call("Agent", description="Ask", prompt=prompt, run_in_background=False)

    def script(request):
        if not request.is_subagent:
            return [ask("Ask-outer"), ask("Ask-briefly"), Reply("4 m.")][request.step]
        if "Ask-briefly" in request.text:
            return Reply("4 m.", cache=(9000, 0))
        if "Ask-outer" in request.text:
            return Reply("4 m.") if request.step else ask("Ask-inner")
        return agent()(request)

    add_skill(world)
    world.model.script = script
    (trial,) = stored(world.json("skill", SKILL, "--pairs", 1, *FAST), "pairs/*/candidate/trial.json")
    (use,) = trial["model_use"]
    assert trial["loaded"] and use["cold_tokens"] > use["billed_tokens"] + 9000


def test_wins_on_a_task_that_asks_for_the_skill_by_name_are_not_measured(world):
    add_skill(world, tasks=["Use the tide-table skill: when is high water?"])
    world.model.script = agent(answer=lambda r: "4 m above datum." if RULE in r.text else "Which skill?")
    result = world.json("skill", SKILL, "--pairs", 2, *FAST)
    assert (result["cause"], result["pairs"]["wins"]) == ("not-measured", 2)
    assert "t1 may end as not measured: the task asks for the skill tide-table" in result["stderr"]


def test_a_marketplace_entry_is_a_plugin_whose_skills_are_listed_whatever_their_paths(world):
    entry = {"name": "harbour", "source": "./plugins/kit"}
    folder = "plugins/kit/skills/tide-table"
    world.commit(
        {
            ".claude-plugin/marketplace.json": json.dumps({"name": "m", "plugins": [entry]}),
            "plugins/kit/plugin.json": '{"name": "ignored"}',
            "plugins/kit/skills/ports/SKILL.md": "---\ndescription: Use for ports.\n---\nDover.",
            f"{folder}/SKILL.md": skill_text(extra="paths: ['*.tide']\n"),
            f"{folder}/evals/suite.yaml": json.dumps({"triggers": {"should": ["When?"]}}),
        }
    )
    result = world.json("triggers", folder, "--no-sandbox")  # the agent never loads it
    offered = [listed_skill(trials(world)[0], words) for words in ("tide questions", "Use for ports")]
    assert offered == ["harbour:tide-table", "harbour:ports"]
    assert result["exit"] == 1 and "`paths:`" not in json.dumps(result)


def test_the_plan_warns_of_a_manifest_that_claude_code_refuses(world):
    world.commit(KIT)
    assert "manifest" not in warnings(world, "plugin", "kit")
    for command, key, value in (("plugin kit", "version", 1), (f"skill {IN_KIT}", "agents", "./agents")):
        world.write({"kit/.claude-plugin/plugin.json": json.dumps({"name": "kit", key: value})})
        assert f"manifest of kit: {key}: Invalid" in warnings(world, *command.split())


def test_the_plan_finds_a_hook_that_reads_the_skill(world):
    start = hooks("SessionStart", 'sh "${CLAUDE_PLUGIN_ROOT}/bin/start.sh"')
    world.commit(
        {**KIT, "kit/hooks/hooks.json": json.dumps(start), "kit/bin/start.sh": "cat skills/tide-tables"}
    )
    assert "hook" not in warnings(world, "skill", IN_KIT)
    world.write({"kit/bin/start.sh": 'cat "$ROOT/skills/tide-table/SKILL.md"'})
    assert "Evaluate the whole plugin with `rashomon plugin`" in warnings(world, "skill", IN_KIT)
    assert "hook" not in warnings(world, "plugin", "kit")
    world.write({"kit/bin/start.sh": "node -e \"path.join(root, 'skills', 'tide-table', 'SKILL.md')\""})
    assert "a hook of the plugin kit needs skills/tide-table" in warnings(world, "skill", IN_KIT)


def test_a_skill_without_a_suite_is_offered_its_plugins(world):
    world.commit({**KIT, "kit/evals/suite.yaml": suite_text()})
    advice = world.json("skill", IN_KIT, "--dry-run")["error"]
    assert f"--suite {world.repo}/kit/evals" in advice
    assert world.json("skill", IN_KIT, "--suite", world.repo / "kit/evals", "--dry-run")["exit"] == 0


def test_a_plugin_that_never_loads_gets_advice_that_runs(world):
    world.commit({**KIT, "kit/evals/suite.yaml": suite_text()})
    done = world.rashomon("plugin", "kit", "--pairs", 1, *FAST)
    assert "never loaded" in done.stdout and "Then run `rashomon plugin " in done.stdout


def test_the_plan_warns_when_the_skill_list_has_no_room(world):
    def neighbours(folder, count):
        return {f"{folder}/a{n}/SKILL.md": f"---\ndescription: {'x' * 90}\n---\nBody" for n in range(count)}

    long = skill_text(description="Use for tide questions. " * 8)
    world.commit({**KIT, f"{SKILL}/SKILL.md": long, **neighbours(".claude/skills", 30)})
    assert "200k tokens, the skill list has no room" in warnings(world, "skill", SKILL, "--model", "haiku")
    assert "no room" not in warnings(world, "skill", SKILL, "--force-load")
    world.write({f"{IN_KIT}/SKILL.md": long, **neighbours("kit/skills", 30)})
    small = ("--model", "claude-haiku-4-5", "--empty")
    assert "The skill list has no room for the description of kit:tide-table" in warnings(
        world, "skill", IN_KIT, *small
    )
    assert "no room" not in warnings(world, "skill", SKILL, *small)


def test_a_suite_of_settings_alone_takes_the_tasks_of_evals_json(world):
    evals = {"evals": [{"id": "ebb", "prompt": "When?", "assertions": ["Names the datum"]}]}
    world.commit({f"{SKILL}/SKILL.md": skill_text(), f"{SKILL}/evals/evals.json": json.dumps(evals)})
    world.write({"user.yaml": "user: You sail.\n"})
    assert len(world.json("skill", SKILL, "--suite", "user.yaml", "--dry-run")["tasks"]) == 1
    assert (
        len(world.json("skill", SKILL, "--suite", "user.yaml", "--task", "Why?", "--dry-run")["tasks"]) == 1
    )
    world.write({f"{SKILL}/evals/suite.yaml": suite_text(tasks=[])})
    assert world.json("skill", SKILL, "--pairs", 1, *FAST)["pairs"]["ties"] == 1
    (run,) = stored(world.json("rescore", "latest", "--suite", f"{SKILL}/evals/suite.yaml"), "run.json")
    assert [check["id"] for check in run["suite"]["tasks"][0]["checks"]] == ["datum", "assertions-1"]


def test_a_ref_is_refused_as_the_baseline_when_both_arms_would_run_todays_build(world):
    world.commit({f"{SKILL}/SKILL.md": skill_text(), f"{SKILL}/src/a.ts": "old", ".gitignore": "dist\n"})
    world.write({f"{SKILL}/src/a.ts": "new", f"{SKILL}/dist/a.js": "new"})
    refusal = world.json("skill", SKILL, "--against", "HEAD", "--task", "When?", "--dry-run")["error"]
    assert "src/a.ts" in refusal and "give it to --against" in refusal
