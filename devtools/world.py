"""A scratch machine for tests, the demo and benchmarks: its own HOME, TMPDIR and repository."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from devtools.scripted import ScriptedModel

ROOT = Path(__file__).resolve().parent.parent
CLAUDE = ROOT / ".tools" / "claude"
LAUNCHER = ROOT / "scripts" / "evaluate.py"
DUMMY_KEY = "dummy-key-0123456789"


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


class World:
    def __init__(self, folder: Path, model: ScriptedModel) -> None:
        self.folder, self.model = folder, model
        self.home, self.tmp, self.repo = folder / "home", folder / "tmp", folder / "project"
        for path in (self.home, self.tmp, self.repo):
            path.mkdir()
        # Built from nothing, so that no key or endpoint of the real machine can reach Claude Code.
        self.env = {
            "PATH": os.pathsep.join(
                [str(CLAUDE.parent), str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin"]
            ),
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "DISABLE_AUTOUPDATER": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.git("init", "-q")
        self.git("symbolic-ref", "HEAD", "refs/heads/main")

    def run(
        self, *argv: object, cwd: Path | None = None, stdin: str = "", timeout: float = 240
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [str(word) for word in argv],
            cwd=cwd or self.repo,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )

    def git(self, *args: object, cwd: Path | None = None) -> str:
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
        done = self.run("git", *identity, *args, cwd=cwd)
        if done.returncode:
            raise RuntimeError(f"git {args}: {done.stderr}{done.stdout}")
        return done.stdout

    def write(self, files: Mapping[str, str | bytes]) -> None:
        write_files(self.repo, files)

    def commit(self, files: Mapping[str, str | bytes] | None = None) -> None:
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Work")

    def rashomon(self, *args: object, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
        return self.run(sys.executable, LAUNCHER, *args, cwd=cwd)

    def json(self, *args: object, cwd: Path | None = None) -> dict[str, Any]:
        """Run with --json. The object comes back with `exit` and `stderr` added."""
        done = self.rashomon(*args, "--json", cwd=cwd)
        try:
            return {**json.loads(done.stdout), "exit": done.returncode, "stderr": done.stderr}
        except ValueError:
            raise RuntimeError(f"exit {done.returncode}: {done.stdout}{done.stderr}") from None

    def start(self, *args: object) -> subprocess.Popen[str]:
        """Start Rashomon without waiting for it."""
        return subprocess.Popen(
            [sys.executable, str(LAUNCHER), *map(str, args)],
            cwd=self.repo,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        )


@contextmanager
def scratch_world() -> Iterator[World]:
    # The path is short because the sandbox puts sockets under TMPDIR, and their paths are limited.
    with tempfile.TemporaryDirectory(prefix="w") as folder, ScriptedModel() as model:
        yield World(Path(folder).resolve(), model)
