"""The repository now and at a commit, and which files of a folder differ in what they tell an agent."""

from __future__ import annotations

import json
import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import Any

from rashomon.errors import UserError
from rashomon.instructions.frontmatter import clean_text, parse_front_matter
from rashomon.instructions.plugin import MANIFEST, PluginFiles
from rashomon.instructions.skill import SKILL_FILE
from rashomon.model.task import File
from rashomon.workspace.checkout import SYMLINK, TreeEntry, read_checkout
from rashomon.workspace.commits import checkout_at, read_blobs
from rashomon.workspace.git import user_git

_MOST_LINKS = 8
# Fields of front matter and of a plugin's manifest that are there for catalogues, and not for the agent.
_CATALOGUE_FIELDS = {"metadata", "author", "license", "homepage", "repository", "keywords"}
_TOML_VERSION = re.compile(r"(?m)^version *=.*$")
# A lock file repeats the version of the project itself.
_UV_VERSION = re.compile(r'(?m)^version = .*\n(?=source = \{ (editable|virtual) = "\." \})')


class Tree:
    """A file's content is in `stored`, or else the same as on the disk."""

    def __init__(self, root: Path, entries: Mapping[str, TreeEntry], stored: Mapping[str, bytes]) -> None:
        self.root, self.entries, self._stored, self._names = root, entries, stored, sorted(entries)
        self.links = {name for name, entry in entries.items() if entry.mode == SYMLINK}

    def read(self, name: str) -> bytes:
        if name in self._stored:
            return self._stored[name]
        path = self.root / name
        return os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes()

    def text(self, name: str) -> str:
        return clean_text(self.read(name).decode("utf-8", "surrogateescape"))

    def folders_with(self, file: str) -> set[str]:
        return {name[: -len(file) - 1] or "." for name in self._names if f"/{name}".endswith(f"/{file}")}

    def real(self, path: str) -> str:
        """Where the path leads once each link on its way is followed."""
        for _ in range(_MOST_LINKS):
            on_the_way = accumulate(path.split("/"), posixpath.join)
            if not (link := next(filter(self.links.__contains__, on_the_way), "")):
                break
            target = posixpath.join(posixpath.dirname(link), self.text(link))
            path = posixpath.normpath(target + path.removeprefix(link))
        return path

    def files(self, path: str, links: int = 0) -> dict[str, str]:
        """Each file below `path`, with the name of the entry that holds its content, which differs behind
        a symlink. If `path` is a file, it comes as ""."""
        path = self.real(path)
        start = "" if path == "." else f"{path}/"
        first, last = (bisect_left(self._names, bound) for bound in (start, f"{start}\U0010ffff"))
        found = {}
        for name in [path] if path in self.entries else self._names[first:last]:
            inner = name[len(start) :]
            if name not in self.links:
                found[inner] = name
                continue
            target = self.real(name)
            if links < _MOST_LINKS and target != "." and not name.startswith(f"{target}/"):
                behind = self.files(target, links + 1)
                found.update({f"{inner}/{rest}".strip("/"): entry for rest, entry in behind.items()})
        return found

    def behind_links(self) -> Iterator[str]:
        """The further names that links give to files. Only one more link is followed behind each, since
        folders that link to each other give names without end."""
        return (f"{link}/{name}" for link in self.links for name in self.files(link, _MOST_LINKS - 1) if name)

    def plugin_of(self, skill: str) -> str:
        """The folder whose manifest offers the skill, or ""."""
        for folder in PurePosixPath(skill).parents:
            if manifest := self.files(str(folder / MANIFEST)).get(""):
                plugin = PluginFiles("", (File.of(MANIFEST, self.read(manifest)),))
                with suppress(UserError):  # a broken manifest is reported by the skill's own row
                    if not plugin.has_skill_at(posixpath.relpath(skill, folder)):
                        return ""
                return str(folder)
        return ""


def read_trees(root: Path, commit: str) -> tuple[Tree, Tree]:
    """The commit's, and the checkout's with its uncommitted work."""
    old, new = checkout_at(root, commit).entries, read_checkout(root).entries
    gone = {name: entry for name, entry in old.items() if new.get(name) != entry}
    stored = dict.fromkeys(gone, b"") | read_blobs(user_git(root), gone)  # it lacks those of submodules
    return Tree(root, old, stored), Tree(root, new, {})


def differences(old: Tree, old_path: str, new: Tree, new_path: str) -> list[str]:
    """The files that were added, removed or changed in meaning, by their names below the paths."""
    before, after = old.files(old_path), new.files(new_path)

    def differs(was: str, name: str) -> bool:
        if old.entries[was] == new.entries[name]:
            return False
        same_mode = old.entries[was].mode == new.entries[name].mode
        return not same_mode or _meaning(name, old.text(was)) != _meaning(name, new.text(name))

    changed = (name for name in before.keys() & after.keys() if differs(before[name], after[name]))
    return sorted({*changed, *(before.keys() ^ after.keys())})


def _meaning(name: str, text: str) -> object:
    """The file without its version number, and without what only a catalogue shows."""
    if name.endswith(SKILL_FILE) and not (front := parse_front_matter(text)).lost:
        return fields_read(name, front.fields), front.body
    if name.endswith(".md"):  # an agent may read it as it stands, with what YAML takes for comments
        keys = parse_front_matter(text).keys
        return [line for number, line in enumerate(text.split("\n"), 1) if ("version", number) not in keys]
    if name.endswith(".json"):
        with suppress(ValueError, AttributeError, RecursionError):
            fields = fields_read(name, json.loads(text))
            if name.endswith("package-lock.json"):
                fields.get("packages", {}).get("", {}).pop("version", None)
            return json.dumps(fields)
    if name.endswith("uv.lock"):
        return _UV_VERSION.sub("", text)
    return _TOML_VERSION.sub("", text, count=1) if name.endswith(".toml") else text


def fields_read(name: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    unread = set() if isinstance(fields.get("version"), (dict, list)) else {"version"}
    if name.endswith((SKILL_FILE, MANIFEST)):
        unread |= _CATALOGUE_FIELDS if name.endswith(SKILL_FILE) else {*_CATALOGUE_FIELDS, "description"}
    return {key: value for key, value in fields.items() if key not in unread}


def moves(old: Tree, new: Tree, marker: str) -> tuple[dict[str, str], list[str]]:
    """Of the folders that hold the file `marker`: where each new one was before, and which are gone. A new
    folder is an old one if it has its name, or else half of that file's lines."""
    before, after = old.folders_with(marker), new.folders_with(marker)
    gone, moved = sorted(before - after), dict[str, str]()

    @cache
    def lines(tree: Tree, folder: str) -> set[str]:
        texts = map(tree.text, tree.files(posixpath.normpath(f"{folder}/{marker}")).values())
        # Every such file has lines of dashes or braces, so those tell nothing.
        return {line for text in texts for line in text.split("\n") if re.search(r"\w", line)}

    def same_name(was: str, folder: str) -> float:
        return posixpath.basename(was) == posixpath.basename(folder)

    def shared_lines(was: str, folder: str) -> float:
        first, second = lines(old, was), lines(new, folder)
        return len(first & second) / max(len(first), len(second), 1)

    for likeness in (same_name, shared_lines):
        for folder in sorted(after - before - moved.keys()):
            score, was = max(((likeness(was, folder), was) for was in gone), default=(0, ""))
            if score >= 0.5:
                moved[folder] = was
                gone.remove(was)
    return moved, gone


def relinked_skills(old: Tree, new: Tree) -> Iterator[tuple[str, str, str]]:
    """Each skill's name that a link has taken from one folder to another: the name, where it led, and where
    it leads now, or "" if to no skill."""
    linked = {name for tree in (old, new) for name in tree.behind_links() if name.endswith(f"/{SKILL_FILE}")}
    for file in sorted(filter(old.files, linked)):
        name = posixpath.dirname(file)
        if (was := old.real(name)) != (now := new.real(name) if new.files(file) else ""):
            yield name, was, now
