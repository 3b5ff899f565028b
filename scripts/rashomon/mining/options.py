"""What the user asks of a mining run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from rashomon.mining.command_template import CommandTemplate


@dataclass(frozen=True)
class MiningOptions:
    test: CommandTemplate
    setup: str = ""
    test_all: str | None = None  # None derives it from `test`, and "" asks for no second check
    commits: int = 200
    count: int = 20
    folder: str = ""  # from the project's root; a commit must change source in it
    test_patterns: tuple[str, ...] = ()
    seconds: float = 120.0  # for one run of the tests
    megabytes: int = 2048  # likewise
    sandbox: bool = True  # off, the suite's checks say `sandbox: false`
    unconfined_because: str = ""  # why the tests run with the user's rights while mining, if they do
    with_model: bool = True
    retry: bool = False  # try rejected commits again

    def all_tests_command(self, tests: Sequence[str]) -> str:
        """The second check, for a commit with these tests. It is "" where that would repeat the first."""
        given = self.test.without_placeholders() if self.test_all is None else self.test_all
        return "" if given == self.test.filled(tests).strip() else given
