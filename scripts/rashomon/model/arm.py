"""An arm: all that one side of a comparison is given."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from enum import Enum
from typing import Optional

from rashomon.model.task import File

SKILLS = ".claude/skills"
PLUGINS = "../plugins"  # beside a trial's project, so a plugin is in neither its listing nor its diff
TRIAL_FOLDER = "${RASHOMON_TRIAL}"  # in a server's configuration, the folder that holds both


class PartKind(str, Enum):
    SKILL = "skill"
    COMMAND = "command"
    AGENT = "agent"
    HOOK = "hook"
    MCP_SERVER = "MCP server"
    INSTRUCTIONS = "file"
    OUTPUT_STYLE = "output style"


@dataclass(frozen=True)
class Part:
    """Something under test whose use shows in a trial."""

    kind: PartKind
    name: str  # as Claude Code calls it, such as kit:review; for a hook, its event
    path: str = ""  # its file, or a skill's folder, from the project's root
    aliases: tuple[str, ...] = ()  # other names that invoke it
    matcher: str = ""  # a hook's `matcher`
    condition: str = ""  # and its `if`
    unannounced: bool = False  # it is of a type whose start is no event in the stream

    @property
    def label(self) -> str:
        return f"{self.kind.value} {self.name}" + (f" ({self.matcher})" if self.matcher else "")

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases


@dataclass(frozen=True)
class Plugin:
    """Its files are among the arm's, below `folder`."""

    name: str
    source: str = ""  # its folder on the user's disk
    linked: tuple[str, ...] = ()  # installed dependencies in there, which are linked to and not copied

    @property
    def folder(self) -> str:
        return f"{PLUGINS}/{self.name}"


@dataclass(frozen=True)
class Arm:
    label: str
    files: tuple[File, ...] = ()  # laid over the snapshot
    prompt: Optional[str] = None  # sent instead of the task's prompt
    prefix: str = ""  # put before the prompt to invoke something by name
    model: Optional[str] = None  # instead of the run's
    declared_model: str = ""  # one that its own front matter switches to
    plugins: tuple[Plugin, ...] = ()
    mcp_servers: str = ""  # a JSON object, from each server's name to its configuration
    settings: str = ""  # a JSON object of Claude Code settings
    folder: str = ""  # reports name its files from here
    # How to tell that it was used: it loaded if any of these did. With none there is nothing to load.
    parts: tuple[Part, ...] = ()
    # What to keep out of the other side: places on the user's disk, which no snapshot holds.
    excluded: tuple[str, ...] = ()
    # What to keep from the judge: changes to these files or folders, and these names.
    blind_paths: tuple[str, ...] = ()
    blind_names: tuple[str, ...] = ()
    withdrawn: tuple[str, ...] = ()  # folders taken out again before commands check the work

    @property
    def key(self) -> str:
        """The name under which a run stores it. Equal arms have one name."""
        given = [(file.path, file.text, file.executable) for file in self.files]
        content = (self.label, given, self.prompt, self.prefix, self.model, self.mcp_servers, self.settings)
        return hashlib.sha256(ascii(content).encode()).hexdigest()[:16]

    @property
    def project_files(self) -> list[File]:
        return [file for file in self.files if not file.path.startswith(f"{PLUGINS}/")]

    @property
    def plugin_files(self) -> list[File]:
        return [file for file in self.files if file.path.startswith(f"{PLUGINS}/")]

    @property
    def part_texts(self) -> dict[Part, str]:
        """The Markdown of each part that has any."""
        files = {
            file.path.removesuffix("/SKILL.md"): file for file in self.files if file.path.endswith(".md")
        }
        return {p: files[p.path].data.decode("utf-8", "replace") for p in self.parts if p.path in files}

    @property
    def named_files(self) -> dict[str, File]:
        """The files in `folder`, by their paths from there."""
        start = f"{self.folder}/" if self.folder else ""
        return {file.path.removeprefix(start): file for file in self.files if file.path.startswith(start)}
