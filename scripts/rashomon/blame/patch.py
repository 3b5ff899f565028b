"""Blame's finding as a patch that `git apply` takes."""

from __future__ import annotations

from dataclasses import replace

from rashomon.instructions.passages import lines_of
from rashomon.model.manifest import Manifest
from rashomon.model.steps import Span
from rashomon.studies.paragraphs import without
from rashomon.studies.patches import patch, patch_target
from rashomon.subjects.skill import as_written

PATCH = "blame.patch"


def span_text(manifest: Manifest, span: Span) -> str:
    file = manifest.candidate.named_files[span.file]
    if file.ignored:
        return "Not shown, since Git ignores this file."
    return "".join(lines_of(file.text)[span.start_line - 1 : span.end_line]).lstrip("\ufeff").rstrip()


def removal_patch(manifest: Manifest, span: Span) -> bytes:
    page = as_written(manifest.candidate.named_files[span.file])
    whole = replace(page, path=patch_target(manifest, span.file)[1])
    return patch([whole], [replace(whole, text=without(span.file, whole.text, [span]))])
