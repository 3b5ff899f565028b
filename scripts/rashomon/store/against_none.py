"""What earlier runs found when they compared a subject with having none of it."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

from rashomon.errors import UserError
from rashomon.model.manifest import Manifest
from rashomon.store.home import HOME
from rashomon.store.run import RESULT, RunFolder


def run_lost_to_none(root: Path, revision: Manifest) -> str:
    """The name of the latest run that this subject lost to none of it, unless it has won such a run since.

    A revision can beat a harmful version and still be no better than nothing, so a tie clears nothing.
    """
    for path in sorted((root / HOME / "runs").glob(f"*/{RESULT}"), reverse=True):
        with suppress(OSError, ValueError, KeyError, TypeError, UserError):
            result = json.loads(path.read_bytes())
            same_subject = (result["kind"], result["subject"]) == (revision.kind, revision.subject)
            if not same_subject or result["effect"] not in ("better", "worse"):
                continue
            earlier = RunFolder(path.parent).manifest()
            if not earlier.revision and not earlier.baseline.model:
                return path.parent.name if result["effect"] == "worse" else ""
    return ""
