"""What the user should know before trusting a total."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rashomon.errors import UserError
from rashomon.lab.inputs import Fixture, invalid_patterns
from rashomon.lab.score import ScoringPlan
from rashomon.lab.scores_file import Stored
from rashomon.lab.sheet import OutputState, Sheet, SheetQuestion
from rashomon.terminal_text import one_line

LISTED = 20


def about_fixtures(fixtures: Sequence[Fixture]) -> Iterator[str]:
    yield from _warning_list(
        "Warning: these will be matched literally. If that is meant, put the text in quotes; "
        'to have one judged, start it with "manual:"',
        [
            f"{fixture.id}: {expected.check.id} ({expected.reading})"
            for fixture in fixtures
            for expected in fixture.properties
            if expected.doubtful
        ],
    )
    yield from _warning_list(
        'Warning: these keys are not read. What an output should show goes in "expected_properties"',
        sorted({key for fixture in fixtures for key in fixture.ignored_keys}),
    )


def about_scoring(plan: ScoringPlan, sheets: Sequence[Sheet], stored: Sequence[Stored]) -> Iterator[str]:
    yield from _warning_list("Warning: these checks fail on every output", invalid_patterns(plan.rubric))
    runs = [run for sheet in sheets for run in sheet.runs]
    yield from _warning_list(
        "Warning: these outputs are missing or empty, and fail all their objective checks",
        [f"{run.output_file} ({run.state.value})" for run in runs if run.state is not OutputState.WRITTEN],
    )
    yield from _unrecorded(plan, sheets)
    following = (
        plan.workspace.output(fixture.id, sheet.variant, plan.runs + 1)
        for sheet in sheets
        for fixture in plan.fixtures
    )
    yield from _warning_list(
        f"Warning: scoring stops at run {plan.runs}. Raise --runs-per to count these outputs",
        [str(path) for path in following if path.exists()],
    )
    for sheet, before in zip(sheets, stored):
        path = plan.workspace.scores(sheet.variant)
        yield from _warning_list(
            "Notice: these judgments are reopened, because the output or the criterion has changed or is "
            f'no longer scored. The earlier ones are kept under "set_aside" in {path}',
            [_item_name(question) for question in before.judgments if question in sheet.set_aside],
        )
        yield from _warning_list(
            f"Notice: objective results are always recomputed, and these differ from what {path} held",
            list(_overruled(sheet, before)),
        )


def _unrecorded(plan: ScoringPlan, sheets: Sequence[Sheet]) -> Iterator[str]:
    outputs, damaged = [], []
    for index, fixture in enumerate(plan.fixtures):
        recorded = []
        try:
            recorded = [
                (entry.get("variant"), entry.get("run")) for entry in plan.workspace.records(fixture.id)
            ]
        except UserError as error:
            damaged.append(str(error))
        outputs += [
            run.output_file
            for sheet in sheets
            for run in sheet.fixtures[index].runs
            if run.state is not OutputState.MISSING and (sheet.variant, run.number) not in recorded
        ]
    yield from _warning_list("Warning: these logs cannot be read", damaged)
    yield from _warning_list(
        "Warning: these outputs have no record in runs.json. Add one with --record", outputs
    )


def _overruled(sheet: Sheet, before: Stored) -> Iterator[str]:
    if not before.objective:
        return
    for fixture in sheet.fixtures:
        for run in fixture.runs:
            for item in run.items:
                question = SheetQuestion(fixture.id, run.number, item.label, "", run.output_sha256)
                if item.check.objective and before.objective.get(question, item.passed) != item.passed:
                    yield _item_name(question)


def _item_name(question: SheetQuestion) -> str:
    return f"{question.fixture}, run {question.run}, {question.item}"


def _warning_list(heading: str, entries: Sequence[str]) -> Iterator[str]:
    if entries:
        more = [f"and {len(entries) - LISTED} more"] if len(entries) > LISTED else []
        yield "\n  ".join([f"{heading}:", *(one_line(entry, 1000) for entry in entries[:LISTED]), *more])
