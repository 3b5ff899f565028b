"""Taking out of the snapshot whatever would give an arm or the checks away."""

from __future__ import annotations

import os
from pathlib import Path

from rashomon.claude.settings import LOCAL_SETTINGS
from rashomon.files import real_path
from rashomon.model.manifest import Manifest
from rashomon.store.home import HOME
from rashomon.workspace.checkout import Checkout
from rashomon.workspace.links import confine_links

_ALWAYS_EXCLUDED = (HOME, f".claude/{HOME}", LOCAL_SETTINGS, "CLAUDE.local.md")


def excluded_paths(manifest: Manifest) -> list[Path]:
    """Absolute paths, in the checkout or elsewhere."""
    return list(
        map(Path, (*manifest.baseline.excluded, *manifest.candidate.excluded, *manifest.suite.sources))
    )


def exclude(checkout: Checkout, manifest: Manifest, on_disk: bool = True) -> list[str]:
    """Edits the checkout's entries. Returns the symlinks that were dropped for leading outside, which
    are looked at only if the entries are those `on_disk`."""
    root = checkout.root
    paths = [*excluded_paths(manifest), *(root / name for name in _ALWAYS_EXCLUDED)]
    excluded = {Path(form(unwanted)) for unwanted in paths for form in (os.path.abspath, os.path.realpath)}

    def is_excluded(path: Path) -> bool:
        real = real_path(path)
        return bool(excluded & {path, *path.parents, real, *real.parents})

    inside = [path.relative_to(root).as_posix() for path in excluded if path.is_relative_to(root)]
    prefixes = tuple("" if name == "." else f"{name}/" for name in inside)
    checkout.entries = {
        name: e for name, e in checkout.entries.items() if not f"{name}/".startswith(prefixes)
    }
    return confine_links(checkout, is_excluded) if on_disk else []
