"""A change to an instruction as a patch that `git apply` takes."""

from __future__ import annotations

import difflib

from rashomon.instructions.passages import lines_of


def unified_diff(before: str, after: str, old_name: str, new_name: str) -> str:
    # The tab tells git where a name with spaces ends.
    lines = difflib.unified_diff(lines_of(before), lines_of(after), f"{old_name}\t", f"{new_name}\t")
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
