"""A scripted model that plays a recipe's roles with the script lines that it finds in its own prompt.

That shows that the files load, the lines run as written and the permissions suffice, not how a real model
reads them. A role is a list of steps, and a step is a function from a request to a reply.
"""

import json
import re
import shlex

from devtools.interactive import interactive
from devtools.scripted import Reply, bash, call, strings
from plugin_support import SCRIPT_LINE
from support import agent

MODEL = "claude-sonnet-4-5"
_RUN = re.compile(r"/[^\s\"`]+/\.rashomon/runs/[\w-]+")
_WAITING, _END = "Waiting for an agent.", "That is all."


def line(words, tail="", without="", **values):
    """Runs the script line that holds `words`, from the role's own instructions."""

    def step(request):
        command = next(found for found in SCRIPT_LINE.findall(request.text) if words in f"{found}\n")
        script, _, rest = command.replace(without, "").partition('.py" ')
        known = {"MODEL": request.body["model"], "RUN": "".join(_RUN.findall(request.text)[-1:]), **values}

        def fill(name):
            if name[0] == "ARGUMENTS":
                return re.findall(r"Arguments: (.*)", request.text)[-1]
            value = known[name[0]]
            return shlex.quote(str(value(request) if callable(value) else value))

        filled = re.sub(r"\b[A-Z][A-Z_]*\b", fill, rest)
        return bash(f'{script}.py" {filled}{tail}')

    return step


def delegate(name, cap=5):
    def step(request):
        assert f"`rashomon:{name}`" in request.text
        commands = [made["input"].get("command", "") for made in request.calls]
        planned = "".join([command for command in commands if "--dry-run" in command][-1:])
        arguments = planned.partition('.py" ')[2].replace(" --dry-run", f" --max-cost {cap}")
        text = f"ROLE {name}. {''.join(_RUN.findall(request.text)[-1:])}\nArguments: {arguments}"
        return subagent(text, f"rashomon:{name}")(request)

    return step


def subagent(prompt, kind="general-purpose"):
    def step(request):
        # Only `claude -p` can run an agent in the foreground.
        (tool,) = (tool for tool in request.body["tools"] if tool["name"] == "Agent")
        foreground = (
            {"run_in_background": False} if "run_in_background" in tool["input_schema"]["properties"] else {}
        )
        return call("Agent", subagent_type=kind, description="Work", prompt=prompt, **foreground)

    return step


def use(tool, **arguments):
    return lambda request: call(tool, **{name: str(value) for name, value in arguments.items()})


def write(path, content):
    return use("Write", file_path=path, content=content)


def _player(main, roles, others):
    """A subagent replies with what its last step returned. In `main`, a text is a question to the user."""
    execute = [line("ARGUMENTS --detach"), line("wait RUN")]
    roles = {"eval-executor": execute, "prompt-executor": execute, **roles}

    def script(request):
        role = re.search(r"ROLE ([\w-]+)", request.text)
        if "worktree-rashomon" in request.text or request.is_judge or (request.is_subagent and not role):
            return others(request)
        if not request.tools:
            return Reply("A title")
        launched = sum(result.startswith("Async agent launched") for result in request.results)
        if launched > len(set(re.findall(r"<task-id>(a\w+)</task-id>", request.text))):
            return Reply(_WAITING)
        own = [message for message in request.body["messages"] if message["role"] == "assistant"]
        done = len(own) - list(strings(own)).count(_WAITING)
        steps = roles[role[1]] if request.is_subagent else [*main, _END]
        if done >= len(steps):
            still_running = request.results[-1].startswith("Exit code 3\nStill running")
            return steps[-1](request) if still_running else Reply(request.results[-1])
        return Reply(steps[done]) if isinstance(steps[done], str) else steps[done](request)

    return script


def results(world):
    """What each tool call returned, in any conversation."""
    return list(dict.fromkeys(text for request in world.model.requests for text in request.results))


def _assert_no_call_failed(world):
    assert [text for text in results(world) if "Exit code 2" in text or "tool_use_error" in text] == []


def play(world, prompt, main, roles):
    """In `claude -p`, where a call that would raise a permission prompt is denied."""
    world.model.script = _player(main, roles, agent())
    options = ("--output-format", "json", "--permission-mode", "manual", "--model", MODEL)
    result = json.loads(world.run("claude", "-p", *options, stdin=prompt).stdout)
    assert (result["result"], result["permission_denials"]) == (_END, []), result
    _assert_no_call_failed(world)


def converse(world, prompt, main, roles, others=None):
    """In interactive Claude Code, with a user who agrees to everything. Returns the permission prompts."""
    world.model.script = _player(main, roles, others or agent())
    with interactive(world, "--model", MODEL) as terminal:
        terminal.type(prompt)
        for number, question in enumerate(step for step in main if isinstance(step, str)):
            terminal.approve_until(question)
            terminal.type(f"Agreed, for the {number + 1}. time")
        terminal.approve_until(_END)
    _assert_no_call_failed(world)
    return terminal.prompts
