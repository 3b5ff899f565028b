"""What a file is to Claude Code, going by its path, and what an arm needs for it to take effect."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Callable

from rashomon.errors import UserError
from rashomon.files import MEGABYTE
from rashomon.instructions.hooks import json_object, read_hooks, read_servers
from rashomon.instructions.plugin import front_matter
from rashomon.model.arm import Arm, Part, PartKind
from rashomon.model.task import File
from rashomon.subjects.subject import Subject
from rashomon.workspace.checkout import Checkout

_PROSE = (".md", ".markdown", ".mdx", ".mdc", ".txt", ".rst")


@dataclass(frozen=True)
class Role:
    noun: str
    pattern: str  # for the file's path in the project
    equip: Callable[[Arm, File, bool], Arm]  # the bool is --force-load
    needs: str = ""  # what a file lacks if it gives the arm no part


def _instructions(arm: Arm, file: File, force_load: bool) -> Arm:
    paths = tuple(copy.path for copy in arm.files)
    names = tuple(PurePosixPath(path).name for path in paths)
    prefix = f"Read {file.path} first." if force_load else ""
    part = Part(PartKind.INSTRUCTIONS, file.path, file.path, paths)
    return replace(arm, prefix=prefix, parts=(part,), blind_names=names)


def _subagent(arm: Arm, file: File, force_load: bool) -> Arm:
    fields = front_matter(file)
    if not ((name := fields.text("name")) and fields.text("description")):
        return arm
    prefix = f"Use the {name} subagent for this." if force_load else ""
    return replace(arm, prefix=prefix, parts=(Part(PartKind.AGENT, name, file.path),), blind_names=(name,))


def _command(arm: Arm, file: File, force_load: bool) -> Arm:
    fields = front_matter(file)
    name = file.path.partition(".claude/commands/")[2].removesuffix(".md").replace("/", ":")
    return replace(
        arm,
        prefix=f"/{name}" if force_load or fields.is_on("disable-model-invocation") else "",
        declared_model="" if fields.text("model") == "inherit" else fields.text("model"),
        parts=(Part(PartKind.COMMAND, name, file.path),),
        blind_names=(name,),
    )


def _output_style(arm: Arm, file: File, _: bool) -> Arm:
    name = front_matter(file).text("name") or PurePosixPath(file.path).stem
    part = Part(PartKind.OUTPUT_STYLE, name, file.path)
    return replace(arm, settings=json.dumps({"outputStyle": name}), parts=(part,), blind_names=(name,))


def _servers(arm: Arm, file: File, _: bool) -> Arm:
    servers = read_servers({"mcpServers": json_object(file).get("mcpServers")})
    parts = tuple(Part(PartKind.MCP_SERVER, name, file.path) for name in servers)
    return replace(arm, mcp_servers=json.dumps(servers), parts=parts, blind_names=tuple(servers))


def _hooks(arm: Arm, file: File, _: bool) -> Arm:
    """Trials do not read local settings, so those hooks are passed on instead."""
    hooks = json_object(file).get("hooks")
    return replace(arm, settings=json.dumps({"hooks": hooks})) if hooks and ".local." in file.path else arm


INSTRUCTIONS = Role("file", r"(.*/)?(CLAUDE\.md|AGENTS\.md|\.claude/rules/.+\.md)", _instructions)
HOOKS = Role("hook", r"(.*/)?\.claude/settings(\.local)?\.json", _hooks)
_ROLES = (
    Role("subagent", r"(.*/)?\.claude/agents/.+\.md", _subagent, "it needs a `name` and a `description`"),
    Role("command", r"(.*/)?\.claude/commands/.+\.md", _command),
    Role("output style", r"\.claude/output-styles/.+\.md", _output_style),
    Role("MCP server", r"\.mcp\.json", _servers, 'it has no server under "mcpServers"'),
    HOOKS,
    INSTRUCTIONS,
)


def role_of(checkout: Checkout, path: str, prompts: Sequence[str]) -> Role:
    if role := next((role for role in _ROLES if re.fullmatch(role.pattern, path)), None):
        return role
    if PurePosixPath(path).name == "SKILL.md":
        raise UserError(f"{path} belongs to a skill. Evaluate its folder with `rashomon skill`.")
    if _is_pointed_to(checkout, PurePosixPath(path), prompts):
        return INSTRUCTIONS
    raise UserError(
        f"The use of {path} cannot be observed: Claude Code does not load it, and no task or instruction "
        "tells the agent to read it. Import it from CLAUDE.md with @, or run `rashomon file` and give its "
        "place with --as: CLAUDE.md, .mcp.json, .claude/settings.json, or a Markdown file in .claude/rules, "
        ".claude/agents, .claude/commands or .claude/output-styles."
    )


def only_hooks_differ(subject: Subject) -> Subject:
    """No trial shows whether another setting took effect, so both arms get the candidate's."""
    new, old = (
        json_object(arm.files[0]) if arm.files else {} for arm in (subject.candidate, subject.baseline)
    )
    new_hooks, old_hooks = (list(read_hooks(settings.get("hooks"))) for settings in (new, old))
    if new_hooks == old_hooks:
        raise UserError(
            f"Only the use of hooks can be observed in a settings file, and those of {subject.name} are the "
            "same on both sides. To compare models, use --baseline-model."
        )
    baseline, notices = subject.baseline, subject.notices
    if others := sorted(key for key in {*new, *old} - {"hooks", "$schema"} if new.get(key) != old.get(key)):
        text = json.dumps({**new, "hooks": old.get("hooks", {})}, indent=2) + "\n"
        baseline = replace(
            baseline, files=tuple(replace(file, text=text) for file in subject.candidate.files)
        )
        notices += (f"Only the hooks are compared. Both sides have the candidate's {', '.join(others)}.",)
    if not subject.revision:
        baseline = replace(baseline, label="no hook")
    baseline, candidate = (
        replace(arm, parts=tuple(dict.fromkeys(hook.part for hook in hooks if hook not in other)))
        for arm, hooks, other in ((baseline, old_hooks, new_hooks), (subject.candidate, new_hooks, old_hooks))
    )
    return replace(subject, baseline=baseline, candidate=candidate, notices=notices)


def _is_pointed_to(checkout: Checkout, path: PurePosixPath, prompts: Sequence[str]) -> bool:
    """Any file can be imported with @. A plain mention leads to prose, which is there to be read."""
    is_prose = path.suffix.lower() in _PROSE
    mention = re.compile(rf"{'' if is_prose else r'@[^ ]*'}{re.escape(path.name)}\b")
    if is_prose and path.parent.name:  # "read what is in docs/rules/"
        mention = re.compile(rf"{mention.pattern}|{re.escape(str(path.parent))}/(?![\w.])")
    pages = (checkout.root / name for name in checkout.entries if name.endswith(_PROSE) and name != str(path))
    texts = (
        page.read_bytes().decode("utf-8", "replace")
        for page in pages
        if page.is_file() and page.stat().st_size < MEGABYTE
    )
    return path.name != "CLAUDE.local.md" and (
        any(map(mention.search, prompts)) or any(map(mention.search, texts))
    )
