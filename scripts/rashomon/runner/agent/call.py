"""One paid `claude -p` process: its allowance, its input and output, and its entry in the ledger."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Callable, Protocol, TypeVar

from rashomon.claude.api_health import REFUSAL
from rashomon.claude.background_output import background_output
from rashomon.claude.input_events import user_message
from rashomon.claude.settings import merged_settings
from rashomon.claude.stream import Stream
from rashomon.claude.timers import QUIET_SECONDS
from rashomon.errors import UserError
from rashomon.files import MEGABYTE
from rashomon.model.trial import Ending
from rashomon.runner.agent.call_ending import (
    ending_of,
    long_silence,
    pause_near_limit,
    raise_if_run_must_stop,
)
from rashomon.runner.budget import Paused
from rashomon.runner.session import Session
from rashomon.store.run import Call, PauseCause
from rashomon.system.process import LONGEST_LINE, Cancelled, Exit, Launch, run_process
from rashomon.terminal_text import one_line

T = TypeVar("T")
TRANSCRIPT_LIMIT = 20 * MEGABYTE
RUN_ON_FACTOR = 3
# Claude Code gives up on an overloaded API within seconds, and most such spells are short.
_OVERLOAD_WAITS = (5, 15, 45)
_OVERAGE = "Your plan's usage limit was reached during this run, so some of it is billed as extra usage."
NEAR_LIMIT = "Your subscription came close to its usage limit during this run."


class CutByAllowance(Exception):
    pass


class Partner(Protocol):
    """Plays the user's side of a call that goes on after its first prompt."""

    failure: str  # why it could not play its part, if it could not
    finished: bool  # it has nothing more to say

    def respond(self, stream: Stream, allowance: float | None) -> bytes | None:
        """What to send now, which may be nothing. None ends the conversation."""

    def close(self) -> None: ...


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
    partner: Partner | None = None
    run_on: bool = False  # while it is still working, it may take RUN_ON_FACTOR times `seconds`


@dataclass(frozen=True)
class Response:
    stream: Stream
    ending: Ending
    detail: str
    seconds: float


def paid(session: Session, work: Callable[[float | None], T]) -> T:
    """Do `work` within an allowance. Work that the allowance or an overloaded API cuts short is dropped
    and tried again, until that pauses the run: a cut trial is never a loss."""
    waits = list(_OVERLOAD_WAITS[: session.claude.retries])
    while True:
        with session.budget.allowance() as allowance:
            if session.halted or session.cancel.is_set():
                raise Cancelled
            try:
                return work(allowance)
            except CutByAllowance:
                continue
            except Exception as error:
                if isinstance(error, Paused) and error.pause.cause is PauseCause.OVERLOADED and waits:
                    session.cancel.wait(waits.pop(0))
                    continue
                session.halted.append(error)  # before the allowance passes to a call that is waiting
                raise


def ask(session: Session, request: Request, allowance: float | None) -> Response:
    stream = Stream(lambda file: session.redact_output(background_output(file, request.env["TMPDIR"])))
    entry = session.run.write_call(Call(request.purpose))
    began = time.monotonic()
    try:
        ended = _converse(session, request, allowance, stream)
    finally:
        # A process that never got as far as `init` sent no request.
        cost = stream.cost if stream.init or stream.result else 0.0
        session.budget.record(cost)
        session.run.write_call(Call(request.purpose, cost), entry)
    idle = stream.timers.idle_seconds() if stream.answered else 0.0
    seconds = round(time.monotonic() - began - ended.waited - idle, 2)
    ended = replace(ended, stderr=session.redact(ended.stderr))
    if stream.api.overage:
        session.warn(_OVERAGE)
    # Only the first time, so that `resume` goes on. This call is paid for, so its result is kept.
    if (pause := pause_near_limit(stream.api)) and session.warn(NEAR_LIMIT) and not session.may_use_up_limit:
        session.halted.append(pause)
    if ended.cancelled:
        raise Cancelled
    if ended.code > 0 and not (stream.init or stream.api.error or ended.timed_out):
        said = one_line(ended.stderr, 600) or f"exit {ended.code}"
        raise UserError(f"Claude Code did not start: {said} Mend that, or check it with `rashomon doctor`.")
    raise_if_run_must_stop(stream.api)
    if _unconfined(request, stream):
        raise UserError("Claude Code did not turn its sandbox on. Run `claude doctor`, or pass --no-sandbox.")
    if stream.result.get("subtype") == "error_max_budget_usd" and not request.enough(stream):
        raise CutByAllowance
    if request.partner and request.partner.failure:
        return Response(stream, Ending.API, request.partner.failure, seconds)
    longest = request.seconds * (RUN_ON_FACTOR if request.run_on else 1)
    return Response(stream, *ending_of(stream, ended, request.seconds, longest), seconds)


def _converse(session: Session, request: Request, allowance: float | None, stream: Stream) -> Exit:
    with ExitStack() as stack:
        settings = stack.enter_context(session.temp_folder()) / "settings.json"
        settings.write_text(json.dumps(merged_settings(session.claude.settings, request.settings)), "ascii")
        transcript = stack.enter_context(request.transcript.open("wb")) if request.transcript else None

        def on_line(raw: bytes) -> bool:
            if raw.startswith(b'{"type":"stream_event"'):  # a piece of a reply that will come whole
                stream.api.heard()
                return False
            whole = raw.startswith(b"{") and len(raw) < LONGEST_LINE
            line = session.redact(raw.decode("utf-8", "replace")) if whole else '{"type":"cut"}\n'
            stream.feed(line)
            if transcript and not transcript.closed and transcript.tell() <= TRANSCRIPT_LIMIT:
                transcript.write(line.encode())
                if transcript.tell() > TRANSCRIPT_LIMIT:
                    transcript.write(b'{"type":"cut"}\n')
            return _hopeless(request, stream) or request.enough(stream)

        argv = [*session.claude.argv(settings, request.model, allowance), *request.flags]
        # On macOS, Claude Code's temp folder ignores TMPDIR, and both arms would share it.
        env = {**request.env, "CLAUDE_CODE_TMPDIR": request.env["TMPDIR"], **session.claude.helper_headers()}
        launch = Launch(argv, request.cwd, env, request.seconds, request.prompt.encode("utf-8", "replace"))
        if request.attachments or request.partner:
            argv.append("--input-format=stream-json")
            launch = replace(launch, stdin=user_message(request.prompt, request.attachments))
        if request.partner:
            stack.callback(request.partner.close)
            argv.append("--permission-prompt-tool=stdio")
            launch = replace(launch, more_input=partial(request.partner.respond, stream, allowance))
        if request.run_on:
            launch = replace(launch, may_run_on=partial(_still_working, request, stream))
        launch = replace(launch, is_done=partial(_only_timers_are_left, request, stream))
        return run_process(launch, session.cancel, on_line)


def _has_finished(request: Request, stream: Stream) -> bool:
    # Between two turns of a dialogue the agent has answered, but only until the user replies.
    return stream.answered and (not request.partner or request.partner.finished)


def _only_timers_are_left(request: Request, stream: Stream) -> bool:
    return _has_finished(request, stream) and stream.timers.idle_seconds() >= QUIET_SECONDS


def _still_working(request: Request, stream: Stream, seconds: float) -> bool:
    heard_lately = bool(stream.init) and stream.api.silence() < long_silence(request.seconds)
    return not _has_finished(request, stream) and heard_lately and seconds < RUN_ON_FACTOR * request.seconds


def _hopeless(request: Request, stream: Stream) -> bool:
    if request.partner and request.partner.failure:
        return True
    api = stream.api
    # After a refusal the other model may refuse too, and that would be the trial's own result.
    replaced = api.fallback and api.fallback.kind != REFUSAL
    # The first 401 may only mean that a stored login is being refreshed.
    broken = api.failed_logins > 1 or replaced or api.subagent_failure or stream.sandbox_failure
    return bool(broken) or _unconfined(request, stream)


def _unconfined(request: Request, stream: Stream) -> bool:
    wanted = request.settings.get("sandbox", {}).get("enabled")
    return bool(wanted) and stream.init.get("sandbox_enabled") is False
