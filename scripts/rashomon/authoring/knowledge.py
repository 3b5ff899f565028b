"""The knowledge base's contents and the rules that change them.

Entries stay the mappings that the file held, so that fields we don't know survive.
"""

from __future__ import annotations

import difflib
import math
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from rashomon.errors import UserError
from rashomon.instructions.documents import TEXT, validate

MOST_ENTRIES = 20
FIRST_CONFIDENCE = 0.5


class KnowledgeSection(str, Enum):
    """The value is the key under which the file lists such entries."""

    PATTERN = "patterns"
    ANTI_PATTERN = "anti_patterns"

    @property
    def advice_field(self) -> str:
        return "improvement" if self is KnowledgeSection.PATTERN else "why_bad"


class Feedback(Enum):
    """The value is the change of confidence. One harm outweighs one help."""

    HELPED = 0.1
    NO_EFFECT = 0.0
    HURT = -0.2


_COUNT = {"type": "integer", "minimum": 0}
_RANK = {"confidence": {"type": "number", "minimum": 0, "maximum": 1}, "times_applied": _COUNT}
# A stored entry is held only to what the rules below depend on.
_ENTRIES = {
    "type": ["array", "null"],
    "items": {"type": "object", "required": ["name", "confidence"], "properties": {"name": TEXT, **_RANK}},
}
_METADATA = {"total_comparisons": _COUNT, "max_entries": {"type": "integer", "minimum": 1}}
_SECTIONS = {
    **{kind.value: _ENTRIES for kind in KnowledgeSection},
    "metadata": {"type": ["object", "null"], "properties": _METADATA},
}


@dataclass(frozen=True)
class KnowledgeEntry:
    kind: KnowledgeSection
    fields: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.fields["name"])

    @property
    def confidence(self) -> float:
        return float(self.fields["confidence"])

    @property
    def times_applied(self) -> int:
        return int(self.fields.get("times_applied", 0))


@dataclass(frozen=True)
class Knowledge:
    entries: tuple[KnowledgeEntry, ...]
    metadata: dict[str, Any]
    document: dict[str, Any]  # as it was read

    @property
    def capacity(self) -> int:
        return int(self.metadata.get("max_entries", MOST_ENTRIES))

    def matches(self, name: str) -> list[KnowledgeEntry]:
        """Letter case and spacing don't make another name, but an exact spelling comes first."""
        alike = [entry for entry in self.entries if entry.name.casefold().split() == name.casefold().split()]
        return sorted(alike, key=lambda entry: entry.name != name)

    def entry(self, name: str) -> KnowledgeEntry:
        if found := self.matches(name):
            return found[0]
        close = difflib.get_close_matches(name, [entry.name for entry in self.entries], 1)
        remedy = f"Did you mean {close[0]!r}?" if close else "See `rashomon knowledge list`."
        raise UserError(f"The knowledge base has no entry named {name!r}. {remedy}")

    def without(self, leaving: list[KnowledgeEntry]) -> Knowledge:
        return replace(self, entries=tuple(e for e in self.entries if all(e is not gone for gone in leaving)))


def parse_knowledge(document: Any, source: str) -> Knowledge:
    document = {} if document is None else document
    validate(document, {"type": "object", "properties": _SECTIONS}, source)
    for key in document:
        section = str(key).lower().replace("-", "_").replace(" ", "_")
        if section in _SECTIONS and section not in document:
            raise UserError(f"{source}: the key {key!r} should be {section!r}.")
    if document and _SECTIONS.keys().isdisjoint(document):
        raise UserError(f"{source} has none of the keys {', '.join(_SECTIONS)}.")
    entries = [
        _entry(kind, fields, source) for kind in KnowledgeSection for fields in document.get(kind.value) or ()
    ]
    return Knowledge(tuple(entries), document.get("metadata") or {}, document)


def parse_entry(fields: Any, source: str) -> KnowledgeEntry:
    """A new entry, which must be complete."""
    validate(fields, {"type": "object"}, source)
    kinds = [kind for kind in KnowledgeSection if kind.advice_field in fields]
    if len(kinds) != 1:
        raise UserError(
            f"{source}: give one entry, with either `improvement` or, for an anti-pattern, `why_bad`."
        )
    texts = dict.fromkeys(["name", "what_to_look_for", kinds[0].advice_field, "learned_from"], TEXT)
    validate(fields, {"required": list(texts), "properties": {**texts, **_RANK}}, source)
    defaults = {"confidence": FIRST_CONFIDENCE, "times_applied": 0}
    missing = {key: value for key, value in defaults.items() if key not in fields}
    return _entry(kinds[0], {**fields, "name": " ".join(fields["name"].split()), **missing}, source)


def _entry(kind: KnowledgeSection, fields: dict[str, Any], source: str) -> KnowledgeEntry:
    if math.isnan(fields["confidence"]):  # NaN passes any minimum and maximum
        raise UserError(f"{source}: the confidence of {fields['name']!r} is not a number from 0 to 1.")
    return KnowledgeEntry(kind, fields)


def to_document(knowledge: Knowledge, now: str) -> dict[str, Any]:
    lists = {
        kind.value: [entry.fields for entry in knowledge.entries if entry.kind is kind]
        for kind in KnowledgeSection
    }
    metadata = {
        **knowledge.metadata,
        "last_updated": now,
        "total_comparisons": knowledge.metadata.get("total_comparisons", 0),
        **{f"{key}_count": len(entries) for key, entries in lists.items()},
        "max_entries": knowledge.capacity,
    }
    return {**knowledge.document, **lists, "metadata": metadata}


def with_entry(knowledge: Knowledge, new: KnowledgeEntry) -> tuple[Knowledge, list[KnowledgeEntry]]:
    """Also returns the entries that had to leave, which may include the new one."""
    if twins := knowledge.matches(new.name):
        raise UserError(
            f"There is already an entry named {twins[0].name!r}. Give it `feedback`, or `remove` it first."
        )
    entries = (*knowledge.entries, new)
    # Age decides nothing: the newcomer displaces no equal, and other ties go by name, not by position.
    ranked = sorted(entries, key=lambda e: (e.confidence, e.times_applied, e is not new, e.name))
    leaving = ranked[: max(0, len(entries) - knowledge.capacity)]
    return replace(knowledge, entries=entries).without(leaving), leaving


def with_feedback(knowledge: Knowledge, name: str, feedback: Feedback) -> Knowledge:
    old = knowledge.entry(name)
    confidence = round(min(1.0, max(0.0, old.confidence + feedback.value)), 6)
    new = KnowledgeEntry(
        old.kind, {**old.fields, "confidence": confidence, "times_applied": old.times_applied + 1}
    )
    return replace(knowledge, entries=tuple(new if entry is old else entry for entry in knowledge.entries))


def with_comparison(knowledge: Knowledge, run: str) -> Knowledge:
    """Count the run once, however many changes in a row it leads to."""
    if not run or run == knowledge.metadata.get("last_comparison"):
        return knowledge
    total = knowledge.metadata.get("total_comparisons", 0) + 1
    return replace(
        knowledge, metadata={**knowledge.metadata, "total_comparisons": total, "last_comparison": run}
    )
