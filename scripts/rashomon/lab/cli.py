"""The command line of score_outputs.py."""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from rashomon.arguments import Parser
from rashomon.errors import UserError
from rashomon.files import write_atomic
from rashomon.lab import steps
from rashomon.lab.inputs import invalid_patterns, load_fixtures, load_rubric
from rashomon.lab.notices import about_fixtures
from rashomon.lab.render import summary, total_line
from rashomon.lab.replies import final_reply
from rashomon.lab.score import ScoringPlan
from rashomon.lab.workspace import Workspace, parse_name
from rashomon.model.written_checks import refuse_duplicates
from rashomon.terminal_text import counted, one_line, plain

MOST_RUNS = 1000


def build_parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="score_outputs.py",
        description="Score two variants' outputs against a weighted rubric, and compare them.",
    )
    step = parser.add_mutually_exclusive_group()
    step.add_argument("--check-rubric", type=Path, metavar="FILE", help="check a rubric")
    step.add_argument("--check-fixtures", metavar="FIXTURES", help="show how each property is read")
    step.add_argument("--record", action="store_true", help="log one run in its fixture's runs.json")
    step.add_argument("--aggregate", action="store_true", help="compare, and write comparison.md")
    parser.add_argument("--out-dir", type=Path, metavar="DIR", help="the folder of this comparison")
    scoring = parser.add_argument_group("scoring (the default step) and --aggregate")
    scoring.add_argument("--rubric", type=Path, metavar="FILE", help="the criteria, as JSON")
    scoring.add_argument("--variants", nargs=2, metavar=("A", "B"), help="their names, the baseline first")
    scoring.add_argument("--fixture", metavar="FIXTURES", help="a JSON file, a folder of them, or JSON")
    scoring.add_argument("--runs-per", type=_run_number, metavar="N", help="runs per fixture (default 1)")
    record = parser.add_argument_group("--record")
    record.add_argument("--fixture-id", metavar="ID", help="the fixture that was run")
    record.add_argument("--variant", metavar="NAME", help="the variant that was run")
    record.add_argument("--run", type=_run_number, default=1, metavar="N", help="its number (default 1)")
    record.add_argument("--source", metavar="TEXT", help="where the prompt came from: a file or a skill")
    record.add_argument("--agent", metavar="ID", help="save this subagent's reply as the run's output")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    args = build_parser().parse_args(argv)
    try:
        print(plain(_dispatch(args)), flush=True)
    except KeyboardInterrupt:
        return 130
    except (UserError, OSError) as error:
        remedy = ". Check the path, its permissions and the free space." if isinstance(error, OSError) else ""
        _warn([f"score_outputs.py: {error}{remedy}"])
        return 2
    return 0


def _dispatch(args: argparse.Namespace) -> str:
    if args.check_rubric is not None:
        return _check_rubric(args.check_rubric)
    if args.check_fixtures is not None:
        return _check_fixtures(args.check_fixtures)
    if args.record:
        return _record(args)
    return _aggregate(args) if args.aggregate else _score(args)


def _check_rubric(path: Path) -> str:
    rubric = load_rubric(path)
    if problems := invalid_patterns(rubric):
        raise UserError(f"{path}: {'; '.join(problems)}. Patterns are in Python's syntax.")
    if not any(check.weight for check in rubric):
        _warn(["Warning: every weight is 0, so only expected properties can count towards a total."])
    lines = [f"  {check.id}: {check.type.value}, weight {check.weight:g}" for check in rubric]
    return "\n".join([f"Rubric OK: {counted(len(rubric), 'criterion', 'criteria')}", *lines])


def _check_fixtures(source: str) -> str:
    fixtures = load_fixtures(source)
    lines = [f"Fixtures OK: {counted(len(fixtures), 'fixture')}"]
    for fixture in fixtures:
        lines.append(f"  {fixture.id}")
        lines += [f"    {one_line(p.check.id)} -> {one_line(p.reading)}" for p in fixture.properties]
    _warn(about_fixtures(fixtures))
    return "\n".join(lines)


def _record(args: argparse.Namespace) -> str:
    _require(args, "--record", "out_dir", "fixture_id", "variant", "source")
    workspace = Workspace(args.out_dir)
    fixture, variant = parse_name(args.fixture_id, "--fixture-id"), parse_name(args.variant, "--variant")
    output = workspace.output(fixture, variant, args.run)
    if args.agent is not None:
        write_atomic(output, final_reply(args.agent))
    workspace.record(fixture, variant, args.run, args.source)
    if not output.exists():
        _warn([f"Warning: {output} does not exist. Save the run's output there before scoring."])
    return f"Recorded {variant} run {args.run} in {workspace.log(fixture)}"


def _score(args: argparse.Namespace) -> str:
    _require(args, "Scoring", "rubric", "fixture", "out_dir", "variants")
    workspace = Workspace(args.out_dir)
    plan = ScoringPlan(workspace, load_rubric(args.rubric), load_fixtures(args.fixture), args.runs_per or 1)
    scored = steps.score(plan, _variants(args))
    _warn(scored.notices)
    return "\n".join(f"{total_line(sheet)} ({workspace.scores(sheet.variant)})" for sheet in scored.sheets)


def _aggregate(args: argparse.Namespace) -> str:
    _require(args, "--aggregate", "rubric", "out_dir", "variants")
    if args.fixture or args.runs_per:
        _warn(["Notice: --aggregate uses the fixtures and runs that were last scored, not those given here."])
    workspace = Workspace(args.out_dir)
    scored = steps.aggregate(workspace, load_rubric(args.rubric), _variants(args))
    _warn(scored.notices)
    return f"{summary(*scored.sheets)}\nDetails: {workspace.comparison}"


def _variants(args: argparse.Namespace) -> list[str]:
    variants = [parse_name(name, "--variants") for name in args.variants]
    refuse_duplicates(variants, "--variants")
    return variants


def _require(args: argparse.Namespace, step: str, *names: str) -> None:
    if missing := [f"--{name.replace('_', '-')}" for name in names if not getattr(args, name)]:
        raise UserError(f"{step} needs {', '.join(missing)}. See --help.")


def _run_number(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= MOST_RUNS):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 to {MOST_RUNS}, not {text!r}")
    return int(text)


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        print(plain(message), file=sys.stderr)
