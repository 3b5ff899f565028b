"""What an instruction's text plainly asks of its surroundings. A mere mention is no need, so each sign
is narrow: a tool's name, a command in a shell block, or an order to the agent."""

from __future__ import annotations

import re
from dataclasses import dataclass

from rashomon.instructions.frontmatter import parse_front_matter

_SHELL_BLOCK = re.compile(r"(?ms)^[ \t]*```(?:bash|sh|shell|zsh|console)[ \t]*\n(.*?)^[ \t]*```")
_INLINE_COMMAND = re.compile(r"(?<!\S)!`([^`\n]+)`")
_TOLD_TO_RUN = re.compile(r"(?i)\b(?:run|use|using|with|via|call)\b:? (?:the )?`([^`\n]+ [^`\n]+)`")
_SERVER = re.compile(r"\bmcp__([A-Za-z0-9-]+(?:_[A-Za-z0-9-]+)*)__[\w*]")
_WEB_TOOL = re.compile(r"\b(WebFetch|WebSearch)\b")
_START = r"(?m)(?:^|[|;&(]|\$ )\s*"
_ONLINE = re.compile(
    _START + r"(gh (?:api|pr|issue|run|repo|release|search)|git (?:push|clone)|pip3? install|uvx"
    r"|(?:npm|pnpm|yarn) (?:install|add|create)(?= +(?:-\S+ +)*[@a-z])"
    r"|(?:curl|wget)(?=\b.*https?://(?!localhost|127\.)))\b"
)
_HISTORY = re.compile(_START + r"(git (?:log|blame|bisect|shortlog))\b")
_ASKS = re.compile(
    r"\bAskUserQuestion\b|(?i:\b(?:ask|interview) (?:(?:the )?user|these questions|for (?:their|consent))\b"
    r"|\bwait for (?:the )?(?:user|their|explicit|confirmation|approval)|\bone question at a time)"
)
_WRITES = re.compile(
    r"(?i)(?:\b(?:writes?|saves?|append|update|edit)\b[^.\n]{0,40}?`|`mkdir -p )"
    r"((?:~|\.claude)/[\w./-]*\w)"
)
_FORBIDS = re.compile(r"(?i)\b(?:do not|don't|never)\b[^.\n]*")


@dataclass(frozen=True)
class Needs:
    servers: tuple[str, ...]  # as they stand in the names of their tools
    web_tools: tuple[str, ...]
    online_commands: tuple[str, ...]
    history_commands: tuple[str, ...]
    inline_programs: tuple[str, ...]  # which Claude Code runs as it loads the text
    written_paths: tuple[str, ...]  # in the home folder or in .claude/
    asks: bool
    plugin_root: bool
    loads_for: str  # its `paths:`


def needs_of(text: str) -> Needs:
    front = parse_front_matter(text)
    tools = " ".join(str(front.fields.get(key, "")) for key in ("allowed-tools", "tools"))
    inline = _INLINE_COMMAND.findall(front.body)
    commands = "\n".join([*_SHELL_BLOCK.findall(front.body), *inline, *_TOLD_TO_RUN.findall(front.body)])
    orders = _FORBIDS.sub("", front.body)
    paths = front.fields.get("paths") or ""
    return Needs(
        servers=_found(_SERVER, f"{tools}\n{front.body}"),
        web_tools=_found(_WEB_TOOL, orders),  # many list them among their tools and never use them
        online_commands=_found(_ONLINE, commands),
        history_commands=_found(_HISTORY, commands),
        inline_programs=_found(re.compile(r"(?m)^([a-z][\w-]*)(?: (?!.*\|\|)|$)"), "\n".join(inline)),
        written_paths=_found(_WRITES, orders),
        asks=bool(_ASKS.search(orders)),
        plugin_root="${CLAUDE_PLUGIN_ROOT}" in commands,
        loads_for=", ".join(map(str, paths)) if isinstance(paths, list) else str(paths),
    )


def _found(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(pattern.findall(text)))
