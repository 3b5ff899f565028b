"""The project's own shape: its layers, its Markdown and its generated reference."""

import ast
import json
import re
import shlex

import pytest
import yaml

from devtools import reference
from devtools.world import ROOT
from in_process import run_json
from plugin_support import MARKDOWN, SCRIPT_LINE
from rashomon import __version__
from rashomon.cli.main import build_parser
from rashomon.instructions.yaml_reader import parse_yaml
from rashomon.lab.cli import build_parser as build_lab_parser
from rashomon.suites.native import parse_native

PACKAGE = ROOT / "scripts" / "rashomon"
FEATURES = ["sweep", "improve", "audit", "probe", "blame", "mining"]
MACHINE = ["work", "workspace", "claude", "system"]
PURE = ["verdict", "model"]
LAYERS = ["cli", *FEATURES, "report", "studies", "subjects", "suites", "runner", "authoring", "instructions"]
LAYERS += ["store", *MACHINE, *PURE]
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def modules():
    for path in sorted(PACKAGE.rglob("*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        imported = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
        for node in (node for node in nodes if isinstance(node, ast.ImportFrom)):
            assert not node.level, f"{path} has a relative import"
            imported |= {f"{node.module}.{alias.name}" for alias in node.names}
        yield path, path.relative_to(PACKAGE).parts[0], imported, nodes


def test_imports_point_only_down():
    for path, layer, imported, _ in modules():
        below = {"lab": ["lab", "system", *PURE]}.get(
            layer, LAYERS[LAYERS.index(layer) :] if layer in LAYERS else []
        )
        layers = {name.split(".")[1] for name in imported if name.startswith("rashomon.")} & {*LAYERS, "lab"}
        assert layers <= set(below), path


def test_the_runner_and_the_verdict_never_ask_what_kind_of_run_it_is():
    for path, layer, _, nodes in modules():
        read = (node for node in nodes if isinstance(node, ast.Attribute) and layer in ("runner", "verdict"))
        of_manifest = {node.attr for node in read if ast.unparse(node.value).endswith("manifest")}
        assert not of_manifest & {"kind", "study", "noun"}, path


def test_only_the_lowest_layers_start_processes_and_only_front_ends_print():
    for path, layer, imported, nodes in modules():
        tops = {name.split(".")[0] for name in imported}
        assert layer in MACHINE or "subprocess" not in tops, path
        assert layer not in ("lab", *MACHINE, *PURE) or not tops & {"yaml", "jsonschema"}, path
        prints = any(isinstance(node, ast.Name) and node.id == "print" for node in nodes)
        assert layer in ("cli", "lab") or not prints, path


@pytest.mark.parametrize("path", MARKDOWN, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_every_script_line_parses_and_every_agent_and_skill_named_exists(path):
    text = path.read_text()
    front = yaml.safe_load(text.split("---")[1])
    assert (
        front["name"] == (path.parent.name if path.name == "SKILL.md" else path.stem) and front["description"]
    )
    assert len(SCRIPT_LINE.findall(text)) == text.count('python3 "') - ("Bash(python3 " in text)
    for command in SCRIPT_LINE.findall(text):
        assert "$ARGUMENTS" not in command
        _, script, *words = shlex.split(
            re.sub(r"\b(N|RUNS)\b", "1", command).replace("ARGUMENTS", "skill DIR").replace("KIND", "skill")
        )
        assert (ROOT / script.removeprefix("${CLAUDE_PLUGIN_ROOT}/")).is_file()
        (build_parser(words[0]) if script.endswith("evaluate.py") else build_lab_parser()).parse_args(words)
    names = {other.parent.name if other.name == "SKILL.md" else other.stem for other in MARKDOWN}
    assert {
        *re.findall(r"`(?:rashomon:|/(?=recipe))([\w-]+)", text),
        *front.get("skills", "").split(),
    } <= names


def test_every_option_that_the_markdown_and_the_manual_name_exists():
    known = set(re.findall(r"--[a-z][a-z-]+", reference.render()))
    of_other_programs = {"--no-publish", "--strict", "--init", "--bare", "--editable"}
    for path in (*MARKDOWN, *DOCS):
        assert set(re.findall(r"`(--[a-z][a-z-]+)", path.read_text())) - known <= of_other_programs, path


@pytest.mark.parametrize("name", ["skills/choosing-tasks/SKILL.md", "commands/recipe-eval-prompt.md"])
def test_the_suite_that_a_recipe_shows_is_valid(name):
    examples = re.findall(r"```yaml\n(.*?)```", (ROOT / name).read_text(), re.DOTALL)
    suite, *_ = [parse_native(parse_yaml(example, name), name) for example in examples]
    assert (suite.checks or suite.tasks[0].checks)[0].run == "npm test" and suite.setup == "npm ci"


@pytest.mark.parametrize("page", ["README.md", "docs/example.md"])
def test_the_commands_that_a_newcomer_copies_parse(page):
    lines = re.findall(r"(?m)(?:^|`)rashomon ([^`\n]*)", (ROOT / page).read_text())
    assert len(lines) >= 5
    for words in (shlex.split(line, comments=True) for line in lines):
        build_parser(words[0]).parse_args(words)


def test_lint_is_clean_on_our_own_skills():
    result = run_json("lint", ROOT / "skills", ROOT / "examples")
    assert (len(result["skills"]), result["errors"], result["warnings"]) == (11, 0, 0)


def test_the_command_reference_is_current():
    assert reference.PAGE.read_text() == reference.render(), "run `make docs`"


def sections(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_in_the_manual_lead_somewhere():
    for path in DOCS:
        links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", re.sub(r"`[^`]*`", "", path.read_text()))
        for name, section in links:
            target = path.parent / (name or path.name)
            assert target.exists() and (not section or section in sections(target)), (path, name, section)


def test_the_plugin_and_the_package_have_one_version():
    assert json.loads((ROOT / ".claude-plugin/plugin.json").read_text())["version"] == __version__
