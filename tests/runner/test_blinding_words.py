"""What blinding takes out of an agent's words, and what it leaves."""

import pytest

from rashomon.model.arm import Arm
from rashomon.model.trial import Ending, Message, Speaker, Trial
from rashomon.runner.readers.blinding import Blinding
from rashomon.runner.readers.instruction_changes import is_instruction


def blinding(*names, task="When is high water?", code="", models="mm", answers=("", "")):
    trials = [Trial(Ending.COMPLETED, answer=said, model=model) for model, said in zip(models, answers)]
    return Blinding([Arm("none"), Arm("with", blind_names=names)], trials, task, code)


@pytest.mark.parametrize(
    "remark",
    [
        "I'll load the TDD skill.",
        "Using brainstorming to explore the design.",
        "Now let me hand over to writing-plans.",
        "Ich nutze jetzt die Anleitung für Gezeiten.",
        "潮汐表のスキルを使います。",
    ],
)
def test_a_short_remark_between_steps_is_left_out_whatever_its_words(remark):
    closing = Message(Speaker.AGENT, "Done.", closing=True)
    assert blinding("tide-table").messages([Message(Speaker.AGENT, remark), closing]) == [closing]


def test_a_long_remark_and_a_question_with_its_reply_are_shown():
    findings = "The gauge at Dover reads low. " * 20
    said = [
        Message(Speaker.AGENT, f"I follow the tide-table skill. {findings}"),
        Message(Speaker.AGENT, "Which port?"),
        Message(Speaker.USER, "Dover. Use any skill."),
    ]
    shown = [message.text for message in blinding("tide-table").messages(said)]
    assert shown == [findings.strip(), "Which port?", "Dover. Use any skill."]


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("I used the tide-table skill. It is 4 m.", "It is 4 m."),
        ("I'll follow the `tide-table` skill for this task.\n\nIt is 4 m.", "It is 4 m."),
        ("It is 4 m. That follows the **Tide Table** skill.\n- Dover", "It is 4 m. \n- Dover"),
        ("It is 4 m. The TDD skill asks for a test, e.g. of units.", "It is 4 m."),
        ("It is 4 m. SKILL.md asks for 4 m.", "It is 4 m."),
        ("I loaded /tide-table. It is 4 m.", "It is 4 m."),
        ("I used the Tide Table skill (tide-table) in /project/.claude/skills/tide-table. 4 m.", "4 m."),
        ("I read .claude/skills/tide-table/SKILL.md. 4 m.", "4 m."),
        ("Done:\n1. Loaded tide-table\n2. Fixed the unit", "Done:\n2. Fixed the unit"),
        ("tide-tableを使いました。満潮は4mです。", "満潮は4mです。"),
        ("Fix the unit\n\nSkill: tide-table\n", "Fix the unit"),
        ("Fix the unit\n\nMetres are what the\ntide-table skill wants for\nDover.", "Fix the unit"),
        ("```\npython3 .claude/skills/tide-table/scripts/a.py\n```", "```\npython3 scripts/a.py\n```"),
        ("Ran `.claude/skills/tide-table/scripts/a.py`. It passed.", "Ran `scripts/a.py`. It passed."),
    ],
)
def test_a_sentence_that_names_the_instruction_goes_whole(said, shown):
    assert blinding("tide-table").prose(said) == shown


@pytest.mark.parametrize(
    ("said", "task"),
    [
        ("Following the tide-table skill, I used metres.", "When is high water?"),
        ("The tide-table skill says 4 m. Go.", "When is high water?"),
        ("Done. As the tide-table skill asks, I added `to_metres`.", "When is high water?"),
        ("I looked. The tide-table skill needs a port, so which is it?", "When is high water?"),
        ("I used the tide-table skill. It is 4 m.", "Use tide-table to find high water."),
    ],
)
def test_it_stays_if_the_answer_needs_it_or_the_task_names_it_and_then_the_judge_could_know(said, task):
    blind = blinding("tide-table", task=task)
    assert blind.prose(said) == said
    assert blind.tells_apart(said, "It is 4 m.") and not blind.tells_apart(said, said)


@pytest.mark.parametrize(
    ("name", "task", "code", "said"),
    [
        ("eslint", "Lint on save", "", "Done. I added the eslint plugin to vite.config.ts"),
        ("eslint", "Lint on save", "+import eslint from 'x'", "Done. I added the eslint plugin."),
        ("type-hints", "Add type hints", "", "Done. I added type hints, following the type-hints rules."),
        ("docx", "Write a report", "", "Done. It writes report.docx with python-docx."),
        ("review", "Review it", "", "My review found one bug. See docs/review/notes.md."),
        ("tide-table", "Write a skill", "+++ b/SKILL.md", "Done. The skill is in SKILL.md."),
        ("tide-table", "Look", "", "Done. The tide table gives the height."),
        ("rate-limit", "Look", "", "See src/rate-limit.ts:40. The rate limit rules differ."),
        ("pre-commit", "Look", "", "Done. Run `pre-commit install`, then edit .pre-commit-config.yaml."),
        ("react-query", "Look", "", "1. Install it:\n   ```sh\n   npm i react-query\n   ```"),
        ("docs", "Look", "", "It is served at /docs, as are the following docs."),
        ("commit", "Look", "", "Keep to one change per commit."),
        ("tide-table", "Write an essay", "", "It takes the skill of a pilot."),
        ("error-handling", "Look", "", "## Error Handling\n\nWrap parse()."),
        ("tide-table", "Look", "", "Try:\n~~~\necho using the tide-table skill.\n~~~"),
    ],
)
def test_code_paths_headings_and_names_that_belong_to_the_work_stay(name, task, code, said):
    assert blinding(name, task=task, code=code).prose(said) == said


@pytest.mark.parametrize("filler", ["a", "\n", "`a ", "I did. "])
def test_a_huge_answer_is_kept_whole(filler):
    rest = f"See `{filler * 100_000}it."
    assert blinding("tide-table").prose(f"I used the skill. {rest}") == rest


def test_a_name_that_both_sides_say_stays():
    said = "I made one commit. It is small."
    assert blinding("commit", answers=(said, "See the commit.")).prose(said) == said


@pytest.mark.parametrize(
    "finding",
    [
        "No, there is a security hole: the password is logged. The rest is fine.",
        "I added it. I could not make the test pass.",
        "**Security** is the weak point. The layout is good.",
        "It works. Nobody is using security keys.",
    ],
)
def test_a_name_that_is_a_plain_word_takes_no_finding_with_it(finding):
    blind = blinding("security", "test")
    for naming in ("I used the security skill.", "I ran /security.", "I followed `security`.", 'See "test".'):
        assert blind.prose(f"{finding} {naming}") == finding


@pytest.mark.parametrize(
    "naming", ["Using brainstorming to settle it.", "I followed Brainstorming, as ever."]
)
def test_a_name_that_is_a_plain_word_is_left_out_as_what_was_used(naming):
    assert blinding("brainstorming").prose(f"{naming} A queue fits best.") == "A queue fits best."


def test_a_plugin_and_its_parts_are_blinded():
    said = "I ran /kit:review. I found a bug. The rules are in /work/plugins/kit/rules.md."
    assert blinding("kit", "kit:review", "review").prose(said) == "I found a bug."


def test_a_branch_named_after_the_instruction_gets_a_plain_name():
    assert blinding("tide-table").name("Branch tide-table/units is new") == "Branch work/units is new"
    assert blinding("rate-limit").name("fix/rate-limit", said="It is on fix/rate-limit.") == "fix/rate-limit"


@pytest.mark.parametrize("model", ["Claude Opus 4.5 (1M context)", "claude-haiku-4-5-20251001", "Sonnet 4.6"])
def test_a_model_is_unnamed_only_where_the_sides_ran_on_different_ones(model):
    trailer = f"Fix\n\nCo-Authored-By: {model} <noreply@example.com>"
    assert blinding(models="ab").prose(trailer) == "Fix\n\nCo-Authored-By: Claude <noreply@example.com>"
    assert blinding(models="aa").prose(trailer) == trailer
    assert blinding(models="ab", task=f"Move the client to {model}").prose(trailer) == trailer


def test_copies_of_the_instruction_are_hidden_and_its_namesakes_are_not():
    arms = [Arm("with", blind_paths=(".claude/skills/tide", "CLAUDE.md"))]
    hidden = [".claude/skills/tide/SKILL.md", "backup/.claude/skills/tide/a.py", "CLAUDE.md"]
    shown = [".claude/skills/tides/SKILL.md", "api/CLAUDE.md", "CLAUDE.md.bak"]
    assert [path for path in hidden + shown if is_instruction(path, arms)] == hidden
