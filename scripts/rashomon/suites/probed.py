"""Finding the suites that probes have saved in a project."""

from __future__ import annotations

from collections.abc import Iterator

from rashomon.workspace.checkout import Checkout

ENDINGS = (".yaml", ".yml")
SIGNATURE = "# Written by `rashomon probe`."


def earlier_suites(checkout: Checkout) -> list[str]:
    """Their checks quote the rules, and would tell them to a side that lacks the instruction."""
    return checkout.once("probe suites", lambda: list(_signed(checkout)))


def _signed(checkout: Checkout) -> Iterator[str]:
    for name in checkout.entries:
        if name.lower().endswith(ENDINGS) and (path := checkout.root / name).is_file():
            with path.open("rb") as stream:
                if SIGNATURE.encode() in stream.read(1000):
                    yield str(path)
