"""What the judge is shown: two results, with nothing that says which instruction made which."""

from __future__ import annotations

import re

from rashomon.files import MEGABYTE
from rashomon.markdown import fenced
from rashomon.scoring.pair import PairPlan
from rashomon.scoring.trial import Side, Trial
from rashomon.store.manifest import Manifest
from rashomon.store.run import RunFolder

DIFF_CHARACTERS = 80_000
ANSWER_CHARACTERS = 30_000
MASK = "[name]"


def judge_prompt(run: RunFolder, manifest: Manifest, plan: PairPlan, first: Side) -> str:
    task = manifest.suite.task(plan.task)
    mask = _name_pattern(manifest)

    def block(text: str, limit: int = MEGABYTE) -> str:
        return fenced(_cut(mask.sub(MASK, text) if mask else text, limit)) if text.strip() else "(none)"

    criteria = "\n".join(
        f"- {check.description}" + (f" (weight {check.weight:g})" if check.weight != 1 else "")
        for check in task.checks
        if not check.objective and check.weight
    )
    parts = ["# Task", block(task.prompt), "# Criteria", block(criteria)]
    for letter, side in zip("AB", (first, first.other)):
        folder = run.side(plan, side)
        trial = folder.trial()
        assert trial
        diff = _fair_share(_without_instruction(manifest, folder.diff()))
        parts += [f"# Result {letter}", *_remarks(trial), "## Diff", block(diff)]
        parts += ["## Answer", block(trial.answer, ANSWER_CHARACTERS)]
    return "\n\n".join(parts)


def _remarks(trial: Trial) -> list[str]:
    stopped = ["This attempt was stopped at its limit of time or turns."] if trial.ending.ran_out else []
    return stopped + (["Its diff was over 5 MB; later files are missing."] if trial.diff_cut else [])


def _name_pattern(manifest: Manifest) -> re.Pattern[str] | None:
    """Agents announce what they follow, as `tide-table`, "Tide Table" or a path."""
    names = {name for arm in manifest.arms for name in arm.blind_names}
    if not names:
        return None
    forms = sorted(("[-_ ]".join(map(re.escape, re.split("[-_ ]", name))) for name in names), key=len)
    # Only ASCII letters end a word here, since Chinese and Japanese put no space around a name.
    named = rf"(?<![A-Za-z0-9])(?:{'|'.join(reversed(forms))})(?![A-Za-z0-9])"
    return re.compile(rf"(?:\.claude/skills/)?{named}(?:/SKILL\.md)?", re.IGNORECASE)


def _without_instruction(manifest: Manifest, diff: str) -> list[str]:
    """The diff file by file. An agent that edits or deletes its instruction would quote it."""
    hidden = [f"{path}{end}" for arm in manifest.arms for path in arm.blind_paths for end in "/ "]
    sections = re.split(r"(?m)^(?=diff --git )", diff)
    return [part for part in sections if not any(f"a/{path}" in part.partition("\n")[0] for path in hidden)]


def _fair_share(sections: list[str]) -> str:
    """Cut the longest files first, so that a lock file cannot push the real change out of sight."""
    room, limit = DIFF_CHARACTERS, DIFF_CHARACTERS
    for left, size in zip(range(len(sections), 0, -1), sorted(map(len, sections))):
        if size * left > room:
            limit = max(room // left, 200)
            break
        room -= size
    return _cut("".join(_cut(section, limit) for section in sections), DIFF_CHARACTERS + 5000)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}\n[cut: {len(text) - limit:,} more characters]\n"
