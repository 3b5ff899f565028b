"""The argument parser of both scripts."""

from __future__ import annotations

import argparse
from typing import Any


class Parser(argparse.ArgumentParser):
    """Takes no abbreviated option, and no second value for an option that holds one."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{**options, "allow_abbrev": False})
        self.register("action", None, _StoreOnce)


class _StoreOnce(argparse.Action):
    _stored_in: argparse.Namespace | None = None

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, value: Any, _: str | None = None
    ) -> None:
        if self._stored_in is namespace and getattr(namespace, self.dest) != value:
            raise argparse.ArgumentError(self, "given twice, with different values. Keep one")
        self._stored_in = namespace
        setattr(namespace, self.dest, value)
