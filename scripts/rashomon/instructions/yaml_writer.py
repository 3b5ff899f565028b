"""Writing YAML that a person can read and edit: text of several lines is a block."""

from __future__ import annotations

import yaml


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        if not value.replace("\n", "").isprintable():
            return super().represent_scalar(tag, value, '"')  # the only style that keeps every character
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def as_yaml(document: object, width: int = 110) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=width)
