import os
import random
from pathlib import Path

import pytest

from devtools.world import write_files
from rashomon.errors import UserError
from rashomon.instructions import skill as reader
from rashomon.instructions.fences import fenced
from rashomon.instructions.frontmatter import parse_front_matter
from rashomon.instructions.skill import read_skill, skill_folder

TEXT = "---\nname: tides\ndescription: Use when: asked for 潮汐\n---\nBody\n"


@pytest.fixture
def folder(tmp_path):
    write_files(tmp_path / "tide-table", {"SKILL.md": TEXT})
    return tmp_path / "tide-table"


def paths(folder):
    return [file.path for file in read_skill(folder).files]


def test_a_skill_is_read_byte_for_byte_with_its_executable_bits(folder):
    write_files(folder, {"run.sh": b"#!/bin/sh\r\n", "assets/chart.png": bytes(range(256))})
    (folder / "run.sh").chmod(0o755)
    skill = read_skill(folder)
    assert [(file.path, file.data, file.executable) for file in skill.files] == [
        ("SKILL.md", TEXT.encode(), False),
        ("assets/chart.png", bytes(range(256)), False),
        ("run.sh", b"#!/bin/sh\r\n", True),
    ]
    assert (skill.name, skill.front_matter.text("name")) == ("tide-table", "tides")
    assert skill.description == "Use when: asked for 潮汐"


def test_answers_and_litter_are_left_out(folder):
    left_out = [
        "evals/suite.yaml",
        ".git/HEAD",
        "a/__pycache__/a.pyc",
        "a/.DS_Store",
        ".venv/x",
        ".rashomon/x",
    ]
    write_files(folder, dict.fromkeys([*left_out, "a/evals/how.md", "evals.md"], ""))
    assert paths(folder) == ["SKILL.md", "a/evals/how.md", "evals.md"]


def test_links_are_followed_but_not_in_circles_or_up_the_tree(folder):
    write_files(folder.parent, {"shared/ports.md": "Brest"})
    links = {"references": "../shared", "again": ".", "up": "..", "gone": "nowhere", "knot": "knot"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    (folder.parent / "shared/back").symlink_to(folder)
    os.mkfifo(folder / "pipe")
    assert paths(folder) == ["SKILL.md", "references/ports.md"]


def test_a_linked_skill_keeps_the_name_that_the_user_gave(folder, monkeypatch):
    link = folder.with_name("harbour")
    link.symlink_to(folder)
    assert read_skill(link).name == read_skill(link / "SKILL.md").name == "harbour"
    monkeypatch.chdir(link)
    monkeypatch.setenv("PWD", str(link))
    assert skill_folder(Path(".")) == skill_folder(Path("SKILL.md")) == link
    monkeypatch.setenv("PWD", str(folder.parent))
    assert skill_folder(Path(".")) == folder


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("nothing", "does not exist"),
        (".", "has no SKILL.md"),
        ("lower", "Rename it"),
        ("a.md", "not a folder"),
    ],
)
def test_a_path_that_is_no_skill_names_the_cause(tmp_path, given, message):
    write_files(tmp_path, {"lower/skill.md": TEXT, "a.md": TEXT})
    with pytest.raises(UserError, match=message):
        skill_folder(tmp_path / given)


def test_a_skill_over_a_limit_is_refused_by_name(folder, monkeypatch):
    with (folder / "data.bin").open("wb") as stream:
        stream.truncate(reader.SIZE_LIMIT)
    with pytest.raises(UserError, match="over 50 MB, reached at data.bin"):
        read_skill(folder)
    (folder / "data.bin").write_bytes(b"")
    monkeypatch.setattr(reader, "MOST_FILES", 2)
    assert len(paths(folder)) == 2
    (folder / "more").touch()
    with pytest.raises(UserError, match="over 2 files"):
        read_skill(folder)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_front_matter_has_nested_typed_fields_and_a_body_with_its_line(saved):
    page = parse_front_matter(saved("---\nruns: 3\nenv:\n  A: no\n  B: [0.5, true, '7']\n---\n\nAsk\n---\n"))
    assert page.fields == {"runs": 3, "env": {"A": "no", "B": [0.5, True, "7"]}}
    assert (page.body, page.body_line, page.line_of("env")) == ("\nAsk\n---\n", 7, 3)


def test_front_matter_built_to_exhaust_the_parser_is_merely_lost():
    doubling = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    for block in ("a:\n " + "[" * 100_000 + "\n", "a0: &a0 x\n" + doubling, "a0: &a [*a]\n"):
        page = parse_front_matter(f"---\n{block}---\nBody")
        assert page.lost and page.body == "Body"


def test_any_front_matter_is_read_without_an_exception_and_keeps_the_body():
    chance = random.Random(1)
    pieces = [
        *"\n\n\t\r\0\x85\udcff\"'[]{}&*!#|>?%,\\",
        ": ",
        "- ",
        "  ",
        "a",
        "a: ",
        "\nb: ",
        "!!int ",
        "9" * 30,
    ]
    for _ in range(3000):
        block = "".join(chance.choices(pieces, k=chance.randrange(14)))
        assert parse_front_matter(f"---\n{block}\n---\nBody").body == "Body"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a|```py|b|```|c", "-###-"),
        ("~~~|```|~~~|c", "###-"),
        ("````|```|b|```|````|c", "#####-"),
        ("1. a|   ```|   b|   ```|2. c", "-###-"),
        ("- ```sh|  b|  ```|c", "###-"),
        ("```|```py|    ```|> ```|```  |c", "#####-"),
        ("> ```|> b|c", "##-"),
        ("```code``` in prose|b", "--"),
        ("```\r\n|b\r\n|```\r\n|c", "###-"),
        ("```|never closed", "##"),
    ],
)
def test_fences(text, expected):
    assert "".join("#" if inside else "-" for inside in fenced(text.split("|"))) == expected
