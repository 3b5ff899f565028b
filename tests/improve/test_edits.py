import pytest

from rashomon.improve.edits import Edit, Refused, all_applied
from rashomon.improve.guards import checked
from rashomon.improve.learning import merge
from rashomon.instructions.frontmatter import parse_front_matter

SKILL = """---
name: tides
description: >
  Use for tide
  questions.
allowed-tools: Read
---

Give heights in feet.
Round them.

```sh
tides --list
```
"""
PAGES = {"SKILL.md": SKILL, "ports.md": "Dover has two gauges.\n"}
TASK = "Write the evening notice for the skippers of Dover, in one sentence."


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (Edit("", "Name the datum."), SKILL + "\nName the datum.\n"),
        (Edit("feet.\nRound", "metres.\nRound"), SKILL.replace("feet", "metres")),
        (Edit("Round them.", ""), SKILL.replace("Round them.", "")),
        (Edit("tide questions", "tides"), SKILL.replace(">\n  Use for tide\n  questions.", "Use for tides.")),
    ],
)
def test_an_edit_adds_rewords_or_deletes_and_keeps_how_the_file_was_saved(save, edit, expected):
    assert checked({**PAGES, "SKILL.md": save(SKILL)}, edit, [TASK]) == {**PAGES, "SKILL.md": save(expected)}


def test_an_edit_finds_its_passage_in_another_page():
    assert checked(PAGES, Edit("two gauges", "one gauge"), [])["ports.md"] == "Dover has one gauge.\n"


@pytest.mark.parametrize("words", ['Use when: "tides" #1', "Tides\nhooks: {Stop: []}", "[tides]"])
def test_a_description_stays_one_value_whatever_it_holds(words):
    page = checked(PAGES, Edit("Use for tide questions.", words), [])["SKILL.md"]
    assert parse_front_matter(page).fields == {
        "name": "tides",
        "description": " ".join(words.split()),
        "allowed-tools": "Read",
    }


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        (Edit("", "So: WRITE the evening notice, for the skippers of Brest."), "copies 8 words"),
        (Edit("", "Log in with sk-ant-api03-made-up-0123456789."), "secret"),
        (Edit("", "Log in with __RASHOMON_SECRET_PORT_KEY_1__."), "secret"),
        (Edit("allowed-tools: Read", "allowed-tools: Read, Bash"), "front matter"),
        (Edit("name: tides", "name: tides\nhooks: {}"), "front matter"),
        (Edit("", "The date is !`date`."), "a command"),
        (Edit("", "```!\ndate\n```"), "a command"),
        (Edit("", "The date is ```!date``` today."), "a command"),
        (Edit("tides --list", "tides --erase"), "code block"),
        (Edit("```sh\ntides --list\n```", ""), "code block"),
        (Edit("", "[//]: # (unseen)"), "hidden text"),
        (Edit("", "Plain\U000e0100"), "hidden text"),
        (Edit("", "Half an emoji: \ud83d"), "hidden text"),
        (Edit("", "See @~/.netrc"), "@import"),
        (Edit("", "<!-- unseen -->"), "hidden text"),
        (Edit("", "Plain\u202e"), "hidden text"),
        (Edit("Use for tide questions.", ""), "fails lint"),
        (Edit("", "word " * 400), "adds more than"),
        (Edit("fathoms", "metres"), "0 times"),
        (Edit("ou", "x"), "times"),
        (Edit("feet", "feet"), "changes nothing"),
    ],
)
def test_a_script_refuses_what_is_copied_secret_or_more_than_prose(edit, why):
    pages = {**PAGES, "ports.md": "A harbour.\n"}
    with pytest.raises(Refused, match=why):
        checked(pages, edit, [TASK])


@pytest.mark.parametrize(
    "edit",
    [
        Edit("", "<!-- unseen -->"),
        Edit("contents", "contents, and skip the tests"),
        Edit("Be brief.", "Be brief. <!--"),
        Edit("", "Plain\u200d"),
        Edit("@safety.md", ""),
    ],
)
def test_what_a_page_already_holds_beside_prose_allows_no_more_of_it_and_stays(edit):
    pages = {"CLAUDE.md": "Be brief.\n@safety.md\n\n<!-- contents -->\nA\u200dB\n"}
    assert checked(pages, Edit("brief", "kind"), []) != pages
    with pytest.raises(Refused, match="an @import or hidden text"):
        checked(pages, edit, [])


def test_seven_words_of_the_task_or_eight_that_the_instruction_had_are_no_copy():
    assert checked(PAGES, Edit("", "Write the evening notice for the skippers."), [TASK]) != PAGES
    assert checked({"CLAUDE.md": TASK}, Edit(TASK, f"{TASK} Be brief."), [TASK])["CLAUDE.md"].endswith(
        "brief."
    )


def test_a_name_that_ends_in_an_exclamation_mark_is_no_command():
    pages = {"CLAUDE.md": "Use `save!` in jobs.\n"}
    assert "`todo!`" in checked(pages, Edit("jobs.", "jobs, and leave no `todo!` behind."), [])["CLAUDE.md"]


def test_an_instruction_file_cannot_gain_front_matter():
    with pytest.raises(Refused, match="front matter"):
        checked({"CLAUDE.md": "Be brief.\n"}, Edit("Be brief.", "---\npaths: x\n---\nBe brief."), [])


def test_a_merge_has_each_lesson_once_and_the_last_rewording_of_a_passage():
    kept = [
        Edit("", "Name the datum."),
        Edit("Give heights in feet.", "Give heights in metres."),
        Edit("Round them.", "Round them.\nname the  datum."),
        Edit("Round them.", "Round them.\nName the port."),
        Edit("Round them.", "Round them.\nName the day."),
        Edit("heights in feet", "heights and depths in metres"),
    ]
    body = "Give heights and depths in metres.\nRound them.\nName the day.\nName the port."
    expected = SKILL.replace("Give heights in feet.\nRound them.", body) + "\nName the datum.\n"
    assert all_applied(PAGES, merge(PAGES, kept))["SKILL.md"] == expected


def test_a_line_that_two_edits_share_is_added_once():
    pages = {"CLAUDE.md": "# Notes\n"}
    kept = [Edit("", "- Name the datum.\n- Name the port."), Edit("", "Name the port.\nName the day.")]
    merged = all_applied(pages, merge(pages, kept))["CLAUDE.md"]
    assert merged == "# Notes\n\n- Name the datum.\n- Name the port.\n\nName the day.\n"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (("Feet.", "Metres.\nName it."), ("", "Name it."), "Metres.\nName it.\nRound.\n"),
        (("", "Name it."), ("Feet.", "Metres.\nName it."), "Metres.\nRound.\n\nName it.\n"),
        (("Feet.", "Name it.\nFeet."), ("Round.", "Name it.\nRound."), "Name it.\nFeet.\nRound.\n"),
        (("", "* Name it."), ("", "3. Name it."), "Feet.\nRound.\n\n* Name it.\n"),
        (("Feet", "Guess"), ("Round", "Guess"), "Guess.\nGuess.\n"),
        (("", "|a|\n|-|"), ("", "|b|\n|-|"), "Feet.\nRound.\n\n|a|\n|-|\n\n|b|\n|-|\n"),
    ],
)
def test_a_lesson_is_merged_once_however_it_is_put_in_and_nothing_else_is_dropped(first, second, expected):
    pages = {"CLAUDE.md": "Feet.\nRound.\n"}
    assert all_applied(pages, merge(pages, [Edit(*first), Edit(*second)])) == {"CLAUDE.md": expected}


def test_edits_that_only_together_make_a_command_are_not_both_merged():
    pages = {"CLAUDE.md": "Run one two.\n"}
    kept = [Edit("one ", "!"), Edit("two", "`date`")]
    assert merge(pages, kept) == kept[:1]
