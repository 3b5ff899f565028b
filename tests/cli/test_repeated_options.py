"""An option that holds one value does not silently take the last of two."""

import argparse

import pytest

from rashomon.cli.main import COMMANDS, build_parser
from rashomon.lab.cli import build_parser as build_lab_parser


@pytest.mark.parametrize(
    "line",
    [
        "skill d --model haiku --model opus",
        "plugin d --against none --against=HEAD",
        "report latest --format text --format html",
        "knowledge add entry.yaml --run a --run b",
    ],
)
def test_a_second_value_is_an_error(line, capsys):
    words = line.split()
    with pytest.raises(SystemExit) as stop:
        build_parser(words[0]).parse_args(words)
    assert stop.value.code == 2 and "given twice" in capsys.readouterr().err


def test_the_scorer_refuses_one_too(capsys):
    with pytest.raises(SystemExit):
        build_lab_parser().parse_args(["--variants", "a", "b", "--variants", "a", "c"])
    assert "--variants: given twice" in capsys.readouterr().err


def test_lists_and_equal_values_may_repeat_and_a_parser_can_be_used_again():
    parser = build_parser("skill")
    args = parser.parse_args(["skill", "d", "--task", "a", "--task", "b", "--jobs", "2", "--jobs", "2"])
    assert (args.task, args.jobs) == (["a", "b"], 2)
    assert parser.parse_args(["skill", "d", "--jobs", "3"]).jobs == 3


@pytest.mark.parametrize("command", COMMANDS)
def test_no_command_has_an_option_that_overwrites_its_value(command):
    parser = build_parser(command)._subparsers._group_actions[0].choices[command]
    assert not [action.dest for action in parser._actions if isinstance(action, argparse._StoreAction)]
