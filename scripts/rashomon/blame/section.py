"""Blame's section."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from rashomon.blame.patch import PATCH, removal_patch, span_text
from rashomon.blame.search import BlameState, BlameStatus
from rashomon.blame.study import Blame, BlameConclusion
from rashomon.instructions.passages import lines_of
from rashomon.model.arm import Arm
from rashomon.model.manifest import Manifest
from rashomon.model.pair import Outcome
from rashomon.model.trial import Side
from rashomon.report.blocks import Block, Shape
from rashomon.report.section import Section, Statement
from rashomon.report.sentences.follow_up import (
    after_an_edit,
    apply_command,
    evaluation,
    resume_command,
)
from rashomon.report.sentences.qualifiers import commonest_failure, commonest_obstacle
from rashomon.report.sentences.wording import cited, record
from rashomon.studies.paragraphs import paragraphs
from rashomon.studies.patches import patch_target
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted

_MOST_PAGES, _MOST_LINES = 3, 150


class BlameSection(Section):
    study_type = Blame
    found: BlameConclusion
    title = "Blame"
    about_the_search = (
        "These pairs look for a suspect and are no evidence. A win means that removing the lines helped."
    )

    def finished_statement(self) -> Statement:
        return _statement(self.summary, self.found.state)

    def success(self) -> bool | None:
        return True if self.found.state.culprit else None

    def confirmed_badge(self) -> str:
        return "confirmed" if self.found.state.culprit else super().confirmed_badge()

    def compared(self) -> str:
        return f"with lines taken out, {super().compared()}"

    def arms(self) -> tuple[Arm, Arm]:
        summary, manifest = self.summary, self.summary.manifest
        if not summary.pairs:
            return manifest.baseline, replace(
                manifest.candidate, label=f"the {manifest.noun} with lines taken out"
            )
        plan = summary.pairs[0].plan
        label = f"the {manifest.noun} without {cited(plan.removed[0])}"
        return manifest.baseline, replace(summary.study.arm(plan, Side.CANDIDATE), label=label)

    def facts(self) -> list[tuple[str, str]]:
        noun = self.summary.manifest.noun
        compared = ("Compared", f"the baseline is the {noun} as it is; the candidate lacks the suspect lines")
        return [compared, *super().facts()] if self.summary.tally.pairs else []

    def blocks(self) -> list[Block]:
        return [*super().blocks(), *self._quotes()]

    def _quotes(self) -> Iterator[Block]:
        manifest, state = self.summary.manifest, self.found.state
        if span := state.culprit:
            yield Block(Shape.CULPRIT, span_text(manifest, span), f"The culprit: {cited(span)}")
        elif self.summary.finished:  # the reader has to look for the culprit, and needs the text
            if span := state.best_suspect:
                title = f"The best suspect, not confirmed: {cited(span)}"
                yield Block(Shape.CODE, span_text(manifest, span), title)
            for name, text in _pages(manifest):
                yield Block(Shape.CODE, text, f"The text that was searched: {name}")

    def json(self) -> dict[str, Any]:
        state, manifest = self.found.state, self.summary.manifest
        culprit, suspect = (
            span and {**asdict(span), "text": span_text(manifest, span)}
            for span in (state.culprit, state.best_suspect)
        )
        return {
            **super().json(),
            "status": state.status.value,
            "culprit": culprit,
            "suspect": suspect,
            "patch": str(self.summary.run.path / PATCH) if culprit else None,
        }

    def files(self) -> dict[str, bytes]:
        span = self.found.state.culprit
        return {PATCH: removal_patch(self.summary.manifest, span)} if span else {}


def _pages(manifest: Manifest) -> Iterator[tuple[str, str]]:
    """The first few, with line numbers."""
    names = dict.fromkeys(paragraph.span.file for paragraph in paragraphs(manifest.candidate))
    for name in [name for name in names if not manifest.candidate.named_files[name].ignored][:_MOST_PAGES]:
        lines = lines_of(manifest.candidate.named_files[name].text.removeprefix("\ufeff"))
        shown = [f"{number:>3}  {line}".rstrip() for number, line in enumerate(lines[:_MOST_LINES], 1)]
        more = [f"and {counted(len(lines) - len(shown), 'more line')}"] if len(lines) > len(shown) else []
        yield name, "\n".join([*shown, *more])


def _evaluation(manifest: Manifest, *changes: str) -> str:
    """A hunt that began with --run has that run's command line."""
    if manifest.invocation and manifest.invocation.command != manifest.kind:
        return after_an_edit(manifest, *changes)
    return evaluation(manifest, *changes)


def _statement(summary: Summary, state: BlameState) -> Statement:
    manifest, noun = summary.manifest, summary.manifest.noun
    if state.culprit:
        folder, _ = patch_target(summary.manifest, state.culprit.file)
        return Statement(
            "Culprit found",
            f"Without {cited(state.culprit)}, the {noun} won {summary.tally.wins} of {summary.tally.pairs} "
            f"fresh pairs on the task {state.task}.",
            f"Rewrite those lines, or remove them with {apply_command(summary, PATCH, folder)}. "
            f"Then evaluate it on all its tasks: {_evaluation(manifest)}.",
        )
    wins = [pair for pair in summary.all_pairs if pair.outcome is Outcome.WIN]
    hindered = [pair for pair in wins if pair.obstacles]
    if 2 * len(hindered) > len(wins):
        name, step = commonest_obstacle(manifest, hindered)
        reason = f"The {noun} may have done worse only because of the set-up: {name}."
        return Statement("Not measured", reason, step)
    several = f"Look for rules that say the same thing twice. Take them out, and run {_evaluation(manifest)}."
    if state.status is BlameStatus.NOT_REPRODUCED:
        return Statement(
            "No culprit",
            f"The harm did not reproduce: the {noun} did not repeatedly do worse than with its text removed.",
            f"Check that the harm is real: {_evaluation(manifest, '--confirm')}.",
        )
    if state.status is BlameStatus.NO_SINGLE_CULPRIT:
        likeliest = f" The best suspect is {cited(state.best_suspect)}." if state.best_suspect else ""
        reason = f"The harm shows on {state.task}, but no single removal mends it.{likeliest}"
        return Statement("No culprit", reason, several)
    if state.suspect:
        reason = (
            f"No single removal was confirmed. The best suspect is {cited(state.suspect)}, and removing it "
            f"ended with {record(summary.tally)}."
        )
        return Statement("No culprit", reason, several)
    return Statement(
        "No culprit",
        f"Too many pairs were invalid ({commonest_failure(summary.all_pairs)}).",
        f"Mend that, and go on with {resume_command(summary)}.",
    )
