"""Several skills' own suites as one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from rashomon.model.task import Suite


def joined_suite(suites: Mapping[str, Suite]) -> Suite:
    """Each task is named after its owner too. A run has one set-up, so every distinct one runs, in turn."""
    setups = list(dict.fromkeys(suite.setup for suite in suites.values() if suite.setup))
    return Suite(
        tuple(
            replace(task, id=f"{name}.{task.id}") for name, suite in suites.items() for task in suite.tasks
        ),
        setup=setups[0] if len(setups) == 1 else " && ".join(f"(\n{setup}\n)" for setup in setups),
        history=any(suite.history for suite in suites.values()),
        sources=tuple(source for suite in suites.values() for source in suite.sources),
        notices=tuple(dict.fromkeys(notice for suite in suites.values() for notice in suite.notices)),
    )
