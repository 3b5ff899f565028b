"""Having probes written for an audit's items: in batches, so that the calls are few for any library."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rashomon.errors import UserError
from rashomon.instructions.frontmatter import clean_text
from rashomon.instructions.passages import lines_of
from rashomon.instructions.skill import SKILL_FILE
from rashomon.model.arm import Arm
from rashomon.model.item import Item, ItemKind
from rashomon.model.manifest import Manifest
from rashomon.probe.brief import Brief, reserved_paths
from rashomon.probe.writer import PAGES_ROOM

_MOST_BATCHES, _MOST_PROBES = 12, 48
_ITEMS_IN_A_BATCH = 8  # more, if there would be too many batches
_FEWEST_TASKS, _MOST_TASKS = 2, 8  # for one batch
_RULES_FOR_A_TASK = 4


def item_pages(arm: Arm, item: Item) -> dict[str, str]:
    """A section's lines, or a skill's Markdown files, each under a name that no other item's page has."""
    if item.kind is ItemKind.SECTION:
        lines = lines_of(arm.named_files[item.span.file].text)
        return {item.name: clean_text("".join(lines[item.span.start_line - 1 : item.span.end_line]))}
    inside = {f.path.removeprefix(item.folder): f for f in arm.files if f.path.startswith(f"{item.folder}/")}
    return {
        item.name + path: clean_text(file.text)
        for path, file in inside.items()
        if path == f"/{SKILL_FILE}" or (path.lower().endswith(".md") and not file.ignored)
    }


def in_batches(arm: Arm, items: Sequence[Item]) -> tuple[Item, ...]:
    """The items, with a `batch` for each that the writer can be shown whole. Sections come first, since only
    probes can exercise them."""
    wanted = [item for item in items if not (item.kept or item.imports)]
    wanted.sort(key=lambda item: item.kind is not ItemKind.SECTION)
    most_items = max(_ITEMS_IN_A_BATCH, -(-len(wanted) // _MOST_BATCHES))
    sizes: list[list[int]] = [[] for _ in range(_MOST_BATCHES)]
    batch_of: dict[str, int] = {}
    for item in wanted:
        size = sum(map(len, item_pages(arm, item).values()))
        for number, batch in enumerate(sizes, 1):
            if len(batch) < most_items and sum(batch) + size <= PAGES_ROOM:
                batch.append(size)
                batch_of[item.name] = number
                break
    if not batch_of and not all(item.kept for item in items):
        raise UserError(
            "No item can be checked for guards, since each imports other files or is too long. Give the "
            "imported files as paths too, or give a suite and --no-judge."
        )
    return tuple(replace(item, batch=batch_of.get(item.name)) for item in items)


def batches(items: Sequence[Item]) -> list[int]:
    return sorted({item.batch for item in items if item.batch})


def probe_range(items: Sequence[Item]) -> tuple[int, int]:
    """How many tasks the writer is asked for, in all."""
    count = len(batches(items))
    return _FEWEST_TASKS * count, min(_MOST_TASKS * count, _MOST_PROBES)


def briefs(manifest: Manifest) -> dict[int, Brief]:
    """One for each batch, by its number."""
    if not (numbers := batches(manifest.items)):
        return {}
    arm, most_tasks = manifest.candidate, probe_range(manifest.items)[1] // len(numbers)
    shared = Brief(
        {},
        arm.parts,
        _RULES_FOR_A_TASK * most_tasks,
        _FEWEST_TASKS,
        most_tasks,
        manifest.suite.defaults,
        reserved_paths(manifest),
    )

    def brief(number: int) -> Brief:
        items = [item for item in manifest.items if item.batch == number]
        return replace(
            shared,
            pages={name: text for item in items for name, text in item_pages(arm, item).items()},
            whole=tuple(item.name for item in items if item.kind is ItemKind.SECTION),
            prefix=f"probe{number}-",
        )

    return {number: brief(number) for number in numbers}
