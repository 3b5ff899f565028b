"""Asking a model for the request that a developer would have typed. It is never shown the fix."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Optional

from rashomon.markdown import fenced
from rashomon.mining.commits import PastChange
from rashomon.mining.rejections import Reason
from rashomon.mining.request_checks import RequestChecks
from rashomon.runner.agent.call import paid
from rashomon.runner.agent.plain_call import CallRole, NoAnswer, plain_response, structured_reply
from rashomon.runner.session import Session
from rashomon.workspace.git import Git

_TRIES = 2
_LONGEST_MESSAGE = 8_000
_LONGEST_DIFF = 60_000
_LONGEST_FIXTURE_DIFF = 4_000
_SCHEMA = {
    "type": "object",
    "properties": {"request": {"type": "string"}, "why_not": {"type": "string"}},
    "required": ["request"],
}
WRITER = CallRole("writer", "task-writer", _SCHEMA)


@dataclass(frozen=True)
class Draft:
    request: str
    reason: Optional[Reason] = None  # why it cannot be used
    detail: str = ""  # for the user, so it may quote the fix

    @property
    def log(self) -> str:
        return f"{self.detail}\n\n{self.request}\n"


def writer_input(git: Git, change: PastChange, checks: RequestChecks) -> str:
    def diff(path: str) -> str:
        patch = git("diff-tree", "-p", "-U8", "--no-renames", change.parent, change.commit, "--", path)
        text = patch.decode("utf-8", "replace")
        return text if path in change.tests else _cut(text, _LONGEST_FIXTURE_DIFF)

    tests_first = sorted(change.hidden, key=lambda path: path not in change.tests)
    return "\n\n".join(
        [
            "## Commit message",
            fenced(_cut(change.message, _LONGEST_MESSAGE)),
            "## Tests",
            fenced(_cut("".join(map(diff, tests_first)), _LONGEST_DIFF), "diff"),
            "## New names",
            ", ".join(checks.new_names) or "None found.",
        ]
    )


def write_request(session: Session, material: str, checks: RequestChecks) -> Draft:
    prompt = material
    for _ in range(_TRIES):
        draft = paid(session, partial(_ask, session, session.redact(prompt)))
        if draft.request:
            draft = checked(draft.request, checks)
            prompt = f"{material}\n\n## Earlier draft\n\n{fenced(draft.request)}\n\n{_advice(draft, checks)}"
        if draft.reason in (None, Reason.NO_REQUEST):
            break
    return draft


def checked(request: str, checks: RequestChecks) -> Draft:
    if quoted := checks.quoted_lines(request):
        return Draft(request, Reason.QUOTES_FIX, f"It quotes the fix: {quoted[0]}")
    if missing := checks.missing_names(request):
        return Draft(request, Reason.OMITS_NAMES, f"It omits {', '.join(missing)}")
    return Draft(request)


def _advice(draft: Draft, checks: RequestChecks) -> str:
    """Which line matched is not said, since that would show the writer a piece of the fix."""
    if draft.reason is Reason.QUOTES_FIX:
        return "It contains a line of the solution. Say the same in words, with no code but names."
    return f"It lacks these new names: {', '.join(checks.missing_names(draft.request))}."


def _ask(session: Session, prompt: str, allowance: float | None) -> Draft:
    try:
        reply = structured_reply(plain_response(session, WRITER, prompt, allowance))
    except NoAnswer as error:
        return Draft("", Reason.WRITER_FAILED, str(error))
    request = str(reply.get("request", "")).strip()
    return Draft(request) if request else Draft("", Reason.NO_REQUEST, str(reply.get("why_not", "")))


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}\n[cut]\n"
