"""What the user's own settings forbid. The clean room drops those files, so their rules are passed on.

A rule about the checkout must also cover the trial's copy of it, so each path is first read as the user's
own conversation would read it, and then repeated for the copy.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rashomon.claude.settings import config_folder, managed_files, merged_settings, read_settings
from rashomon.files import real_path

_PATH_RULE = re.compile(r"(Read|Edit|Write|MultiEdit|NotebookEdit|Glob|Grep)\((.+)\)", re.S)


@dataclass(frozen=True)
class DenyRules:
    checkout: Path
    copy: Path  # the trial's project
    cwd: str  # where the conversation starts, from the project's root
    for_a_check: bool = False  # it can read the checkout, and Claude Code starts outside the project for it

    def settings(self, project_files: Sequence[Path]) -> dict[str, Any]:
        """`project_files` are settings files in the checkout. The user's own file always counts."""
        roots = {config_folder() / "settings.json": config_folder()}
        roots.update({file: file.parent.parent for file in project_files})
        if self.for_a_check:  # they apply anyway, but their relative paths would miss the project
            roots.update(dict.fromkeys(managed_files(), self.checkout))
        joined: dict[str, Any] = {}
        for file, root in roots.items():
            joined = merged_settings(joined, self._of_file(read_settings(file), root))
        return joined

    def _of_file(self, settings: dict[str, Any], root: Path) -> dict[str, Any]:
        def paths(written: list[str]) -> list[str]:
            absolute = (os.path.normpath(root / os.path.expanduser(path)) for path in written)
            return [path for one in absolute for path in self._with_copy(re.sub("^//", "/", one))]

        def denied(kind: str, key: str) -> list[str]:
            entries = _listed(settings, dict, "sandbox", "credentials", kind)
            return [entry[key] for entry in entries if isinstance(entry.get(key), str)]

        rules = _listed(settings, str, "permissions", "deny")
        keys = ("denyRead", "denyWrite", "allowRead")
        filesystem = {key: paths(_listed(settings, str, "sandbox", "filesystem", key)) for key in keys}
        filesystem["denyRead"] += paths(denied("files", "path"))
        variables = [{"name": name, "mode": "deny"} for name in denied("envVars", "name")]
        has_exceptions = any("(!" in rule for rule in rules)
        rules = [rule for written in rules for rule in self._rules(written, root, has_exceptions)]
        return {
            "permissions": {"deny": rules},
            "sandbox": {
                "filesystem": filesystem,
                "network": {"deniedDomains": _listed(settings, str, "sandbox", "network", "deniedDomains")},
                "credentials": {"envVars": variables},
            },
        }

    def _rules(self, written: str, root: Path, has_exceptions: bool) -> Iterator[str]:
        found = _PATH_RULE.fullmatch(written.strip())
        if not found or found[2].startswith("!"):
            yield written
            return
        tool, pattern = found.groups()
        start = escaped(self.checkout / self.cwd)
        if pattern.startswith("//"):
            absolute = [pattern[1:]]
        elif pattern.startswith("~/"):
            absolute = [escaped(Path.home()) + pattern[1:]]
        elif pattern.startswith("/"):
            absolute = [escaped(root) + pattern]
        elif pattern.startswith("../"):
            absolute = [f"{start}/{pattern}"]
        elif has_exceptions and not self.for_a_check:
            yield written  # `Read(!.env.example)` would not be an exception to an absolute path
            return
        else:
            start = start if self.for_a_check else escaped(self.copy / self.cwd)
            # As in .gitignore, a bare name holds at any depth. The sandbox must be told that.
            absolute = [f"{start}/{pattern}" if "/" in pattern.rstrip("/") else f"{start}/**/{pattern}"]
            yield written
        for path in absolute:
            yield from (f"{tool}(/{each})" for each in self._with_copy(os.path.normpath(path)))

    def _with_copy(self, pattern: str) -> Iterator[str]:
        yield pattern
        above, anywhere, below = pattern.partition("/**/")
        if anywhere and self.checkout.is_relative_to(os.path.realpath(above or "/")):
            yield f"{self.copy}/**/{below}"
            return
        # The user may name the checkout through a symlink.
        for folder in Path(pattern).parents:
            if real_path(str(folder).replace("\\", "")) == self.checkout:
                yield str(self.copy / Path(pattern).relative_to(folder))
                return


def denies_reading(settings: dict[str, Any], path: Path) -> bool:
    """Whether a rule without wildcards, among these of `DenyRules.settings`, closes `path`."""

    def depth(patterns: list[str]) -> int:
        folders = (os.path.realpath(pattern.removesuffix("/**")) for pattern in patterns)
        return max((len(folder) for folder in folders if path.is_relative_to(folder)), default=0)

    filesystem = settings["sandbox"]["filesystem"]
    rules = [
        rule[len("Read(/") : -1] for rule in settings["permissions"]["deny"] if rule.startswith("Read(//")
    ]
    return depth([*rules, *filesystem["denyRead"]]) > depth(filesystem["allowRead"])


def escaped(path: Path) -> str:
    """The path as a permission rule must spell it."""
    return re.sub(r"([*?\[\]\\])", r"\\\1", path.as_posix())


def _listed(value: Any, kind: type, *keys: str) -> list[Any]:
    """Entries of the wrong type are left out, since one would make Claude Code discard all our settings."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return [entry for entry in value if entry and isinstance(entry, kind)] if isinstance(value, list) else []
