"""Collecting all that an agent left behind: files, ignored output, commits, and work in other places."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rashomon.instructions.skill import path_text
from rashomon.model.outputs import ChangedFile, Commit, Elsewhere, Form, Outputs, source_first
from rashomon.model.trial import Message
from rashomon.runner.readers.instruction_changes import withheld
from rashomon.runner.trial.environment import TrialEnvironment
from rashomon.runner.trial.outside_work import outside_work
from rashomon.runner.trial.scrubbing import scrubbed, scrubbed_bytes
from rashomon.store.trial_folder import SavedWork
from rashomon.verdict.diffs import files_in, fitted, sections
from rashomon.work import other_trees
from rashomon.work.agent_history import Refs, read_histories, read_refs
from rashomon.work.changes import MOST_NAMES, read_changes
from rashomon.work.ignored import Listing, ignored_changes, list_ignored
from rashomon.work.previews import Previews
from rashomon.workspace.ignore_rules import ignored_tops
from rashomon.workspace.worktree import Worktree, stage_all

_ROOM_ELSEWHERE = 100_000


@dataclass(frozen=True)
class Start:
    """The worktree's state before the agent starts."""

    tree: str
    refs: Refs
    ignored: Listing
    time_ns: int


@dataclass(frozen=True)
class Collected:
    saved: SavedWork = SavedWork()
    files: int = 0  # in the diff
    lines: int = 0
    cut: bool = False

    def digest(self, messages: Sequence[Message]) -> str:
        """Equal only for trials that a reviewer could not tell apart."""
        outputs = replace(self.saved.outputs, ignored_folders=())
        diff = (self.saved.diff + self.saved.ignored_patch).decode("utf-8", "backslashreplace")
        texts = [part.text for part in sections(outputs.files, diff)]
        said = [(message.speaker.value, message.text.strip()) for message in messages]
        # Work that was cut or not read may differ, so it must never look identical.
        unknown = (
            os.urandom(8)
            if self.cut or outputs.unlisted or outputs.outside or any(o.partial for o in outputs.elsewhere)
            else b""
        )
        return hashlib.sha256(ascii((outputs, texts, said, unknown)).encode()).hexdigest()


def note_start(worktree: Worktree, tree: str, set_up: bool = True) -> Start:
    """Only a set-up can have left ignored files."""
    ignored = list_ignored(worktree.observer, ignored_tops(worktree.observer)) if set_up else {}
    return Start(tree, read_refs(worktree.path), ignored, time.time_ns())


def collect(env: TrialEnvironment, start: Start, answer: str = "", steps: str = "") -> Collected:
    """`answer` and the text of the `steps` may name files outside the project."""
    worktree, git = env.worktree, env.worktree.observer
    worktree.path.mkdir(exist_ok=True)  # the agent may have deleted everything
    refs = read_refs(worktree.path)
    linked = other_trees.linked_worktrees(worktree, (worktree.folder, env.tmp))
    other_trees.exclude_from_project(worktree, linked)
    tree = stage_all(git)
    others = other_trees.other_trees(worktree, linked, start.refs, refs, tree)
    made_in = ""
    delivered = [other for other in others if other.delivered]
    if len(delivered) == 1 and other_trees.lay_over_project(worktree, delivered[0], start.tree, tree):
        made_in, tree = delivered[0].where, stage_all(git)
        others.remove(delivered[0])
    changes = read_changes(git, start.tree, tree)
    ref_lines, commits = read_histories(worktree, start.refs, refs, [file.path for file in changes.files])
    tops, laid_over = ignored_tops(git), delivered[0].linked if made_in else None
    ignored, ignored_patch = ignored_changes(
        git, start.ignored, _ignored_now(worktree, tops, linked, laid_over)
    )
    files = source_first([*changes.files, *ignored])
    in_tmp, outside = outside_work(env, start.time_ns, answer, "" if files or others else steps)
    previews = Previews(worktree, start.tree, lambda data: _holds_secret(env, data))
    outputs = Outputs(
        tuple(_scrubbed_file(env, previews.of(file)) for file in files[:MOST_NAMES]),
        max(len(files) - MOST_NAMES, 0),
        tuple(scrubbed(env, line) for line in ref_lines),
        tuple(Commit(scrubbed(env, c.message), tuple(scrubbed(env, f) for f in c.files)) for c in commits),
        (*(_elsewhere(env, other) for other in others), *in_tmp),
        scrubbed(env, made_in),
        withheld(files[:MOST_NAMES], changes.diff, env.session.manifest.arms),
        outside,
        tuple(scrubbed(env, top) for top in tops[:MOST_NAMES] if files and top.endswith("/")),
    )
    binary = changes.binary_patch and scrubbed_bytes(env, changes.binary_patch)
    diff, ignored_patch = scrubbed_bytes(env, changes.diff), scrubbed_bytes(env, ignored_patch)
    saved = SavedWork(diff, binary, ignored_patch, outputs, tuple(previews.attachments.items()))
    return Collected(saved, len(changes.files), changes.lines, changes.cut)


def _ignored_now(
    worktree: Worktree,
    tops: Sequence[str],
    linked: Sequence[other_trees.Linked],
    laid_over: other_trees.Linked | None,
) -> Listing:
    """A linked worktree is a copy of the project, and only what is ignored in it too is output."""
    ignored_files = list_ignored(worktree.observer, tops, {one.path for one in linked})
    for one in linked:
        if worktree.path in one.path.parents and one != laid_over:
            git = other_trees.linked_git(worktree, one)
            inside = list_ignored(git, ignored_tops(git))
            ignored_files.update(
                {f"{one.path.relative_to(worktree.path)}/{name}": inside[name] for name in inside}
            )
    return ignored_files


def _elsewhere(env: TrialEnvironment, other: other_trees.OtherTree) -> Elsewhere:
    diff = other_trees.diff_of(env.worktree, other).decode("utf-8", "replace")
    paths = {path_text(path) for path in other.paths}
    files = [file for file in files_in(diff) if file.path in paths]
    parts = [replace(part, text=scrubbed(env, part.text)) for part in sections(files, diff)]
    shown = fitted(parts, _ROOM_ELSEWHERE)
    partial = len(files) < len(paths) or "\n[cut: " in shown or "\nBinary files " in shown
    return Elsewhere(scrubbed(env, other.where), shown, other.delivered, partial)


def _scrubbed_file(env: TrialEnvironment, file: ChangedFile) -> ChangedFile:
    # As the saved diff reads, so that a name which is not UTF-8 still finds its part of it.
    path = scrubbed(env, path_text(file.path))
    # A text's hash can differ with the trial's folder, and the diff holds its content anyway.
    fingerprint = "" if file.form is Form.TEXT else file.fingerprint
    return replace(file, path=path, text=scrubbed(env, file.text), fingerprint=fingerprint)


def _holds_secret(env: TrialEnvironment, data: bytes) -> bool:
    text = data.decode("utf-8", "surrogateescape")
    return env.session.redact(text) != text
