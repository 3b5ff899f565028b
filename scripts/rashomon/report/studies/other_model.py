"""Under --baseline-model the model differs as well as the instruction, so neither can be blamed alone."""

from __future__ import annotations

from rashomon.report.sentences.follow_up import again
from rashomon.report.sentences.wording import record
from rashomon.studies.summary import Summary
from rashomon.terminal_text import one_line
from rashomon.verdict.recommendation import Cause

_SHORTFALLS = {
    Cause.HARM: "Worse than {}",
    Cause.TRADE_OFF: "Better than {} on some tasks, and worse on others",
    Cause.NO_BENEFIT: "No difference seen from {}, and not clearly cheaper",
    Cause.DEARER: "No difference seen from {}, and dearer",
}


def has_other_model(summary: Summary) -> bool:
    return summary.manifest.baseline.model not in (None, summary.manifest.settings.model)


def shortfall(summary: Summary, subject: str) -> tuple[str, str] | None:
    """The reason and next step, for a verdict whose usual words would fault the instruction."""
    if not (has_other_model(summary) and (words := _SHORTFALLS.get(summary.verdict.cause))):
        return None
    manifest, baseline = summary.manifest, summary.manifest.baseline
    # Against itself, the subject would have nothing but the model to differ in.
    alone = again(manifest, without=["--baseline-model", "--against"])
    return (
        f"{words.format(baseline.label)}: {subject} had {record(summary.tally)}.",
        f"Keep {one_line(baseline.model or '')} for now. To see what {subject} itself does, run {alone}.",
    )
