"""From a sweep's rows to ordinary run folders. All are made before the first trial, so that the sweep sees
one state of the repository however long it takes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Callable

from rashomon.authoring.review import review_skill
from rashomon.claude.binary import Claude
from rashomon.errors import UserError
from rashomon.instructions.plugin import PluginFiles, is_plugin_content, plugin_of
from rashomon.instructions.skill import SKILL_FILE, Skill, is_skill_content, read_skill
from rashomon.model.arm import Arm
from rashomon.model.goal import DEFAULT_PAIRS
from rashomon.model.manifest import Settings
from rashomon.model.task import File, Suite, Triggers
from rashomon.runner.before.start import create_run
from rashomon.store.home import rashomon_home
from rashomon.store.run import RunFolder
from rashomon.studies.compare import Compare
from rashomon.studies.plan import Plan, make_plan
from rashomon.subjects.file import file_subject, require_start_beside
from rashomon.subjects.plugin import plugin_arm, plugin_subject, read_plugin_without
from rashomon.subjects.skill import read_skill_without, skill_arm, skill_subject
from rashomon.subjects.subject import Notices, Subject, with_ignored, without_answers
from rashomon.sweep.record import Cell, Kind, Row, Status, Sweep, SweepFolder, new_sweep
from rashomon.sweep.trees import fields_read
from rashomon.system.scratch import remove_tree
from rashomon.workspace.checkout import Checkout
from rashomon.workspace.commits import files_at
from rashomon.workspace.snapshot import with_packed_trees

Warner = Callable[[Row, Plan], None]


def first_look(settings: Settings) -> Settings:
    pairs = settings.max_pairs if settings.confirm else settings.pairs
    return replace(settings, confirm=False, pairs=min(pairs, DEFAULT_PAIRS))


@dataclass
class RunPlanner:
    checkout: Checkout
    sweep: Sweep
    claude: Claude
    force_load: bool = False

    def plans(self, row: Row, suite: Suite) -> Iterator[Plan]:
        """One for each model. They have the same arms, tasks, seed and judge."""
        path = self.checkout.root / row.path
        make_subject = {Kind.SKILL: self._skill, Kind.PLUGIN: self._plugin, Kind.FILE: self._file}[row.kind]
        subject = make_subject(row, path, suite)
        if self._is_offered_as_before(row, path):
            # Lint errors and triggers are about the front matter, so this edit is not to blame for them.
            subject = replace(subject, review=replace(subject.review, grade=None))
            suite = replace(suite, triggers=Triggers())
        elif row.kind is not Kind.SKILL or read_skill(path).user_only:
            suite = replace(suite, triggers=Triggers())
        wanted = replace(self.sweep.settings_of(row), no_worse_passes=subject.revision)
        for model in self.sweep.models:
            settings, kind = replace(first_look(wanted), model=model), row.kind.value
            plan = make_plan(self.checkout, kind, "compare", subject, suite, settings, Compare, self.claude)
            Compare(replace(plan.manifest, settings=wanted)).refuse_pointless()
            manifest = replace(plan.manifest, invocation=self.sweep.invocation(row, model))
            yield replace(plan, manifest=manifest)

    def _is_offered_as_before(self, row: Row, folder: Path) -> bool:
        if row.kind is not Kind.SKILL or not row.was or Path(row.was).name != Path(row.path).name:
            return False
        versions = Skill(folder.name, tuple(self._old_files(row.was))), read_skill(folder)
        old, new = (fields_read(SKILL_FILE, skill.front_matter.fields) for skill in versions)
        return old == new

    @property
    def _label(self) -> str:
        return f"the version at {self.sweep.commit}"

    def _file(self, row: Row, path: Path, suite: Suite) -> Subject:
        against, prompts = self.sweep.commit if row.was else "none", [task.prompt for task in suite.tasks]
        subject = file_subject(self.checkout, path, against, None, self.force_load, prompts)
        require_start_beside(subject, suite.tasks)
        return subject

    def _plugin(self, row: Row, folder: Path, suite: Suite) -> Subject:
        subject = plugin_subject(self.checkout, folder, "none", suite.sources)
        if not row.was:
            return subject
        baseline, notices = self._old_plugin(row.was, folder, suite.sources)
        return replace(subject, baseline=baseline, revision=True, notices=(*subject.notices, *notices))

    def _skill(self, row: Row, folder: Path, suite: Suite) -> Subject:
        subject = skill_subject(self.checkout, folder, "none", self.force_load, suite.sources)
        subject = replace(subject, review=review_skill(folder, None))
        if not row.was:
            return subject
        around, home, name = subject.baseline, subject.candidate.folder, subject.candidate.parts[-1].name
        old = [file for file in self._old_files(row.was) if is_skill_content(file.path)]
        today = read_skill_without(folder, suite.sources).files
        files, notices = with_ignored(without_answers(old, folder, suite.sources), today, folder)
        if row.plugin_was and (plugin := plugin_of(folder)):
            around, more = self._old_plugin(row.plugin_was, plugin, suite.sources)
            # The old skill takes the new one's place, even if it had another name.
            old_home = f"{around.folder}/{row.was.removeprefix(f'{row.plugin_was}/')}"
            rest = tuple(f for f in around.files if not f.path.startswith((f"{home}/", f"{old_home}/")))
            if not home.startswith(f"{around.folder}/"):  # the plugin had another name
                home = around.folder + home.removeprefix(subject.baseline.folder)
                name = f"{around.plugins[0].name}:{folder.name}"
            around, notices = replace(around, files=rest, parts=(), blind_names=()), notices + more
        around = replace(around, label=self._label)
        baseline = skill_arm(around, Skill(folder.name, files), home, name, self.force_load)
        return replace(subject, baseline=baseline, revision=True, notices=(*subject.notices, *notices))

    def _old_plugin(self, was: str, folder: Path, answers: Sequence[str]) -> tuple[Arm, Notices]:
        today = read_plugin_without(folder, answers)
        old = [file for file in self._old_files(was) if is_plugin_content(file.path)]
        files, notices = with_ignored(without_answers(old, folder, answers), today.files, folder)
        return plugin_arm(self.checkout, PluginFiles(today.name, files), folder, self._label), notices

    def _old_files(self, path: str) -> list[File]:
        read = partial(files_at, self.checkout.root, self.sweep.commit, path)
        if not (files := self.checkout.once(("old files", path), read)):
            raise UserError(f"{self.sweep.commit} lacks its files. If it is in a submodule, sweep there.")
        return files


def start_sweep(planner: RunPlanner, suites: Mapping[Row, Suite], warn: Warner) -> SweepFolder:
    home, made = rashomon_home(planner.checkout.root), list[RunFolder]()

    def with_runs(row: Row) -> Row:
        cells = []
        try:
            for model, plan in zip(planner.sweep.models, list(planner.plans(row, suites[row]))):
                warn(row, plan)
                made.append(create_run(plan.manifest, plan.checkout, planner.claude))
                cells.append(Cell(model, made[-1].path.name))
        except (UserError, PermissionError) as error:
            return replace(row, status=Status.ERROR, note=planner.claude.secrets.redact(str(error)))
        return replace(row, cells=tuple(cells))

    try:
        with with_packed_trees(planner.checkout, home) as checkout:
            planner = replace(planner, checkout=checkout)
            rows = tuple(with_runs(r) if r.status is Status.PLANNED else r for r in planner.sweep.rows)
        return new_sweep(home, replace(planner.sweep, rows=rows))
    except BaseException:  # nothing has been spent on them, and no sweep would resume them
        for run in made:
            remove_tree(run.path)
        raise
