"""What limits a run's claim, as plain text that every form of report shares."""

from __future__ import annotations

from collections.abc import Iterator

from rashomon.report.facts import facts_to_verify, models
from rashomon.scoring.evidence import Effect, luck
from rashomon.scoring.recommendation import load_count
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, one_line

_STALE_JUDGE = (
    "The manual criteria changed after the judge answered. `rashomon rescore --rejudge` asks again."
)


def run_caveats(summary: Summary) -> list[str]:
    """Those of any study. The plan's notices are in the manifest."""
    manifest = summary.manifest
    lines = [f"Verify this added context: {one_line(claim, 400)}" for claim in facts_to_verify(summary)[:10]]
    if unchecked := sum(pair.valid and pair.awaits_judge for pair in summary.pairs):
        lines.append(
            f"The judge failed on {counted(unchecked, 'counted pair')}, so a cheated check would not show."
        )
    if len(used := models(summary)) > 1 and not any(arm.model or arm.declared_model for arm in manifest.arms):
        lines.append(f"The trials ran on more than one model: {', '.join(used)}.")
    if manifest.rescored:
        lines.append(
            f"Rescored on {manifest.rescored[-1]}; earlier/{len(manifest.rescored)} has the earlier result. "
            "Checks chosen after seeing the trials carry no known error rate."
        )
    lines += [_STALE_JUDGE] * manifest.stale_judgments
    if damaged := sorted(map(summary.run.name_of, summary.run.damaged)):
        lines.append(f"Damaged, and left out until `rashomon resume` redoes them: {', '.join(damaged)}.")
    return lines


def evidence_caveats(summary: Summary) -> Iterator[str]:
    total, effect, records = summary.tally, summary.finding.effect, summary.records
    if summary.finding.confirmed:
        scope = "a net win rate beyond ±0.3 is ruled out" if effect is Effect.SAME else effect.value
        yield f"Confirmed on this suite's tasks, by a test that errs at most 5% of the time: {scope}."
    elif not summary.manifest.settings.confirm:
        chance = luck(total.mirrored if total.losses > total.wins else total)
        odds = f" Luck alone gives such a record up to {max(chance, 0.001):.1%} of the time."
        yield (
            f"A first look, not proof.{odds if total.wins != total.losses else ''} "
            "`rashomon resume latest --confirm` goes on from these pairs."
        )
    if earlier := summary.manifest.earlier_runs:
        yield f"{counted(earlier, 'earlier run')} on these tasks: each try is a new chance to be lucky."
    if len(records) < 3 and not summary.manifest.compares_prompts:
        yield f"There are fewer than three tasks, so this says little beyond {' and '.join(records)}."
    if len(winners := [task for task, own in records.items() if own.wins]) == 1 and len(records) > 1:
        yield f"One task supplies all the wins: {winners[0]}."
    if lost := [task for task, own in records.items() if own.losses]:
        yield f"Lost on: {', '.join(lost)}."
    loaded, sound = load_count(summary.pairs)
    if 0 < loaded < sound:
        yield f"The candidate loaded in {loaded} of {sound} trials; only those count as pairs."
