"""How a call to Claude Code ended: as the agent's own result, as a fault, or as a reason to stop the run."""

from __future__ import annotations

import re
import time

from rashomon.claude.api_health import NO_SUCH_MODEL, REFUSAL, TOO_MUCH_OUTPUT, ApiError, ApiHealth
from rashomon.claude.binary import LOGIN_REMEDY
from rashomon.claude.stream import Stream
from rashomon.errors import UserError
from rashomon.model.trial import Ending
from rashomon.runner.budget import Paused
from rashomon.store.run import PauseCause
from rashomon.system.process import Exit
from rashomon.terminal_text import one_line

_LONG_SILENCE = 120.0
_NEAR_THE_LIMIT = 0.9  # Claude Code also warns much earlier, when a limit is merely being used up fast
# The API gives these no type of their own: they are an HTTP 400 like any other.
_SPEND_LIMIT = re.compile(r"(usage|spend(ing)?) limits?\b", re.IGNORECASE)


def long_silence(limit: float) -> float:
    """The seconds without a word from the API after which a time-out is not the agent's doing."""
    return min(_LONG_SILENCE, limit / 2)


def raise_if_run_must_stop(api: ApiHealth) -> None:
    """For errors that the next call would meet as well."""
    # When Claude Code has tried other models, the first one is the one that the user lacks.
    if (first := api.fallback or api.error) and first.kind == NO_SUCH_MODEL:
        raise _unavailable(first)
    for error in filter(None, (api.error, api.fallback, api.subagent_failure)):
        if pause := _pause(error, api):
            raise pause
    if api.error and api.error.kind == "authentication_failed":
        said = one_line(api.error.message or "HTTP 401")
        raise UserError(f"Claude Code's login failed: {said}. {LOGIN_REMEDY}")
    if api.error and api.error.status == 404 and not api.fallback:
        raise _unavailable(api.error)


def _unavailable(error: ApiError) -> UserError:
    said = one_line(error.message).rstrip(".")
    return UserError(f"The model is not available: {said}. Choose another with --model or --judge-model.")


def pause_near_limit(api: ApiHealth) -> Paused | None:
    """The rest of a subscription's allowance is for the user to give away, and their own work needs it."""
    if api.share_used < _NEAR_THE_LIMIT:
        return None
    reason = f"your subscription has used {api.share_used:.0%} of its limit{_resets(api)}"
    return Paused(PauseCause.RATE_LIMIT, reason)


def _resets(api: ApiHealth) -> str:
    when = time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(api.resets_at))
    return f", and resets at {when}" if api.resets_at else ""


def _pause(error: ApiError, api: ApiHealth) -> Paused | None:
    # An error that is being retried comes without the API's words. The switch of models after it has them.
    message = error.message or (api.fallback.message if api.fallback else "")
    said = f" ({one_line(message, 300)})" if message else ""
    if error.kind == "rate_limit":
        return Paused(PauseCause.RATE_LIMIT, f"the API's rate limit was reached{_resets(api)}")
    if error.kind == "billing_error":
        return Paused(PauseCause.BILLING, "the account is out of credit")
    if error.status == 400 and _SPEND_LIMIT.search(error.message):
        return Paused(PauseCause.BILLING, f"the account has reached its spend limit{said}")
    if error.kind == "cloud_credential_error":
        return Paused(PauseCause.ACCESS, f"the cloud provider's credentials are missing or expired{said}")
    if error.status == 403 or error.kind == "oauth_org_not_allowed":
        return Paused(PauseCause.ACCESS, f"the API refuses this account access{said}")
    if error.status in (503, 529) or error.kind == "overloaded":
        return Paused(PauseCause.OVERLOADED, "the API is overloaded")
    return None


def ending_of(stream: Stream, ended: Exit, limit: float, seconds: float) -> tuple[Ending, str]:
    """`ended.stderr` has been redacted."""
    result, api = stream.result, stream.api
    if api.error and api.error.kind == REFUSAL:
        return Ending.REFUSED, f"refused: {one_line(api.error.message)}"
    if api.error and api.error.kind == TOO_MUCH_OUTPUT:
        return Ending.OUT_OF_OUTPUT, "out of output tokens: a reply was longer than the model can write"
    if api.fallback:
        return Ending.OTHER_MODEL, f"another model took over: {one_line(api.fallback.message)}"
    if api.subagent_failure:
        return Ending.API, f"the API failed a subagent: {one_line(api.subagent_failure.message)}"
    if stream.sandbox_failure:
        said = one_line(stream.sandbox_failure)
        return Ending.SETUP, f"the sandbox did not start (try --no-sandbox): {said}"
    if ended.timed_out and not stream.answered:
        if not stream.init:
            return Ending.CRASH, "Claude Code did not start in time"
        if api.error:
            return Ending.API, f"time ran out while the API was retrying ({api.error.kind})"
        if api.seconds_lost() >= long_silence(limit):
            return Ending.API, "time ran out after the API had been silent for long"
        return Ending.OUT_OF_TIME, f"out of time after {seconds:g} s"
    if result.get("subtype") == "error_max_turns":
        return Ending.OUT_OF_TURNS, "out of turns"
    if result.get("terminal_reason") in ("prompt_too_long", "blocking_limit", "rapid_refill_breaker"):
        return Ending.OUT_OF_CONTEXT, "out of context: the conversation grew too long for the model"
    if api.error or result.get("terminal_reason") == "api_error":
        said = str(result.get("result") or (api.error and api.error.kind))
        return Ending.API, f"the API failed: {one_line(said)}"
    if stream.answered and (ended.code == 0 or ended.timed_out):
        return Ending.COMPLETED, ""
    said = one_line(ended.stderr) or result.get("subtype") or "no result"
    return Ending.CRASH, f"Claude Code ended early (exit {ended.code}): {said}"
