"""The proposal as a patch that `git apply` takes."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from rashomon.model.arm import Arm
from rashomon.model.manifest import Manifest
from rashomon.model.task import File
from rashomon.studies.patches import patch, patch_target
from rashomon.subjects.pages import pages_of
from rashomon.subjects.skill import as_written

PATCH = "improve.patch"


def proposal_patch(manifest: Manifest, proposal: Arm) -> bytes:
    def files(arm: Arm) -> list[File]:
        pages = {patch_target(manifest, name)[1]: arm.named_files[name] for name in pages_of(arm)}
        return [replace(as_written(page), path=path) for path, page in pages.items()]

    return patch(files(manifest.candidate) if manifest.revision else [], files(proposal))


def patch_folder(manifest: Manifest) -> Path:
    return patch_target(manifest, next(iter(pages_of(manifest.candidate))))[0]
