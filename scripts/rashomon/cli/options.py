"""The options that several subcommands share, and the settings and suite that they stand for."""

from __future__ import annotations

import argparse
import math
import os
import random
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Callable

from rashomon.errors import UserError
from rashomon.model.manifest import Settings
from rashomon.model.task import Suite, Triggers
from rashomon.suites.joined import with_tasks_of
from rashomon.suites.reader import find_suite, read_suite
from rashomon.verdict.evidence import MOST_PAIRS


def number(kind: Callable[[str], float], least: float, most: float = math.inf) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            value = kind(text)
        except ValueError:
            value = math.nan
        if not (least <= value <= most and math.isfinite(value)):
            limits = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
            raise argparse.ArgumentTypeError(
                f"give a {'whole ' if kind is int else ''}number {limits}, not {text!r}"
            )
        return value

    return parse


def _pairs(text: str) -> float | str:
    return "all" if text.lower() == "all" else number(int, 1, MOST_PAIRS)(text)


_OPTIONS: dict[str, dict[str, Any]] = {
    "--task": {"metavar": "TEXT", "action": "append", "help": "a task; can be repeated"},
    "--suite": {
        "metavar": "FILE",
        "type": Path,
        "help": "tasks, checks and triggers (default: the skill's evals/)",
    },
    "--scaffold": {"action": "store_true", "help": "run the scaffold scripts of `claude plugin eval` cases"},
    "--setup": {"metavar": "CMD", "help": "a shell command to run in each worktree before its trial"},
    "--empty": {"action": "store_true", "help": "start trials in an empty project; needs no repository"},
    "--pairs": {
        "metavar": "N",
        "type": _pairs,
        "help": "valid pairs to aim for, or `all`: one a task (default: 3)",
    },
    "--confirm": {"action": "store_true", "help": "add pairs until a sequential test settles the effect"},
    "--max-pairs": {
        "metavar": "N",
        "type": number(int, 1, MOST_PAIRS),
        "help": "the most pairs for confirming (default: 60)",
    },
    "--margin": {
        "metavar": "RATE",
        "type": number(float, 0.01, 0.5),
        "help": "the net win rate within which two sides are the same (default: 0.2)",
    },
    "--max-cost": {
        "metavar": "USD",
        "type": number(float, 0.000001),
        "help": "pause once the whole run has spent this",
    },
    "--jobs": {"metavar": "N", "type": number(int, 1, 64), "help": "trials at a time (default: 4)"},
    "--timeout": {
        "metavar": "SECONDS",
        "type": number(float, 0.1),
        "help": "for one trial (default: 600; prompts: 300)",
    },
    "--model": {"help": "the model of both sides (default: your Claude Code setting)"},
    "--baseline-model": {"metavar": "MODEL", "help": "another model for the baseline alone"},
    "--judge-model": {
        "metavar": "MODEL",
        "help": "the model of the judge and the grader (default: the same)",
    },
    "--no-judge": {"action": "store_true", "help": "decide by the objective checks, with no judge or grader"},
    "--no-sandbox": {"action": "store_true", "help": "run trials and checks with your rights"},
    "--force-load": {
        "action": "store_true",
        "help": "invoke it by name instead of by its description",
    },
    "--keep": {"action": "store_true", "help": "leave the worktrees in place"},
    "--seed": {"metavar": "N", "type": int, "help": "fixes the order of the tasks"},
    "--claude": {"metavar": "PATH", "help": "the Claude Code binary (default: `claude` on PATH)"},
    "--dry-run": {"action": "store_true", "help": "print the plan and call no model"},
    "--detach": {"action": "store_true", "help": "work in the background; follow it with `rashomon wait`"},
    "--json": {"action": "store_true", "help": "print one JSON object"},
}
# The options whose value is the setting of the same name.
_SETTING_NAMES = ["pairs", "confirm", "max_pairs", "max_trials", "margin", "max_cost", "jobs", "timeout"]
_SETTING_NAMES += ["model", "judge_model", "keep", "seed"]


def add_options(parser: argparse.ArgumentParser, *names: str) -> None:
    for name in names:
        parser.add_argument(name, **_OPTIONS[name])


def add_options_except(parser: argparse.ArgumentParser, *unwanted: str) -> None:
    add_options(parser, *(name for name in _OPTIONS if name not in unwanted))


def add_max_trials(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--max-trials",
        metavar="N",
        type=number(int, 24),
        help="the most trials of `improve` (default: 200) or `probe`",
    )


def add_run_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run folder, or `latest`")


def new_settings() -> Settings:
    return Settings(seed=random.randrange(1_000_000))


def chosen_settings(args: argparse.Namespace, tasks: int, base: Settings | None = None) -> Settings:
    """`base` with the options that were given."""
    base = base or new_settings()
    given = {name: value for name, value in vars(args).items() if value is not None and value is not False}
    changes = {name: given[name] for name in _SETTING_NAMES if name in given}
    if "timeout" in given:
        changes["run_on"] = False
    if changes.get("pairs") == "all":
        if tasks > MOST_PAIRS:
            raise UserError(
                f"--pairs all would be {tasks} pairs, over the limit of {MOST_PAIRS}. "
                "Give a number, or --confirm."
            )
        changes["pairs"] = max(tasks, 2)  # one pair could never decide anything
    changes.update({name: False for name in ("judge", "sandbox") if f"no_{name}" in given})
    if "claude" in given:
        changes["claude"] = os.path.abspath(args.claude) if os.sep in args.claude else args.claude
    settings = replace(base, **changes)
    if "max_pairs" in given and not settings.confirm:
        raise UserError(
            "--max-pairs limits --confirm. Add --confirm, or ask for a fixed number with --pairs."
        )
    if "pairs" in given and settings.confirm:
        raise UserError(
            "--confirm chooses the number of pairs itself. Limit it with --max-pairs, not --pairs."
        )
    return settings


def chosen_suite(args: argparse.Namespace, skill: Path | None) -> Suite:
    """Typed tasks join the tasks of --suite. They replace those of the skill's own suite, whose
    set-up and shared checks still apply. With no task from either, the skill's are taken."""
    prompts = getattr(args, "task", None) or []
    read = partial(read_suite, scaffold=getattr(args, "scaffold", False), skill=skill)
    if args.suite:
        suite = read(args.suite)
        lacks_tasks = "task" in args and not (prompts or suite.tasks)
        if lacks_tasks and skill and (evals := find_suite(skill)):
            suite = with_tasks_of(suite, read(evals))
    else:
        suite = read(evals) if skill and (evals := find_suite(skill)) else Suite()
        if prompts:
            suite = replace(suite, tasks=(), triggers=Triggers(), notices=())
    if getattr(args, "setup", None) is not None:
        suite = replace(suite, setup=args.setup)
    return _with_typed_tasks(suite, prompts)


def _with_typed_tasks(suite: Suite, prompts: list[str]) -> Suite:
    if not all(prompt.strip() for prompt in prompts):
        raise UserError("A --task is empty. Give the request that a user would type.")
    taken = {task.id for task in suite.tasks}
    names = (name for n in count(1) if (name := f"task-{n}") not in taken)
    return replace(suite, tasks=(*suite.tasks, *map(suite.new_task, names, prompts)))
