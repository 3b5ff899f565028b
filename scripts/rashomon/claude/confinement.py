"""Where a trial may read and write, as settings for Claude Code's shell and for its file tools."""

from __future__ import annotations

import json
import os
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rashomon.claude import file_guard
from rashomon.claude.hook_runs import SIGN


@dataclass(frozen=True)
class Confinement:
    writable: Sequence[Path]  # the trial's project comes first
    unreadable: Sequence[Path]
    readable: Sequence[Path]  # the exceptions, inside `unreadable`
    domains: Sequence[str] = ()  # that shell commands may reach

    def settings(self, sandboxed: bool, rules_file: Path) -> dict[str, Any]:
        """`rules_file` is written here, and must be where the agent cannot change it."""
        rules = {name: _real(getattr(self, name)) for name in ("writable", "unreadable", "readable")}
        rules_file.write_text(json.dumps(rules), encoding="ascii")
        guard = shlex.join([sys.executable, "-I", "-S", file_guard.__file__, str(rules_file)])
        tools = (*file_guard.WRITING_TOOLS, *file_guard.SEARCHING_TOOLS, *file_guard.READING_TOOLS)
        handler = {"type": "command", "command": f"{guard} || exit 2; {SIGN}"}
        hook = {"matcher": "|".join(tools), "hooks": [handler]}
        return {
            "sandbox": self._sandbox() if sandboxed else {"enabled": False},
            "hooks": {"PreToolUse": [hook]},
            "disableAllHooks": False,  # or the project's settings could switch the guard off
            "permissions": {"deny": self._deny_rules()},
        }

    def _deny_rules(self) -> list[str]:
        """`@/some/path` in a skill or CLAUDE.md reads a file with no tool call, so no hook sees it."""
        holds_the_trial = {parent for path in self.writable for parent in path.parents}
        private = [path for path in self.unreadable if path not in holds_the_trial]
        return [f"Read({rule_pattern(path)})" for path in sorted(set(private))]

    def _sandbox(self) -> dict[str, Any]:
        sockets = [str(path) for path in self.writable if is_socket(path)]
        return {
            "enabled": True,
            "autoAllowBashIfSandboxed": True,
            "allowUnsandboxedCommands": False,
            "failIfUnavailable": True,
            "filesystem": {
                "denyRead": sorted(map(str, set(self.unreadable))),
                "allowRead": sorted(map(str, {*self.readable, *self.writable})),
                "allowWrite": [str(path) for path in self.writable if not is_socket(path)],
            },
            "network": {
                "allowedDomains": list(self.domains),
                "allowUnixSockets": sockets,
                # Linux cannot tell one socket from another.
                **({"allowAllUnixSockets": True} if sockets and sys.platform == "linux" else {}),
            },
        }


def is_socket(path: Path) -> bool:
    return path.suffix == ".sock" or path.is_socket()


def rule_pattern(path: Path) -> str:
    """The file, or the folder and all below it, as a permission rule names it."""
    literal = re.sub(r"([*?\[\]\\])", r"\\\1", path.as_posix())
    return f"/{literal}" if path.is_file() else f"/{literal}/**"


def _real(paths: Iterable[Path]) -> list[str]:
    return [os.path.realpath(path) for path in paths]
