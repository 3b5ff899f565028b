"""Several suites as one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from rashomon.model.task import Suite, Task


def joined_suite(suites: Mapping[str, Suite]) -> Suite:
    """Each task is named after its owner too. A run has one set-up, so every distinct one runs, in turn."""
    setups = list(dict.fromkeys(suite.setup for suite in suites.values() if suite.setup))
    return Suite(
        tuple(
            replace(task, id=f"{name}.{task.id}") for name, suite in suites.items() for task in suite.tasks
        ),
        setup=setups[0] if len(setups) == 1 else " && ".join(f"(\n{setup}\n)" for setup in setups),
        history=any(suite.history for suite in suites.values()),
        guards=tuple(guard for suite in suites.values() for guard in suite.guards),
        sources=tuple(source for suite in suites.values() for source in suite.sources),
        notices=tuple(dict.fromkeys(notice for suite in suites.values() for notice in suite.notices)),
    )


def with_tasks_of(settings: Suite, other: Suite) -> Suite:
    """`settings` has no tasks. Its shared checks and `allow` add to those of `other`'s tasks, and its other
    keys hold wherever it gives them."""
    return replace(
        settings,
        tasks=tuple(_under(settings, task) for task in other.tasks),
        triggers=settings.triggers or other.triggers,
        setup=settings.setup or other.setup,
        history=settings.history or other.history,
        guards=(*settings.guards, *other.guards),
        sources=tuple(dict.fromkeys([*settings.sources, *other.sources])),
        notices=(*settings.notices, *other.notices),
    )


def _under(settings: Suite, task: Task) -> Task:
    given, shared = settings.defaults, {check.id for check in settings.checks}
    checks = (
        replace(check, id=f"{task.id}.{check.id}") if check.id in shared else check for check in task.checks
    )
    return replace(
        task,
        checks=(*settings.checks, *checks),
        allow=given.allow.plus(task.allow),
        replies=given.replies or task.replies,
        user=given.user or task.user,
        mcp_servers=given.mcp_servers or task.mcp_servers,
        cwd=given.cwd or task.cwd,
    )
