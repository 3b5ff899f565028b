"""Wake-ups and monitors that an agent leaves behind. They keep Claude Code running after its answer."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from typing import Any

_TIMER_TOOLS = ("ScheduleWakeup", "CronCreate", "Monitor")
QUIET_SECONDS = 10.0  # a monitor gets this long to report something


@dataclass
class Timers:
    _calls: set[object] = field(default_factory=set)
    _jobs: set[object] = field(default_factory=set)  # other background work, whose end the agent may await
    _last_turn_ended: float = 0.0

    def take(self, event: dict[str, Any], blocks: list[dict[str, Any]]) -> None:
        self._calls.update(block.get("id") for block in blocks if block.get("name") in _TIMER_TOOLS)
        if event["type"] == "result":
            self._last_turn_ended = time.monotonic()
        elif event.get("subtype") == "task_started" and event.get("tool_use_id") not in self._calls:
            self._jobs.add(event.get("task_id"))
        elif event.get("subtype") == "task_notification" and event.get("task_id") in self._jobs:
            self._jobs.remove(event.get("task_id"))
            self._last_turn_ended = time.monotonic()  # the agent has yet to hear of it

    def idle_seconds(self) -> float:
        """How long nothing but timers has held the process, given that the agent has answered."""
        return time.monotonic() - self._last_turn_ended if self._calls and not self._jobs else 0.0
