import json
from pathlib import Path

import pytest

from devtools.world import write_files
from in_process import run, run_json
from rashomon.authoring.lint import lint_skill

HEAD = "---\nname: tides\ndescription: Predicts tides\n---\n"
BODY = "Be careful.\nRound as\n  you see fit.\nWork fast.\nCheck twice.\n"


@pytest.fixture
def folder(tmp_path):
    write_files(tmp_path / "tides", {"SKILL.md": HEAD + BODY})
    return tmp_path / "tides"


def found(folder, text, **others):
    write_files(folder, {"SKILL.md": text, **others})
    return [(finding.severity.value, finding.rule, finding.line) for finding in lint_skill(folder)]


def with_fields(fields):
    return f"---\nname: tides\n{fields}\n---\nBody\n"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("description: Tides\nversion: 2\nargument-hint: '[port]'", []),
        ("description: Tides\nargument-hint: [port] [date]", [("warning", "loose-yaml", 4)]),
        ("description: " + "潮" * 1024, []),
        ("description: " + "潮" * 1025, [("warning", "too-long", 3)]),
        ("description: Tides\ncompatibility: " + "é" * 501, [("warning", "too-long", 4)]),
        ("description: Tides in C# and F#", []),
        ("description: Fixes issue #12", [("warning", "description-cut", 3)]),
        ("description: Tides\nauthor: me", [("warning", "unknown-key", 4)]),
        ("description: Winds\ndescription: Tides", [("warning", "repeated-key", 3)]),
        ("description: Tides\nuser-invocable: ture", [("warning", "switch", 4)]),
        ("description: Tides\nand ports\nmodel: opus", [("error", "front-matter", 4)]),
        ("description: Tides\nand ports", [("error", "front-matter", 4)]),
        ("when_to_use: Asked for tides", [("warning", "description", 1)]),
    ],
)
def test_front_matter_findings_have_their_severity_and_line(folder, fields, expected):
    assert found(folder, with_fields(fields)) == expected
    assert found(folder, "\ufeff" + with_fields(fields).replace("\n", "\r\n")) == expected


def test_a_misspelled_key_is_named_with_its_right_spelling(folder):
    write_files(folder, {"SKILL.md": with_fields("descripton: x\nallowed_tools: Read")})
    description, tools = lint_skill(folder)
    assert description.line == 3 and "`descripton` is not `description`" in description.message
    assert tools.fix == "Did you mean `allowed-tools`?"


def test_an_invisible_cause_is_named(folder):
    write_files(folder, {"SKILL.md": with_fields("description:\xa0Tides")})
    assert "no-break space on line 3" in lint_skill(folder)[0].fix


def test_an_odd_name_and_a_long_file_are_only_warnings(folder):
    assert found(folder, HEAD.replace("tides", "Tide Table", 1) + "Go\n") == [("warning", "name", 2)] * 2
    assert found(folder, HEAD + "Go\n" * 496) == []
    assert found(folder, HEAD + "Go\n" * 497) == [("warning", "size", 501)]


def test_only_the_dead_link_in_prose_is_reported(folder):
    shown = (
        "~~~\n[a](a.md)\n~~~\n````\n```\n[b](b.md)\n```\n````\n`[c](c.md)` <!--\n[d](d.md) --> \\[e](e.md)\n"
    )
    assert found(folder, HEAD + shown + "See [f](f.md).\n") == [("warning", "dead-link", 15)]


@pytest.mark.parametrize(
    "link",
    [
        "[a](ports.md#brest) [b](./ports.md 'Ports') [c](#top) [d](${CLAUDE_SKILL_DIR}/ports.md)",
        "[a](https://example.com/a.md) [b](mailto:a@example.com) [c](/docs/a.md)",
        "[a](url) [b]({port}.md) [c](path/.../a.md)\n[Note]: careful\n[^1]: a.md",
        "[a](tide%20log.md) [b](<tide log.md>) [c](chart(1).png)",
    ],
)
def test_living_links_and_placeholders_are_not_reported(folder, link):
    assert found(folder, HEAD + link, **dict.fromkeys(["ports.md", "tide log.md", "chart(1).png"], "")) == []


@pytest.mark.parametrize(
    "link", ["![a](a.png)", "[`a.md`](a.md)", "[a]: a.md", '[a](<a b.md> "A")', "` [a](a/)"]
)
def test_every_form_of_link_is_checked(folder, link):
    assert found(folder, f"{HEAD}{link}\n\n`code`") == [("warning", "dead-link", 5)]


def test_linked_files_are_checked_once_and_links_into_evals_are_reported(folder):
    files = {"a/b.md": "[up](../SKILL.md)\n[c](c.md) [me](b.md)\n", "evals/key.md": ""}
    write_files(folder, {"SKILL.md": HEAD + "[b](a/b.md) [key](evals/key.md)", **files})
    assert [(finding.rule, finding.file, finding.line) for finding in lint_skill(folder)] == [
        ("link-to-evals", "SKILL.md", 5),
        ("dead-link", "a/b.md", 2),
    ]


def test_a_tree_is_searched_through_links_and_one_bad_skill_hides_no_other(folder, tmp_path):
    tree = tmp_path / "tree"
    write_files(tree, {".claude/skills/bad/SKILL.md": "", "node_modules/x/SKILL.md": "", "gone/notes.md": ""})
    for name, target in {
        "tides": folder,
        "twin": folder,
        "loop": tree,
        "up": "..",
        "gone/SKILL.md": "x",
    }.items():
        (tree / name).symlink_to(target)
    result = run_json("lint", tree, folder)
    assert [(skill["path"], skill["grade"]) for skill in result["skills"]] == [
        (str(tree / ".claude/skills/bad"), "C"),
        (str(tree / "gone"), "C"),
        (str(tree / "tides"), None),
    ]
    assert (result["exit"], result["format"], result["errors"], result["passed"]) == (1, 1, 2, False)


def test_a_folder_without_skills_is_an_error_not_a_pass(tmp_path):
    code, _, err = run("lint", tmp_path)
    assert code == 2 and "no SKILL.md" in err


def test_text_names_file_line_and_fix_and_spells_out_escapes(folder):
    write_files(folder, {"SKILL.md": HEAD + "[a](\x1bc.md)"})
    code, out, _ = run("lint", folder / "SKILL.md")
    assert code == 0
    assert out.startswith(f"{folder}/SKILL.md:5: warning [dead-link] The link to \\x1bc.md")
    assert "\n    fix: Add the file" in out and out.endswith("1 skill: 0 errors, 1 warning.\n")


def finding(pattern="BP-002", quote="Be careful.", **more):
    return {"pattern": pattern, "quote": quote, "problem": "Unclear.", "fix": "Say how.", **more}


def review(folder, *findings):
    path = folder.with_name("findings.json")
    path.write_text(json.dumps({"findings": findings}), encoding="utf-8")
    return run_json("lint", folder, "--findings", path)


@pytest.mark.parametrize(
    ("numbers", "grade"),
    [("", "A"), ("787", "A"), ("4", "B"), ("567", "B"), ("456", "C"), *[(number, "C") for number in "1239"]],
)
def test_the_grade_follows_from_the_patterns(folder, numbers, grade):
    quotes = ["Be careful.", "Work fast.", "Check twice."]
    result = review(folder, *[finding(f"BP-00{n}", quote) for n, quote in zip(numbers, quotes)])
    assert (result["grade"], result["exit"]) == (grade, int(grade == "C"))


def test_a_lint_error_is_grade_c_whatever_the_reviewer_says(folder):
    write_files(folder, {"SKILL.md": "\n" + HEAD + BODY})
    assert review(folder)["grade"] == "C"


def test_the_script_sets_priority_and_line_and_counts_a_repeat_once(folder):
    write_files(folder, {"SKILL.md": (HEAD + BODY).replace("\n", "\r\n"), "a/b.md": "\nGuess (wildly).\n"})
    wrapped = finding("BP-004", "Round as you see fit.", severity="enhancement", line=1, file="./SKILL.md")
    result = review(folder, wrapped, wrapped, finding("BP-005", "Guess (wildly)."))
    places = [(found["severity"], found["file"], found["line"]) for found in result["skills"][0]["findings"]]
    assert places == [("high", "SKILL.md", 6), ("high", "a/b.md", 2)]
    assert result["grade"] == "B"


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (finding(quote="be careful."), "findings[1]: the quotation 'be careful.' is not in the skill"),
        (finding(quote="Be.careful."), "is not in the skill"),
        (finding(quote="The answer"), "is not in the skill"),
        (finding(file="a.md"), "is not in a.md"),
        (finding(file="../outside.md"), "has no file '../outside.md'"),
        (finding(file="a\0.md"), "has no file"),
        (finding(quote=" "), "findings[1].quote: it is blank"),
        (finding("BP-010"), "findings[1].pattern"),
        ({"pattern": "BP-001"}, "is a required property"),
    ],
)
def test_a_finding_that_does_not_fit_the_skill_or_schema_is_refused(folder, bad, message):
    write_files(folder, {"a.md": "", "evals/key.md": "The answer", "../outside.md": "Be careful."})
    result = review(folder, finding(), bad)
    assert result["exit"] == 2 and message in result["error"]


def test_findings_are_refused_for_several_skills(folder):
    write_files(folder, {"../all/a/SKILL.md": HEAD, "../all/b/SKILL.md": HEAD})
    assert "grades one skill" in review(folder.with_name("all"))["error"]


@pytest.mark.parametrize("locale", [{"LC_ALL": "C"}, {"LC_ALL": "C", "PYTHONUTF8": "0"}])
def test_the_locale_changes_nothing(world, locale):
    text = "---\nname: 潮汐\ndescription: 潮汐 → ✅\n---\n[a](潮汐.md) [b](✅.md)\n"
    review = json.dumps({"findings": [finding("BP-004", "→ ✅", file="潮汐.md")]}, ensure_ascii=False)
    world.write({"潮汐/SKILL.md": text, "潮汐/潮汐.md": "潮汐 → ✅", "f.json": review})
    outputs = []
    for env in ({"LC_ALL": "C.UTF-8"}, locale):
        world.env.update(env)
        outputs.append(world.rashomon("lint", "潮汐", "--findings", "f.json").stdout)
    assert outputs[0] == outputs[1]
    assert "The link to ✅.md" in outputs[0] and "Grade B" in outputs[0]


def test_skills_that_are_the_inputs_of_tests_are_linted_only_when_named(tmp_path):
    inputs = ("tests/fixtures/bad", "pkg/testdata/skills/bad", "src/__tests__/bad")
    real = ("skills/test", "skills/tests/unit")
    write_files(tmp_path, {f"{name}/SKILL.md": "" for name in (*inputs, *real)})

    def found(path):
        return [Path(skill["path"]) for skill in run_json("lint", tmp_path / path)["skills"]]

    assert found(".") == [tmp_path / name for name in real]
    assert found("pkg/testdata") == [tmp_path / inputs[1]] and found("tests") == [tmp_path / inputs[0]]
