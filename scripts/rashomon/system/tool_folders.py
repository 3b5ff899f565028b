"""Where Cargo and Go keep what they have downloaded."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rashomon.system.process import capture


class GoSettings(NamedTuple):
    module_cache: str
    path: str
    proxy: str


def cargo_home(variables: Mapping[str, str]) -> Path:
    return Path(variables.get("CARGO_HOME") or Path.home() / ".cargo")


@cache
def go_settings() -> GoSettings | None:
    """None where Go is not installed."""
    lines = (capture(["go", "env", "GOMODCACHE", "GOPATH", "GOPROXY"], cwd=Path.home()) or "").splitlines()
    return GoSettings(*lines) if len(lines) == 3 else None
