"""From two arms and a suite to a plan, and from the plan to a new or resumed run."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path

from rashomon.errors import UserError
from rashomon.host.checkout import Checkout, read_checkout, sibling_checkouts
from rashomon.host.claude import Claude, config_folder
from rashomon.host.sandbox import sandbox_problem
from rashomon.host.scratch import remove_tree, temp_root
from rashomon.host.snapshot import take_snapshot
from rashomon.runner.exclusions import hide, take_over_file
from rashomon.runner.plan_warnings import cautions, dependency_folders
from rashomon.runner.redaction import lift_secret_files, without_secrets
from rashomon.scoring.grade import Review
from rashomon.scoring.pair import Basis
from rashomon.scoring.recommendation import blocking_pairs
from rashomon.store.history import History, new_run, now, read_history
from rashomon.store.manifest import Arm, Kind, Manifest, Settings
from rashomon.store.run import RunFolder
from rashomon.store.task import Suite
from rashomon.studies.blame import Status
from rashomon.studies.paragraphs import paragraphs
from rashomon.studies.summary import Summary
from rashomon.subjects.skill import Arms


@dataclass(frozen=True)
class Plan:
    manifest: Manifest
    checkout: Checkout
    history: History
    no_sandbox_because: str | None


def make_plan(root: Path, kind: Kind, arms: Arms, suite: Suite, settings: Settings, review: Review) -> Plan:
    """Reads the repository and writes nothing."""
    problem = sandbox_problem() if settings.sandbox else "--no-sandbox"
    manifest = Manifest(
        kind,
        arms.subject,
        arms.baseline,
        arms.candidate,
        suite,
        replace(settings, sandbox=not problem),
        source=str(arms.source or ""),
        repository=str(root),
        review=review,
    )
    refuse_pointless(manifest)
    temp_root(root)
    checkout = read_checkout(root)
    dropped_links = hide(checkout, manifest, arms.hidden)
    manifest = take_over_file(checkout, manifest)
    dependencies = dependency_folders(root)
    history = read_history(root, manifest.series)
    private = [
        root,
        *sibling_checkouts(root),
        *arms.hidden,
        *map(Path, suite.sources),
        config_folder() / "skills",
    ]
    # A set-up command may link to the installed dependencies instead of copying them.
    shared = [*checkout.object_folders, *(root / name for name in dependencies)]
    manifest = replace(
        manifest,
        unreadable=_outermost([os.path.realpath(path) for path in private]),
        readable=tuple(map(str, shared)),
        notices=tuple(cautions(manifest, checkout, dependencies, dropped_links)),
        earlier_runs=history.same_series,
    )
    return Plan(manifest, checkout, history, problem)


def refuse_pointless(manifest: Manifest) -> None:
    tasks, settings = manifest.suite.tasks, manifest.settings
    if manifest.kind is Kind.TRIGGERS:
        return
    if not tasks:
        raise UserError(
            'There is no task. Give --task "..." or --suite FILE, or write evals/suite.yaml in the skill.'
        )
    if manifest.kind is Kind.BLAME and not paragraphs(manifest):
        raise UserError("The skill has no text below its front matter, so there is nothing to blame.")
    if manifest.kind is not Kind.BLAME and _content(manifest.baseline) == _content(manifest.candidate):
        raise UserError(
            "The two arms are identical, so there is nothing to compare. Change one, or --against."
        )
    if not settings.judge and not any(check.objective and check.weight for t in tasks for check in t.checks):
        raise UserError(
            "With --no-judge and no objective check, every pair would tie. Add a check, or the judge."
        )
    if settings.confirm and manifest.kind is not Kind.BLAME and settings.max_pairs < len(tasks):
        raise UserError(
            f"Nothing is confirmed until every task is tried. Give --max-pairs {len(tasks)} or more."
        )


def create_run(plan: Plan, claude: Claude) -> RunFolder:
    run = new_run(plan.checkout.root)
    try:
        manifest = lift_secret_files(plan.checkout, plan.manifest, claude.secrets)
        snapshot = take_snapshot(plan.checkout, run.objects, manifest.suite.history)
        run.write_manifest(
            without_secrets(replace(manifest, snapshot=snapshot, created=now()), claude.secrets)
        )
    except BaseException:
        remove_tree(run.path)
        raise
    return run


def resumed_manifest(summary: Summary, settings: Settings) -> Manifest:
    # Claude Code's default model may have changed since the run began.
    used = (pair.baseline.trial.model for pair in summary.all_pairs if pair.valid and pair.baseline)
    manifest = replace(summary.manifest, settings=replace(settings, model=settings.model or next(used, None)))
    # Nothing can be confirmed past a slot that an outage emptied, which would strand the pairs paid for.
    stuck = summary.hunt.status is Status.TOO_MANY_INVALID if summary.hunt else blocking_pairs(summary.pairs)
    if settings.confirm and summary.finished and stuck:
        return replace(
            manifest, forgiven=tuple(p.plan.id for p in summary.all_pairs if p.basis is Basis.FAULT)
        )
    return manifest


def _content(arm: Arm) -> object:
    """Line ends and a BOM do not make another instruction."""
    return arm.prompt, [
        (f.path, f.text.removeprefix("\ufeff").replace("\r\n", "\n"), f.executable) for f in arm.files
    ]


def _outermost(paths: list[str]) -> tuple[str, ...]:
    return tuple(
        sorted({path for path in paths if not any(Path(other) in Path(path).parents for other in paths)})
    )
