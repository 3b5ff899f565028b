"""Writing mined tasks as a suite that can be read, edited and committed."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rashomon.errors import UserError
from rashomon.files import read_text, write_atomic
from rashomon.instructions.yaml_writer import as_yaml
from rashomon.mining.cache import MiningCache
from rashomon.mining.commits import PastChange
from rashomon.mining.options import MiningOptions
from rashomon.model.manifest import Settings
from rashomon.system.secrets import Secrets

_HEADER = (
    "# Written by `rashomon mine`. Each task starts at an earlier commit, and its tests arrive afterwards.\n"
)
_UNREVIEWED = (
    "# unreviewed: this is the commit message. It may give the fix away, or omit what the tests need.\n"
)


@dataclass(frozen=True)
class MinedTask:
    change: PastChange
    prompt: str
    test_all: str = ""  # the command of its second check, if it has one
    unreviewed: bool = False
    warning: str = ""  # what the checks found in an unreviewed request

    @property
    def id(self) -> str:
        words = re.findall(r"[a-z0-9]+", self.change.subject.lower())
        return "-".join([self.change.commit[:8], *(word[:16] for word in words[:4])])


def check_destination(path: Path, cache: MiningCache) -> None:
    if path.is_dir() or path.suffix.lower() not in (".yaml", ".yml"):
        raise UserError(
            f"The suite is one YAML file, so --out cannot be {path}. Give a name ending in .yaml."
        )
    if path.exists() and (text := read_text(path)).strip() and not cache.wrote_suite(text):
        raise UserError(
            f"{path} has been edited, or was not mined here, and would be overwritten. "
            "Name another file with --out, or delete this one."
        )


def write_suite(
    path: Path, tasks: Sequence[MinedTask], options: MiningOptions, cache: MiningCache, secrets: Secrets
) -> None:
    setup = as_yaml({"setup": secrets.redact_known(options.setup)}) if options.setup else ""
    entries = ((_UNREVIEWED if t.unreviewed else "") + as_yaml([_entry(t, options, secrets)]) for t in tasks)
    text = f"{_HEADER}{setup}tasks:\n" + textwrap.indent("\n".join(entries), "  ", lambda line: line != "\n")
    check_destination(path, cache)  # again, since mining takes minutes
    cache.remember_suite(text)
    write_atomic(path, text)


def _entry(task: MinedTask, options: MiningOptions, secrets: Secrets) -> dict[str, object]:
    change = task.change
    commands = {"tests": options.test.filled(change.tests), "other-tests": task.test_all}
    longer = {"timeout": options.seconds} if options.seconds > Settings().timeout else {}
    unconfined = {} if options.sandbox else {"sandbox": False}
    return {
        "id": task.id,
        "prompt": task.prompt,
        "start": change.parent,
        "hidden_tests": {"commit": change.commit, "paths": list(change.hidden_tests.paths)},
        "checks": [
            {"id": name, "type": "command", "run": secrets.redact_known(command), **longer, **unconfined}
            for name, command in commands.items()
            if command
        ],
    }
