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
REFUSAL, TOO_MUCH_OUTPUT = "refusal", "max_output_tokens"  # two more kinds that are no fault of the API
NO_SUCH_MODEL = "model_not_found"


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
    resets_at: float | None = None  # when the usage limit that is near or was reached is lifted
    share_used: float = 0.0  # of a subscription's usage limit, once Claude Code warns of it
    overage: bool = False  # a subscription is past its limit, and pays for what it uses
    refused_input: bool = False  # Claude Code then drops a picture or PDF, and asks again
    awaited: bool = True  # False while a tool runs
    _started: bool = False
    _has_replied: bool = False
    _stopped_subagents: set[object] = field(default_factory=set)  # by their calls: refused, or said too much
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
        elif kind == "model_refusal_fallback":
            self.fallback = ApiError(
                REFUSAL, message=str(event.get("content") or event.get("fallback_model"))
            )
        elif kind == "model_fallback":
            self.fallback = _quoted(str(event.get("content") or event.get("fallback_model")))
            if not self._has_replied and event.get("trigger") in ("permission_denied", NO_SUCH_MODEL):
                self.fallback = ApiError(NO_SUCH_MODEL, message=self.fallback.message)
        elif kind == "task_notification" and subagent and event.get("status") == "failed":
            summary = str(event.get("summary"))
            its_own_doing = _FULL_CONTEXT in summary or event.get("tool_use_id") in self._stopped_subagents
            if "API error" in summary and not its_own_doing:
                self.subagent_failure = _quoted(summary)
        elif kind == "rate_limit_event":
            limit = event.get("rate_limit_info") or {}
            self.overage = self.overage or bool(limit.get("isUsingOverage"))
            self.resets_at = None if limit.get("status") == "allowed" else limit.get("resetsAt")
            if limit.get("status") == "allowed_warning":
                self.share_used = max(self.share_used, limit.get("utilization") or 0.0)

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
        if not (kind := event.get("error")):
            self.failed_logins, self._has_replied = 0, True
            return
        message = event.get("message") or {}
        self.refused_input = self.refused_input or kind == "invalid_request"
        if message.get("stop_reason") == REFUSAL:
            kind = REFUSAL
        elif (event.get("api_error_params") or {}).get("remedy") == "model_access":
            kind = NO_SUCH_MODEL
        if kind in (REFUSAL, TOO_MUCH_OUTPUT) and event.get("parent_tool_use_id"):
            self._stopped_subagents.add(event["parent_tool_use_id"])
        else:
            said = " ".join(block.get("text", "") for block in message.get("content") or ())
            self.error = ApiError(str(kind), event.get("api_error_status"), said)


def _quoted(sentence: str) -> ApiError:
    kind, status = _QUOTED_KIND.search(sentence), _QUOTED_STATUS.search(sentence)
    return ApiError(kind[1] if kind else "unknown", int(status[1]) if status else None, sentence)
