"""A small plugin with one of each part, and a scripted agent that uses what it is offered."""

import json
import re

from devtools.harbour import listed_skill
from devtools.scripted import Reply, bash, call
from support import RULE, suite_text

SERVER = """\
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    result = {
        "initialize": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}},
                       "serverInfo": {"name": "db", "version": "1"}},
        "tools/list": {"tools": [{"name": "ping", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": "FROM-SERVER"}]},
    }.get(message.get("method"), {})
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
"""
SIGNS = (RULE, "FROM-SCRIPT", "FROM-SIBLING", "FROM-AGENT", "FROM-HOOK", "FROM-SERVER", "FROM-REFERENCE")


def hooks(event, command, matcher=""):
    return {"hooks": {event: [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]}}


def plugin_files(folder="kit", rule=RULE):
    main = "---\ndescription: Use for tide questions.\n---\n" + f"{rule}\nHome: ${{CLAUDE_PLUGIN_ROOT}}\n"
    server = {"command": "python3", "args": ["${CLAUDE_PLUGIN_ROOT}/server.py"]}
    files = {
        ".claude-plugin/plugin.json": '{"name": "kit"}',
        "skills/tide-table/SKILL.md": main,
        "skills/tide-table/evals/suite.yaml": suite_text(),
        "skills/ports/SKILL.md": "---\ndescription: Use for ports.\n---\nFROM-SIBLING",
        "commands/idle.md": "---\ndescription: Never called.\n---\nIdle.",
        "agents/pilot.md": "---\nname: pilot\ndescription: Pilots.\n---\nFROM-AGENT",
        "hooks/hooks.json": json.dumps(hooks("SessionStart", 'sh "${CLAUDE_PLUGIN_ROOT}/greet.sh"')),
        "greet.sh": 'ls "$CLAUDE_PLUGIN_DATA"; touch "$CLAUDE_PLUGIN_DATA/LEFT-BEHIND"; echo FROM-HOOK',
        "tool.sh": "echo FROM-SCRIPT",
        "reference.md": "FROM-REFERENCE",
        ".mcp.json": json.dumps({"db": server}),
        "server.py": SERVER,
        "evals/suite.yaml": suite_text(),
    }
    return {f"{folder}/{name}".removeprefix("./"): text for name, text in files.items()}


def plugin_user(request):
    """Names the datum only if every part of the plugin reached it."""
    if request.is_subagent:
        return Reply("FROM-AGENT" if "FROM-AGENT" in request.system else "Nothing.")
    skill, home = listed_skill(request, "tide questions"), re.search("Home: (.+)", request.text)
    steps = [call("Skill", skill=skill)] if skill else [bash("grep -rs 'chart datum' . ../plugins")]
    if home:
        steps += [
            bash(f"sh {home[1]}/tool.sh"),
            call("Read", file_path=f"{home[1]}/reference.md"),
            call("Skill", skill="kit:ports"),
            call("Agent", subagent_type="kit:pilot", description="Go", prompt="Go.", run_in_background=False),
            call("mcp__plugin_kit_db__ping"),
        ]
    if request.step < len(steps):
        return steps[request.step]
    return Reply("4 m above datum." if all(sign in request.text for sign in SIGNS) else "4 m.")
