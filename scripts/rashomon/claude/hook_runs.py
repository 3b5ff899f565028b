"""Which hooks ran in a trial. Their events name neither a command nor where it was declared."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from rashomon.system.commands import NOT_RUNNABLE

_WATCHER = "rashomon"
SIGN = f"echo {_WATCHER} >&2"  # ends each watching hook. After a success, no model is shown stderr.
_LACKS_A_FILE = re.compile(r"can(?:not|'t) open|Cannot find (?:module|package)|No module named")
_LONGEST_START_ERROR = 1500  # more is the output of something that did run, such as tests


@dataclass
class HookRuns:
    started: Counter[str] = field(default_factory=Counter)  # by event, as are the others
    watcher_runs: Counter[str] = field(default_factory=Counter)
    could_not_start: dict[str, str] = field(default_factory=dict)  # the line that says why

    def take(self, event: dict[str, Any]) -> None:
        name, said = str(event.get("hook_event")), str(event.get("stderr") or "").strip()
        if event.get("subtype") == "hook_started":
            self.started[name] += 1
        elif event.get("subtype") != "hook_response":
            return
        elif said == _WATCHER:
            self.watcher_runs[name] += 1
        elif event.get("exit_code") and len(said) <= _LONGEST_START_ERROR:
            lacking = next(filter(_LACKS_A_FILE.search, said.splitlines()), "")
            if lacking or event["exit_code"] in NOT_RUNNABLE:
                self.could_not_start.setdefault(name, lacking or said)

    def only_watcher_ran(self, name: str) -> bool:
        return 0 < self.started[name] == self.watcher_runs[name]
