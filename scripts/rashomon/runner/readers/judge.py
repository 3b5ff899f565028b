"""Asking the blind judge about a pair, in one order."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from rashomon.model.pair import Pair
from rashomon.model.trial import Classification, Judgment, Side
from rashomon.runner.agent.call import paid
from rashomon.runner.agent.plain_call import CallRole, NoAnswer, plain_response, structured_reply
from rashomon.runner.readers.judge_input import JudgeInput, judge_input
from rashomon.runner.session import Session
from rashomon.store.pairs import work_digest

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
_JUDGE = CallRole("judge", "skill-eval-reporter", _SCHEMA)


def judge(session: Session, pair: Pair, first: Side) -> None:
    shown = judge_input(session.run, session.manifest, pair.plan, first)

    def once(allowance: float | None) -> Judgment:
        with session.showing(f"{pair.plan.id} {pair.plan.task}: judge, {first.value} first"):
            return _ask(session, shown, first, allowance)

    judgment = paid(session, once)
    if not judgment.usable:
        judgment = paid(session, once)
    judgment = replace(judgment, about=work_digest(pair), could_know_side=shown.names_one_side)
    session.run.write_judgment(pair.plan, judgment, session.manifest.judging)


def _ask(session: Session, shown: JudgeInput, first: Side, allowance: float | None) -> Judgment:
    response = plain_response(session, _JUDGE, shown.prompt, allowance, shown.attachments)
    try:
        judgment = _parse(structured_reply(response), first)
    except NoAnswer as error:
        return Judgment(first, reason=str(error))
    if shown.attachments and response.stream.api.refused_input:
        return Judgment(
            first, reason="the API refused a picture or PDF, so the judge did not see all the work"
        )
    return replace(judgment, model=str(response.stream.init.get("model", "")))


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
