"""Blame's finding as a patch that `git apply` takes."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from rashomon.instructions.passages import lines_of
from rashomon.model.manifest import Manifest
from rashomon.model.steps import Span
from rashomon.studies.paragraphs import without
from rashomon.studies.patches import patch, patch_root

PATCH = "blame.patch"


def span_text(manifest: Manifest, span: Span) -> str:
    if manifest.candidate.named_files[span.file].ignored:
        return "Not shown, since Git ignores this file."
    return (
        "".join(lines_of(manifest.candidate.named_files[span.file].text)[span.start_line - 1 : span.end_line])
        .lstrip("\ufeff")
        .rstrip()
    )


def patch_target(manifest: Manifest, span: Span) -> tuple[Path, str]:
    """Where to apply the patch, and the file's path from there. Git patches no file through a link."""
    folder = Path(manifest.source)
    # An arm with no folder is one file, which a draft holds under another name than its place in the project.
    real = Path(os.path.realpath(folder / span.file if manifest.candidate.folder else folder))
    homes = (Path(manifest.repository), Path(os.path.realpath(folder)), real.parent)
    home = patch_root(next(home for home in homes if home in real.parents))
    return home, real.relative_to(home).as_posix()


def removal_patch(manifest: Manifest, span: Span) -> bytes:
    whole = replace(manifest.candidate.named_files[span.file], path=patch_target(manifest, span)[1])
    return patch([whole], [replace(whole, text=without(span.file, whole.text, [span]))])
