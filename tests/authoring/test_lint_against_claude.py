"""Lint's errors are claims about Claude Code, so the real binary checks each of them."""

import html
import json
import re

import pytest

from devtools.scripted import Reply, call
from devtools.world import scratch_world
from rashomon.authoring.lint import LARGEST_SKILL_FILE, lint_skill
from rashomon.instructions.skill import read_skill
from rashomon.model.review import Severity


def skill(fields):
    return f"---\n{fields}\n---\nBody\n"


GOOD = skill("description: Tides")
# Each with the description that the model must be shown.
SOUND = {
    "plain": (GOOD, "Tides"),
    "colon": (skill("description: Tides: high and low"), "Tides: high and low"),
    "hint": (skill("description: Tides\nargument-hint: [port] [date]\nversion: 2"), "Tides"),
    "windows": ("\ufeff" + skill("description: Tides: all").replace("\n", "\r\n"), "Tides: all"),
    "comment": (skill("description: Tides #1"), "Tides"),
    "comment-repaired": (skill("description: Tides: see #1"), "Tides: see #1"),
    "quoted-beside-repair": (skill('description: "Tides: all" # why\nnote: a: b'), "Tides: all"),
    "markup": (skill("description: **Tides** for `ports`"), "**Tides** for `ports`"),
    "wrapped": (skill("description: Tides\n  for ports"), "Tides for ports"),
    "folded": (
        skill("description: >\n  Tides\n  for ports\nallowed-tools: [Bash(git:*)]"),
        "Tides for ports",
    ),
    "repeated": (skill("description: Winds\ndescription: Tides"), "Tides"),
    "tabs": (skill("description: Tides\nmetadata:\n\tport: Brest"), "Tides"),
    "tab-after-dash": (skill("description: Tides\nallowed-tools:\n  -\tRead"), "Tides"),
    "tab-in-block": (skill("description: |\n  \tTides"), "Tides"),
    "colon-in-list": (skill("description: Tides\nmetadata:\n  ports: [a:]"), "Tides"),
    "merged": (skill("base: &base\n  description: Tides\n<<: *base"), "Tides"),
    "json": (skill('description: "Tides \\ud83c\\udf0a"\nmetadata: {\n  "a": 1\n}'), "Tides 🌊"),
    "no-date": (skill("description: 2024-13-45"), "2024-13-45"),
    "number": (skill("description: 12"), "12"),
    "tag": (skill("description: Tides\nport: !harbour Brest"), "Tides"),
    "other-name": (skill("name: Tide Table\ndescription: Tides"), "Tides"),
    "long": (skill("description: " + "潮" * 1025), "潮" * 1025),
    "latin-1": (skill("description: Marée").encode("latin-1"), "Mar\ufffde"),
    "rule-in-body": (GOOD + "---\nMore\n", "Tides"),
    "model-only": (skill("description: Tides\nuser-invocable: false"), "Tides"),
    "odd-switch": (skill("description: Tides\ndisable-model-invocation: maybe"), "Tides"),
}
# Each means to say "Tides and ports".
BROKEN = {
    "unindented": skill("description: Tides\nand ports"),
    "unindented-in-quotes": skill('description: "Tides\nand ports"'),
    "unindented-list": skill("description: Tides and ports\ntags: [\na\n]"),
    "wrapped-colon": skill("description: Tides and ports\n  when: asked"),
    "folded-beside-repair": skill("description: >\n  Tides and ports\nargument-hint: [a] [b]"),
    "inner-quotes": skill('description: "Tides and ports "today""'),
    "no-space": skill("description:Tides and ports"),
    "no-break-space": skill("description:\xa0Tides and ports"),
    "dashes": skill("description: Tides --- and ports"),
    "typo": skill("descripton: Tides and ports"),
    "capital": skill("Description: Tides and ports"),
    "list": skill("description: [Tides and ports]"),
    "no-description": skill("name: no-description"),
    "no-front-matter": "Body\n\nTides and ports\n",
    "blank-first": "\n" + skill("description: Tides and ports"),
    "unclosed": "---\ndescription: Tides and ports\nBody\n",
    "utf-16": skill("description: Tides and ports").encode("utf-16"),
    "bare-cr": skill("description: Tides and ports").replace("\n", "\r"),
    "empty": "",
    "too-large": skill("description: Tides and ports").ljust(LARGEST_SKILL_FILE + 1, "x"),
    "unreachable": skill("description: Tides and ports\nuser-invocable: no\ndisable-model-invocation: yes"),
}
OTHERS = {
    "largest": GOOD.ljust(LARGEST_SKILL_FILE, "x"),
    "user-only": skill("disable-model-invocation: yes"),
    "odd-user-switch": skill("description: Tides\nuser-invocable: maybe"),
}
FILES = {**{name: text for name, (text, _) in SOUND.items()}, **BROKEN, **OTHERS}


class Session:
    """One run of Claude Code with every skill above installed, in which it loads each sound one."""

    def __init__(self, world):
        self.skills = world.repo / ".claude/skills"
        world.write({f".claude/skills/{name}/SKILL.md": text for name, text in FILES.items()})
        world.write({".claude/skills/lower-case/skill.md": GOOD})
        world.env["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = "100000"
        calls = [call("Skill", skill=name) for name in SOUND]
        world.model.script = lambda request: [*calls, Reply("Done.")][request.step]
        options = ["--output-format", "stream-json", "--verbose", "--allowedTools", "Skill"]
        events = map(json.loads, world.run("claude", "-p", *options, stdin="Go").stdout.splitlines())
        self.commands = next(event for event in events if event.get("subtype") == "init")["slash_commands"]
        listing = re.findall(r"^- ([\w-]+)(?: \(.*?\))?: (.*)$", world.model.requests[0].text, re.MULTILINE)
        self.shown = {name: html.unescape(description) for name, description in listing}
        self.conversation = world.model.requests[-1].text

    def errors(self, name):
        return [found for found in lint_skill(self.skills / name) if found.severity is Severity.ERROR]


@pytest.fixture(scope="module")
def session():
    with scratch_world() as world:
        yield Session(world)


# The cases are looped over, not parametrized, so that parallel workers don't each start a session.
def test_what_lint_passes_loads_with_the_description_that_we_read(session):
    for name, (_, description) in SOUND.items():
        assert session.errors(name) == [], name
        assert session.shown[name] == read_skill(session.skills / name).description == description
        assert f"Base directory for this skill: {session.skills / name}\n" in session.conversation
    assert session.errors("largest") == [] and session.shown["largest"] == "Tides"


def test_what_lint_calls_an_error_keeps_the_description_from_the_model(session):
    for name in BROKEN:
        assert len(session.errors(name)) == 1, name
        assert not session.shown.get(name, "").startswith(("Tides and ports", "Tides --- and ports")), name
        assert read_skill(session.skills / name).files, "it can still be evaluated"
    assert [found.rule for found in session.errors("lower-case")] == ["file-name"]
    if not (session.skills / "lower-case/SKILL.md").exists():  # a disk that tells letter cases apart
        assert "lower-case" not in session.commands


def test_the_switches_are_read_as_claude_code_reads_them(session):
    for name in [*SOUND, *OTHERS, "unreachable"]:
        read = read_skill(session.skills / name)
        assert read.user_only == (name not in session.shown), name
        assert read.user_invocable == (name in session.commands), name
    assert session.errors("user-only") == []
