"""Improve's section: the claim, the proposal, and the failure that each edit mended."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from rashomon.improve.edits import Edit
from rashomon.improve.failures import Reading
from rashomon.improve.learning import Attempt, current_arm, learning_tasks
from rashomon.improve.patch import PATCH, proposal_patch
from rashomon.improve.statements import statement
from rashomon.improve.study import AGAINST_NONE, Improve, ImproveConclusion, Status, pairs_against_none
from rashomon.model.arm import Arm
from rashomon.model.manifest import Manifest
from rashomon.model.steps import PairPlan
from rashomon.report.arm_diff import changes
from rashomon.report.blocks import Block, Shape
from rashomon.report.privacy import is_private
from rashomon.report.section import Section, Statement
from rashomon.subjects.pages import pages_of
from rashomon.terminal_text import counted, last_words, listed, one_line
from rashomon.verdict.effect import tally

_MOST_EDITS = 20  # the JSON has them all


class ImproveSection(Section):
    study_type = Improve
    found: ImproveConclusion
    title = "Improve"
    headline_stands_alone = True
    unfinished_headline = "Improving is not finished"
    search_title = "Against no instruction"
    about_the_search = (
        "These pairs are a first look at the proposal beside no instruction. They are not part of the claim."
    )

    @staticmethod
    def plan_lines(manifest: Manifest) -> list[str]:
        split = _split(manifest)
        return [
            f"Learns from {counted(len(split['learn']), 'task')}: {one_line(listed(split['learn']))}.",
            f"Holds out {counted(len(split['held_out']), 'task')}: {one_line(listed(split['held_out']))}.",
            "It writes a patch, and edits none of your files.",
        ]

    @staticmethod
    def plan_json(manifest: Manifest) -> dict[str, Any]:
        return {"split": _split(manifest)}

    @property
    def _proposal(self) -> Arm | None:
        pairs = self.summary.pairs
        return self.summary.run.arm(pairs[0].plan.candidate_arm) if pairs else None

    def finished_statement(self) -> Statement:
        return statement(self.summary, self.found)

    def success(self) -> bool | None:
        return True if self.found.status is Status.CONFIRMED else None

    def compared(self) -> str:
        return "with edits learnt from failed trials" if self.summary.pairs else ""

    def arms(self) -> tuple[Arm, Arm]:
        manifest = self.summary.manifest
        current = current_arm(manifest)
        label = "the current version" if manifest.revision else current.label
        return replace(current, label=label), self._proposal or replace(current, label="no proposal")

    def facts(self) -> list[tuple[str, str]]:
        learning = self.found.learning
        failed = sum(bool(reading.failures) for reading in learning.tried.values())
        learnt = f"the agent failed {failed} of {counted(len(learning.tried), 'task')}"
        if learning.attempts:
            learnt += f"; a model wrote edits for those, which mended {len(learning.kept)}"
        held_out = f"{listed(self.summary.manifest.suite.held_out)}: kept apart, to test a proposal on"
        return [("Learning", learnt), ("Held out", held_out), *super().facts()]

    def caveats(self) -> list[str]:
        tried, proposal = self.found.learning.tried, self._proposal
        lines = [f"{task} taught nothing: {r.unmeasured}" for task, r in tried.items() if r.unmeasured]
        if proposal and not Improve(self.summary.manifest).is_made_of(proposal, self.found.merged):
            lines.append(
                "The record of the learning has changed since the proposal was made, so the listed edits "
                "do not add up to it. The diff and the patch are what was tested."
            )
        return lines

    def blocks(self) -> list[Block]:
        title = "The proposal" if self.success() else "The proposal, not shown to be better"
        changed = changes(self.summary) if self.summary.pairs else []
        quotes = [Block(Shape.DIFF, "".join(change.diff()), f"{title}: {change.name}") for change in changed]
        by_edit: dict[tuple[str, str], list[Attempt]] = {}
        for attempt in sorted(self.found.learning.attempts, key=lambda attempt: not attempt.kept):
            lesson = attempt.edit.lesson if attempt.edit else ""
            by_edit.setdefault((self._fate(attempt), lesson), []).append(attempt)
        for number, ((fate, _), attempts) in enumerate(list(by_edit.items())[:_MOST_EDITS], 1):
            lines = [*self._change(attempts[0].edit), *(line for a in attempts for line in _trials(a))]
            quotes.append(Block(Shape.WORDS, "\n".join(lines), f"Edit {number}: {fate}"))
        return [*super().blocks(), *quotes]

    def _fate(self, attempt: Attempt) -> str:
        if not attempt.kept:
            return "refused untried" if attempt.after is None else "dropped, as it did not mend its task"
        return "kept" if self._is_merged(attempt) else "left out, as it overlaps another"

    def _is_merged(self, attempt: Attempt) -> bool:
        lessons = [edit.lesson for edit in self.found.merged]
        return attempt.kept and attempt.edit is not None and attempt.edit.lesson in lessons

    def _quotable(self, edit: Edit) -> Edit:
        """No report shows the content of a file that Git ignores."""
        candidate = self.summary.manifest.candidate
        private = any(is_private(candidate.named_files[name]) for name in pages_of(candidate))
        return Edit("", "(not shown, since Git ignores the file)", edit.why) if private else edit

    def _change(self, edit: Edit | None) -> Iterator[str]:
        if not edit:
            return
        edit = self._quotable(edit)
        if not edit.only_adds:
            yield f"Removes: {one_line(edit.old, 400)}"
        if added := edit.new.removeprefix(edit.old) if edit.only_adds else edit.new:
            yield f"Adds: {one_line(added, 400)}"
        yield f"Why: {one_line(edit.why, 400)}"

    def taken_out(self, plan: PairPlan) -> str:
        return "The baseline has no instruction" if plan.stage == AGAINST_NONE else ""

    def json(self) -> dict[str, Any]:
        found, summary = self.found, self.summary
        proposal = {"patch": str(summary.run.path / PATCH), "confirmed": found.status is Status.CONFIRMED}
        looked = tally(pairs_against_none(summary.done))
        attempts = [self._attempt_json(attempt) for attempt in found.learning.attempts]
        return {
            **super().json(),
            "headline": self.statement().headline,
            "status": found.status.value,
            "split": _split(summary.manifest),
            "edits": [attempt for attempt in attempts if attempt["kept"]],
            "discarded_edits": [attempt for attempt in attempts if not attempt["kept"]],
            "proposal": proposal if summary.pairs else None,
            "against_none": found.against_none and {"effect": found.against_none.value, **looked._asdict()},
        }

    def _attempt_json(self, attempt: Attempt) -> dict[str, Any]:
        return {
            "task": attempt.task.id,
            **(asdict(self._quotable(attempt.edit)) if attempt.edit else {}),
            "kept": attempt.kept,
            "merged": self._is_merged(attempt),
            "before": [asdict(failure) for failure in attempt.before.failures],
            "after": attempt.outcome,
        }

    def files(self) -> dict[str, bytes]:
        proposal = self._proposal
        return {PATCH: proposal_patch(self.summary.manifest, proposal)} if proposal else {}


def _split(manifest: Manifest) -> dict[str, list[str]]:
    return {
        "learn": [task.id for task in learning_tasks(manifest)],
        "held_out": list(manifest.suite.held_out),
    }


def _trials(attempt: Attempt) -> list[str]:
    after = _failures(attempt.after) if attempt.after and attempt.after.failures else attempt.outcome
    return [
        f"Task {attempt.task.id}",
        f"  Before: {_failures(attempt.before)}",
        f"  After: {one_line(after, 400)}",
    ]


def _failures(reading: Reading) -> str:
    """The end of a check's output is where the failure stands."""
    first, *more = reading.failures
    others = f" (and {counted(len(more), 'more check')})" if more else ""
    asked = f" ({one_line(first.asked, 120)})" if first.asked else ""
    return f"{first.check}{asked} failed: {last_words(first.output) or 'no output'}{others}"
