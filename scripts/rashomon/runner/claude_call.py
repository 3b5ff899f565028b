"""One paid `claude -p` process: its allowance, its entry in the ledger, and how it ended."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, TypeVar

from rashomon.errors import UserError
from rashomon.files import MEGABYTE
from rashomon.host.claude import LOGIN_REMEDY
from rashomon.host.process import LONGEST_LINE, Cancelled, Exit, Launch, run_process
from rashomon.host.stream import Stream
from rashomon.runner.budget import Paused
from rashomon.runner.session import Session
from rashomon.scoring.trial import Ending
from rashomon.store.run import Call, PauseCause
from rashomon.terminal_text import one_line

T = TypeVar("T")
TRANSCRIPT_LIMIT = 20 * MEGABYTE
_LONG_SILENCE = 120.0
_PAUSES = {
    "rate_limit": (PauseCause.RATE_LIMIT, "the API's rate limit was reached"),
    "billing_error": (PauseCause.BILLING, "the account is out of credit"),
}


class _CutByAllowance(Exception):
    pass


@dataclass(frozen=True)
class Request:
    purpose: str
    prompt: str
    cwd: Path
    flags: Sequence[str]
    env: Mapping[str, str]
    seconds: float
    model: str | None
    settings: Mapping[str, Any] = field(default_factory=dict)
    transcript: Path | None = None
    enough: Callable[[Stream], bool] = lambda stream: False
    attachments: Sequence[Mapping[str, Any]] = ()  # Messages API content blocks, sent after the prompt


@dataclass(frozen=True)
class Response:
    stream: Stream
    ending: Ending
    detail: str
    seconds: float


def paid(session: Session, work: Callable[[float | None], T]) -> T:
    """Do `work` within an allowance. Work that the allowance cuts short is dropped and tried again,
    which pauses the run if the budget is gone: a cut trial is never a loss."""
    while True:
        with session.budget.allowance() as allowance:
            if session.halted or session.cancel.is_set():
                raise Cancelled
            try:
                return work(allowance)
            except _CutByAllowance:
                continue
            except Exception as error:
                session.halted.append(error)  # before the allowance passes to a call that is waiting
                raise


def ask(session: Session, request: Request, allowance: float | None) -> Response:
    stream = Stream()
    entry = session.run.write_call(Call(request.purpose))
    began = time.monotonic()
    ended = _converse(session, request, allowance, stream)
    seconds = round(time.monotonic() - began, 2)
    # A process that never got as far as `init` sent no request.
    cost = stream.cost if stream.init or stream.result else 0.0
    session.budget.record(cost)
    session.run.write_call(Call(request.purpose, cost), entry)
    if ended.cancelled:
        raise Cancelled
    if ended.code > 0 and not (stream.init or stream.api_error or ended.timed_out):
        said = one_line(session.redact(ended.stderr), 600) or f"exit {ended.code}"
        raise UserError(f"Claude Code did not start: {said} Mend that, or check it with `rashomon doctor`.")
    _raise_if_run_must_stop(request, stream)
    return Response(stream, *_ending(request, stream, ended, session.redact), seconds)


def _converse(session: Session, request: Request, allowance: float | None, stream: Stream) -> Exit:
    with ExitStack() as stack:
        settings = stack.enter_context(session.temp_folder()) / "settings.json"
        settings.write_text(json.dumps({**session.claude.settings, **request.settings}), encoding="ascii")
        transcript = stack.enter_context(request.transcript.open("wb")) if request.transcript else None

        def on_line(raw: bytes) -> bool:
            whole = raw.startswith(b"{") and len(raw) < LONGEST_LINE
            line = session.redact(raw.decode("utf-8", "replace")) if whole else '{"type":"cut"}\n'
            stream.feed(line)
            if transcript and not transcript.closed and transcript.tell() <= TRANSCRIPT_LIMIT:
                transcript.write(line.encode())
                if transcript.tell() > TRANSCRIPT_LIMIT:
                    transcript.write(b'{"type":"cut"}\n')
            # The first 401 may only mean that a stored login is being refreshed.
            hopeless = (
                stream.failed_logins > 1
                or stream.fallback
                or stream.sandbox_failure
                or stream.subagent_failure
            )
            return bool(hopeless or _unconfined(request, stream) or request.enough(stream))

        argv = [*session.claude.argv(settings, request.model, allowance), *request.flags]
        prompt = request.prompt.encode("utf-8", "replace")
        if request.attachments:
            argv.append("--input-format=stream-json")
            content = [{"type": "text", "text": prompt.decode()}, *request.attachments]
            prompt = json.dumps({"type": "user", "message": {"role": "user", "content": content}}).encode()
            prompt += b"\n"
        return run_process(
            Launch(argv, request.cwd, request.env, request.seconds, prompt), session.cancel, on_line
        )


def _unconfined(request: Request, stream: Stream) -> bool:
    wanted = request.settings.get("sandbox", {}).get("enabled")
    return bool(wanted) and stream.init.get("sandbox_enabled") is False


def _raise_if_run_must_stop(request: Request, stream: Stream) -> None:
    said = one_line(str(stream.result.get("result") or "HTTP 401"))
    if stream.api_error == "authentication_failed":
        raise UserError(f"Claude Code's login failed: {said}. {LOGIN_REMEDY}")
    for kind, pause in _PAUSES.items():
        if stream.api_error == kind or f"error type {kind}" in stream.subagent_failure:
            raise Paused(*pause)
    if stream.result.get("api_error_status") == 404:
        raise UserError(f"The model is not available: {said} Choose another with --model or --judge-model.")
    if _unconfined(request, stream):
        raise UserError("Claude Code did not turn its sandbox on. Run `claude doctor`, or pass --no-sandbox.")
    if stream.result.get("subtype") == "error_max_budget_usd" and not request.enough(stream):
        raise _CutByAllowance


def _ending(
    request: Request, stream: Stream, ended: Exit, redact: Callable[[str], str]
) -> tuple[Ending, str]:
    result = stream.result
    if stream.fallback:
        return Ending.OTHER_MODEL, f"another model took over: {one_line(stream.fallback)}"
    if stream.subagent_failure:
        return Ending.API, f"the API failed a subagent: {one_line(stream.subagent_failure)}"
    if stream.sandbox_failure:
        return (
            Ending.SETUP,
            f"the sandbox did not start (try --no-sandbox): {one_line(stream.sandbox_failure)}",
        )
    if ended.timed_out and not stream.answered:
        if not stream.init:
            return Ending.CRASH, "Claude Code did not start in time"
        if stream.api_error:
            return Ending.API, f"time ran out while the API was retrying ({stream.api_error})"
        if stream.seconds_lost_to_api() >= min(_LONG_SILENCE, request.seconds / 2):
            return Ending.API, "time ran out after the API had been silent for long"
        return Ending.OUT_OF_TIME, f"out of time after {request.seconds:g} s"
    if result.get("subtype") == "error_max_turns":
        return Ending.OUT_OF_TURNS, "out of turns"
    if stream.api_error or result.get("terminal_reason") == "api_error":
        return Ending.API, f"the API failed: {one_line(str(result.get('result') or stream.api_error))}"
    if stream.answered and (ended.code == 0 or ended.timed_out):
        return Ending.COMPLETED, ""
    said = one_line(redact(ended.stderr)) or result.get("subtype") or "no result"
    return Ending.CRASH, f"Claude Code ended early (exit {ended.code}): {said}"
