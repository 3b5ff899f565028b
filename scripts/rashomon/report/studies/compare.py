"""A comparison's section: the recommendation, its cause and the next step."""

from __future__ import annotations

from rashomon.model.arm import PartKind
from rashomon.model.check import CheckType
from rashomon.model.manifest import Manifest
from rashomon.model.pair import Outcome
from rashomon.report.section import Section, Statement
from rashomon.report.sentences.caveats import evidence_caveats
from rashomon.report.sentences.facts import arm_facts, review_facts
from rashomon.report.sentences.follow_up import (
    after_a_new_description,
    after_an_edit,
    again,
    blame_command,
    evaluation,
    follow_up,
    is_prose,
    on_a_cheaper_model,
    on_the_next_model,
)
from rashomon.report.sentences.qualifiers import how_to_answer, qualifiers, time_limit
from rashomon.report.sentences.sizes import outlook, outlook_sentence
from rashomon.report.sentences.wording import margin_in_words, recommendation, record, unlisted_advice
from rashomon.report.studies.other_model import has_other_model, shortfall
from rashomon.report.studies.triggers import trigger_statement
from rashomon.report.studies.undecided import confirm_command, undecided
from rashomon.studies.compare import Compare
from rashomon.studies.summary import Summary
from rashomon.terminal_text import capitalised, listed
from rashomon.verdict.check_health import both_passed
from rashomon.verdict.costs import headline_ratio
from rashomon.verdict.effect import tally, traded_tasks
from rashomon.verdict.evidence import Effect
from rashomon.verdict.recommendation import Cause, load_count
from rashomon.verdict.rule_checks import on_the_work_alone

_MUCH_DEARER = 1.5
_MODEST_GAIN = 0.2  # one pair in five
_NOTABLE_COST = 0.05
_DESCRIBE_IT = "Make its description say when to use it, or add --force-load to test its text alone."
_TO_MAKE_A_PLUGIN_LOAD = (
    "Choose tasks that call for its parts, or make their descriptions say when to use them."
)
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
    study_type = Compare

    def __init__(self, summary: Summary) -> None:
        super().__init__(summary)
        self.title = f"{capitalised(summary.manifest.noun)} evaluation"

    def finished_statement(self) -> Statement:
        summary = self.summary
        usual_words = _WORDS.get(summary.verdict.cause, undecided)
        reason, step = shortfall(summary, _subject(summary)) or usual_words(summary)
        if has_other_model(summary) and summary.tally.pairs:
            reason += " The two sides' models differ too, so the result may be the model's doing."
        if self.success() and (earlier := summary.manifest.lost_to_none):
            none = f"no {summary.manifest.noun}"
            reason += f" But an earlier version lost to {none} (run {earlier}), and this one may too."
            command = evaluation(summary.manifest, "--against", "none")
            step = f"Before you ship it, compare it with {none}: {command}."
        answer = "" if self.success() else how_to_answer(summary)
        reason = " ".join([reason, *qualifiers(summary)])
        return Statement(recommendation(summary.verdict), reason, f"{answer} {step}".strip())

    def side_names(self) -> tuple[str, str]:
        return self.summary.manifest.baseline.label, _subject(self.summary)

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


def _harm(summary: Summary) -> tuple[str, str]:
    reason = f"Harm: {_subject(summary)} lost {_of_the_pairs(summary, summary.tally.losses)}."
    if by_rules := summary.tally.losses - tally(on_the_work_alone(summary.pairs)).losses:
        reason += f" In {by_rules} of them the work was as good, but met fewer rule checks."
    return reason, _find_the_harm(summary)


def _find_the_harm(summary: Summary) -> str:
    manifest = summary.manifest
    if not is_prose(manifest):
        return f"Read the lost pairs in the report, and undo what caused them. Then run {again(manifest)}."
    return f"Find the lines that hurt: {blame_command(summary)}."


def _out_of_time(summary: Summary) -> tuple[str, str]:
    if summary.finding.effect is not Effect.WORSE:
        return undecided(summary)
    why, step = time_limit(summary, Outcome.LOSS)
    return (
        f"{capitalised(_subject(summary))} lost {_of_the_pairs(summary, summary.tally.losses)}. {why}",
        step,
    )


def _of_the_pairs(summary: Summary, count: int) -> str:
    return f"{count} of {summary.tally.pairs} pairs against {summary.manifest.baseline.label}"


def _grade(summary: Summary) -> tuple[str, str]:
    step = f"Mend the findings, then run {after_an_edit(summary.manifest)}."
    return "The review gave grade C: revise first.", step


def _not_loaded(summary: Summary) -> tuple[str, str]:
    loaded, sound = load_count(summary.pairs)
    how = f"loaded in only {loaded} of {sound} trials" if loaded else f"never loaded in {sound} trials"
    if loaded and summary.finding.effect is Effect.BETTER:
        how = "loaded in none of the pairs that it won"
    fix = unlisted_advice(pair.candidate.trial.unlisted for pair in summary.pairs if pair.candidate)
    usual = _TO_MAKE_IT_LOAD[summary.manifest.candidate.parts[0].kind]
    if summary.manifest.noun == "plugin" and "--force-load" in usual:  # `rashomon plugin` has no such option
        usual = _TO_MAKE_A_PLUGIN_LOAD
    reason = f"{capitalised(_subject(summary))} {how}, so its text was not put to the test."
    return reason, f"{fix or usual} Then run {after_a_new_description(summary.manifest)}."


def _triggers(summary: Summary) -> tuple[str, str]:
    assert summary.triggers
    said = trigger_statement(summary, summary.triggers)
    return said.reason, said.next_step


def _trade_off(summary: Summary) -> tuple[str, str]:
    won = listed([task for task, total in summary.records.items() if total.wins > total.losses])
    lost = listed(traded_tasks(summary.conclusion.tasks, summary.pairs))
    reason = f"A trade-off: {_subject(summary)} wins on {won} and loses on {lost}."
    if summary.verdict.rests_on_time_outs:
        why, step = time_limit(summary, Outcome.LOSS)
        return f"{reason} It lost {summary.tally.losses} pairs. {why}", step
    return reason, f"Mend or narrow it for {lost}. {_find_the_harm(summary)}"


def _benefit(summary: Summary) -> tuple[str, str]:
    ratio = headline_ratio(summary.pairs)
    dearer = f", at {ratio:.1f} times the cost" if ratio >= _MUCH_DEARER - 1e-9 else ""
    reason = f"{capitalised(_subject(summary))} won {_of_the_pairs(summary, summary.tally.wins)}{dearer}."
    if summary.verdict.rests_on_time_outs:
        why, step = time_limit(summary, Outcome.WIN)
        return f"{reason} {why}", f"{_adopt(summary)} {step}"
    return reason, _adopt(summary)


def _follows_rules(summary: Summary) -> tuple[str, str]:
    work = tally(on_the_work_alone(summary.pairs))
    losses = f"no net loss (on the work alone, {record(work)})" if work.losses else "no loss seen"
    return (
        f"The agent does what {_subject(summary)} asks, with {losses}. It won "
        f"{_of_the_pairs(summary, summary.tally.wins)}, {summary.tally.wins - work.wins} of them only by "
        "following its rules.",
        f"Only you can say whether those rules are wanted. If they are: {_adopt(summary)}",
    )


def _cheaper(summary: Summary) -> tuple[str, str]:
    return _as_good(summary, f"As good and {1 - headline_ratio(summary.pairs):.0%} cheaper")


def _no_worse(summary: Summary) -> tuple[str, str]:
    return _as_good(summary, f"No worse{_cost_aside(summary)}")


def _as_good(summary: Summary, lead: str) -> tuple[str, str]:
    reason = f"{lead}: {_subject(summary)} had {record(summary.tally)}."
    if summary.finding.confirmed:
        reason += f" That rules out a net loss of more than {margin_in_words(summary.manifest)}."
    return reason, _adopt(summary)


def _adopt(summary: Summary) -> str:
    manifest = summary.manifest
    act = "Use it" if manifest.compares_prompts else "Ship it"
    if not summary.finding.confirmed:
        return f"{act}, or be sure first with {confirm_command(summary)}."
    if _can_be_probed(manifest):
        return f"{act}. To see which of its rules the agent needs, run {follow_up(manifest, 'probe')}."
    return f"{act}. {on_the_next_model(manifest)}"


def _can_be_probed(manifest: Manifest) -> bool:
    checks = (check for task in manifest.suite.tasks for check in task.checks)
    return is_prose(manifest) and not any(check.type is CheckType.RULE for check in checks)


def _either_version(summary: Summary) -> tuple[str, str]:
    reason = f"No better{_cost_aside(summary)}: the two versions did equally well ({record(summary.tally)})."
    if not summary.finding.confirmed:
        if ahead := outlook(summary):
            reason += f" {outlook_sentence(ahead)}"
        return reason, f"Rule out harm with {confirm_command(summary)}."
    step = f"To see whether it helps at all, run {evaluation(summary.manifest)}."
    return f"{reason} {_ruled_out(summary)}", f"Keep the version that you prefer. {step}"


def _dearer(summary: Summary) -> tuple[str, str]:
    step = f"Keep the old version, or make the revision cheaper and run {after_an_edit(summary.manifest)}."
    return _either_version(summary)[0], step


def _no_benefit(summary: Summary) -> tuple[str, str]:
    total, for_prompt = summary.tally, summary.manifest.compares_prompts
    if summary.finding.confirmed:
        reason = f"No better{_cost_aside(summary)}: {_subject(summary)} did not help ({record(total)})."
        reason += f" {_ruled_out(summary)}"
        step = "Keep the original." if for_prompt else "Do without it."
    else:
        reason = f"No benefit seen{_cost_aside(summary)}: {_subject(summary)} had {record(total)}."
        if total.ties == total.pairs:
            missed = max((1 - _MODEST_GAIN) ** total.pairs, 0.01)
            reason += f" A real gain of one pair in five would go unseen like this {missed:.0%} of the time."
        step = f"To be sure, go on with {confirm_command(summary)}."
    checked = [pair for pair in summary.pairs if pair.checks]
    if too_easy := bool(checked) and all(both_passed(pair) for pair in checked if pair.valid):
        reason += " Both sides pass every check, so the tasks may be too easy."
    if others := _other_tasks(summary, too_easy):
        step = _or_else(others, step)
    elif summary.finding.confirmed:
        step += f" {on_the_next_model(summary.manifest)}"
    return reason, step


def _unsettled(summary: Summary) -> tuple[str, str]:
    """Where every pair so far has tied, other tasks will show more than further pairs."""
    reason, step = undecided(summary)
    all_tied = summary.tally.ties == summary.tally.pairs and not summary.manifest.revision
    others = _other_tasks(summary, too_easy=False) if all_tied else ""
    return reason, _or_else(others, step) if others else step


def _or_else(better_step: str, step: str) -> str:
    return f"{better_step} Otherwise, {step[0].lower()}{step[1:]}"


def _other_tasks(summary: Summary, too_easy: bool) -> str:
    manifest = summary.manifest
    if _can_be_probed(manifest):
        mined = any(task.start and task.hidden_tests for task in manifest.suite.tasks)
        lead = "Tests from history" if mined else "Ordinary tasks"
        probe = follow_up(manifest, "probe")
        return f"{lead} seldom cover an instruction's rules: {probe} writes tasks that do."
    cheaper = on_a_cheaper_model(manifest) if too_easy else ""
    return f"A cheaper model may need the help: {cheaper}." if cheaper else ""


def _ruled_out(summary: Summary) -> str:
    return f"That rules out a net gain or loss of more than {margin_in_words(summary.manifest)}."


def _cost_aside(summary: Summary) -> str:
    ratio = headline_ratio(summary.pairs)
    if abs(ratio - 1) < _NOTABLE_COST:
        return ""
    return f", and {ratio - 1:.0%} dearer" if ratio > 1 else f", but {1 - ratio:.0%} cheaper"


_WORDS = {
    Cause.HARM: _harm,
    Cause.TIME_LIMIT: _out_of_time,
    Cause.GRADE: _grade,
    Cause.NOT_LOADED: _not_loaded,
    Cause.TRIGGERS: _triggers,
    Cause.TRADE_OFF: _trade_off,
    Cause.BENEFIT: _benefit,
    Cause.FOLLOWS_RULES: _follows_rules,
    Cause.CHEAPER: _cheaper,
    Cause.NO_WORSE: _no_worse,
    Cause.EITHER_VERSION: _either_version,
    Cause.DEARER: _dearer,
    Cause.NO_BENEFIT: _no_benefit,
    Cause.UNSETTLED: _unsettled,
}
