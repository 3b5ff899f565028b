"""A call to the judge's model with no tools and nothing of the project's, answered in a given shape."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from rashomon.errors import UserError
from rashomon.files import read_text
from rashomon.instructions.frontmatter import parse_front_matter
from rashomon.runner.agent.call import Request, Response, ask
from rashomon.runner.session import Session

_MOST_SECONDS = 300.0


class NoAnswer(Exception):
    """The call failed, or its reply did not have the shape that was asked for."""


@dataclass(frozen=True)
class CallRole:
    purpose: str  # its name in the ledger of calls
    agent: str  # its system prompt is the body of agents/<agent>.md
    schema: Mapping[str, Any]


@cache
def agent_prompt(agent: str) -> str:
    package = Path(__file__).resolve().parents[2]
    # A wheel carries the agent's file inside the package; a clone or a plugin has it at the top.
    for home in (package, package.parent.parent):
        if (path := home / "agents" / f"{agent}.md").is_file():
            return parse_front_matter(read_text(path)).body.strip()
    raise UserError(f"The prompt agents/{agent}.md is missing. Install Rashomon again.")


def plain_response(
    session: Session,
    role: CallRole,
    prompt: str,
    allowance: float | None,
    attachments: Sequence[Mapping[str, Any]] = (),
) -> Response:
    with plain_request(session, role, prompt) as request:
        return ask(session, replace(request, attachments=attachments), allowance)


@contextmanager
def plain_request(
    session: Session, role: CallRole, prompt: str, tools: str = "", turns: int = 4
) -> Iterator[Request]:
    settings = session.manifest.settings
    model = settings.judge_model or settings.model
    with session.temp_folder() as empty, session.temp_folder() as tmp:
        (tmp / "system.md").write_bytes(agent_prompt(role.agent).encode())
        flags = ["--safe-mode", "--tools", tools, "--system-prompt-file", str(tmp / "system.md")]
        flags += ["--json-schema", json.dumps(role.schema), f"--max-turns={turns}"]
        # Otherwise "@/some/path" in the prompt would pull that file in.
        variables = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "TMPDIR": str(tmp), **session.marker(tmp)}
        seconds = min(_MOST_SECONDS, max(settings.timeout, 20.0))
        yield Request(role.purpose, prompt, empty, flags, {**session.claude.env, **variables}, seconds, model)


def structured_reply(response: Response) -> dict[str, Any]:
    reply = response.stream.result.get("structured_output")
    if response.detail or not isinstance(reply, dict):
        raise NoAnswer(response.detail or "it replied in prose")
    return reply
