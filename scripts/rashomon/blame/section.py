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
from rashomon.model.trial import Side
from rashomon.report.section import Excerpt, Section, Statement
from rashomon.report.sentences.follow_up import after_an_edit, apply_command, evaluation, resume_command
from rashomon.report.sentences.qualifiers import commonest_failure
from rashomon.report.sentences.wording import cited, record
from rashomon.studies.paragraphs import paragraphs
from rashomon.studies.patches import patch_target
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted

_MOST_PAGES, _MOST_LINES = 3, 150


class BlameSection(Section):
    study_type = Blame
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

    def confirmed_badge(self) -> str:
        return "confirmed" if self._state.culprit else super().confirmed_badge()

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

    def excerpts(self) -> list[Excerpt]:
        """Without a culprit the reader has to look for it, and needs the text."""
        manifest, state = self.summary.manifest, self._state
        if state.culprit:
            return [
                Excerpt(f"The culprit: {cited(state.culprit)}", span_text(manifest, state.culprit), "culprit")
            ]
        if not self.summary.finished:
            return []
        pages = [Excerpt(f"The text that was searched: {name}", text) for name, text in _pages(manifest)]
        if span := state.best_suspect:
            caption = f"The best suspect, not confirmed: {cited(span)}"
            return [Excerpt(caption, span_text(manifest, span)), *pages]
        return pages

    def json(self) -> dict[str, Any]:
        state, manifest = self._state, self.summary.manifest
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
        span = self._state.culprit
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
