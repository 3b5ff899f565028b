"""A comparison's section: the recommendation, its cause and the next step."""

from __future__ import annotations

import shlex
from collections import Counter

from rashomon.report.caveats import evidence_caveats
from rashomon.report.facts import arm_facts, review_facts
from rashomon.report.section import Section, Statement
from rashomon.report.studies.triggers import trigger_statement
from rashomon.report.wording import record
from rashomon.scoring.costs import compare
from rashomon.scoring.effect import evidence_sequence, tally
from rashomon.scoring.evidence import MOST_PAIRS, Effect, pairs_to_settle, settle
from rashomon.scoring.pair import Basis, scored_checks
from rashomon.scoring.recommendation import Cause, blocking_pairs, load_count
from rashomon.store.arm import PartKind
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, one_line

CONFIRM = "`rashomon resume latest --confirm`"
_NOTABLE_COST = 0.05
_DESCRIBE_IT = "Make its description say when to use it, or test the body alone with --force-load."
_TO_MAKE_IT_LOAD = {
    PartKind.SKILL: _DESCRIBE_IT,
    PartKind.AGENT: _DESCRIBE_IT,
    PartKind.COMMAND: "Start each task with the command, or give --force-load.",
    PartKind.HOOK: "Check its event and matcher, or choose tasks that set it off.",
    PartKind.MCP_SERVER: "Check that the server starts, and choose tasks that need its tools.",
    PartKind.INSTRUCTIONS: "Put it where Claude Code reads it, or choose tasks that touch its paths.",
    PartKind.OUTPUT_STYLE: "Check that your organisation's settings do not fix another style.",
}


class CompareSection(Section):
    def title(self) -> str:
        noun = self.summary.manifest.noun
        return f"{noun[0].upper()}{noun[1:]} evaluation"

    def finished_statement(self) -> Statement:
        return Statement(self.recommendation(), *(_decided(self.summary) or _undecided(self.summary)))

    def facts(self) -> list[tuple[str, str]]:
        reviewed = review_facts(self.summary) if self.summary.manifest.noun == "skill" else []
        return [*reviewed, *super().facts(), *arm_facts(self.summary)]

    def caveats(self) -> list[str]:
        summary = self.summary
        return list(evidence_caveats(summary)) if summary.finished and summary.tally.pairs else []


def _subject(summary: Summary) -> str:
    if summary.manifest.compares_prompts:
        return "the optimized prompt"
    return "the revision" if summary.manifest.revision else f"the {summary.manifest.noun}"


def _decided(summary: Summary) -> tuple[str, str] | None:
    cause, total, manifest = summary.verdict.cause, summary.tally, summary.manifest
    subject, against = _subject(summary), manifest.baseline.label
    confirmed = summary.finding.confirmed
    if cause is Cause.HARM:
        if manifest.noun == "skill":
            folder = shlex.quote(manifest.candidate.label)
            find = f"Find the lines that hurt: `rashomon blame {folder} --run latest`."
        else:
            find = "Read the lost pairs in the report, and undo what caused them."
        return f"Harm: {subject} lost {total.losses} of {total.pairs} pairs against {against}.", find
    if cause is Cause.GRADE:
        return "The review gave grade C: revise first.", "Mend the findings, then evaluate again."
    if cause is Cause.NOT_LOADED:
        loaded, sound = load_count(summary.pairs)
        how = f"loaded in only {loaded} of {sound} trials" if loaded else f"never loaded in {sound} trials"
        fix = _TO_MAKE_IT_LOAD[manifest.candidate.parts[0].kind]
        return f"{subject.capitalize()} {how}, so its text was not put to the test.", fix
    if cause is Cause.TRIGGERS and summary.triggers:
        said = trigger_statement(summary.triggers)
        return said.reason, said.next_step
    if cause is Cause.TRADE_OFF:
        won = ", ".join(task for task, own in summary.records.items() if own.wins >= 2 and not own.losses)
        lost = ", ".join(task for task, own in summary.records.items() if own.losses >= 2 and not own.wins)
        return f"A trade-off: {subject} wins on {won} and loses on {lost}.", f"Mend or narrow it for {lost}."
    if cause is Cause.BENEFIT:
        act = "Use it" if manifest.compares_prompts else "Ship it"
        step = f"{act}." if confirmed else f"{act}, or be sure first with {CONFIRM}."
        return f"{subject.capitalize()} won {total.wins} of {total.pairs} pairs against {against}.", step
    if cause is Cause.EITHER_VERSION:
        step = "Keep the version that you prefer." if confirmed else f"Rule out harm with {CONFIRM}."
        return f"{_no_better(summary)}: the two versions did equally well ({record(total)}).", step
    if cause is Cause.NO_BENEFIT:
        did = "did not help" if manifest.compares_prompts else "loaded and did not help"
        reason = f"{_no_better(summary)}: {subject} {did} ({record(total)})."
        if _all_checks_pass(summary):
            easy = "Both arms pass every check, so the tasks may be too easy."
            return f"{reason} {easy}", "Try tasks that the baseline fails; if there are none, do without it."
        return reason, "Keep the original." if manifest.compares_prompts else "Do without it."
    return None


def _undecided(summary: Summary) -> tuple[str, str]:
    cause, total = summary.verdict.cause, summary.tally
    valid = f"{total.pairs} of {counted(len(summary.pairs), 'attempt')} gave a valid pair"
    details = Counter(pair.detail for pair in blocking_pairs(summary.pairs))
    commonest = f" ({one_line(details.most_common(1)[0][0], 300)})" if details else ""
    if cause is Cause.API_FAILED:
        again = "`rashomon resume latest` goes on" if summary.manifest.settings.confirm else "Run it again"
        return f"The API failed: {valid}{commonest}.", f"{again} when the API answers."
    if cause is Cause.JUDGE_FAILED:
        return f"The judge failed: {valid}{commonest}.", "`rashomon resume latest` asks it again."
    if cause is Cause.TOO_FEW_VALID:
        step = (
            "Mend the cause and run it again."
            if details
            else "Add pairs: `rashomon resume latest --pairs 3`."
        )
        return f"Too few valid pairs: {valid}{commonest}.", step
    if cause is Cause.DOUBTFUL_TIES:
        swayed, disputed = (sum(p.basis is b for p in summary.pairs) for b in (Basis.SWAYED, Basis.DISPUTED))
        return (
            f"The ties say little: {swayed} swayed, where the judge went by position, and {disputed} "
            f"disputed, where it contradicted the checks ({record(total)}).",
            "Read those pairs, then sharpen the checks or try another --judge-model.",
        )
    untried = sum(not own.pairs for own in summary.records.values())
    gap = f", and {counted(untried, 'task')} not tried" if untried else ""
    reason = f"The pairs do not settle it: {record(total)}{gap}."
    if not summary.manifest.settings.confirm:
        return reason, f"Add pairs until they do with {CONFIRM}."
    more = pairs_to_settle(tally(evidence_sequence(summary.pairs)))
    # The counts may be enough already, and a task's record what stands in the way.
    by_counts = settle(total)
    if more is None or by_counts is Effect.SAME:
        return reason, "More pairs are unlikely to settle it. Read each task's record, and sharpen the tasks."
    limit = max(total.pairs + more, summary.manifest.goal.most_pairs + 1)
    limit += -limit % len(summary.records)
    more = limit - total.pairs if by_counts is not Effect.UNKNOWN else more
    limit = min(limit, MOST_PAIRS)
    return (
        f"{reason} At these rates it would take about {counted(more, 'more pair')}.",
        f"Go on with `rashomon resume latest --max-pairs {limit}`, or accept that any effect is small.",
    )


def _no_better(summary: Summary) -> str:
    ratio = compare(summary.pairs, "cost_usd").ratio
    if ratio is None or abs(ratio - 1) < _NOTABLE_COST:
        return "No better"
    return (
        f"No better, and {ratio - 1:.0%} dearer" if ratio > 1 else f"No better, but {1 - ratio:.0%} cheaper"
    )


def _all_checks_pass(summary: Summary) -> bool:
    passes = [
        side.results[check.id].passed
        for pair in summary.pairs
        if pair.valid and pair.baseline and pair.candidate
        for side in (pair.baseline, pair.candidate)
        for check in scored_checks(summary.manifest.suite.task(pair.plan.task).checks, side)
    ]
    return bool(passes) and all(passes)
