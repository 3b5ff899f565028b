"""The probes as an ordinary suite."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from rashomon.errors import UserError
from rashomon.instructions.yaml_writer import as_yaml
from rashomon.model.task import Suite, Task
from rashomon.model.trial import criteria_of
from rashomon.suites.probed import ENDINGS, SIGNATURE

SUITE = "suite.yaml"
_HEADER = f"""\
{SIGNATURE} A model wrote the tasks, so read them before you commit them.
# A `rule` check asks whether the agent did what the instruction says, not whether that is good.
"""
_NO_SERVERS = "# The probes ran with MCP servers. Name their file with `mcp:`.\n"


def suite_text(suite: Suite) -> str:
    given = suite.defaults
    document = {
        "setup": suite.setup,
        "history": suite.history,
        "cwd": given.cwd,
        "replies": list(given.replies),
        "user": given.user,
        "allow": {kind: list(values) for kind, values in vars(given.allow).items() if values},
        "guards": list(dict.fromkeys(suite.guards)),
        "tasks": [_entry(task) for task in suite.tasks],
    }
    return _HEADER + (_NO_SERVERS if given.mcp_servers else "") + as_yaml(_filled(document))


def _entry(task: Task) -> dict[str, object]:
    files = [{"path": file.path, "text": file.text} for file in task.files]
    checks = [
        _filled({"id": c.id, "type": c.type.value, "description": c.description, "quote": c.quote})
        for c in criteria_of(task)
    ]
    return _filled({"id": task.id, "prompt": task.prompt, "files": files, "checks": checks})


def _filled(entry: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in entry.items() if value}


def refuse_destination(path: Path) -> None:
    if path.suffix.lower() not in ENDINGS:
        raise UserError(
            f"The suite is one YAML file, so --out cannot be {path}. Give a name ending in .yaml."
        )
    if path.exists() or path.is_symlink():
        raise UserError(f"{path} exists, and probe overwrites nothing. Move it, or give --out another name.")


def save_new(path: Path, text: str) -> None:
    """A file may have appeared there during the run. The report says if the suite was not saved."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as stream:
            stream.write(text.encode("utf-8", "replace"))


def is_saved(path: Path, text: str) -> bool:
    with suppress(OSError):
        return path.is_file() and path.read_bytes() == text.encode("utf-8", "replace")
    return False
