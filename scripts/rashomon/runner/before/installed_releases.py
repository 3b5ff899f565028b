"""Installed releases of the user's own project, from which an agent could copy the fix of an old task."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from rashomon.files import real_path
from rashomon.model.task import HiddenTests
from rashomon.system.tool_folders import cargo_home, go_settings
from rashomon.workspace.commits import below, list_files, read_blobs
from rashomon.workspace.git import user_git
from rashomon.workspace.python_layer import package_folders

# Each file that declares a package, and how it gives the package's name.
_NAMES = {
    "package.json": re.compile(r'"name"\s*:\s*"([\w@/.-]+)"'),
    "Cargo.toml": re.compile(r'(?m)^name\s*=\s*"([\w-]+)"'),
    "go.mod": re.compile(r'(?m)^module\s+"?([\w./~-]+)'),
}
_TOOL_ENVIRONMENTS = (".local/pipx/venvs", ".local/share/pipx/venvs", ".local/share/uv/tools")


def installed_releases(root: Path, start: str, tests: HiddenTests) -> tuple[str, ...]:
    git = user_git(root)
    before, after = list_files(git, start), list_files(git, tests.commit)
    changed = [name for name in after if after[name] != before.get(name) and not below(name, tests.paths)]
    declaring = {
        str(folder / file) for n in changed for folder in PurePosixPath(n).parents for file in _NAMES
    }
    old = read_blobs(git, {name: before[name] for name in changed if name in before})
    new = read_blobs(git, {name: after[name] for name in (*changed, *declaring) if name in after})
    found: set[Path] = set()
    for path in map(PurePosixPath, changed):
        unfixed = old.get(str(path), b"")
        for package, copy in _python_copies(root, path, after):
            if copy.is_file() and copy.read_bytes() != unfixed:
                found.add(package)
        # In these languages a project's own tools often depend on an older release, which must stay.
        added = set(new.get(str(path), b"").splitlines()) - set(unfixed.splitlines())
        for file in map(PurePosixPath, declaring & new.keys()):
            name = _NAMES[file.name].search(new[str(file)].decode("utf-8", "replace"))
            if name and file.parent in path.parents:
                for package, *archives in _packages(root, file.name, name[1]):
                    if _may_have(package / path.relative_to(file.parent), added, package):
                        found.update([package, *filter(Path.exists, archives)])
    # A link back to the project's source is no release, and the checkout is closed to the agent anyway.
    return tuple(sorted({str(p.resolve()) for p in found if not _is_source(p.resolve(), root)}))


def _python_copies(root: Path, path: PurePosixPath, files: Collection[str]) -> Iterator[tuple[Path, Path]]:
    """Each package or module that could be installed, with the place of `path` in it."""
    if path.suffix != ".py":
        return
    packages = [folder for folder in path.parents if folder.name and f"{folder}/__init__.py" in files]
    top = packages[-1] if packages else path
    # What is above a package may be a namespace, or only a folder such as src.
    starts = top.parents if packages else [p for p in path.parents if str(p) in (".", "src", "lib")]
    for site in (*package_folders(), *root.glob("*venv/lib/*/site-packages"), *_as_a_tool(top.stem)):
        for start in starts:
            yield site / top.relative_to(start), site / path.relative_to(start)
            compiled = (site / top.relative_to(start)).parent.glob(f"__pycache__/{top.stem}.*.pyc")
            yield from ((file, site / path.relative_to(start)) for file in compiled if not packages)


def _as_a_tool(package: str) -> Iterator[Path]:
    """Where pipx or uv keeps a command of this name. Another tool that depends on the package keeps it."""
    for folder in _TOOL_ENVIRONMENTS:
        for site in (Path.home() / folder).glob("*/lib/*/site-packages"):
            if package.lower() in site.parents[2].name.replace("-", "_"):
                yield site


def _packages(root: Path, declared_in: str, name: str) -> Iterator[tuple[Path, ...]]:
    """Each installed folder of that package, followed by any archive that it came from."""
    if declared_in == "package.json":
        prefix = real_path(shutil.which("node") or "/usr/bin/node").parent.parent
        folders = [root / "node_modules" / name, prefix / "lib/node_modules" / name]
        folders += root.glob(f"node_modules/.pnpm/*/node_modules/{name}")
        yield from ((folder,) for folder in folders if folder.is_dir())
    elif declared_in == "Cargo.toml":
        registry = cargo_home(os.environ) / "registry"
        for folder in registry.glob(f"src/*/{name}-[0-9]*"):
            yield folder, registry / "cache" / folder.parent.name / f"{folder.name}.crate"
    elif go := go_settings():
        on_disk = re.sub("[A-Z]", lambda capital: f"!{capital[0].lower()}", name).lstrip("/")
        archives = Path(go.module_cache, "cache/download", on_disk, "@v")
        for folder in Path(go.module_cache).glob(f"{on_disk}@*"):
            yield folder, archives / f"{folder.name.partition('@')[2]}.zip"


def _may_have(copy: Path, added_lines: set[bytes], package: Path) -> bool:
    if not copy.is_file():
        return (package / "package.json").exists()  # it was compiled or bundled, so we cannot tell
    return not added_lines.isdisjoint(copy.read_bytes().splitlines())


def _is_source(path: Path, root: Path) -> bool:
    return path.is_relative_to(root) and {"node_modules", "site-packages"}.isdisjoint(path.parts)
