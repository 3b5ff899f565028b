"""How a state looks: always a sign or a word as well as a colour."""

from __future__ import annotations

from collections.abc import Sequence

from rashomon.model.pair import Basis, Outcome, Pair
from rashomon.report.html.markup import Html, tag
from rashomon.report.sentences.rows import outcome

_SIGNS = {"good": "✓", "bad": "✕", "warn": "!", "even": "=", "void": "?"}
PASS_TONES = {True: "good", False: "bad", None: "void"}
_TONES = {Outcome.WIN: "good", Outcome.LOSS: "bad", Outcome.TIE: "even"}


def sign(tone: str, glyph: str = "") -> Html:
    return tag(f"span.sign.{tone}", glyph or _SIGNS[tone], aria_hidden="true")


def badge(tone: str, word: str, glyph: str = "") -> Html:
    return tag(f"span.badge.{tone}", sign(tone, glyph), word)


def pair_badge(pair: Pair) -> Html:
    tone, glyph = _look(pair)
    return badge(tone, outcome(pair), glyph)


def pair_link(pair: Pair, number: int) -> Html:
    name = f"Pair {number}: {outcome(pair)}"
    return tag("a.mark", sign(*_look(pair)), href=f"#{pair.plan.id}", title=name, aria_label=name)


def pair_key(pairs: Sequence[Pair]) -> Html:
    kinds = {outcome(pair): pair for pair in sorted(pairs, key=lambda p: list(Outcome).index(p.outcome))}
    return tag("p.key", map(pair_badge, kinds.values()), tag("span.hint", "A mark opens its pair."))


def _look(pair: Pair) -> tuple[str, str]:
    if pair.basis in (Basis.SWAYED, Basis.DISPUTED):
        return "warn", "≈" if pair.basis is Basis.SWAYED else "≠"
    glyph = {Outcome.INVALID: "!", Outcome.PENDING: "…"}.get(pair.outcome, "")
    return _TONES.get(pair.outcome, "void"), glyph
