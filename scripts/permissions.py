#!/usr/bin/env python3
"""The plugin's PreToolUse hook: lets the recipes' free steps through, and asks before the others.

A recipe's `allowed-tools` lapses at the user's first reply, and Claude Code then offers to allow all of
`python3 *`. This hook is the narrow rule instead. On whatever it does not recognise it says nothing, which
leaves the user's own rules to decide. It imports nothing of Rashomon's, since it runs before each such call.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SCRIPTS = Path(__file__).resolve().parent

# These call no model, run none of the project's commands, and write only in .rashomon/.
FREE = ("draft", "lint", "list", "power", "report", "stop", "suite", "wait")
RUNS = ("audit", "blame", "file", "improve", "plugin", "probe", "prompt", "skill", "sweep", "triggers")
FREE_AS_DRY_RUN = (*RUNS, "mine")
NEVER_FREE_OPTIONS = ("--claude", "--output", "--join")  # a program to run, and any folder to write or copy
REASONS = {
    **dict.fromkeys((*RUNS, "resume"), "This calls a model on your account, {cap}."),
    "mine": "This runs your project's tests. Unless it says --no-model it calls a model too, {cap}.",
    "install": "This installs a draft, and keeps a copy of what it replaces.",
    "knowledge": "This changes the project's knowledge base.",
}
_UNKNOWN_COST = "at a cost that cannot be read from this line"

# Only what every shell reads as plain words: no expansion, pattern, redirection or second command.
_WORD = r"""(?:[\w+:,./=-]|'[^']*'|"[^"$`\\!]*")+"""
_PLAIN_COMMAND = re.compile(rf"{_WORD}(?: +{_WORD})*(?=\s|;|$)")


@dataclass(frozen=True)
class Decision:
    verdict: str  # "allow" or "ask"
    reason: str


ALLOW = Decision("allow", "This step of Rashomon's is free, and changes nothing outside .rashomon/.")


def decide(event: Mapping[str, Any], project: Path) -> Decision | None:
    root = next((folder for folder in (project, *project.parents) if (folder / ".git").exists()), project)
    given, cwd = event["tool_input"], Path(event["cwd"])
    if event.get("permission_mode") == "plan":
        return None
    if event["tool_name"] == "Read":
        return ALLOW if (cwd / given["file_path"]).resolve().is_relative_to(root / ".rashomon") else None
    if event["tool_name"] != "Bash":
        return ALLOW if _is_working_file(cwd / given["file_path"], root) else None
    line = given["command"].strip(" \n")
    if not (start := _PLAIN_COMMAND.match(line)):
        return None
    whole = line[start.end() :] in ("", " 2>&1")
    decision = _decide_command(shlex.split(start[0]), whole, cwd, root)
    return None if decision is ALLOW and (not whole or given.get("dangerouslyDisableSandbox")) else decision


def _decide_command(words: Sequence[str], whole: bool, cwd: Path, root: Path) -> Decision | None:
    """`whole` says that the line holds nothing but these words."""
    if len(words) < 3 or words[0] != "python3" or not os.path.isabs(words[1]):
        return None
    script, command = Path(words[1]).resolve(), words[2]
    arguments = [part for word in words[2:] for part in _halves(word)]
    if script == SCRIPTS / "score_outputs.py":
        folders = [value for name, value in zip(arguments, arguments[1:]) if name == "--out-dir"]
        free = all(_is_working_file(cwd / folder, root) for folder in folders)
    elif script != SCRIPTS / "evaluate.py":
        return None
    elif _is_free(words[2:]):
        free = not any(option in arguments for option in NEVER_FREE_OPTIONS)
    else:
        cap = _cap(words[2:]) if whole else _UNKNOWN_COST
        return Decision("ask", REASONS[command].format(cap=cap)) if command in REASONS else None
    # An error message or a plan may quote a file, so one outside the project needs the user's word.
    files = filter(os.path.isfile, (cwd / os.path.expanduser(word) for word in arguments))
    inside = all(path.resolve().is_relative_to(root) for path in (cwd, *files))
    return ALLOW if free and inside else None


def _is_free(words: Sequence[str]) -> bool:
    if words[0] in FREE or list(words[:2]) == ["knowledge", "list"] or list(words[1:]) == ["--help"]:
        return True
    return words[0] in FREE_AS_DRY_RUN and "--dry-run" in _without_text(words)


def _cap(words: Sequence[str]) -> str:
    options = [part for word in _without_text(words) for part in _halves(word)]
    amounts = {value for name, value in zip(options, options[1:]) if name == "--max-cost"}
    resumes = words[0] == "resume"
    if not amounts:
        return "with no cap, unless the run already has one" if resumes else "with no cap on the cost"
    if len(amounts) > 1 or not re.fullmatch(r"[0-9]*\.?[0-9]+", amount := amounts.pop()):
        return _UNKNOWN_COST
    return f"and stops at ${amount}" + (", counting what the run has spent so far" if resumes else "")


def _halves(word: str) -> list[str]:
    """Of `--name=value`."""
    return word.split("=", 1) if word[:2] == "--" else [word]


def _without_text(words: Sequence[str]) -> list[str]:
    """After `--task` or `--`, a word is text and no option."""
    kept, rest = [], iter(words)
    for word in rest:
        if word == "--":
            break
        if word == "--task":
            next(rest, None)
        elif not word.startswith("--task="):
            kept.append(word)
    return kept


def _is_working_file(path: Path, root: Path) -> bool:
    path, home = path.resolve(), root / ".rashomon"
    parts = path.relative_to(home).parts if path.is_relative_to(home) else ()
    # Claude Code and Git take settings from hidden folders at any depth, and Git from one that has a HEAD.
    plain = not any(part[0] == "." or part.upper() == "HEAD" for part in parts)
    return parts == (".gitignore",) or (plain and parts[:1] in (("drafts",), ("lab",)))


def main() -> None:
    event = json.load(sys.stdin.buffer)
    decision = decide(event, Path(os.environ["CLAUDE_PROJECT_DIR"]).resolve())
    # `claude -p` has nobody to ask, and the other two modes are the user's request not to be asked.
    unattended = os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli"
    unattended |= event.get("permission_mode") in ("bypassPermissions", "dontAsk")
    if decision and not (decision.verdict == "ask" and unattended):
        answer = {"permissionDecision": decision.verdict, "permissionDecisionReason": decision.reason}
        print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **answer}}))


if __name__ == "__main__":
    main()
