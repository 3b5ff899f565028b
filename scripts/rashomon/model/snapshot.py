"""A snapshot: the user's project as one git tree, frozen when a run starts."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Snapshot:
    tree: str = ""
    start: str = ""  # the commit whose code it has; "" for the checkout
    branch: str = "main"
    default_branch: str = "main"
    # The rest is set only when the suite asks for history.
    parent: str = ""
    forked_at: str = ""  # where that history leaves the default branch
    shallow: str = ""  # where it ends, as git's `shallow` file has it
    partial: bool = False  # it lacks objects that the user's clone never fetched
