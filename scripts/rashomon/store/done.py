"""What a run has done, as its folder has it now."""

from __future__ import annotations

from rashomon.model.done import Done, Observed, SingleTrial
from rashomon.model.manifest import Manifest
from rashomon.model.steps import TrialPlan
from rashomon.model.triggers import trigger_runs
from rashomon.store.pairs import load_pairs, needs_grade, scored_trial
from rashomon.store.run import RunFolder


def load_done(run: RunFolder, manifest: Manifest) -> Done:
    singles = [load_single(run, manifest, plan) for plan in run.trial_plans()]
    sent = ((trigger, run.observation(trigger.id)) for trigger in trigger_runs(manifest.suite.triggers))
    observed = [Observed(trigger, observation) for trigger, observation in sent if observation]
    return Done().plus([*load_pairs(run, manifest), *singles, *run.answers(), *observed])


def load_single(run: RunFolder, manifest: Manifest, plan: TrialPlan) -> SingleTrial:
    scored = scored_trial(run.single(plan), manifest.suite.task(plan.task), manifest.judging)
    return SingleTrial(plan, None if scored and needs_grade(scored, manifest) else scored)
