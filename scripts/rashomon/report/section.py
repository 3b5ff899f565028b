"""What a study contributes to every form of report. The forms themselves know no study."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from rashomon.model.arm import Arm
from rashomon.model.manifest import Manifest
from rashomon.model.steps import PairPlan
from rashomon.report.blocks import Block, Shape
from rashomon.report.criteria import criteria_rows
from rashomon.report.data import pairs_json
from rashomon.report.privacy import Privacy
from rashomon.report.sentences.facts import pair_facts
from rashomon.report.sentences.follow_up import resume_command
from rashomon.report.sentences.wording import cited, claim, recommendation
from rashomon.store.run import PauseCause
from rashomon.studies.study import Study
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted
from rashomon.verdict.recommendation import Recommendation

_SUCCESS = {
    Recommendation.SHIP: True,
    Recommendation.USE_OPTIMIZED: True,
    Recommendation.INCONCLUSIVE: None,
    Recommendation.COLLECT_MORE_EVIDENCE: None,
}


@dataclass(frozen=True)
class Statement:
    headline: str  # such as "Ship" or "Use optimized"
    reason: str
    next_step: str


class Section(ABC):
    study_type: type[Study]  # the study that this reports on
    title: str  # what kind of run this is, such as "Blame"
    headline_stands_alone = False  # it is a whole sentence, with no need of the subject's name after it
    unfinished_headline = ""  # in place of "Inconclusive"
    expects_a_load = True  # so a trial in which nothing loaded is worth a remark
    uses_the_plain_test = True  # the sequential test of a comparison, which the evidence chart draws
    about_the_search = ""  # what to make of the pairs that are not evidence
    search_title = "The search"  # and their heading
    styles: tuple[Path, ...] = ()  # for its `figure`

    def __init__(self, summary: Summary) -> None:
        self.summary = summary
        self.found: Any = summary.conclusion  # a subclass declares the type that its study gives

    @cached_property
    def privacy(self) -> Privacy:
        return Privacy(self.summary.manifest)

    @staticmethod
    def plan_lines(manifest: Manifest) -> list[str]:
        """What the study adds below the plan's table."""
        return []

    @staticmethod
    def plan_json(manifest: Manifest) -> dict[str, Any]:
        return {}

    @abstractmethod
    def finished_statement(self) -> Statement: ...

    def statement(self) -> Statement:
        if self.summary.finished:
            return self.finished_statement()
        headline = self.unfinished_headline or recommendation(self.summary.verdict)
        return Statement(headline, *_unfinished(self.summary))

    def success(self) -> bool | None:
        """For the exit code. None is "could not tell"."""
        return _SUCCESS.get(self.summary.verdict.recommendation, False)

    def tone(self) -> str:
        """The look of the page's verdict, such as "good", where the recommendation does not give it."""
        return ""

    def confirmed_badge(self) -> str:
        """It says what was confirmed, which need not be why the verdict is what it is."""
        return f"confirmed {claim(self.summary.finding)}"

    def compared(self) -> str:
        """What follows the subject's name in a heading."""
        return f"against {self.summary.manifest.baseline.label}"

    def arms(self) -> tuple[Arm, Arm]:
        """The two that the evidence is about."""
        return self.summary.manifest.arms

    def side_names(self) -> tuple[str, str]:
        """What a sentence calls the baseline and the candidate."""
        baseline, candidate = self.arms()
        return baseline.label, candidate.label

    def facts(self) -> list[tuple[str, str]]:
        """Label and text, in the order that they are read."""
        return pair_facts(self.summary)

    def caveats(self) -> list[str]:
        """What limits this study's claim, beside what limits any run's."""
        return []

    def blocks(self) -> list[Block]:
        """The tables and quotes that come right below the verdict, in every form."""
        rows, header = criteria_rows(self.summary), ("Criterion met", "Tasks", "Baseline", "Candidate")
        caption = "In how many trials each criterion was met, of those in which it arose. A model marks them."
        return [Block(Shape.TABLE, rows, "Criteria", header, caption=caption)] if rows else []

    def figure(self) -> str:
        """Markup from report/html/markup.py, which the page shows in place of the blocks."""
        return ""

    def taken_out(self, plan: PairPlan) -> str:
        """What this pair's arms lack."""
        return f"Without {'; '.join(map(cited, plan.removed))}" if plan.removed else ""

    def json(self) -> dict[str, Any]:
        return pairs_json(self.summary, self.expects_a_load)

    def files(self) -> dict[str, bytes]:
        """What to write into the run folder, by name."""
        return {}

    def export(self) -> None:
        """Write what the user asked for outside the run folder. Only a run does this, and no mere report."""
        return


def section_of(summary: Summary) -> Section:
    return cast(Section, summary.section)


def _unfinished(summary: Summary) -> tuple[str, str]:
    why = f"is paused: {summary.pause.reason}" if summary.pause else "is not finished"
    if summary.pause and summary.pause.cause is PauseCause.REPEATED_FAULT:
        resume = (
            f"{resume_command(summary)} once you have mended a fault of this machine or the API. "
            "Another set-up command, suite or model needs a new run"
        )
    elif summary.pause and summary.pause.cause is PauseCause.ACCESS:
        resume = (
            f"{resume_command(summary)} once the account has access. "
            "If it lacks only this model, start a new run with --model"
        )
    elif summary.pause and summary.pause.cause is PauseCause.BUDGET:
        total = math.ceil(2 * max(summary.manifest.settings.max_cost or 0, summary.spend.known))
        resume = f"a higher total, such as {resume_command(summary, '--max-cost', str(total))}"
    else:
        resume = resume_command(summary)
    return (
        f"The run {why}. There is no verdict yet; {counted(summary.trials, 'finished trial')} saved.",
        f"Continue with {resume}.",
    )
