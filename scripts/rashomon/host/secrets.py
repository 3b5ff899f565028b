"""Keeping the user's keys and tokens out of everything that we store."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator

_SECRET_NAME = re.compile(
    r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|HEADER)S?($|_)|(^|_)(AUTH|PAT|PASS)($|_)", re.I
)
_URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")
# The stored login is never in our hands, so it is known by its shape.
_ANTHROPIC_KEY = r"sk-ant-[\w-]{8,}"
# Hiding "postgres" or "true" everywhere would damage the work that checks and the judge read.
_ORDINARY = re.compile(r".{0,7}|[a-z]{0,11}|\d{0,11}")


class Secrets:
    def __init__(self, variables: Iterable[tuple[str, str]]) -> None:
        self._names = {
            form: name
            for name, value in variables
            for secret in _secret_parts(name, value.strip())
            if not _ORDINARY.fullmatch(secret) and not (os.path.isabs(secret) and os.path.exists(secret))
            for form in (secret, json.dumps(secret)[1:-1])
        }
        longest_first = sorted(self._names, key=len, reverse=True)
        self._pattern = re.compile("|".join([*map(re.escape, longest_first), _ANTHROPIC_KEY]))

    def hide(self, text: str) -> str:
        """Each secret becomes ${NAME}, which a stored set-up command expands again."""
        return self._pattern.sub(
            lambda found: f"${{{self._names.get(found.group(), 'ANTHROPIC_KEY')}}}", text
        )


def _secret_parts(name: str, value: str) -> Iterator[str]:
    yield from _URL_PASSWORD.findall(value)
    if _SECRET_NAME.search(name):
        yield value
        # A key file shows in a diff line by line, and a header's token without its name.
        yield from (word for word in value.split() if len(word) >= 16)
