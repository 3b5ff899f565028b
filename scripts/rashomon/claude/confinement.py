"""Where a trial may read and write, as settings for Claude Code's shell and for its file tools."""

from __future__ import annotations

import json
import os
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rashomon.claude import file_guard
from rashomon.claude.deny_rules import escaped
from rashomon.claude.hook_runs import SIGN
from rashomon.claude.settings import merged_settings


@dataclass(frozen=True)
class Confinement:
    writable: Sequence[Path]  # the trial's project comes first
    unreadable: Sequence[Path]
    readable: Sequence[Path]  # the exceptions, inside `unreadable`
    domains: Sequence[str] = ()  # that shell commands may reach
    users_rules: Mapping[str, Any] = field(default_factory=dict)  # from `DenyRules.settings`

    def settings(self, sandboxed: bool, rules_file: Path) -> dict[str, Any]:
        """`rules_file` is written here, and must be where the agent cannot change it."""
        rules = {name: _real(getattr(self, name)) for name in ("writable", "unreadable", "readable")}
        rules_file.write_text(json.dumps(rules), encoding="ascii")
        guard = shlex.join([sys.executable, "-I", "-S", file_guard.__file__, str(rules_file)])
        tools = (*file_guard.WRITING_TOOLS, *file_guard.SEARCHING_TOOLS, *file_guard.READING_TOOLS)
        handler = {"type": "command", "command": f"{guard} || exit 2; {SIGN}"}
        hook = {"matcher": "|".join(tools), "hooks": [handler]}
        for_trial = {
            "hooks": {"PreToolUse": [hook]},
            "disableAllHooks": False,  # or the project's settings could switch the guard off
            "permissions": {"deny": self._deny_rules()},
        }
        return merged_settings(self.shell_settings(sandboxed), for_trial)

    def shell_settings(self, sandboxed: bool = True) -> dict[str, Any]:
        """All that is needed where only shell commands run."""
        if not sandboxed:
            return {**self.users_rules, "sandbox": {"enabled": False}}
        settings = merged_settings(self.users_rules, {"sandbox": self._sandbox()})
        # The user's exceptions to their own rules must not open what we close.
        filesystem, opened = settings["sandbox"]["filesystem"], [*self.readable, *self.writable]
        filesystem["allowRead"] = [
            path
            for path in filesystem["allowRead"]
            if _is_below(path, opened) or not _is_below(os.path.realpath(path), self.unreadable)
        ]
        return settings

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
                # macOS has one localhost for the sandbox and the user's own servers, so it must be asked for.
                "allowLocalBinding": not {"localhost", "127.0.0.1"}.isdisjoint(self.domains),
                "allowUnixSockets": sockets,
                # Linux cannot tell one socket from another.
                **({"allowAllUnixSockets": True} if sockets and sys.platform == "linux" else {}),
            },
        }


def is_socket(path: Path) -> bool:
    return path.suffix == ".sock" or path.is_socket()


def rule_pattern(path: Path) -> str:
    """The file, or the folder and all below it, as a permission rule names it."""
    return f"/{escaped(path)}" if path.is_file() else f"/{escaped(path)}/**"


def _is_below(path: str, folders: Iterable[Path]) -> bool:
    return any(Path(path).is_relative_to(folder) for folder in folders)


def _real(paths: Iterable[Path]) -> list[str]:
    return [os.path.realpath(path) for path in paths]
