"""What blinding takes out of an agent's words, and what it leaves."""

import pytest

from rashomon.model.arm import Arm
from rashomon.model.trial import Ending, Trial
from rashomon.runner.readers.blinding import Blinding
from rashomon.runner.readers.instruction_changes import is_instruction


def blinding(*names, task="When is high water?", code="", models=("m", "m")):
    trials = [Trial(Ending.COMPLETED, model=model) for model in models]
    return Blinding([Arm("none"), Arm("with", blind_names=names)], trials, task, code)


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("I used the tide-table skill. It is 4 m.", "It is 4 m."),
        ("I'll follow the `tide-table` skill for this task.\n\nIt is 4 m.", "It is 4 m."),
        ("Following the **Tide Table** skill's guidance, it is 4 m.", "It is 4 m."),
        ("It is 4 m (per tide-table).", "It is 4 m."),
        ("It is 4 m, as the skill requires.", "It is 4 m."),
        ("It is 4 m, as required by SKILL.md.", "It is 4 m."),
        ("I loaded /tide-table and found 4 m.", "I found 4 m."),
        ("I used the Tide Table skill (tide-table) in /project/.claude/skills/tide-table. 4 m.", "4 m."),
        ("I read .claude/skills/tide-table/SKILL.md. 4 m.", "4 m."),
        ("The tide-table skill says 4 m. Go.", "My approach says 4 m. Go."),
        ("Fix the unit\n\nSkill: tide-table\n", "Fix the unit"),
        ("```\npython3 .claude/skills/tide-table/scripts/a.py\n```", "```\npython3 scripts/a.py\n```"),
        ("I'm using the tide-table skill to look up the height.", "I'll look up the height."),
        ("Using the tide-table skill to look it up.", "I'll look it up."),
        ("Let me use `/tide-table` to look it up.", "Let me look it up."),
        ("I used the tide-table skill to look up `a b`.", "I went on to look up `a b`."),
        ("Following the tide-table guidelines, `h` is `4 m`.", "`h` is `4 m`."),
        ("Ran `.claude/skills/tide-table/scripts/a.py`. It passed.", "Ran `scripts/a.py`. It passed."),
        ("The tide table gives 4 m.", "The tide table gives 4 m."),
    ],
)
def test_a_mention_of_the_instruction_goes_and_the_substance_stays(said, shown):
    assert blinding("tide-table").prose(said) == shown


@pytest.mark.parametrize(
    ("name", "task", "said"),
    [
        ("type-hints", "Add type hints to tides.py", "I added type hints, following the type-hints rules."),
        ("docx", "Write a report", "It needs `import docx`, and writes report.docx with python-docx."),
        ("review", "Look at it", "My review found one bug. See docs/review/notes.md."),
        ("commit", "Save it", "I made one commit, using the git commit command."),
        ("tide-table", "Write an essay", "It takes the skill of a pilot."),
        ("tide-table", "Write a skill", "The skill is in SKILL.md."),
    ],
)
def test_a_name_that_is_an_ordinary_word_or_part_of_the_task_stays(name, task, said):
    assert blinding(name, task=task).prose(said) == said
    assert blinding(name, task=task).prose(f"Using the {name} skill, it is done.") == "It is done."


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("rate-limit", "See src/rate-limit.ts:40, where `rate_limit` is set. The rate limit rules differ."),
        ("pre-commit", "Run `pre-commit install`, then edit .pre-commit-config.yaml. It uses `pre-commit`."),
        ("react-query", "1. Install it:\n   ```sh\n   npm i @tanstack/react-query\n   ```"),
        ("docs", "It is served at /docs, as are the following docs."),
        ("commit", "Keep to one change per commit."),
        ("error-handling", "## Error Handling\n\nAdd error-handling around parse()."),
        ("tide-table", "Try:\n~~~\necho using the tide-table skill.\n~~~\nor `grep 'tide-table skill' a`."),
    ],
)
def test_code_paths_headings_and_ordinary_uses_of_a_name_stay(name, said):
    assert blinding(name).prose(said) == said
    assert blinding(name).narration(said.partition("~~~")[0]) == said.partition("~~~")[0].strip()


def test_a_plugin_and_its_parts_are_blinded():
    blind = blinding("kit", "kit:review", "review")
    said = "I ran /kit:review. Using the kit plugin, I found a bug (see /work/plugins/kit/rules.md)."
    assert blind.prose(said) == "I found a bug."
    assert blind.narration("Let me ask the kit:review agent about it. Now the tests.") == "Now the tests."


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
