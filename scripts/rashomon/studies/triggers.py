"""The trigger check by itself. It has no pairs."""

from __future__ import annotations

from collections.abc import Sequence

from rashomon.errors import UserError
from rashomon.model.done import Done
from rashomon.model.steps import RunStep
from rashomon.studies.study import Conclusion, Study
from rashomon.verdict.effect import EffectFound
from rashomon.verdict.evidence import Effect
from rashomon.verdict.recommendation import Cause, Recommendation, Verdict

_VERDICTS = {
    True: Verdict(Recommendation.SHIP, Cause.TRIGGERS),
    False: Verdict(Recommendation.REVISE, Cause.TRIGGERS),
    None: Verdict(Recommendation.INCONCLUSIVE, Cause.TOO_FEW_VALID),
}


class TriggerStudy(Study):
    def next_steps(self, done: Done) -> Sequence[RunStep]:
        return done.unsent(self.manifest.suite.triggers)

    def conclude(self, done: Done) -> Conclusion:
        triggers = done.trigger_check(self.manifest.suite.triggers)
        unfinished = Verdict(Recommendation.INCONCLUSIVE, Cause.UNFINISHED)
        verdict = _VERDICTS[triggers.passed] if triggers else unfinished
        return Conclusion(triggers is not None, EffectFound(Effect.UNKNOWN), verdict, (), False)

    def trial_range(self) -> tuple[int, int]:
        return 0, 0

    def aim(self) -> str:
        return "to see when the skill loads"

    def refuse_pointless(self) -> None:
        if not self.manifest.suite.triggers:
            raise UserError(
                "There is no trigger request. Give the suite `triggers:` with `should` and `should_not`."
            )
