"""The audit's section."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rashomon.audit.item_table import item_json, item_table, of_each_kind
from rashomon.audit.patch import PATCH, audit_patch
from rashomon.audit.plan import free_part_json, free_part_text, reach
from rashomon.audit.screening import ItemVerdict
from rashomon.audit.state import AuditState, AuditStatus
from rashomon.audit.statements import STATEMENTS
from rashomon.audit.study import Audit, AuditConclusion
from rashomon.model.arm import Arm
from rashomon.model.item import ItemKind, tokens
from rashomon.model.manifest import Manifest
from rashomon.model.pair import Outcome
from rashomon.model.steps import PairPlan
from rashomon.model.trial import Side
from rashomon.report.blocks import Block
from rashomon.report.section import Section, Statement
from rashomon.report.sentences.caveats import evidence_caveats
from rashomon.report.sentences.follow_up import resume_command
from rashomon.report.sentences.qualifiers import time_limit
from rashomon.report.sentences.sizes import size_facts
from rashomon.report.sentences.wording import record
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, listed

_RISKS = {  # of removing an item that showed no sign of help
    ItemKind.SKILL: "A skill that loaded can still hold a rule against something that no task tries.",
    ItemKind.SECTION: "A rule that was followed unasked may be needed now and then, or by another model.",
}


class AuditSection(Section):
    study_type = Audit
    found: AuditConclusion
    title = "Audit"
    headline_stands_alone = True
    unfinished_headline = "The audit is not finished"
    expects_a_load = False
    uses_the_plain_test = False  # its two tries share one error rate, so each has a higher threshold
    about_the_search = (
        "These pairs shaped the proposal, and are no evidence for it. Each names what its two sides lacked."
    )

    @property
    def _has_patch(self) -> bool:
        return self.summary.finished and bool(self.found.state.remove)

    @staticmethod
    def plan_lines(manifest: Manifest) -> list[str]:
        return ["", free_part_text(manifest.items), "", *(f"- {line}" for line in reach(manifest)), ""]

    @staticmethod
    def plan_json(manifest: Manifest) -> dict[str, Any]:
        return {**free_part_json(manifest.items), "reach": list(reach(manifest))}

    def finished_statement(self) -> Statement:
        said = STATEMENTS[self.found.state.status](self.summary, self.found.state)
        if not self.summary.verdict.rests_on_time_outs:
            return said
        decided = Outcome.WIN if self.found.state.status is AuditStatus.CONFIRMED else Outcome.LOSS
        why, step = time_limit(self.summary, decided)
        return Statement(
            f"{said.headline}, within the time limit", f"{said.reason} {why}", f"{step} {said.next_step}"
        )

    def success(self) -> bool | None:
        settled = (AuditStatus.CONFIRMED, AuditStatus.NOTHING_TO_REMOVE)
        return True if self.found.state.status in settled else None

    def compared(self) -> str:
        return f"({of_each_kind(self.summary.manifest.items)})"

    def arms(self) -> tuple[Arm, Arm]:
        summary = self.summary
        smaller = summary.study.arm(summary.pairs[0].plan, Side.CANDIDATE) if summary.pairs else None
        return summary.manifest.baseline, replace(
            smaller or summary.manifest.candidate, label="the smaller set"
        )

    def taken_out(self, plan: PairPlan) -> str:
        sentences = []
        for side in Side:
            gone = set(plan.removed_from(side))
            if names := [item.name for item in self.summary.manifest.items if item.span in gone]:
                sentences.append(f"The {side.value} lacks {listed(names, 8)}.")
        return " ".join(sentences)

    def blocks(self) -> list[Block]:
        return [item_table(self.found.state)]

    def facts(self) -> list[tuple[str, str]]:
        summary, state = self.summary, self.found.state
        searched = counted(len(state.search.sound), "pair")
        rows = [("Search", f"{searched}, with each item given to one side by a coin")]
        if probes := state.search.rules.probes:
            rows.append(("Probes", f"{counted(len(probes), 'task')} that a model wrote for the items' rules"))
        if summary.tally.pairs:
            tested = f"the smaller set (candidate) against the full one (baseline): {record(summary.tally)}"
            rows += [("Test", tested), *size_facts(summary)]
        if state.remove:
            before = sum(item.always_sent for item in summary.manifest.items)
            saved = sum(item.always_sent for item in state.remove)
            rows.append(
                ("Removed", f"about {tokens(saved):,} of the {tokens(before):,} tokens in every request")
            )
        return rows

    def caveats(self) -> list[str]:
        lines = list(_caveats(self.summary, self.found.state)) if self.summary.finished else []
        if withdrawn := [item.name for item in self.found.state.withdrawn]:
            lines.append(
                f"An earlier proposal removed {listed(withdrawn, 10)}, which must stay. "
                "Its pairs do not count for any other proposal."
            )
        return lines

    def json(self) -> dict[str, Any]:
        state, manifest = self.found.state, self.summary.manifest
        return {
            **super().json(),
            "headline": self.statement().headline,
            "status": state.status.value,
            "items": [item_json(state, item) for item in manifest.items],
            "proposal": {
                "remove": [item.name for item in state.remove],
                "patch": str(self.summary.run.path / PATCH) if self._has_patch else None,
                "apply_in": manifest.source,
                "confirmed": state.status is AuditStatus.CONFIRMED,
            },
        }

    def files(self) -> dict[str, bytes]:
        if self._has_patch:
            return {PATCH: audit_patch(self.summary.manifest, self.found.state.remove)}
        return {PATCH: b""} if (self.summary.run.path / PATCH).exists() else {}  # a proposal was withdrawn


def _caveats(summary: Summary, state: AuditState) -> Iterator[str]:
    items, verdicts = summary.manifest.items, state.search.verdicts
    search, keep = state.search, resume_command(summary, "--keep-item", "NAME")
    idle = {item.kind for item in state.remove if verdicts[item.name] is ItemVerdict.NO_SIGN}
    if any(verdicts[i.name] is ItemVerdict.NO_SIGN and search.rules_of(i) for i in items):
        yield (
            "“no-sign” says only that the pairs showed neither help nor harm. An item's rules are counted "
            "apart, so such an item stays if the agent needs one of them."
        )
    if risks := [risk for kind, risk in _RISKS.items() if kind in idle]:
        yield f"{' '.join(risks)} Read what would go. {keep} keeps an item and retests the rest."
    followed = [item.name for item in search.harmful_but_needed]
    if followed and state.status is not AuditStatus.NOTHING_TO_REMOVE:  # whose headline says so
        yield (
            f"The work was worse with {listed(followed)}, yet the agent needs a rule there. Delete that rule "
            "if you do not want it, or find the harmful paragraph with `rashomon blame`."
        )
    if unread := [item.name for item in items if item.name in search.rules.unread]:
        yield f"These could not be checked for guards, so they stay: {listed(unread, 10)}."
    if named := _still_named(summary, state):
        yield f"Text that stays still names {listed(named)}. Edit it too, if you apply the patch."
    if any(verdicts[item.name] is ItemVerdict.NO_SIGN and state.search.hints_at_help(item) for item in items):
        yield "An item that may help stays, though its record falls short of `helps`."
    if untested := [i.name for i in search.varied if verdicts[i.name] is ItemVerdict.UNTESTED]:
        yield f"No trial is known to have exercised these, so they stay: {listed(untested, 10)}."
    if state.put_back:
        names = listed([item.name for item in items if item in state.put_back], 10)
        yield f"A first proposal lost a task, so these were put back: {names}. Some may give the same help."
    if any(item.no_room for item in items):
        yield (
            "The skill list has no room for every description. It has more in the search, where a side has "
            "half of the skills, and in a smaller set, so a skill may load there that does not today."
        )
    untried = set(summary.conclusion.tasks) - {pair.plan.task for pair in search.sound}
    if untried and search.pairs:
        yield f"The search has no sound pair on {listed(sorted(untried))}."
    if summary.tally.pairs:
        yield from evidence_caveats(summary)


def _still_named(summary: Summary, state: AuditState) -> list[str]:
    """The removed skills that the smaller set calls, or whose folder it points to."""
    plan = PairPlan(0, 0, "", removed=tuple(item.span for item in state.remove))
    text = "\n".join(file.text for file in summary.study.arm(plan, Side.CANDIDATE).files)
    skills = {
        item.name: re.escape(item.folder.rpartition("/")[2])
        for item in state.remove
        if item.kind is ItemKind.SKILL
    }
    return [
        name for name, short in skills.items() if re.search(rf"[/:`]{short}(?![\w-])|\b{short} skill", text)
    ]
