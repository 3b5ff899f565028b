"""The commands that follow from a run. They keep its tasks, set-up, models and cap."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from rashomon.instructions.frontmatter import clean_text, parse_front_matter
from rashomon.instructions.skill import SKILL_FILE
from rashomon.model.invocation import Invocation
from rashomon.model.manifest import Manifest
from rashomon.report.privacy import Privacy
from rashomon.report.sentences.commands import command_line, shell_words
from rashomon.store.home import HOME
from rashomon.studies.summary import Summary

_CHEAPER_MODEL = "haiku"
_LONGEST = 2000  # a command that holds pages of typed tasks would bury the verdict
LONGEST_STEP = 4 * _LONGEST  # no step is cut to this, since a cut command would not run

# The options of any run that each command takes over.
_SHARED = ("--suite", "--empty", "--model", "--max-cost", "--timeout", "--jobs", "--no-sandbox", "--claude")
_PLUGIN = (*_SHARED, "--setup", "--judge-model", "--task", "--scaffold", "--no-judge")
CARRIED = {
    "probe": (*_SHARED, "--setup", "--judge-model", "--as"),
    "improve": (*_SHARED, "--setup", "--judge-model", "--as"),
    "plugin": _PLUGIN,
    "skill": (*_PLUGIN, "--force-load", "--findings"),
    "file": (*_PLUGIN, "--force-load", "--as"),
}


def resume_command(summary: Summary, *options: str) -> str:
    return f"`{command_line('resume', _run_name(summary), *options)}`"


def rejudge_command(summary: Summary) -> str:
    return f"`{command_line('rescore', _run_name(summary), '--rejudge')}`"


def blame_command(summary: Summary) -> str:
    manifest = summary.manifest
    subject = manifest.source or manifest.candidate.label
    return f"`{command_line('blame', subject, '--run', _run_name(summary), *_cap(manifest))}`"


def apply_command(summary: Summary, patch: str, folder: Path) -> str:
    """It runs as printed from any folder."""
    return f"`{shell_words('git', '-C', str(folder), 'apply', str(summary.run.path / patch))}`"


def again(manifest: Manifest, *changes: str, without: Collection[str] = ()) -> str:
    """The run's own command. `changes` are options and their values."""
    # --confirm chooses the number of pairs itself, and the file that --out named exists by now.
    dropped = [*without, "--out", *(["--pairs"] if "--confirm" in changes else [])]
    started = manifest.invocation and manifest.invocation.without(dropped)
    return _printed(manifest, manifest.kind, started, changes)


def after_an_edit(manifest: Manifest, *changes: str) -> str:
    """A review's findings quote the old text, so they would be refused."""
    command = again(manifest, *changes, without=["--findings"])
    if manifest.invocation and manifest.invocation.only(["--findings"]).options:
        return f"{command} (add --findings from a new review, since the old one is of the old text)"
    return command


def after_a_new_description(manifest: Manifest) -> str:
    """A review still holds, unless it quotes the front matter."""
    page = manifest.candidate.named_files.get(SKILL_FILE)
    body = " ".join(parse_front_matter(clean_text(page.text)).body.split()) if page else ""
    quotes = (" ".join(found.quote.split()) for found in manifest.review.findings if found.file == SKILL_FILE)
    return again(manifest) if all(quote in body for quote in quotes) else after_an_edit(manifest)


def how_to_repeat(manifest: Manifest) -> str:
    """For after a remedy, which most often goes into the suite. The command may not name that."""
    named = manifest.invocation and manifest.invocation.only(["--suite"]).options
    # The suites that earlier probes saved are sources only so that trials cannot read them.
    sources = [] if named else [path for path in manifest.suite.sources if f"/{HOME}/runs/" not in path]
    suite = f"The suite is `{shell_words(sources[0])}`. " if sources else ""
    return f"{suite}Then run {again(manifest)}."


def on_the_next_model(manifest: Manifest) -> str:
    """For a result that is settled for now."""
    return f"When the model changes, check again with {again(manifest, without=['--model'])}."


def follow_up(manifest: Manifest, command: str, *changes: str) -> str:
    """Another command on the same subject."""
    if started := manifest.invocation:
        carried = started.only(CARRIED[command])
        started = replace(carried, command=command, arguments=started.arguments or (manifest.source,))
    return _printed(manifest, command, started, changes)


def evaluation(manifest: Manifest, *changes: str) -> str:
    """The comparison of the subject with none of it."""
    command = manifest.noun if manifest.noun in ("skill", "plugin") else "file"
    return follow_up(manifest, command, *changes)


def on_a_cheaper_model(manifest: Manifest) -> str:
    """Empty if the run is on it already. The judge stays as it was, where its model is known."""
    settings = manifest.settings
    if _CHEAPER_MODEL in (settings.model or ""):
        return ""
    judge = settings.judge_model or settings.model
    return again(manifest, "--model", _CHEAPER_MODEL, *(["--judge-model", judge] if judge else []))


def is_prose(manifest: Manifest) -> bool:
    """What probe, improve and blame can work on."""
    return manifest.noun in ("skill", "file", "subagent", "command", "output style")


def _run_name(summary: Summary) -> str:
    """Not `latest`, which a saved report outlives. In the run's repository its folder's name is enough."""
    path, repository = summary.run.path, Path(summary.manifest.repository)
    at_home = path.parent == repository / HOME / "runs" and (repository / ".git").exists()
    return path.name if at_home else str(path)


def _cap(manifest: Manifest) -> tuple[str, ...]:
    return ("--max-cost", f"{cap:.10g}") if (cap := manifest.settings.max_cost) else ()


def _printed(manifest: Manifest, command: str, started: Invocation | None, changes: tuple[str, ...]) -> str:
    """The command line, or a description of it if it is unknown or too long."""
    if started:
        if cap := _cap(manifest):  # `resume` may have raised it
            others = started.without(["--max-cost"]).options
            started = replace(started, options=(*others, cap))
        # Hidden before it is quoted, since quoting changes how a secret is spelt.
        line = command_line(*Privacy(manifest).data(started.words(*changes)), folder=started.folder)
        if len(line) <= _LONGEST:
            return f"`{line}`"
    added = f" and {' '.join(changes)}" if changes else ""
    return f"the {command} command (with this run's arguments{added})"
