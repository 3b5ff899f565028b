"""What no report may show, since a report is made to be passed on.

This works on a report's finished text and not on what is stored, so it never changes what checks and the
judge read, and it covers the runs of earlier releases too.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from rashomon.instructions.plugin import front_matter
from rashomon.model.manifest import Manifest
from rashomon.model.task import File
from rashomon.system.secret_shapes import (
    CREDENTIALS_FILE,
    HIDDEN,
    ORDINARY,
    SECRET_NAME,
    URL_PASSWORD,
    hide_by_shape,
    looks_random,
)

_LARGEST_CONFIGURATION = 100_000
_SHORTENED = re.compile(r"[^\s\"'`=]{6,200}(?=…)")  # the last word of a line that was cut
_PUBLISHED_ENDINGS = (".example", ".sample", ".template", ".md")
_REFERENCE = re.compile(r"\$\{\w+\}[\w./-]*|__RASHOMON_SECRET_\w+")
_PLAIN_VALUE = re.compile(r"(https?://)?[a-z\d./:_-]+|[A-Z][a-z]+|\.{0,2}/[\w./-]+")
_NO_VALUE = re.compile(r"(Bearer |Basic )?|true|false|[01]", re.I)
_ASSIGNMENT = re.compile(
    r"""(?m)(?:^|[{,])[ \t]*(?:export )?["']?([\w.-]+)["']?[ \t]*[=:][ \t]*"""  # a name in .env, JSON or YAML
    r"""(?:"(.+?)"|'(.+?)'|([^\s{\[]\S*(?: \w+(?!\S))*))"""  # and its value, quoted or not
)


def is_private(file: File) -> bool:
    """Whether a report only names it."""
    is_published = file.path.endswith(_PUBLISHED_ENDINGS)
    return file.ignored or (bool(CREDENTIALS_FILE.search(file.path)) and not is_published)


class Privacy:
    """Hides the values in a run's private files and server settings, and whatever looks like a secret."""

    def __init__(self, manifest: Manifest) -> None:
        # A folder with a random name, as CI jobs have, is no key, and programs read the paths below it.
        root = f"{manifest.repository}/"
        self._random_root = root if hide_by_shape(root) != root else ""
        files = [file for arm in manifest.arms for file in arm.files]
        public = [file for file in files if not is_private(file)]
        private = [file for file in files if is_private(file)] + _env_files(manifest)
        settings = {pair for found in _configurations(manifest, public) for pair in _server_settings(found)}
        secrets = {value for _, value in settings}
        for name, value in (pair for file in private for pair in _values_in(file)):
            if SECRET_NAME.search(name) or not _is_plain(value) or not name:
                secrets.add(value)
            if name and (SECRET_NAME.search(name) or not ORDINARY.fullmatch(value)):
                settings.add((name, value))
        secrets |= {value.split()[-1] for value in secrets if value.startswith(("Bearer ", "Basic "))}
        secrets |= {password for value in secrets for password in URL_PASSWORD.findall(value)}
        # A short value, such as a PIN, may be any word elsewhere. And the report needs its names and paths.
        needed = "\n".join((manifest.repository, manifest.source, manifest.subject, *manifest.goal.tasks))
        anywhere = {value for value in secrets if not ORDINARY.fullmatch(value) and value not in needed}
        self._anywhere = sorted({form for value in anywhere for form in _forms(value)}, key=len, reverse=True)
        self._after_name = [
            re.compile(rf"""(?<!\w)({re.escape(name)}["']?\s*[:=]\s*["']?){re.escape(form)}(?!\w)""")
            for name, value in sorted(settings)
            if value not in anywhere
            for form in _forms(value)
        ]

    def text(self, text: str) -> str:
        for value in self._anywhere:
            text = text.replace(value, HIDDEN)
        for pattern in self._after_name:
            text = pattern.sub(rf"\g<1>{HIDDEN}", text)
        if "…" in text:
            text = _SHORTENED.sub(self._shortened, text)
        pieces = text.split(self._random_root) if self._random_root else [text]
        return self._random_root.join(map(hide_by_shape, pieces))

    def _shortened(self, word: re.Match[str]) -> str:
        return HIDDEN if any(value.startswith(word[0]) for value in self._anywhere) else word[0]

    def data(self, value: Any) -> Any:
        """The same for each string in lists, tuples and a mapping's values."""
        if isinstance(value, dict):
            return {key: self.data(inner) for key, inner in value.items()}
        if isinstance(value, (list, tuple)):
            return [self.data(inner) for inner in value]
        return self.text(value) if type(value) is str else value


def _is_plain(value: str) -> bool:
    """Such as a path, or the name of a region or a database, which ordinary work mentions too."""
    return bool(_PLAIN_VALUE.fullmatch(value)) and not looks_random(value)


def _forms(value: str) -> set[str]:
    """As it is, and as JSON may spell it."""
    return {value, json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1]}


def _env_files(manifest: Manifest) -> list[File]:
    """A set-up often copies these from the checkout, and then a check or the agent can print them."""
    if not manifest.repository:
        return []
    files, root = [], Path(manifest.repository)
    folders = [path for path in root.glob("[!.]*") if path.name != "node_modules"]
    nested = (path for folder in folders for pattern in (".env*", "*/.env*") for path in folder.glob(pattern))
    for path in (*root.glob(".env*"), *nested):
        with suppress(OSError):
            files += [File.of(path.name, path.read_bytes())] if path.is_file() else []
    return list(filter(is_private, files))


def _values_in(file: File) -> Iterator[tuple[str, str]]:
    """Each with its name. Of other ignored files than those for credentials, such as a build, only the
    settings that are named as secrets count: the rest is code, which the public files share."""
    text = file.text.removeprefix("\ufeff").strip() if len(file.text) <= _LARGEST_CONFIGURATION else ""
    if len(text.split()) == 1:
        yield "", text
    for name, *spellings in _ASSIGNMENT.findall(text):
        if CREDENTIALS_FILE.search(file.path) or (
            SECRET_NAME.search(name) and not spellings[2].endswith(";")
        ):
            yield name, "".join(spellings)


def _configurations(manifest: Manifest, files: Sequence[File]) -> Iterator[object]:
    texts = [arm.mcp_servers for arm in manifest.arms] + [task.mcp_servers for task in manifest.suite.tasks]
    for file in files:
        if file.path.endswith(".json"):
            texts.append(file.text.removeprefix("\ufeff"))
        elif file.path.endswith(".md") and ("env:" in file.text or "headers:" in file.text):
            yield front_matter(file).fields  # a subagent can bring its own servers
    for text in texts:
        with suppress(ValueError, RecursionError):
            yield json.loads(text)


def _server_settings(document: object) -> Iterator[tuple[str, str]]:
    """The names and values under each `env` and `headers`, and of keys among `args`, apart from those that
    only point to a variable."""
    if isinstance(document, list):
        for item in document:
            yield from _server_settings(item)
    elif isinstance(document, dict):
        for key, inner in document.items():
            if key in ("env", "headers") and isinstance(inner, dict):
                for name, value in inner.items():
                    if isinstance(value, (str, int)) and not _NO_VALUE.fullmatch(
                        _REFERENCE.sub("", str(value))
                    ):
                        yield str(name), str(value)
            elif key == "args" and isinstance(inner, list):
                yield from _secret_options(list(map(str, inner)))
            else:
                yield from _server_settings(inner)


def _secret_options(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Many servers take their key as in `--api-key VALUE`."""
    for option, value in zip(words, words[1:]):
        is_named = re.fullmatch(r"-[\w-]+", option) and SECRET_NAME.search(option.replace("-", "_"))
        if is_named and not value.startswith("-") and not _NO_VALUE.fullmatch(_REFERENCE.sub("", value)):
            yield option, value
