"""Where a Markdown text may be cut."""

import pytest

from rashomon.instructions.passages import lines_of, sections, split


def text_of(text, span):
    return "".join(lines_of(text)[span.start_line - 1 : span.end_line])


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "marked",
    [
        "<!--\n## Old\n\n- Deploy.\n-->\n|\n|After.\n",
        "<!-- one --> <!--\n\ntwo -->\n|\n|After.\n",
        "<!--\n```\n-->\n|\n|One.\n|\n|Two.\n",
        "```\n<!--\n```\n|\n|Write `<!--`.\n|\n|Two.\n",
        "- One.\n|- <!--\n\n- old\n  -->\n|- Two.\n|- ```\n  - code\n  ```\n|- End.\n",
        "- Never:\n  - push\n    - to main\n\n  Really.\n|- Always\n\t1. test\n|\n|After.\n",
        "1. Never:\n- push\n- delete\n|2. Test.\n|\n|- Be kind.\n",
        "Never do these:\n\n- push\n  - to main\n\n- delete\n|\n|After.\n|- One.\n|- Two.\n",
        "**Never:**\n1. push\n2. delete\n|\n|Never run:\n\n```\nrm\n```\n|\n|- One.\n",
        "Note:\n|## Rules:\n|- One:\n|- Two.\n",
        "Rules\n=====\n|Style\n-----\n|Use tabs.\n",
    ],
)
def test_a_text_is_cut_only_where_the_rest_keeps_its_meaning(marked, ending):
    """Each | marks a cut."""
    pieces = marked.replace("\n", ending).split("|")
    text = "".join(pieces)
    assert [text_of(text, own.span) for own in split("CLAUDE.md", text)] == list(filter(str.strip, pieces))


def test_a_heading_in_a_comment_starts_no_section():
    style, tests = "## Style\nTabs.\n\n<!--\n## Old deploy\nDeploy.\n-->\n\n", "## Tests\nRun them.\n"
    found = [(title, text_of(style + tests, span)) for title, span in sections("CLAUDE.md", style + tests)]
    assert found == [("Style", style), ("Tests", tests)]


def test_the_items_of_one_section_hold_their_children_and_not_its_underlined_title():
    text = "Rules\n=====\n- Never do these:\n  - push to main\n- Be kind.\n"
    assert [(title, text_of(text, span)) for title, span in sections("CLAUDE.md", text)] == [
        ("Never do these:", "- Never do these:\n  - push to main\n"),
        ("Be kind.", "- Be kind.\n"),
    ]
    assert [own.heading for own in split("CLAUDE.md", text)] == [True, False, False]
