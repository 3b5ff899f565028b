"""From a subject, a study and a suite to the plan of a run. Every run is planned here, and so
meets the same guards. Nothing here writes or spends."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable

from rashomon.claude.binary import Claude
from rashomon.claude.plugin_validation import manifest_warnings
from rashomon.claude.sandbox import sandbox_problem
from rashomon.claude.settings import config_folder
from rashomon.model.manifest import Manifest, Settings
from rashomon.model.pair import Basis
from rashomon.model.task import Suite
from rashomon.runner.before.exclusions import exclude, excluded_paths
from rashomon.runner.before.plan_warnings import ignored_dependencies, plan_warnings
from rashomon.runner.before.project_folders import project_folders
from rashomon.runner.before.task_plan import resolve_tasks
from rashomon.runner.before.unguarded import refuse_unguarded
from rashomon.runner.trial.allowed_paths import refuse_open_paths
from rashomon.store.against_none import run_lost_to_none
from rashomon.store.history import History, history_of, run_costs
from rashomon.studies.study import Study
from rashomon.studies.summary import Summary
from rashomon.subjects.outside_sandbox import outside_sandbox
from rashomon.subjects.subject import Subject, excluding
from rashomon.subjects.unmet_needs import unmet_needs
from rashomon.suites.probed import earlier_suites
from rashomon.system.scratch import temp_root
from rashomon.workspace.checkout import Checkout


@dataclass(frozen=True)
class Plan:
    manifest: Manifest
    checkout: Checkout  # less what is excluded
    history: History
    no_sandbox_because: str | None
    outside_sandbox: list[str]


def make_plan(
    checkout: Checkout,
    kind: str,
    study: str,
    subject: Subject,
    suite: Suite,
    settings: Settings,
    study_of: Callable[[Manifest], Study],
    claude: Claude,
) -> Plan:
    checkout = replace(checkout, entries=dict(checkout.entries))  # the subject is taken out of this copy
    root, plugins = checkout.root, subject.candidate.plugins
    problem = checkout.once("sandbox", sandbox_problem) if settings.sandbox else "--no-sandbox"
    manifest = Manifest(
        kind,
        subject.name,
        subject.baseline,
        excluding(subject.candidate, map(Path, earlier_suites(checkout))),
        suite,
        replace(settings, sandbox=not problem, model=settings.model or claude.chosen_model),
        study=study,
        noun=subject.noun,
        revision=subject.revision,
        source=str(subject.source or ""),
        repository=str(root),
        empty=checkout.is_empty_project,
        review=subject.review,
        items=subject.items,
    )
    study_of(manifest).refuse_pointless()
    temp_root(root)
    dropped_links = exclude(checkout, manifest)
    manifest = resolve_tasks(checkout, manifest)
    dependencies = [] if manifest.empty else checkout.once("dependencies", lambda: ignored_dependencies(root))
    history = history_of(checkout.once("costs", lambda: list(run_costs(root))), manifest.series)
    excluded = list(filter(os.path.lexists, excluded_paths(manifest)))
    # A plugin's own dependencies come with it.
    lacking = [name for name in dependencies if set(excluded).isdisjoint((root / name).parents)]
    private = [*project_folders(checkout, suite), *excluded, config_folder() / "skills"]
    # A set-up command may link to the installed dependencies instead of copying them.
    shared = [root / name for name in dependencies]
    manifest = replace(
        manifest,
        unreadable=_outermost({os.path.realpath(path) for path in private}),
        readable=tuple(map(str, shared)),
        notices=(
            *plan_warnings(manifest, checkout, lacking, dropped_links),
            *subject.notices,
            *checkout.once(("warnings", plugins), lambda: list(manifest_warnings(claude, plugins))),
            *unmet_needs(manifest),
        ),
        earlier_runs=history.same_series,
        lost_to_none=run_lost_to_none(root, manifest) if manifest.revision else "",
    )
    refuse_open_paths(manifest)
    refuse_unguarded(manifest, checkout, claude)
    return Plan(manifest, checkout, history, problem, outside_sandbox(manifest, checkout))


def resumed_manifest(summary: Summary, settings: Settings) -> Manifest:
    # Claude Code's default model may have changed since the run began.
    sides = (side for pair in summary.all_pairs if pair.valid for side in pair.sides)
    trials = (scored.trial for scored in (*sides, *summary.done.single_trials))
    used = (trial.model for trial in trials if not trial.own_model and not trial.ending.is_fault)
    manifest = replace(summary.manifest, settings=replace(settings, model=settings.model or next(used, None)))
    before = summary.manifest.settings
    if settings.confirm and not before.confirm:
        manifest = replace(manifest, slots_in_rounds=max((p.plan.slot + 1 for p in summary.pairs), default=0))
    if settings.max_pairs > before.max_pairs or summary.conclusion.out_of_attempts:
        manifest = replace(manifest, closed=False)
    # If an outage used up a task's attempts, give them back so that the run can go on.
    if settings.confirm and summary.finished and summary.conclusion.out_of_attempts:
        faults = (pair.plan.id for pair in summary.all_pairs if pair.basis is Basis.FAULT)
        return replace(manifest, forgiven=tuple(faults))
    return manifest


def _outermost(paths: set[str]) -> tuple[str, ...]:
    return tuple(sorted(path for path in paths if paths.isdisjoint(map(str, Path(path).parents))))
