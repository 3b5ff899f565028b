"""A probe's section: a verdict for each rule, and the suite that it saved."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from rashomon.model.manifest import Manifest
from rashomon.model.pair import Outcome
from rashomon.probe.brief import brief_of
from rashomon.probe.marked_text import marked_text
from rashomon.probe.rules import RuleResult, RuleVerdict
from rashomon.probe.statements import ADVICE, better_without, measured, probed_share, statement, uncounted
from rashomon.probe.study import Probe, ProbeConclusion
from rashomon.probe.suite_file import SUITE, is_saved, save_new, suite_text
from rashomon.report.blocks import Block, Shape
from rashomon.report.html.markup import Html
from rashomon.report.section import Section, Statement
from rashomon.report.sentences.facts import models
from rashomon.report.sentences.follow_up import resume_command
from rashomon.terminal_text import counted, one_line

_MOST_REFUSALS = 5


class ProbeSection(Section):
    study_type = Probe
    found: ProbeConclusion
    title = "Probe"
    headline_stands_alone = True
    unfinished_headline = "Probing is not finished"
    search_title = "Pairs"
    about_the_search = "Where the judge sees no difference, the side that followed more rules wins."
    styles = (Path(__file__).with_name("marked_text.css"),)

    @staticmethod
    def plan_lines(manifest: Manifest) -> list[str]:
        rules, out = counted(manifest.settings.rules, "rule"), manifest.settings.suite_out
        return [
            f"First a model reads a copy of the project, and writes tasks for up to {rules}. "
            "The cost above includes that.",
            f"The tasks are saved as a suite in {out or 'the run folder'}. None of your files is edited.",
        ]

    @staticmethod
    def plan_json(manifest: Manifest) -> dict[str, Any]:
        return {"most_rules": manifest.settings.rules}

    @property
    def _pages(self) -> Mapping[str, str]:
        return brief_of(self.summary.manifest).pages

    @property
    def _suite_text(self) -> str:
        suite, guards = self.summary.manifest.suite, (r.quote for r in self.found.probes.rules if r.guard)
        return suite_text(replace(suite, guards=(*suite.guards, *guards)))

    @property
    def _suite(self) -> Path:
        out = Path(self.summary.manifest.settings.suite_out)
        return out if is_saved(out, self._suite_text) else self.summary.run.path / SUITE

    def finished_statement(self) -> Statement:
        return statement(self.summary, self.found, self._pages, self._suite)

    def success(self) -> bool | None:
        return True if self.summary.finished and measured(self.found) else None

    def tone(self) -> str:
        if not self.success():
            return "void"
        return "warn" if better_without(self.summary.all_pairs) else "good"

    def compared(self) -> str:
        return "rule by rule"

    def side_names(self) -> tuple[str, str]:
        return self.summary.manifest.baseline.label, f"the {self.summary.manifest.noun}"

    def facts(self) -> list[tuple[str, str]]:
        tasks = self.summary.manifest.suite.tasks
        return [("Suite", f"{counted(len(tasks), 'task')}, in {self._suite}")] if tasks else []

    def caveats(self) -> list[str]:
        summary, out = self.summary, self.summary.manifest.settings.suite_out
        lines = list(uncounted(summary.all_pairs))
        if self.found.out_of_trials:
            limit = max(24, 2 * summary.manifest.settings.max_trials)
            more = resume_command(summary, "--max-trials", str(limit))
            lines.append(f"Some rules arose too seldom: {more} goes on.")
        if unjudged := sum(pair.outcome is Outcome.UNJUDGED for pair in summary.all_pairs):
            lines.append(
                f"The judge failed on {counted(unjudged, 'pair')}, so harm there would not show. "
                f"{resume_command(summary)} asks it again."
            )
        if any(result.verdict is RuleVerdict.REDUNDANT for result in self.found.results):
            lines.append(
                f"Redundant holds for {' and '.join(models(summary)) or 'this model'}, in this project, on a "
                "few trials. A rule that is followed 7 times in 10 looks redundant 1 time in 3."
            )
        lines += [
            f"The {refusal.kind} {one_line(refusal.id, 60)} was left out. {one_line(refusal.why, 300)}"
            for refusal in self.found.probes.refused[:_MOST_REFUSALS]
        ]
        if out and summary.manifest.suite.tasks and self._suite != Path(out):
            lines.append(f"{out} does not hold this suite, and was left as it is. The run folder has it.")
        return lines

    def blocks(self) -> list[Block]:
        results = sorted(self.found.results, key=lambda result: list(RuleVerdict).index(result.verdict))
        header = ("Rule", "Verdict", "Followed with it", "Without", "Where", "Advice")
        return [Block(Shape.TABLE, list(map(_row, results)), "Each rule", header)] if results else []

    def figure(self) -> Html:
        return marked_text(self.summary, self._pages, self.found.results)

    def json(self) -> dict[str, Any]:
        summary, found = self.summary, self.found
        return {
            "headline": self.statement().headline,
            "strength": summary.strength,
            "rules": [{**r.json(), "file": r.rule.file, "line": r.rule.line} for r in found.results],
            "suite": str(self._suite) if summary.manifest.suite.tasks else None,
            "trials": summary.trials,
            "models": models(summary),
            "probed_share": round(probed_share(found.results, self._pages), 3),
            "better_without": better_without(summary.all_pairs),
            "refused": list(map(asdict, found.probes.refused)),
            "notices": list(summary.manifest.notices),
        }

    def files(self) -> dict[str, bytes]:
        tasks = self.summary.manifest.suite.tasks
        return {SUITE: self._suite_text.encode("utf-8", "replace")} if tasks else {}

    def export(self) -> None:
        manifest = self.summary.manifest
        if manifest.settings.suite_out and manifest.suite.tasks:
            save_new(Path(manifest.settings.suite_out), self._suite_text)


def _row(result: RuleResult) -> tuple[str, ...]:
    rule = result.rule
    counts = ("-", "-") if rule.guard else (str(result.with_it), str(result.without_it))
    where = f"{rule.file}:{rule.line}"
    return one_line(rule.quote, 50), result.verdict.value, *counts, where, ADVICE[result.verdict]
