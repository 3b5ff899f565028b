"""What Claude Code's events tell of the API behind it: its errors, its limits and its silences."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass, field
from typing import Any

# Claude Code gives the error behind a switch of models, or a failed subagent, only inside a sentence.
_QUOTED_STATUS = re.compile(r"(?:\(|HTTP |API Error: )([45]\d\d)\b")
_QUOTED_KIND = re.compile(r"error type (\w+)")
_FULL_CONTEXT = "Prompt is too long"  # the subagent's own doing, though it is worded as an API error


@dataclass(frozen=True)
class ApiError:
    kind: str  # as Claude Code names it, such as rate_limit
    status: int | None = None
    message: str = ""


@dataclass
class ApiHealth:
    error: ApiError | None = None  # the one being retried, or the one that ended the run
    failed_logins: int = 0
    fallback: ApiError | None = None  # why another model took over
    subagent_failure: ApiError | None = None  # the main agent goes on without that one's work
    resets_at: float | None = None  # when the usage limit that was reached is lifted
    overage: bool = False  # a subscription is past its limit, and pays for what it uses
    awaited: bool = True  # False while a tool runs
    _started: bool = False
    _last_heard: float = field(default_factory=time.monotonic)
    _longest_silence: float = 0.0
    _retry_seconds: float = 0.0

    def take(self, event: dict[str, Any], subagent: bool) -> None:
        kind = event.get("subtype") if event["type"] == "system" else event["type"]
        if kind in ("assistant", "user", "result", "init", "api_retry", "thinking_tokens"):
            self.heard()
        if kind == "init" and not self._started:
            self._started, self._longest_silence = True, 0.0
        elif kind == "assistant":
            self._replied(event)
        elif kind == "api_retry":
            self.error = ApiError(str(event.get("error") or "unknown"), event.get("error_status"))
            self.failed_logins += self.error.status == 401
            self._retry_seconds += (event.get("retry_delay_ms") or 0) / 1000
        elif kind in ("model_fallback", "model_refusal_fallback"):
            self.fallback = _quoted(str(event.get("content") or event.get("fallback_model")))
        elif kind == "task_notification" and subagent and event.get("status") == "failed":
            summary = str(event.get("summary"))
            if "API error" in summary and _FULL_CONTEXT not in summary:
                self.subagent_failure = _quoted(summary)
        elif kind == "rate_limit_event":
            limit = event.get("rate_limit_info") or {}
            self.overage = self.overage or bool(limit.get("isUsingOverage"))
            self.resets_at = limit.get("resetsAt") if limit.get("status") == "rejected" else None

    def heard(self) -> None:
        self._longest_silence = max(self._longest_silence, self.silence())
        self._last_heard = time.monotonic()

    def silence(self) -> float:
        return time.monotonic() - self._last_heard if self.awaited else 0.0

    def seconds_lost(self) -> float:
        """The longest wait for a reply, or the time spent between retries if that is more."""
        return max(self._longest_silence, self.silence(), self._retry_seconds)

    def _replied(self, event: dict[str, Any]) -> None:
        self.error = None
        if kind := event.get("error"):
            texts = (block.get("text", "") for block in (event.get("message") or {}).get("content") or ())
            self.error = ApiError(str(kind), event.get("api_error_status"), " ".join(texts))
        else:
            self.failed_logins = 0


def _quoted(sentence: str) -> ApiError:
    kind, status = _QUOTED_KIND.search(sentence), _QUOTED_STATUS.search(sentence)
    return ApiError(kind[1] if kind else "unknown", int(status[1]) if status else None, sentence)
