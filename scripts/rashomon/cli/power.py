"""`rashomon power`: what a budget of pairs can detect."""

from __future__ import annotations

import argparse
from dataclasses import asdict

from rashomon.cli.options import add_options, number
from rashomon.cli.output import ExitCode, print_json, show
from rashomon.errors import UserError
from rashomon.scoring.power import power
from rashomon.scoring.schedule import DEFAULT_MAX_PAIRS


def configure(parser: argparse.ArgumentParser) -> None:
    for name, verb in (("--win", "wins"), ("--loss", "loses")):
        about = f"the true share of pairs that the candidate {verb}"
        parser.add_argument(name, metavar="P", type=number(float, 0, 1), required=True, help=about)
    add_options(parser, "--max-pairs", "--json")
    parser.set_defaults(max_pairs=DEFAULT_MAX_PAIRS)


def run(args: argparse.Namespace) -> ExitCode:
    if args.win + args.loss > 1 + 1e-9:
        raise UserError("--win and --loss add up to more than 1. What is left of 1 is the share of ties.")
    result = asdict(power(args.win, args.loss, args.max_pairs))
    if args.json:
        print_json({"format": 1, **result})
        return ExitCode.OK
    pairs = result.pop("expected_pairs")
    show(f"With --confirm, one task and at most {args.max_pairs} pairs, the effect comes out as:")
    show("\n".join(f"  {effect:<8}{chance:7.1%}" for effect, chance in result.items()))
    show(f"That takes {pairs:.1f} pairs ({2 * pairs:.1f} trials) on average.")
    return ExitCode.OK
