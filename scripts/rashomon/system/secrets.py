"""Keeping the user's keys and tokens out of everything that we store."""

from __future__ import annotations

import json
import os
import re
import threading
from collections.abc import Iterable, Iterator

from rashomon.errors import UserError

_SECRET_NAME = re.compile(
    r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|HEADER)S?($|_)|(^|_)(AUTH|PAT|PASS)($|_)", re.I
)
_URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")
# The stored login is never in our hands, so it is known by its shape.
_ANTHROPIC_KEY = re.compile(r"sk-ant-[\w-]{8,}")
# Hiding "postgres" or "true" everywhere would damage the work that checks and the judge read.
_ORDINARY = re.compile(r".{0,7}|[a-z]{0,11}|\d{0,11}")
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
        for name, value in sorted(variables):
            for number, secret in enumerate(_secret_parts(name, value.strip()), 1):
                if not _ORDINARY.fullmatch(secret) and not (os.path.isabs(secret) and os.path.exists(secret)):
                    stand_in = f"__RASHOMON_SECRET_{re.sub('[^A-Za-z0-9]', '_', name)}_{number}__"
                    while self._values.setdefault(stand_in, secret) != secret:  # settings override a variable
                        stand_in = f"{stand_in[:-2]}0__"
                    self._stand_ins.update(dict.fromkeys((secret, json.dumps(secret)[1:-1]), stand_in))
        longest_first = sorted(self._stand_ins, key=len, reverse=True)
        self._known = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def redact(self, text: str) -> str:
        return _ANTHROPIC_KEY.sub("[an Anthropic key]", self.redact_known(text))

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


def _secret_parts(name: str, value: str) -> Iterator[str]:
    yield from _URL_PASSWORD.findall(value)
    if _SECRET_NAME.search(name):
        yield value
        # A key file shows in a diff line by line, and a header's token without its name.
        yield from (word for word in value.split() if len(word) >= 16)
