"""What the overview says, in words that its three forms share."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from rashomon.report.sentences.commands import command_line
from rashomon.report.sentences.facts import money
from rashomon.report.sentences.follow_up import CARRIED
from rashomon.report.sentences.sizes import net_range, signed
from rashomon.runner.budget import Spend
from rashomon.sweep.record import Kind, Row, Status, Sweep, SweepFolder
from rashomon.sweep.results import Result, RowResults, Standing, read_results
from rashomon.terminal_text import counted, listed, one_line
from rashomon.verdict.effect import chance_of_a_lucky_first_look
from rashomon.verdict.evidence import MOST_PAIRS, THRESHOLD

_CAUSES = {
    "benefit": "did better",
    "harm": "did worse",
    "no-benefit": "no benefit seen",
    "not-loaded": "seldom loads",
    "grade": "has lint errors",
    "triggers": "loads at the wrong times",
    "unsettled": "needs more pairs",
    "murky-ties": "doubtful ties",
    "too-few-valid": "too few valid pairs",
}
_MILD_HARM = 0.2  # one pair in five


@dataclass(frozen=True)
class Step:
    purpose: str
    command: str


def probe_command(sweep: Sweep, row: Row) -> str:
    """Empty for a plugin, whose suite has to be written."""
    carried = sweep.invocation(row, sweep.models[0]).only(CARRIED["probe"])
    out = ["--out", row.suite_file] if row.suite_file else []
    return "" if row.kind is Kind.PLUGIN else command_line(*replace(carried, command="probe").words(), *out)


def remark(sweep: Sweep, row: Row) -> str:
    """For a row that has no run."""
    if row.status is not Status.NO_SUITE:
        return row.note
    return probe_command(sweep, row) or "Give it a suite in evals/."


def model_name(model: str | None) -> str:
    return one_line(model or "Default model", 60)


def why(result: Result) -> str:
    """The verdict's cause in a few words."""
    cause = _CAUSES.get(result.cause, result.cause.replace("-", " "))
    if result.standing is Standing.ERROR:
        return one_line(result.reason, 300)
    return f"{cause}, confirmed" if result.confirmed else cause


def effect(result: Result) -> tuple[str, str]:
    """The net win rate and its interval, if there is a pair."""
    if not result.net:
        return "", ""
    return signed(result.net.estimate or 0), net_range(result.net).removeprefix("from ")


class Overview:
    def __init__(self, folder: SweepFolder) -> None:
        self.folder = folder
        self.sweep: Sweep = folder.sweep()
        self.all_rows = read_results(folder, self.sweep)
        self.rows = [line for line in self.all_rows if line.standing is not Standing.UNCHANGED]
        self.results = [result for line in self.rows for result in line.results]
        self.counts = Counter(line.standing for line in self.all_rows)
        only_skills = all(line.row.kind is Kind.SKILL for line in self.rows)
        self.noun = "skill" if only_skills else "subject"

    @cached_property
    def spend(self) -> Spend:
        spends = [result.spend for result in self.results]
        return Spend(round(sum(s.known for s in spends), 6), sum(s.unknown_calls for s in spends))

    @property
    def standing(self) -> Standing:
        """The whole sweep's. One that was to go on has not passed, even if every first look did."""
        worst = min(self.counts, default=Standing.UNCHANGED)
        return min(worst, Standing.UNFINISHED) if self.sweep.stopped else worst

    def headline(self) -> str:
        def of_all(*standings: Standing) -> str:
            return f"{sum(self.counts[s] for s in standings)} of {counted(len(self.rows), self.noun)}"

        if self.standing <= Standing.REVISE:
            return f"{of_all(Standing.REJECT, Standing.REVISE)} failed"
        if self.standing is Standing.ERROR:
            return f"{of_all(Standing.ERROR)} could not be evaluated"
        if self.counts[Standing.INCONCLUSIVE] or self.counts[Standing.UNFINISHED]:
            return f"No verdict yet on {of_all(Standing.INCONCLUSIVE, Standing.UNFINISHED)}"
        if self.counts[Standing.SHIP]:
            return f"{of_all(Standing.SHIP)} passed{' so far' if self.sweep.stopped else ''}"
        if self.rows:
            return f"Nothing was evaluated: no suite of tasks for {counted(len(self.rows), self.noun)}"
        if not self.all_rows:
            return "Nothing to evaluate in this shard"
        if self.sweep.deleted:
            return f"Nothing was evaluated: {counted(len(self.sweep.deleted), 'subject')} deleted"
        return "Nothing to evaluate: no edit can reach the agent"

    def tallies(self) -> list[tuple[Standing, int]]:
        return sorted(self.counts.items())

    def incomplete(self) -> str:
        return f"The sweep is incomplete: {self.sweep.stopped}." if self.sweep.stopped else ""

    def lead(self) -> str:
        if not self.results:
            return ""
        other = f"with its version at {self.sweep.commit}" if self.sweep.commit else "without it"
        models = f", on {len(self.sweep.models)} models" if len(self.sweep.models) > 1 else ""
        return f"An AI agent did the same tasks with each {self.noun} and {other}{models}."

    def method(self) -> str:
        if not self.results:
            return ""
        rule = f"Ship means that the {self.noun} did better, or as well for less."
        if self.sweep.commit:
            rule = "An edit passes if it is no worse. What is new must do better than nothing."
        deciders = "Checks and a blind AI judge" if self.sweep.settings.judge else "Checks"
        return (
            f"A pair is one task, done both ways. {deciders} pick the better work, and the effect is wins "
            f"less losses, per pair. {rule}"
        )

    def notes(self) -> list[str]:
        notes = [*self._luck(), *self._ranking()]
        if changed := sum(bool(result.before) for result in self.results):
            notes.append(
                f"{counted(changed, 'verdict')} changed since the last sweep, which luck can cause too."
            )
        if self.sweep.deleted:
            notes.append(f"Deleted, and so not evaluated: {one_line(listed(self.sweep.deleted), 600)}.")
        return notes

    def footer(self) -> str:
        settings = self.sweep.settings
        judge = (settings.judge_model or "the same model") if settings.judge else "none"
        cap = f" of ${settings.max_cost:g}" if settings.max_cost else ""
        return f"Spent: {money(self.spend)}{cap}. Judge: {one_line(judge)}. Sweep {self.folder.path.name}."

    def next_steps(self) -> list[Step]:
        steps = list(self._steps_elsewhere() if self.sweep.joined else self._steps_here())
        suiteless = (
            probe_command(self.sweep, line.row) for line in self.rows if line.standing is Standing.NO_SUITE
        )
        if first := next(filter(None, suiteless), ""):
            steps.append(Step("Write tasks for a skill that has none", first))
        return steps

    def _steps_here(self) -> Iterator[Step]:
        settings, resume = self.sweep.settings, ("resume", self._name)
        cap, spent = settings.max_cost, self.spend.known
        # Calls of unknown cost count against the cap too.
        near_cap = cap and (2 * spent > cap or self.spend.unknown_calls)
        more_money = ("--max-cost", str(math.ceil(2 * max(cap or 0, spent)))) if near_cap else ()
        if self.sweep.stopped:
            yield Step("Continue", command_line(*resume, *more_money))
        worst = self.rows[0].worst if self.rows else None
        if worst and worst.run and worst.standing <= Standing.INCONCLUSIVE:
            run = worst.run.path.name if self._is_at_home else str(worst.run.path)
            yield Step("Read the worst result", command_line("report", run))
        if self.sweep.stopped:
            return
        # More pairs are no remedy for an obstacle or a broken check.
        decided = (Standing.SHIP, Standing.REJECT)
        if not settings.confirm and any(
            r.standing in decided or r.cause == "unsettled" for r in self.results
        ):
            yield Step("Rule out luck", command_line(*resume, "--confirm", *more_money))
        elif any(result.cause == "unsettled" for result in self.results) and settings.max_pairs < MOST_PAIRS:
            limit = str(min(2 * settings.max_pairs, MOST_PAIRS))
            yield Step("Add pairs", command_line(*resume, "--max-pairs", limit, *more_money))

    def _steps_elsewhere(self) -> Iterator[Step]:
        """The reader has the repository, and none of the runs."""
        if self.rows and self.rows[0].standing <= Standing.UNFINISHED:
            again = command_line("sweep", self.rows[0].row.typed, *self.sweep.options)
            yield Step("Repeat the first row in your checkout", again)

    @property
    def _is_at_home(self) -> bool:
        """In a repository, a name finds the folder from anywhere."""
        return (self.folder.home.parent / ".git").exists()

    @property
    def _name(self) -> str:
        return self.folder.path.name if self._is_at_home else str(self.folder.path)

    def _luck(self) -> Iterator[str]:
        added, edited = list[Result](), list[Result]()
        for line in self.rows:
            (edited if line.row.was else added).extend(r for r in line.results if r.cause and r.tally.pairs)
        if looks := [result for result in added if not result.confirmed and not self.sweep.settings.confirm]:
            lucky = sum(chance_of_a_lucky_first_look(result.tally.pairs) for result in looks)
            shipped = sum(result.standing is Standing.SHIP for result in looks)
            about = f"{lucky:.0f}" if lucky >= 10 else f"{lucky:.1f}"
            yield (
                f"A verdict from so few pairs is a first look, and no proof. If no {self.noun} made any "
                f"difference, luck alone would call up to {about} of {counted(len(looks), 'first look')} "
                f'"ship", on average. The sweep found {shipped}.'
            )
        if pairs := [r.tally.pairs for r in edited if r.standing is Standing.SHIP and not r.confirmed]:
            yield (
                f"An edit passes its first look by losing no pair. One that loses one pair in five would "
                f"pass {counted(min(pairs), 'pair')} {(1 - _MILD_HARM) ** min(pairs):.0%} of the time."
            )
        if confirmed := sum(result.confirmed for result in self.results):
            yield (
                f"{counted(confirmed, 'verdict is', 'verdicts are')} confirmed. A false claim passes that "
                f"test at most 1 time in {THRESHOLD:g}, so among many rows expect some."
            )

    def _ranking(self) -> Iterator[str]:
        """Rows can be set against each other only if they have the same tasks and the same baseline."""
        groups: dict[tuple[str, str | None], list[tuple[RowResults, Result]]] = {}
        for line in self.rows:
            for result in line.results:
                if result.net and result.cause not in ("", "not-measured") and not line.row.was:
                    groups.setdefault((line.row.task_set, result.model), []).append((line, result))
        winners = []
        for (_, model), group in groups.items():
            line, best = max(group, key=lambda entry: entry[1].net.low if entry[1].net else -1)
            highs = [result.net.high for _, result in group if result is not best and result.net]
            if best.net and highs and all(high is not None and high < best.net.low for high in highs):
                where = f" on {model_name(model)}" if len(self.sweep.models) > 1 else ""
                rest = counted(len(highs), "other row")
                winners.append(f"{one_line(line.row.path)} is ahead of the {rest} with its tasks{where}.")
        yield from winners
        if sum(any(result.net for result in line.results) for line in self.rows) > 1:
            yield (
                f"{'Otherwise the' if winners else 'The'} order is no ranking: rows have different tasks or "
                "overlapping intervals, so the evidence does not put one above another."
            )
