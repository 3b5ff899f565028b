"""The command line that started a run, kept so that its report can print the one to run next."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Invocation:
    command: str
    arguments: tuple[str, ...] = ()
    options: tuple[tuple[str, ...], ...] = ()  # each with its values, such as ("--suite", "tasks.yaml")
    folder: str = ""  # where it was typed, unless that is the project's root

    def only(self, names: Collection[str]) -> Invocation:
        return replace(self, options=tuple(option for option in self.options if _name(option) in names))

    def without(self, names: Collection[str]) -> Invocation:
        return replace(self, options=tuple(option for option in self.options if _name(option) not in names))

    def words(self, *changes: str) -> list[str]:
        """`changes` are options and their values, which replace any of the same name."""
        options = [*(word for option in self.without(changes).options for word in option), *changes]
        if any(argument.startswith("-") for argument in self.arguments):
            return [self.command, *options, "--", *self.arguments]
        return [self.command, *self.arguments, *options]


def _name(option: tuple[str, ...]) -> str:
    return option[0].partition("=")[0]
