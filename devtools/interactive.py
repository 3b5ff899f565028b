"""Interactive Claude Code under tmux, with a user who counts its permission prompts."""

from __future__ import annotations

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Callable

from devtools.world import DUMMY_KEY, World

_PROMPT_MARK = "1. Yes"  # the first choice of every permission prompt


class Terminal:
    def __init__(self, world: World) -> None:
        self.world = world
        self.prompts: list[str] = []  # the text of each permission prompt so far

    def tmux(self, *words: object) -> str:
        done = self.world.run("tmux", "-u", "-S", self.world.folder / "tmux", *words)
        if done.returncode:
            raise RuntimeError(f"tmux {words}: {done.stderr}")
        return done.stdout

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p")

    def type(self, message: str) -> None:
        self.tmux("send-keys", "-l", message)
        self._await(lambda: message[-20:] in self.screen())
        time.sleep(0.3)  # an Enter that comes with the text is taken for part of a paste
        self.tmux("send-keys", "Enter")

    def approve_until(self, words: str) -> None:
        """Until the screen has `words`, answer each prompt with a plain Yes, which adds no rule."""

        def look() -> bool:
            if _PROMPT_MARK in self.screen():
                time.sleep(0.5)  # a new prompt ignores keys at first
                self.prompts.append(_question(self.screen()))
                self.tmux("send-keys", "1")
                self._await(lambda: _question(self.screen()) != self.prompts[-1])
            return words in self.screen()

        self._await(look)

    def _await(self, condition: Callable[[], bool], seconds: float = 240) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"Claude Code is stuck at:\n{self.screen()}")
            time.sleep(0.1)


def _question(screen: str) -> str:
    """The prompt's own box, without the spinners above it."""
    return screen.rpartition("─" * 40 + "\n")[2] if _PROMPT_MARK in screen else ""


@contextmanager
def interactive(world: World, *options: object) -> Iterator[Terminal]:
    """A conversation in manual mode, where every call that no rule allows is put to the user."""
    if not shutil.which("tmux", path=world.env["PATH"]):
        raise RuntimeError("Interactive Claude Code needs a terminal. Install tmux.")
    state_file = world.home / ".claude.json"
    state = json.loads(state_file.read_bytes()) if state_file.exists() else {}
    state.update(
        hasCompletedOnboarding=True,  # or its wizard would try to reach the network
        customApiKeyResponses={"approved": [DUMMY_KEY[-20:]]},
        projects={str(world.repo): {"hasTrustDialogAccepted": True}},
    )
    state_file.write_text(json.dumps(state))
    terminal = Terminal(world)
    claude = ("claude", "--permission-mode", "manual", *options)
    terminal.tmux("new-session", "-d", "-x", 200, "-y", 100, *claude)
    try:
        terminal._await(lambda: "❯" in terminal.screen())
        yield terminal
    finally:
        terminal.tmux("kill-server")
