"""The recipes and prompt-lab through the real binary, with the permission prompts that each raises."""

import json
import re

import pytest
import yaml

from devtools import house_style
from devtools.scripted import Reply, bash
from made_history import feet_history
from plugin_support import world_with_plugin
from recipe_player import MODEL, converse, delegate, line, play, results, subagent, use, write
from support import DATUM, FAST, RULE, SKILL, add_skill, skill_text, suite_text, trials

# One install serves every flow, so they share a worker.
pytestmark = [pytest.mark.xdist_group("plugin"), pytest.mark.slow]
UNJUDGED = " --pairs 2 --no-judge --no-sandbox"
SPENDING = "stops at $5."


@pytest.fixture(scope="module")
def installed():
    with world_with_plugin() as world:
        yield world


@pytest.fixture
def world(installed):
    installed.git("clean", "-qfdx")
    installed.model.requests.clear()
    return installed


def assert_asked(prompts, *reasons):
    """One prompt for each reason, and none that offers to allow all of `python3`."""
    assert len(prompts) == len(reasons), prompts
    for prompt, reason in zip(prompts, reasons):
        assert reason in " ".join(prompt.replace("│", " ").split()) and "python3 *" not in prompt, prompt


def skill_flow(world, skill, against):
    findings = world.repo / ".rashomon/drafts/tide-table-notes/findings.json"
    reviewer = [write(findings, '{"findings": []}'), line("lint SKILL", SKILL=skill, FINDINGS=findings)]
    values = {"KIND": "skill", "SUBJECT": skill, "AGAINST": against, "SUITE": skill / "evals/suite.yaml"}
    return line("KIND SUBJECT", f"{UNJUDGED} --findings {findings}", **values), {"skill-reviewer": reviewer}


def test_a_skill_is_revised_on_the_users_model_with_nobody_to_ask(world):
    current, draft = world.repo / SKILL, world.repo / ".rashomon/drafts/tide-table"
    names = {"NAME": "tide-table", "CURRENT": current, "DRAFT": draft, "DESTINATION": current}
    add_skill(world, skill_text("Old advice."))
    plan, roles = skill_flow(world, draft, current)
    roles["skill-creator"] = [
        use("Read", file_path=draft / "SKILL.md"),
        write(draft / "SKILL.md", skill_text()),
    ]
    main = [
        *(line("NAME-notes", **names), line("draft NAME --from", **names)),
        *(delegate("skill-creator"), delegate("skill-reviewer"), plan, delegate("eval-executor")),
        *(line("report RUN"), line("install DRAFT", **names)),
    ]
    play(world, "/recipe-eval-skill tide-table mention the datum", main, roles)
    report = world.model.requests[-1].results[-2]
    assert "SHIP: tide-table" in report and "A, ready" in report
    assert (current / "SKILL.md").read_text() == skill_text()
    assert [path.read_text() for path in world.repo.glob(".rashomon/replaced/**/SKILL.md")] == [
        skill_text("Old advice.")
    ]
    assert len(list(world.home.glob(".cache/rashomon/deps-*/yaml"))) == 1
    assert {request.body["model"] for request in trials(world)} == {MODEL}
    assert "Rules for every recipe" in world.model.requests[0].text
    reviewer = next(
        request
        for request in world.model.requests
        if "ROLE skill-reviewer" in request.text and request.is_subagent
    )
    assert "BP-009 Unbounded work generation" in reviewer.text and "/published/" not in reviewer.text


def test_creating_a_skill_asks_only_before_mining_spending_and_installing(world):
    feet_history(world)
    draft = world.repo / ".rashomon/drafts/tide-table"
    suite, mined = draft / "evals/suite.yaml", world.repo / ".rashomon/mined.yaml"
    names = {"NAME": "tide-table", "DRAFT": draft, "DESTINATION": world.repo / SKILL}
    commands = {"TEST": "PYTHONPATH=. python3 {tests}", "SETUP": "touch ready"}
    plan, roles = skill_flow(world, draft, "none")
    roles["skill-creator"] = [write(draft / "SKILL.md", skill_text()), write(draft / "references/a.md", "A")]
    main = [
        "What is the skill for?",
        *(line("NAME-notes", **names), line("draft NAME\n", **names)),
        *(delegate("skill-creator"), delegate("skill-reviewer")),
        "Is the draft right?",
        *(use("Skill", skill="rashomon:choosing-tasks"), line("mine --test", **commands)),
        "Shall I mine?",
        line("mine --test", " --no-model --max-cost 1", without=" --dry-run", **commands),
        use("Read", file_path=mined),
        *(write(suite, suite_text(setup="touch ready")), line("suite SUITE\n", SUITE=suite), plan),
        "Shall I run it?",
        *(delegate("eval-executor"), line("report RUN")),
        "Shall I install it?",
        line("install DRAFT", **names),
    ]
    prompts = converse(world, "/recipe-eval-skill create", main, roles)
    assert_asked(prompts, "it calls a model too, and stops at $1.", SPENDING, "installs a draft")
    assert "SHIP: tide-table" in world.model.requests[-1].results[-2] and "hidden_tests" in mined.read_text()
    assert world.json("suite", SKILL)["setup"] == "touch ready"


def test_with_no_suite_a_skill_is_probed_and_improve_takes_the_same_tasks(world):
    world.write({f"{SKILL}/SKILL.md": "\n\n".join([skill_text(), *house_style.QUOTES.values()])})
    probes = world.repo / ".rashomon/drafts/tide-table-notes/probes.yaml"
    names = {"NAME": "tide-table", "SUBJECT": world.repo / SKILL, "PROBES": probes, "SUITE": probes}
    main = [
        *(line("NAME-notes", **names), use("Skill", skill="rashomon:choosing-tasks")),
        line("probe SUBJECT", " --max-trials 6 --no-sandbox", **names),
        "Shall I probe it?",
        *(delegate("eval-executor"), line("report RUN"), line("improve SUBJECT", " --no-sandbox", **names)),
        "Shall I improve it?",
        *(delegate("eval-executor", cap=0.01), line("report RUN")),
    ]
    world.model.grader = house_style.grader
    prompts = converse(world, "/recipe-eval-skill tide-table", main, {}, house_style.script)
    assert_asked(prompts, SPENDING, "stops at $0.01.")
    probed, _, _, improving = world.model.requests[-1].results[-4:]
    assert "ignores 1" in probed and "rashomon improve " in probed
    assert "the budget of $0.01 is spent" in improving


def prompt_start(notes):
    return [
        line("draft prompt-notes"),
        write(notes / "original.md", "High water?"),
        delegate("prompt-analyzer"),
    ]


def test_a_sufficient_prompt_needs_no_trial(world):
    notes, hostile = world.repo / ".rashomon/drafts/prompt-notes", "High water? $(touch ran) `touch ran`"
    play(
        world, f"/recipe-eval-prompt {hostile}", prompt_start(notes), {"prompt-analyzer": [line("knowledge")]}
    )
    assert '"enabled": false' in results(world)[-1] and hostile in world.model.requests[0].text
    assert not (world.repo / ".rashomon/runs").exists() and not (world.repo / "ran").exists()


def test_a_prompt_is_rewritten_and_the_judge_hears_the_users_answer(world):
    notes, answer = world.repo / ".rashomon/drafts/prompt-notes", "We sound from the lowest tide."
    entry = {"name": "Datum", "what_to_look_for": "Heights", "improvement": RULE, "learned_from": "2 wins"}
    options = f" --pairs 2 --no-sandbox --suite {notes}/checks.yaml --context {notes}/context.md"
    changes = [line("knowledge add", FILE=notes / "entry.yaml"), line("knowledge feedback", NAME="Datum")]
    main = [
        *prompt_start(notes),
        "Heights above what?",
        write(notes / "context.md", answer),
        write(notes / "checks.yaml", json.dumps({"checks": [DATUM]})),
        line("prompt NOTES", options, NOTES=notes),
        "Shall I run it?",
        *(delegate("prompt-executor"), delegate("report-generator")),
        "Shall I adopt and remember it?",
        use("Bash", command=f"cp {notes}/optimized.md prompt.md"),
        *(use("Skill", skill="rashomon:knowledge-base"), write(notes / "entry.yaml", json.dumps(entry))),
        lambda request: bash(" && ".join(step(request).input["command"] for step in changes)),
    ]
    roles = {
        "prompt-analyzer": [line("knowledge list"), write(notes / "optimized.md", f"High water? {RULE}")],
        "report-generator": [line("report RUN")],
    }
    assert world.rashomon("knowledge", "init").returncode == 0
    prompts = converse(world, "/recipe-eval-prompt High water?", main, roles)
    assert_asked(prompts, SPENDING, "prompt.md", "changes the project's knowledge base")
    assert any('"recommendation": "use-optimized"' in text for text in results(world))
    assert {answer in request.text for request in world.model.requests if request.is_judge} == {True}
    saved = yaml.safe_load((world.repo / ".claude/.rashomon/prompt-knowledge.yaml").read_text())
    assert [(kept["name"], kept["times_applied"]) for kept in saved["patterns"]] == [("Datum", 1)]


def test_an_audit_needs_no_suite_and_asks_only_before_spending(world):
    world.write({"CLAUDE.md": "# Style\n\n" + "\n\n".join(house_style.QUOTES.values())})
    items = line("audit PATHS --dry-run", without=" PATHS")
    plan = line("audit PATHS --suite", " --no-sandbox", without=" PATHS --suite SUITE")
    main = [items, plan, "Shall I run it?", delegate("eval-executor", cap=0.01), line("report RUN")]
    assert_asked(converse(world, "/recipe-audit", main, {}, house_style.script), "stops at $0.01.")
    assert any(map(house_style.is_writer, world.model.requests))
    assert "the budget of $0.01 is spent" in world.model.requests[-1].results[-1]


def test_prompt_lab_saves_each_reply_exactly_and_asks_only_to_be_loaded(world):
    lab = world.repo / ".rashomon/lab/greeting"
    replies = {
        (
            fixture,
            variant,
        ): f"  <{variant}>{fixture}</{variant}> & &amp; 潮\u2028{'&lt;' * (variant == 'B')}\n\n"
        for fixture in ("f1", "f2")
        for variant in "AB"
    }
    criteria = [{"id": "entity", "type": "contains", "needles": ["&lt;"]}]
    fixtures = [
        {"id": name, "input": "Hello", "expected_properties": ["manual: kind"]} for name in ("f1", "f2")
    ]
    values = {"WORKSPACE": lab, "RUBRIC": lab / "rubric.json", "FIXTURES": lab / "fixtures.json"}
    values.update(BASELINE="A", CANDIDATE="B", RUNS=1, N=1, SOURCE="inline")

    def record(number, fixture, variant):
        def agent_id(request):
            return re.findall(r"agentId: (\w+)", "\n".join(request.results))[number]

        return line("--record", FIXTURE_ID=fixture, VARIANT=variant, AGENT_ID=agent_id, **values)

    def run(request):
        narration = Reply("Let me look.", "Bash", {"command": "ls"})
        return (
            Reply(replies[re.search(r"Run (\w+) (\w)!", request.text).groups()])
            if request.step
            else narration
        )

    scores = lab / "A/scores.json"
    main = [
        *(use("Skill", skill="rashomon:prompt-lab"), write(world.repo / ".rashomon/.gitignore", "*\n")),
        *(write(values["RUBRIC"], json.dumps({"criteria": criteria})), line("--check-rubric", **values)),
        *(write(values["FIXTURES"], json.dumps(fixtures)), line("--check-fixtures", **values)),
        "Shall I start four runs?",
        *(subagent(f"Run {fixture} {variant}!") for fixture, variant in replies),
        *(record(number, *key) for number, key in enumerate(replies)),
        *(line("--runs-per", **values), use("Read", file_path=scores)),
        lambda request: write(scores, scores.read_text().replace('"reason": ""', '"reason": "Unsure."'))(
            request
        ),
        line("--aggregate", **values),
    ]
    assert_asked(converse(world, "Compare my two prompts", main, {}, run), 'Use skill "rashomon:prompt-lab"')
    assert {key: (lab / key[0] / f"{key[1]}-run1.txt").read_bytes().decode() for key in replies} == replies
    assert "B: total 1.000" in world.model.requests[-1].results[-1] and "Unsure." in scores.read_text()


def test_a_sandboxed_conversation_cannot_detach_a_run_but_can_follow_and_stop_one(world):
    add_skill(world)
    (script,) = world.home.glob(".claude/plugins/cache/**/scripts/evaluate.py")
    world.run("python3", script, "--version")  # the sandbox could not install the dependencies
    lines = []

    def script_of_model(request):
        if "Evaluate it." not in request.text:
            return Reply(stall=True)
        return (
            bash(f'python3 "{script}" {lines[request.step]}') if request.step < len(lines) else Reply("Done.")
        )

    world.model.script = script_of_model
    run = json.loads(world.run("python3", script, "skill", SKILL, "--detach", "--json", *FAST).stdout)["run"]
    lines += [f"wait {run} --seconds 0", f"stop {run}", f"skill {SKILL} --detach --no-sandbox"]
    sandbox = json.dumps({"sandbox": {"enabled": True, "failIfUnavailable": True}})
    world.run("claude", "-p", "--allowedTools", "Bash", "--settings", sandbox, stdin="Evaluate it.")
    left = world.rashomon("stop", run).stdout
    waiting, stopped, refused = world.model.requests[-1].results
    assert "Still running" in waiting and "Stopped." in stopped and "Nothing is working" in left
    assert "Exit code 2" in refused and "Nothing is running" in refused
