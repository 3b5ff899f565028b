"""A change to instruction files as a patch. `git apply` takes it, and `git apply -R` undoes it."""

from __future__ import annotations

import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

from rashomon.files import real_path
from rashomon.model.manifest import Manifest
from rashomon.model.task import File
from rashomon.system.secrets import Secrets
from rashomon.workspace.git import Git, nul_joined, private_git


def patch(
    before: Sequence[File], after: Sequence[File], links: Collection[str] = (), sha256: bool = False
) -> bytes:
    """From the files `before` to the files `after`. Give their paths from `patch_root`.

    `links` are the paths that are symlinks, whose text is their target. A binary file is named by its
    hash, so `sha256` must be on if the patch is for a repository with such hashes.
    """
    with tempfile.TemporaryDirectory() as folder:
        git = private_git(Path(folder), Path(folder, ".git"))
        git("init", "--template=", *(["--object-format=sha256"] if sha256 else []))
        arguments = ("--binary", "--no-renames", _tree(git, before, links), _tree(git, after, links))
        diff = git("diff", *arguments)
        # A run stores a stand-in for each secret, and a line of context that holds one matches no file.
        shows_a_secret = Secrets(()).found_in(diff.decode("utf-8", "replace"))
        return git("diff", "--unified=1", *arguments) if shows_a_secret else diff


def patch_root(folder: Path) -> Path:
    """Where to apply a patch to files in `folder`. In a repository, git reads its paths from the top."""
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), folder)


def patch_target(manifest: Manifest, name: str) -> tuple[Path, str]:
    """Where to apply a patch to the candidate's file `name`, and that file's path from there. Git patches no
    file through a link."""
    source = Path(manifest.source)
    # An arm with no folder is one file, which a draft holds under another name than its place in the project.
    real = real_path(source / name if manifest.candidate.folder else source)
    homes = (Path(manifest.repository), real_path(source), real.parent)
    home = patch_root(next(home for home in homes if home in real.parents))
    return home, real.relative_to(home).as_posix()


def _tree(git: Git, files: Sequence[File], links: Collection[str]) -> str:
    # Numbered on disk, since the file system may refuse a name or ignore its letter case.
    for number, file in enumerate(files):
        (git.folder / str(number)).write_bytes(file.data)
    numbers = "".join(f"{number}\n" for number in range(len(files)))
    blobs = git.line("hash-object", "-w", "--stdin-paths", stdin=numbers.encode()).split()
    entries = nul_joined(f"{_mode(file, links)} {blob}\t{file.path}" for file, blob in zip(files, blobs))
    git("read-tree", "--empty")
    git("update-index", "-z", "--index-info", stdin=entries)
    return git.line("write-tree")


def _mode(file: File, links: Collection[str]) -> str:
    if file.path in links:
        return "120000"
    return "100755" if file.executable else "100644"
