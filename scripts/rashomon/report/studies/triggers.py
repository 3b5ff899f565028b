"""The trigger check's section."""

from __future__ import annotations

from typing import Any

from rashomon.model.triggers import TriggerCheck
from rashomon.report.data import triggers_json
from rashomon.report.section import Section, Statement
from rashomon.report.sentences.follow_up import after_a_new_description, on_the_next_model, resume_command
from rashomon.report.sentences.wording import trigger_rates, unlisted_advice
from rashomon.studies.summary import Summary
from rashomon.studies.triggers import TriggerStudy
from rashomon.terminal_text import one_line


class TriggerSection(Section):
    study_type = TriggerStudy
    title = "Trigger check"

    def finished_statement(self) -> Statement:
        assert self.summary.triggers
        return trigger_statement(self.summary, self.summary.triggers)

    def compared(self) -> str:
        return ""

    def json(self) -> dict[str, Any]:
        return triggers_json(self.summary.triggers or TriggerCheck(()))


def trigger_statement(summary: Summary, check: TriggerCheck) -> Statement:
    if check.passed is None:
        why = next(seen.detail for seen in check.observations if seen.fired is None)
        reason = f"Too few runs could be observed ({one_line(why)})."
        return Statement("Inconclusive", reason, f"{resume_command(summary)} repeats the failed runs.")
    if check.passed:
        return Statement(
            "Passed",
            f"The skill {trigger_rates(check)}.",
            f"Keep the description. {on_the_next_model(summary.manifest)}",
        )
    reason = f"The trigger check failed: the skill {trigger_rates(check)}."
    unlisted = unlisted_advice(seen.unlisted for seen in check.observations if seen.should)
    mend = unlisted or "Rewrite the description, and give the suite requests that it was not fitted to."
    return Statement("Failed", reason, f"{mend} Then run {after_a_new_description(summary.manifest)}.")
