"""The proposal as a patch that `git apply` takes."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from rashomon.model.arm import Arm
from rashomon.model.manifest import Manifest
from rashomon.model.task import File
from rashomon.studies.patches import patch, patch_root, patch_target
from rashomon.subjects.pages import page_files
from rashomon.subjects.skill import as_written

PATCH = "improve.patch"


def proposal_patch(manifest: Manifest, proposal: Arm) -> bytes:
    folder = patch_folder(manifest)
    # Of a file's names the first counts, since forcing a skill to load changes only its SKILL.md.
    names = {Path(*patch_target(manifest, name)): name for name in reversed(page_files(manifest.candidate))}

    def files(arm: Arm) -> list[File]:
        pages = {path.relative_to(folder).as_posix(): arm.named_files[name] for path, name in names.items()}
        return [replace(as_written(page), path=path) for path, page in pages.items()]

    return patch(files(manifest.candidate) if manifest.revision else [], files(proposal))


def patch_folder(manifest: Manifest) -> Path:
    """A page may be a link to a file outside the repository."""
    homes = [patch_target(manifest, name)[0] for name in page_files(manifest.candidate)]
    return patch_root(Path(os.path.commonpath(homes)))
