"""One side of a pair: its figures, answer, diff and steps."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence

from rashomon.model.pair import Pair
from rashomon.model.trial import Ending, Side, Step, Trial
from rashomon.report.html.marks import badge
from rashomon.report.html.markup import Html, fold, tag
from rashomon.report.html.work import changes, said
from rashomon.report.sentences.facts import trial_cost
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, listed, one_line
from rashomon.work.changes import LONG_DIFF

# The one input that says what a call was about.
_TELLING_INPUTS = ("skill", "command", "file_path", "pattern", "url", "query", "description")
_CHARACTERS_A_STEP = 300
_WRITTEN_FILE = re.compile(r"""(?:>|\btee (?:-a )?) *["']?(?:[^\s"';|&>]*/)?([^\s"';|&>/]+)""")


def trial_column(summary: Summary, pair: Pair, side: Side, limit: int) -> Html:
    """Four parts, which line up with the other side's."""
    title, scored = tag("h3", tag(f"span.arm.{side.value}", side.value)), pair.side(side)
    if scored is None:
        return tag("div.trial", tag("div", title, tag("p.aside", "Not finished.")))
    trial, folder = scored.trial, summary.run.side(pair.plan, side)
    folder_name = summary.run.name_of(folder.path)
    nothing = "Not recorded." if trial.ending.is_fault else "None."
    noun = summary.manifest.noun
    ignored = {file.path.rpartition("/")[2] for file in folder.outputs(LONG_DIFF).files if file.ignored}
    return tag(
        "div.trial",
        tag("div", title, tag("p.aside", " · ".join(_figures(trial))), _ending(trial)),
        tag("div", tag("h4", "Answer"), said(trial, folder_name, limit // 3) or tag("p.aside", nothing)),
        tag("div", changes(summary, trial, folder, limit) or (tag("h4", "Diff"), tag("p.aside", nothing))),
        _steps(folder.steps(), trial, noun, limit // _CHARACTERS_A_STEP, ignored),
    )


def _figures(trial: Trial) -> Iterator[str]:
    yield "cost unknown" if trial.cost_usd is None else trial_cost(trial.cost_usd)
    yield "turns unknown" if trial.turns is None else counted(trial.turns, "turn")
    yield "tokens unknown" if trial.tokens is None else f"{trial.tokens:,} tokens"
    yield f"{trial.seconds:.0f} s"


def _ending(trial: Trial) -> Html | None:
    if trial.ending is Ending.COMPLETED:
        return None
    name = "API" if trial.ending is Ending.API else trial.ending.value.replace("-", " ")
    return tag("p", badge("warn", name), " ", one_line(trial.detail, 2000))


def _steps(steps: Sequence[Step] | None, trial: Trial, noun: str, most: int, ignored: set[str]) -> Html:
    if steps is None:
        return tag("p.aside", "The record of the steps is missing or damaged.")
    title = counted(len(steps), "step")
    if trial.loaded:
        when = "with the prompt" if trial.loaded_at is None else f"at step {trial.loaded_at + 1}"
        title += f"; the {noun} loaded {when}"
    elif trial.loaded is False:
        title += f"; the {noun} did not load"
    items = [
        tag(
            "li.loaded" if index == trial.loaded_at else "li",
            tag("b", one_line(step.tool, 80)),
            " ",
            tag("code", _subject(step, ignored)),
            (" ", badge("bad", "failed")) if step.failed else None,
            (" ", badge("good", f"the {noun} loaded here")) if index == trial.loaded_at else None,
            value=index + 1,
        )
        for index, step in enumerate(steps)
        if index < most or index == trial.loaded_at
    ]
    rest = len(steps) - len(items)
    more = tag("p.cut", f"{rest} more are in the trial's steps.json.") if rest else None
    return fold("steps", title, tag("ol", items), more) if steps else tag("p.aside", title)


def _subject(step: Step, ignored: set[str]) -> str:
    """`ignored` are the names of files whose content the command that writes them must not give away."""
    try:
        given = json.loads(step.input)
        if written := ignored.intersection(_WRITTEN_FILE.findall(str(given.get("command")))):
            return one_line(f"(a command that writes {listed(sorted(written))}, which Git ignores)")
        return one_line(next(given[key] for key in _TELLING_INPUTS if isinstance(given.get(key), str)))
    except (ValueError, AttributeError, StopIteration):
        return one_line(step.input)
