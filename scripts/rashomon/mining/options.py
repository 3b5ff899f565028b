"""What the user asks of a mining run."""

from __future__ import annotations

from dataclasses import dataclass

from rashomon.mining.command_template import CommandTemplate


@dataclass(frozen=True)
class MiningOptions:
    test: CommandTemplate
    setup: str = ""
    commits: int = 200
    count: int = 20
    folder: str = ""  # from the project's root; a commit must change source in it
    test_patterns: tuple[str, ...] = ()
    seconds: float = 120.0  # for one run of the tests
    megabytes: int = 2048  # likewise
    with_model: bool = True
    retry: bool = False  # try rejected commits again
