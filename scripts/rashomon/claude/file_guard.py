"""A hook that keeps Claude Code's file tools inside a trial.

The sandbox confines only shell commands, and a skill, command, subagent or hook can grant itself Read or
Write for the whole disk. A hook's refusal overrides every such grant and, unlike a deny rule, can say
"nowhere but here". Claude Code runs this file before each call, so it imports next to nothing.
"""

from __future__ import annotations

import json
import os
import sys

WRITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
SEARCHING_TOOLS = ("Glob", "Grep")
READING_TOOLS = ("Read", "LSP")
REFUSAL = "is outside this project. Use the files in"
_PATH_KEYS = ("file_path", "notebook_path", "filePath", "path")


def _depth(path: str, folders: list[str]) -> int:
    """The length of the innermost of `folders` that holds `path`, or 0 if none does."""
    holders = (folder for folder in folders if os.path.join(path, "").startswith(os.path.join(folder, "")))
    return max(map(len, holders), default=0)


def _target(tool: str, given: dict[str, object], cwd: str) -> str:
    named = next((str(given[key]) for key in _PATH_KEYS if given.get(key)), "")
    path = os.path.join(cwd, os.path.expanduser(named))
    if tool == "Glob":  # its pattern can name a folder too
        pattern = os.path.expanduser(str(given.get("pattern", "")))
        fixed = min((pattern.index(sign) for sign in "*?[{" if sign in pattern), default=len(pattern))
        path = os.path.join(path, os.path.dirname(pattern[:fixed]))
    return os.path.realpath(path)


def _permitted(tool: str, path: str, rules: dict[str, list[str]]) -> bool:
    if tool in WRITING_TOOLS:
        return _depth(path, rules["writable"]) > 0
    if _depth(path, rules["unreadable"]) > _depth(path, rules["readable"] + rules["writable"]):
        return False
    # A search that starts above a private folder would walk into it.
    return tool not in SEARCHING_TOOLS or not any(_depth(folder, [path]) for folder in rules["unreadable"])


def main() -> int:
    """Exit code 2 refuses the call. Any other failure would let it through, so none may escape."""
    try:
        with open(sys.argv[1], "rb") as stream:
            rules, call = json.load(stream), json.load(sys.stdin.buffer)
        path = _target(call["tool_name"], call["tool_input"], call["cwd"])
        if _permitted(call["tool_name"], path, rules):
            return 0
        sys.stderr.write(f"{path} {REFUSAL} {rules['writable'][0]}.")
    except Exception as error:
        sys.stderr.write(f"The path could not be checked: {error!r}")
    return 2


if __name__ == "__main__":
    sys.exit(main())
