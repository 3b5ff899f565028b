"""`rashomon power`: what a budget of pairs can detect."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from pathlib import Path

from rashomon.cli.options import add_options, number
from rashomon.cli.output import ExitCode, print_json, show
from rashomon.errors import UserError
from rashomon.files import read_json
from rashomon.model.goal import DEFAULT_MARGIN, DEFAULT_MAX_PAIRS
from rashomon.terminal_text import counted
from rashomon.verdict.power import Rates, power

_ENTRY = '{"baseline": P, "candidate": P}'


def configure(parser: argparse.ArgumentParser) -> None:
    for name, verb in (("--win", "wins"), ("--loss", "loses")):
        about = f"the true share of pairs that the candidate {verb}, on one task"
        parser.add_argument(name, metavar="P", type=number(float, 0, 1), help=about)
    about = f"instead, a JSON list with the pass rates of each task: {_ENTRY}"
    parser.add_argument("--rates", metavar="FILE", type=Path, help=about)
    add_options(parser, "--max-pairs", "--margin", "--json")
    parser.set_defaults(max_pairs=DEFAULT_MAX_PAIRS, margin=DEFAULT_MARGIN)


def run(args: argparse.Namespace) -> ExitCode:
    tasks = _chosen_rates(args)
    result = asdict(power(tasks, args.max_pairs, args.margin))
    if args.json:
        print_json({"format": 1, **result})
        return ExitCode.OK
    pairs, runs = result.pop("expected_pairs"), result.pop("runs")
    show(
        f"With --confirm, {counted(len(tasks), 'task')} and at most {args.max_pairs} pairs, "
        "the effect comes out as:"
    )
    show("\n".join(f"  {effect.replace('_', '-'):<10}{chance:7.1%}" for effect, chance in result.items()))
    show(f"That takes {pairs:.1f} pairs ({2 * pairs:.1f} trials) on average.")
    if runs:
        show(f"The figures are from {runs:,} simulated runs.")
    return ExitCode.OK


def _chosen_rates(args: argparse.Namespace) -> list[Rates]:
    given = (args.win is not None, args.loss is not None)
    if args.rates and not any(given):
        return _read_rates(args.rates)
    if args.rates or not all(given):
        raise UserError("Give both --win and --loss, or else --rates FILE.")
    if args.win + args.loss > 1 + 1e-9:
        raise UserError("--win and --loss add up to more than 1. What is left of 1 is the share of ties.")
    return [Rates(args.win, args.loss)]


def _read_rates(path: Path) -> list[Rates]:
    entries = read_json(path)
    if not isinstance(entries, list) or not entries:
        raise UserError(f"{path} must be a JSON list with one {_ENTRY} for each task.")
    for index, entry in enumerate(entries, 1):
        for arm in ("baseline", "candidate"):
            share = entry.get(arm) if isinstance(entry, dict) else None
            if isinstance(share, bool) or not isinstance(share, (int, float)) or not 0 <= share <= 1:
                raise UserError(f'{path}, entry {index}: "{arm}" must be a pass rate, a number from 0 to 1.')
    return [Rates.from_pass_rates(entry["baseline"], entry["candidate"]) for entry in entries]
