"""Blame's section."""

from __future__ import annotations

import shlex
from collections import Counter
from dataclasses import asdict, replace
from typing import Any

from rashomon.report.section import Section, Statement
from rashomon.report.wording import place, record
from rashomon.scoring.trial import Side
from rashomon.store.arm import Arm
from rashomon.studies.blame import BlameConclusion
from rashomon.studies.blame_search import BlameState, Status
from rashomon.studies.patch import PATCH, patch_place, removal_patch, span_text
from rashomon.studies.summary import Summary
from rashomon.terminal_text import one_line


class BlameSection(Section):
    about_the_search = (
        "These pairs look for a suspect and are no evidence. A win means that removing the lines helped."
    )

    @property
    def _state(self) -> BlameState:
        assert isinstance(self.summary.conclusion, BlameConclusion)
        return self.summary.conclusion.state

    def title(self) -> str:
        return "Blame"

    def finished_statement(self) -> Statement:
        return _statement(self.summary, self._state)

    def success(self) -> bool | None:
        return True if self._state.culprit else None

    def compared(self) -> str:
        return f"with lines taken out, {super().compared()}"

    def arms(self) -> tuple[Arm, Arm]:
        summary, manifest = self.summary, self.summary.manifest
        if not summary.pairs:
            return manifest.baseline, replace(manifest.candidate, label="the skill with lines taken out")
        plan = summary.pairs[0].plan
        label = f"the skill without {place(plan.removed[0])}"
        return manifest.baseline, replace(summary.study.arm(plan, Side.CANDIDATE), label=label)

    def facts(self) -> list[tuple[str, str]]:
        compared = ("Compared", "the baseline is the skill as it is; the candidate lacks the suspect lines")
        return [compared, *super().facts()] if self.summary.tally.pairs else []

    def excerpts(self) -> list[tuple[str, str]]:
        span = self._state.culprit
        return [(f"The culprit: {place(span)}", span_text(self.summary.manifest, span))] if span else []

    def json(self) -> dict[str, Any]:
        span = self._state.culprit
        return {
            **super().json(),
            "status": self._state.status.value,
            "culprit": {**asdict(span), "text": span_text(self.summary.manifest, span)} if span else None,
            "patch": str(self.summary.run.path / PATCH) if span else None,
        }

    def files(self) -> dict[str, bytes]:
        span = self._state.culprit
        return {PATCH: removal_patch(self.summary.manifest, span)} if span else {}


def _statement(summary: Summary, state: BlameState) -> Statement:
    if state.culprit:
        folder, _ = patch_place(summary.manifest, state.culprit)
        patch = shlex.quote(str(summary.run.path / PATCH))
        return Statement(
            "Culprit found",
            f"Without {place(state.culprit)}, the skill won {summary.tally.wins} of {summary.tally.pairs} "
            f"fresh pairs on the task {state.task}.",
            f"Rewrite those lines, or remove them with `git apply {patch}` in {folder}. "
            "Then evaluate the skill on all its tasks.",
        )
    several = "Look for rules that say the same thing twice, and evaluate a version without them."
    if state.status is Status.NOT_REPRODUCED:
        reason = (
            "The harm did not reproduce: the skill did not repeatedly do worse than with its text removed."
        )
        return Statement("No culprit", reason, "Check that the harm is real with `rashomon skill --confirm`.")
    if state.status is Status.NO_SINGLE_CULPRIT:
        return Statement(
            "No culprit", f"The harm shows on {state.task}, but no single removal mends it.", several
        )
    if state.suspect:
        reason = f"No single removal was confirmed: the best suspect ended with {record(summary.tally)}."
        return Statement("No culprit", reason, several)
    why = Counter(pair.detail for pair in summary.all_pairs if not pair.valid).most_common(1)[0][0]
    return Statement(
        "No culprit", f"Too many pairs were invalid ({one_line(why)}).", "Mend that and run it again."
    )
