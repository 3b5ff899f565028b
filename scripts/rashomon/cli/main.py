"""The command line's entry point: picks the subcommand and turns failures into exit codes."""

from __future__ import annotations

import argparse
import atexit
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence

from rashomon import __version__
from rashomon.arguments import Parser
from rashomon.cli.output import ExitCode, print_json, say, write
from rashomon.errors import UserError
from rashomon.terminal_text import capitalised

# Each is a module here with `configure(parser)` and `run(args)`. Only the chosen one is imported.
_GROUPS = {
    "Does it help?": {"skill": "evaluate a skill against no skill, or against another version"},
    "Which rules matter?": {"probe": "try each rule of a skill or CLAUDE.md; needs no suite or history"},
    "Can it be better?": {"improve": "learn edits from failed trials, and confirm them on unseen tasks"},
    "What can go?": {"audit": "find which skills and sections of CLAUDE.md can be removed"},
    "Is the whole library still good?": {
        "sweep": "evaluate every skill, or those that changed, on any models"
    },
    "Other subjects, and closer looks:": {
        "file": "evaluate CLAUDE.md, a rule, subagent, command, style, hooks or MCP",
        "plugin": "evaluate a plugin against no plugin, or against another release",
        "prompt": "evaluate an optimized prompt against the original",
        "triggers": "check that a skill loads when it should, and only then",
        "blame": "find the paragraph of a skill or CLAUDE.md that does the harm",
    },
    "Before a run:": {
        "doctor": "check git, Python, Claude Code, the login and the sandbox",
        "lint": "check skills without a model, and grade a review",
        "mine": "make a suite of real tasks from the repository's history",
        "suite": "show how a suite is understood",
        "power": "show what a budget of pairs can detect",
    },
    "During and after a run:": {
        "wait": "follow a run that works in the background",
        "stop": "interrupt a run that works in the background",
        "resume": "continue a run or a sweep, or extend it with --confirm",
        "list": "list past runs with their verdicts and costs",
        "report": "write a run's report, or a sweep's overview, again",
        "rescore": "recompute a run's checks and verdict",
        "clean": "remove the worktrees and unfinished snapshots that dead runs left",
    },
    "Used by the recipes:": {
        "draft": "start a draft of a skill, empty or as a copy",
        "install": "install a drafted skill, keeping the version it replaces",
        "knowledge": "read and edit the project's knowledge base",
    },
}
COMMANDS = {name: summary for group in _GROUPS.values() for name, summary in group.items()}


def build_parser(command: str | None) -> argparse.ArgumentParser:
    groups = (
        "\n".join([title, *(f"  {name:<10} {summary}" for name, summary in group.items())])
        for title, group in _GROUPS.items()
    )
    parser = Parser(
        prog="rashomon",
        description="\n\n".join(["Find out whether an instruction makes the agent better.", *groups]),
        epilog="`rashomon COMMAND --help` lists a command's options. With --dry-run, a command\n"
        "prints its plan and likely cost, and spends nothing. --max-cost USD caps it.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"rashomon {__version__}")
    subparsers = parser.add_subparsers(
        dest="command", metavar="COMMAND", required=True, help="one of the above"
    )
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, description=f"{capitalised(summary)}.")
        if name == command:
            module = importlib.import_module(f"rashomon.cli.{name}")
            module.configure(subparser)
            subparser.set_defaults(handler=module.run, parser=subparser)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None and sys.getfilesystemencoding() != "utf-8":
        # Git and Claude Code take file names and arguments as UTF-8, whatever the locale says.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.argv])
    # Imports leave no garbage. Looking for some would take a quarter of their time, and again at the exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    words = _bind_tasks(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # A closed terminal or a cancelled job gets the same orderly stop as Ctrl-C.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        args = build_parser(words[0] if words else None).parse_args(words)
        return int(args.handler(args))
    except KeyboardInterrupt:
        say("Interrupted.")
        return ExitCode.INTERRUPTED
    except Exception as error:  # Python's own exit code for a crash is 1, which here means "reject"
        message = _explain(error)
        say(f"rashomon: {message}")
        if "--json" in words:
            print_json({"format": 1, "error": message})
        return ExitCode.ERROR
    finally:
        write("")  # argparse leaves its help in the buffer


def _bind_tasks(words: Sequence[str]) -> list[str]:
    """Whatever follows --task is its text, even if it starts with a dash."""
    rest = iter(words)
    return [f"--task={next(rest, '')}" if word == "--task" else word for word in rest]


def _explain(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError):
        path = f" ({error.filename})" if error.filename else ""
        return f"{error.strerror or error}{path}. Check the disk's free space and permissions."
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"internal error: {error!r} at {frame.filename}:{frame.lineno}. Please report it."
