"""Where Cargo and Go keep what they have downloaded."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from rashomon.system.process import capture


def cargo_home(variables: Mapping[str, str]) -> Path:
    return Path(variables.get("CARGO_HOME") or Path.home() / ".cargo")


@cache
def go_settings() -> list[str]:
    """The module cache, GOPATH and the proxy. Empty where Go is not installed."""
    lines = (capture(["go", "env", "GOMODCACHE", "GOPATH", "GOPROXY"], cwd=Path.home()) or "").splitlines()
    return lines if len(lines) == 3 else []
