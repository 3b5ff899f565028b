"""The audit's search and confirmation, through the real pair loop with made-up trials."""

from dataclasses import replace
from statistics import mean

import pytest

from devtools.simulate_audit import HELPFUL, agent, audit_of, planted, play, runs_of
from rashomon.audit.confirm import RETEST, THRESHOLDS
from rashomon.audit.recheck import RECHECK
from rashomon.audit.screening import ItemVerdict, Record, discoveries
from rashomon.audit.search import SEARCH
from rashomon.audit.state import AuditStatus
from rashomon.audit.study import Audit
from rashomon.model.done import Done
from rashomon.model.item import ItemKind
from rashomon.model.pair import Outcome
from rashomon.model.steps import EVIDENCE, PairPlan
from rashomon.model.trial import Ending, Obstacle, ObstacleKind, ScoredTrial, Side, Trial
from rashomon.verdict.evidence import THRESHOLD
from rashomon.verdict.power import made_pair, made_trial

DENIED = Obstacle(ObstacleKind.DENIED_TOOL, "the tool Db was denied", "Allow it.")


def verdicts(run):
    return [verdict.value for verdict in run.state.search.verdicts.values()]


@pytest.mark.slow
def test_most_runs_prune_the_planted_library_within_the_budget():
    runs = runs_of(agent(planted), 40)
    assert mean(run.pruned_well for run in runs) >= 0.8
    assert mean(bool(run.removed & HELPFUL) for run in runs) <= 0.05
    assert mean(2 * len(run.pairs) for run in runs) <= 200


def test_idle_skills_get_no_verdict_even_if_they_load_only_in_failing_trials():
    def in_trouble(dice, task, skills, side):
        solved = dice.random() < 0.5
        return made_trial(
            solved, side, used=tuple(f"skill {n}" for n in skills if n and not solved or n == 0)
        )

    assert not any(run.named for run in runs_of(in_trouble, 12, skills=6, tasks=2))


def test_the_bets_are_fair_for_an_item_that_changes_nothing():
    """Summed over every way that six coins can fall, the evidence averages exactly 1."""
    total = 0.0
    for coins in range(64):
        record = Record()
        for n in range(6):
            record.add("aab"[n % 3], 1 if coins >> n & 1 else -1, loaded=bool(coins >> n & 1))
        total += record.evidence(ItemVerdict.HELPS, 12)
    assert total / 64 == pytest.approx(1)
    assert [discoveries(e) for e in ([80, 1, 1, 1], [79, 39, 1, 1], [41, 40, 1, 1])] == [1, 0, 2]
    assert sum(1 / threshold for threshold in THRESHOLDS.values()) == pytest.approx(1 / THRESHOLD)


@pytest.mark.parametrize("seed", range(5))
def test_clear_effects_get_their_verdicts_and_a_skill_that_never_loads_stays(seed):
    steady = agent(lambda task, has: [0 in has, 1 not in has, 1][task], lambda task, skill: skill != 3)
    run = play(audit_of(seed, skills=4, tasks=3), steady)
    assert verdicts(run) == ["helps", "hurts", "no-sign", "untested"]
    assert run.confirmed and run.removed == {1, 2} and len(run.pairs) < 70


@pytest.mark.parametrize("tasks", [1, 12])
@pytest.mark.parametrize("alike", [2, 3, 6])
def test_one_of_several_items_that_give_the_same_help_stays(alike, tasks):
    same = set(range(alike))
    runs = runs_of(agent(lambda task, has: task > 0 or bool(has & same)), 10, skills=8, tasks=tasks)
    assert not any(run.removed >= same for run in runs)
    assert sum(run.confirmed for run in runs) >= 9


def test_a_lost_task_leads_to_a_second_proposal_on_fresh_pairs():
    same = set(range(6))
    runs = runs_of(agent(lambda task, has: bool(has & same)), 10, skills=10, tasks=1)
    run = next(run for run in runs if run.confirmed and run.state.put_back)
    evidence = audit_of(0, skills=10, tasks=1).evidence(Done().plus(run.pairs))
    assert {pair.plan.stage for pair in evidence} == {RETEST} and len(evidence) > 20
    assert not {int(item.name) for item in run.state.put_back} & run.removed


def test_a_second_proposal_is_not_tested_on_the_draw_of_tasks_that_shaped_it():
    same = set(range(6))
    runs = runs_of(agent(lambda task, has: task > 0 or bool(has & same)), 4, skills=8, tasks=12)
    retested = [run for run in runs if run.state.put_back]
    for run in retested:
        first, second = ([p.plan.task for p in run.pairs if p.plan.stage == s] for s in (EVIDENCE, RETEST))
        assert first[:6] != second[:6]
    assert retested


def changed(study, numbers, **fields):
    items = (replace(item, **fields) if int(item.name) in numbers else item for item in study.manifest.items)
    return Audit(replace(study.manifest, items=tuple(items)))


class Sections(Audit):
    """Its items are sections, and are taken out of an arm as the made-up agent expects."""

    def arm(self, plan, side):
        return audit_of(0, skills=len(self.manifest.items)).arm(plan, side)


def sections(count, tasks):
    return Sections(changed(audit_of(0, count, tasks), range(count), kind=ItemKind.SECTION).manifest)


def test_a_section_goes_only_if_it_hurts():
    run = play(sections(4, tasks=3), agent(lambda task, has: [0 in has, 1 not in has, 1][task]))
    assert verdicts(run) == ["helps", "hurts", "untested", "untested"]
    assert run.confirmed and run.removed == {1}
    assert play(sections(4, tasks=3), agent(lambda *_: 1)).state.status is AuditStatus.NOTHING_TO_REMOVE


@pytest.mark.parametrize("study", [audit_of(0, skills=4, tasks=3), sections(4, tasks=3)])
def test_checks_that_fail_in_every_trial_measure_nothing(study):
    run = play(study, agent(lambda *_: 0))
    assert (run.state.status, run.removed, len(run.pairs)) == (AuditStatus.NOT_MEASURED, set(), 9)


def test_no_worse_is_not_confirmed_beside_a_task_that_both_sets_always_fail():
    run = play(audit_of(0, skills=4, tasks=3), agent(lambda task, has: task > 0))
    assert (run.state.status, run.removed) == (AuditStatus.NOT_MEASURED, set())


def test_a_skill_that_loads_only_where_both_sides_fail_is_untested():
    trial = agent(
        lambda task, has: [0, 1 not in has, 1][task], lambda task, skill: (skill == 0) == (task == 0)
    )
    run = play(audit_of(0, skills=3, tasks=3), trial)
    assert verdicts(run) == ["untested", "hurts", "no-sign"] and run.confirmed and run.removed == {1, 2}


def test_keeping_an_item_later_tests_the_rest_afresh_and_does_not_search_again():
    steady, study = agent(lambda *_: 1), audit_of(0, skills=4, tasks=3)
    run = play(study, steady)
    for kept in ({0}, {0, 1}):
        before, run = run, play(changed(study, kept, kept=True), steady, run.pairs)
        new = [pair for pair in run.pairs if pair not in before.pairs]
        assert run.confirmed and run.removed == {0, 1, 2, 3} - kept and verdicts(run) == ["no-sign"] * 4
        assert new == list(run.state.test.pairs) and len(new) == study.ties_to_confirm()
        assert all("skill 0" in side.trial.used for pair in new for side in pair.sides)


def test_keeping_an_item_that_was_not_proposed_costs_nothing_and_keeping_all_that_were_ends_the_audit():
    trial, study = agent(lambda task, has: task > 0 or 0 in has), audit_of(0, skills=3, tasks=3)
    run = play(study, trial)
    for kept, status in (({0}, AuditStatus.CONFIRMED), ({1, 2}, AuditStatus.NOTHING_TO_REMOVE)):
        again = play(changed(study, kept, kept=True), trial, run.pairs)
        assert (again.state.status, again.pairs) == (status, run.pairs)


def test_an_item_that_hurts_can_be_kept_in_the_middle_of_the_search():
    trial, study = agent(lambda task, has: [0 in has, 1 not in has, 1][task]), audit_of(0, skills=4, tasks=3)
    searched = [pair for pair in play(study, trial).pairs if pair.plan.stage == SEARCH][:-2]
    run = play(changed(study, {1}, kept=True), trial, searched)
    later = [pair for pair in run.pairs if pair not in searched]
    assert 1 not in run.removed and later
    assert all("skill 1" in side.trial.used for pair in later for side in pair.sides)


def test_items_that_are_needed_together_both_stay():
    runs = runs_of(agent(lambda task, has: task > 0 or {0, 1} <= has), 10, skills=5, tasks=3)
    assert all(run.confirmed and not run.removed & {0, 1} for run in runs)


def test_a_kept_item_is_on_both_sides_of_every_pair():
    study = audit_of(0, skills=3, tasks=1)
    first, *rest = study.manifest.items
    run = play(Audit(replace(study.manifest, items=(replace(first, kept=True), *rest))), agent(lambda *_: 1))
    assert run.confirmed and run.removed == {1, 2}
    assert all("skill 0" in side.trial.used for pair in run.pairs for side in pair.sides)


def test_nothing_is_removed_when_every_item_helps():
    run = play(audit_of(0, skills=2, tasks=2), agent(lambda task, has: task in has))
    assert (run.state.status, verdicts(run)) == (AuditStatus.NOTHING_TO_REMOVE, ["helps", "helps"])


@pytest.mark.parametrize("only_when_whole", [False, True])
def test_hindered_trials_confirm_nothing(only_when_whole):
    def hindered(dice, task, skills, side):
        met = len(skills) == 8 or not only_when_whole
        return made_trial(not met, side, used=tuple(f"skill {n}" for n in skills), obstacles=(DENIED,) * met)

    run = play(audit_of(0, skills=8, tasks=2), hindered)
    assert (run.state.status, run.removed) == (AuditStatus.NOT_MEASURED, set())
    assert bool(run.state.test) == only_when_whole


@pytest.mark.parametrize("only_when_whole", [False, True])
def test_faults_confirm_nothing_and_the_run_goes_on_once_they_are_forgiven(only_when_whole):
    sound, study = agent(lambda *_: 1), audit_of(0, skills=8, tasks=2)

    def failing(dice, task, skills, side):
        fails = len(skills) == 8 or not only_when_whole
        return ScoredTrial(Trial(Ending.API)) if fails else sound(dice, task, skills, side)

    run = play(study, failing)
    assert (run.state.status, run.removed) == (AuditStatus.TOO_MANY_INVALID, set())
    assert study.conclude(Done().plus(run.pairs)).out_of_attempts
    forgiven = tuple(pair.plan.id for pair in run.pairs if not pair.valid)
    assert play(Audit(replace(study.manifest, forgiven=forgiven)), sound, run.pairs).confirmed


def test_too_few_pairs_leave_the_proposal_unconfirmed_until_the_limit_is_raised():
    steady = agent(lambda *_: 1)
    short = play(audit_of(0, skills=2, tasks=3, max_pairs=18), steady)
    assert (short.state.status, short.removed) == (AuditStatus.NOT_CONFIRMED, {0, 1})
    assert (
        not audit_of(0, skills=2, tasks=3, max_pairs=18).conclude(Done().plus(short.pairs)).finding.confirmed
    )
    longer = play(audit_of(0, skills=2, tasks=3), steady, short.pairs)
    assert longer.confirmed and len(longer.state.test.pairs) == audit_of(0).ties_to_confirm() == 21


def test_an_item_that_only_an_unsearched_task_needs_stays():
    study = audit_of(0, skills=3, tasks=40, pairs=12)
    unsearched = set(study.goal.tasks) - set(study.state([]).search.tasks)
    drawn = {study.goal.task_at(slot) for slot in range(study.ties_to_confirm())}
    needy = int(min(unsearched - drawn))
    run = play(study, agent(lambda task, has: task != needy or 0 in has))
    assert len(unsearched) == 36 and run.confirmed and run.removed == {1, 2}


@pytest.mark.slow
def test_a_second_proposal_is_withdrawn_if_it_too_loses_a_task():
    """Each of five tasks needs any one of its own four items, and only three can be hunted down."""
    needs = agent(lambda task, has: task >= 5 or any(skill // 4 == task for skill in has))
    runs = runs_of(needs, 6, skills=20, tasks=20, pairs=60)
    assert any(run.state.status is AuditStatus.REFUTED and run.state.put_back for run in runs)
    assert all(len({skill // 4 for skill in set(range(20)) - run.removed}) == 5 for run in runs)


def test_an_item_that_is_blocked_on_its_own_task_is_not_taken_for_idle():
    def blocked(dice, task, skills, side):
        obstacles = (DENIED,) * (task == 0 and 0 in skills)
        return made_trial(task != 0, side, used=tuple(f"skill {n}" for n in skills), obstacles=obstacles)

    run = play(audit_of(0, skills=4, tasks=3), blocked)
    assert (run.state.status, run.removed, len(run.pairs)) == (AuditStatus.NOT_MEASURED, set(), 9)


def test_leaving_out_an_items_hindered_losses_does_not_make_it_help():
    study = audit_of(0, skills=1, tasks=1)
    (item,) = study.manifest.items

    def pair(slot, won):
        has = made_trial(won, Side.CANDIDATE, used=(item.part,), obstacles=(DENIED,))
        plan = PairPlan(slot, 0, "0", SEARCH, baseline_removed=(item.span,))
        return made_pair(plan, made_trial(not won, Side.BASELINE), has)

    def verdict(outcomes):
        return study.state([pair(*made) for made in enumerate(outcomes)]).search.verdicts[item.name]

    assert (verdict([True] * 10), verdict([True, False] * 10)) == ("helps", "no-sign")


def test_a_recheck_reads_only_pairs_that_were_played_for_what_it_asks():
    """A resumed test may lose other tasks than it had when the stored pairs were played."""
    same = set(range(6))
    needs = agent(lambda task, has: task > 0 or bool(has & same))
    study = audit_of(0, skills=8, tasks=3)
    run = play(study, needs)
    tested = [pair for pair in run.pairs if pair.plan.stage in (SEARCH, EVIDENCE)]
    of_another_task = [
        replace(pair, plan=replace(pair.plan, task="1"), outcome=Outcome.TIE)
        for pair in run.pairs
        if pair.plan.stage == RECHECK
    ]
    resumed = play(study, needs, tested + of_another_task)
    assert of_another_task and resumed.confirmed and not resumed.removed >= same
    assert len({pair.plan.id for pair in resumed.pairs}) == len(resumed.pairs)
