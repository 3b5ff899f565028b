"""Keeping the user's keys and tokens out of everything that we store."""

from __future__ import annotations

import json
import os
import re
import tempfile
import threading
from collections.abc import Iterable, Iterator

from rashomon.errors import UserError
from rashomon.system.secret_shapes import ORDINARY, SECRET_NAME, URL_PASSWORD, hide_by_shape, looks_random

_HARMLESS_NAME = re.compile(r"LANG(UAGE)?|LC_\w+|TZ|TERM\w*|USER|LOGNAME|HOSTNAME|\w*PATH|\w*MODEL\w*")
_HARMLESS_VALUE = re.compile(r"[a-z\d._-]{0,11}|[\d.]+|https?://[\w.:/-]+")
_PASSWORD_SETTING = re.compile(r"(?:password|pwd)=([^\s&;]+)", re.I)
# The stored login is never in our hands, so it is known by its shape.
_ANTHROPIC_KEY = re.compile(r"sk-ant-[\w-]{8,}")
_COMMIT = re.compile(r"[0-9a-f]{7,12}|[0-9a-f]{40}")
_A_KEY = "[an Anthropic key]"
_STAND_IN = re.compile(r"__RASHOMON_SECRET_([A-Za-z0-9_]+?)_\d+__")


class Secrets:
    def __init__(self, variables: Iterable[tuple[str, str]]) -> None:
        self._stand_ins: dict[str, str] = {}
        self._values: dict[str, str] = {}
        self._lock = threading.Lock()
        self.add(variables)

    def add(self, variables: Iterable[tuple[str, str]]) -> None:
        with self._lock:
            self._add(variables)

    def _add(self, variables: Iterable[tuple[str, str]]) -> None:
        for name, value in sorted((name, value.strip()) for name, value in variables):
            if _is_harmless(name, value):
                continue
            parts = _secret_parts(name, value)
            for number, secret in enumerate(parts, 1):
                stand_in = self._stand_in(name, number, secret)  # a stored run may hold it
                if not (ORDINARY.fullmatch(secret) or _is_bare_address(secret)):
                    self._replace(secret, stand_in)
            if value not in parts:
                stand_in = self._stand_in(name, 0, value)
                self._replace(f"{name}={value}", f"{name}={stand_in}")
        longest_first = sorted(self._stand_ins, key=len, reverse=True)
        self._known = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def _stand_in(self, name: str, number: int, secret: str) -> str:
        stand_in = f"__RASHOMON_SECRET_{re.sub('[^A-Za-z0-9]', '_', name)}_{number}__"
        while self._values.setdefault(stand_in, secret) != secret:  # settings override a variable
            stand_in = f"{stand_in[:-2]}0__"
        return stand_in

    def _replace(self, old: str, new: str) -> None:
        """Also inside JSON, where the event stream and our records have it."""
        self._stand_ins.update({old: new, json.dumps(old)[1:-1]: json.dumps(new)[1:-1]})

    def found_in(self, text: str) -> bool:
        """Whether the text holds a secret of the user's, or anything that looks like one."""
        return bool(_STAND_IN.search(text)) or _A_KEY in text or self.redact_output(text) != text

    def redact_output(self, text: str) -> str:
        """For what a command printed, which is only read. It may show secrets from files or services."""
        return hide_by_shape(self.redact(text))

    def redact(self, text: str) -> str:
        return _ANTHROPIC_KEY.sub(_A_KEY, self.redact_known(text))

    def redact_known(self, text: str) -> str:
        """Only what `reveal` can undo."""
        return self._known.sub(lambda found: self._stand_ins[found.group()], text)

    def reveal(self, text: str) -> str:
        def value(found: re.Match[str]) -> str:
            if found.group() not in self._values:
                raise UserError(
                    f"This run uses the value of {found[1]}, which it did not store. Set it again."
                )
            return self._values[found.group()]

        return _STAND_IN.sub(value, text)

    def reveal_bytes(self, data: bytes) -> bytes:
        return self.reveal(data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")


def _is_harmless(name: str, value: str) -> bool:
    """Any other variable is taken for a secret, since no list of secrets' names is complete."""
    if ORDINARY.fullmatch(value) or (os.path.isabs(value) and os.path.exists(value)):
        return True
    if SECRET_NAME.search(name) or _PASSWORD_SETTING.search(value):
        return False
    is_path = value.startswith("/") and os.path.isdir("/".join(value.split("/")[:2]))
    is_plain = _HARMLESS_VALUE.fullmatch(value) and not looks_random(value)
    return bool(is_path or is_plain or _HARMLESS_NAME.fullmatch(name))


def _is_bare_address(value: str) -> bool:
    """As in AUTH_URL=http://localhost:3000, which a check may look for in the work."""
    return bool(re.fullmatch(r"https?://[\w.:-]+/?", value)) and not looks_random(value)


def _secret_parts(name: str, value: str) -> list[str]:
    """What to hide wherever it turns up. Stored runs know each by its position in this list.

    A value that reads like words, such as a project's name, may be in ordinary work too. That is hidden only
    after its variable's name.
    """
    parts = URL_PASSWORD.findall(value)
    if SECRET_NAME.search(name):
        # A key file shows in a diff line by line, and a header's token without its name.
        parts += [value, *(word for word in value.split() if len(word) >= 16)]
    more = dict.fromkeys([*_PASSWORD_SETTING.findall(value), *_random_words(value)])
    return parts + [part for part in more if part not in parts]


def _random_words(value: str) -> Iterator[str]:
    # Our own records hold commits and folders, which a CI job's variables may name as well.
    folders = "\0".join((os.getcwd(), os.path.expanduser("~"), tempfile.gettempdir()))
    separators = r"[\s;&?@:,=/]+" if "://" in value else r"[\s;&@:,\"']+|(?<=\w)=(?=[^=])"
    for word in re.split(separators, value):
        if looks_random(word) and not _COMMIT.fullmatch(word) and word not in folders:
            yield word
