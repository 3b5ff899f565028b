"""Asking the blind judge about a pair, in one order."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from rashomon.authoring.frontmatter import parse_front_matter
from rashomon.errors import UserError
from rashomon.files import read_text
from rashomon.runner.blinding import judge_prompt
from rashomon.runner.claude_call import Request, ask, paid
from rashomon.runner.session import Session
from rashomon.scoring.pair import Pair
from rashomon.scoring.trial import Classification, Judgment, Side
from rashomon.store.pairs import work_digest

_JUDGE_SECONDS = 300.0
_WINNERS = ("A", "B", "tie")
_SCHEMA = {
    "type": "object",
    "properties": {
        "reason": {"type": "string"},
        "classification": {"type": "string", "enum": [kind.value for kind in Classification]},
        "winner": {"type": "string", "enum": _WINNERS},
        "facts_to_verify": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["reason", "classification", "winner"],
}


@cache
def system_prompt() -> str:
    package = Path(__file__).resolve().parent.parent
    # A wheel carries the agent's file inside the package; a clone or a plugin has it at the top.
    for home in (package, package.parent.parent):
        if (path := home / "agents" / "skill-eval-reporter.md").is_file():
            return parse_front_matter(read_text(path)).body.strip()
    raise UserError("agents/skill-eval-reporter.md, the judge's prompt, is missing. Install Rashomon again.")


def judge(session: Session, pair: Pair, first: Side) -> None:
    prompt = judge_prompt(session.run, session.manifest, pair.plan, first)

    def once(allowance: float | None) -> Judgment:
        with session.showing(f"{pair.plan.id} {pair.plan.task}: judge, {first.value} first"):
            return _ask(session, prompt, first, allowance)

    judgment = paid(session, once)
    if not judgment.usable:
        judgment = paid(session, once)
    session.run.write_judgment(
        pair.plan, replace(judgment, about=work_digest(pair)), session.manifest.judging
    )


def _ask(session: Session, prompt: str, first: Side, allowance: float | None) -> Judgment:
    settings = session.manifest.settings
    with session.temp_folder() as empty, session.temp_folder() as tmp:
        (tmp / "system.md").write_bytes(system_prompt().encode())
        flags = ["--safe-mode", "--tools", "", "--system-prompt-file", str(tmp / "system.md")]
        flags += ["--json-schema", json.dumps(_SCHEMA), "--max-turns=4"]
        # Otherwise "@/some/path" in an answer would pull that file in.
        own = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "TMPDIR": str(tmp), **session.marker(tmp)}
        seconds = min(_JUDGE_SECONDS, max(settings.timeout, 20.0))
        model = settings.judge_model or settings.model
        request = Request("judge", prompt, empty, flags, {**session.claude.env, **own}, seconds, model)
        response = ask(session, request, allowance)
    reply = response.stream.result.get("structured_output")
    if response.detail or not isinstance(reply, dict):
        return Judgment(first, reason=response.detail or "it replied in prose")
    return _parse(reply, first)


def _parse(reply: dict[str, Any], first: Side) -> Judgment:
    kinds = [kind.value for kind in Classification]
    if reply.get("winner") not in _WINNERS or reply.get("classification") not in kinds:
        return Judgment(first, reason="its winner or classification is not one of the choices")
    return Judgment(
        first,
        {"A": first, "B": first.other}.get(reply["winner"]),
        Classification(reply["classification"]),
        str(reply.get("reason", ""))[:10_000],
        tuple(str(fact)[:500] for fact in (reply.get("facts_to_verify") or ())[:10]),
    )
