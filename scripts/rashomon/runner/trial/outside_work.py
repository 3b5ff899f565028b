"""Work that an agent wrote outside its project: in its temporary folder, or in one of `allow.paths`."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from rashomon.files import real_path
from rashomon.model.outputs import Elsewhere
from rashomon.runner.trial.allowed_paths import allowed_paths
from rashomon.runner.trial.environment import TrialEnvironment
from rashomon.runner.trial.scrubbing import scrubbed
from rashomon.verdict.unseen import is_named
from rashomon.work.ignored import is_cache, uncached_files

_MOST_FILES = 10
_MOST_SEARCHED = 20_000
_LONGEST_TEXT = 30_000  # bytes; the judge has no room for more
_IN_TMP = re.compile(r"(?:\$TMPDIR|\$\{TMPDIR\}|(?<![\w.-])/tmp)/([\w./-]*\w)")
_TOOLS_HOMES = re.compile(r"/(Caches?|cache|\.cargo|\.rustup|\.nuget|\.ivy2|\.bun|\.deno|go/pkg|pnpm)(/|$)")


def outside_work(
    env: TrialEnvironment, since_ns: int, answer: str, steps: str
) -> tuple[tuple[Elsewhere, ...], tuple[str, ...]]:
    """What can be shown, and the paths of what cannot. A file counts if the task or the answer names it,
    or if it is in an allowed path and `steps` names it: the text of the steps of a trial that changed nothing
    in its project, and otherwise empty."""
    mentions = f"{env.task.prompt}\n{answer}"
    texts = {scrubbed(env, str(path)): _text(path) for path in _named_in_tmp(env, since_ns, mentions)}
    shown = [_as_new_file(name, scrubbed(env, text)) for name, text in texts.items() if text is not None]
    unshown = [name for name, text in texts.items() if text is None]
    # These are shared between trials, so their content may be another's.
    unshown += islice(_in_allowed_paths(env, since_ns, mentions, steps), _MOST_FILES)
    return tuple(shown), tuple(unshown)


def _named_in_tmp(env: TrialEnvironment, since_ns: int, mentions: str) -> list[Path]:
    names = set(_IN_TMP.findall(mentions))
    # In the sandbox, $TMPDIR is a folder that Claude Code makes inside ours.
    tops = (home / name for name in names for home in (env.tmp, *env.tmp.glob("claude*")))
    # A link could lead us to a file that the agent itself was not allowed to read.
    plain = (top for top in tops if real_path(top) == top)
    files = (file for top in plain if not os.path.lexists(top / ".git") for file in _written(top, since_ns))
    return sorted(set(files))[:_MOST_FILES]


def _in_allowed_paths(env: TrialEnvironment, since_ns: int, mentions: str, steps: str) -> Iterator[str]:
    written_as = env.task.allow.paths
    for given, top in zip(written_as, allowed_paths(env, after_the_agent=True) if written_as else ()):
        cached = _TOOLS_HOMES.search(given) or any(map(is_cache, Path(given).parts))
        if not cached and not top.is_relative_to(env.worktree.path):
            folder_named = given.rstrip("/") in mentions or str(top) in mentions
            for file in _written(top, since_ns):
                # The trial beside this one writes here too, so a new file alone shows nothing of this one.
                aimed_at = (
                    is_named(file.name, steps) or str(file.parent) in steps or given.rstrip("/") in steps
                )
                is_log = file.suffix == ".log"
                if is_named(file.name, mentions) or ((folder_named or aimed_at) and not is_log):
                    yield scrubbed(env, str(file))


def _written(top: Path, since_ns: int) -> Iterator[Path]:
    for path in islice(uncached_files(top), _MOST_SEARCHED):
        with suppress(OSError):
            found = path.lstat()
            if stat.S_ISREG(found.st_mode) and found.st_ctime_ns >= since_ns:
                yield path


def _text(path: Path) -> str | None:
    with suppress(OSError, UnicodeDecodeError):
        if path.stat().st_size <= _LONGEST_TEXT and b"\0" not in (data := path.read_bytes()):
            return data.decode("utf-8")
    return None


def _as_new_file(path: str, text: str) -> Elsewhere:
    name, lines = path.lstrip("/"), "".join(f"+{line}\n" for line in text.splitlines())
    return Elsewhere("the temporary folder", f"diff --git a/{name} b/{name}\n@@ a new file @@\n{lines}")
