"""The user's side of a trial: fixed replies, then a played user, and answers to permission prompts."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Callable

from rashomon.claude.file_guard import READING_TOOLS, WRITING_TOOLS
from rashomon.claude.input_events import permit, refuse, user_message
from rashomon.claude.stream import Stream
from rashomon.files import real_path
from rashomon.runner.agent.plain_call import NoAnswer
from rashomon.runner.obstacles.refusals import denied_path
from rashomon.runner.readers.played_user import PlayedUser
from rashomon.runner.trial.environment import TrialEnvironment
from rashomon.system.scratch import remove_tree

# Claude Code keeps plans in the user's own ~/.claude, or else somewhere in the project.
_PLANS = ".draft-plans"


class Dialogue:
    def __init__(self, env: TrialEnvironment, paths: Sequence[Path], typed: Callable[[str], str]) -> None:
        """`paths` may be written to. `typed` turns a message of the user's into the text to send."""
        self._env, self._typed = env, typed
        self._replies = list(env.task.replies)
        self._user = PlayedUser(env) if env.task.user else None
        # Files such as .claude/settings.json need a yes each time, which no permission rule can give.
        self._paths = [real_path(path) for path in paths]
        self.needed = bool(self._replies or self._user or paths)
        self.settings = {"plansDirectory": _PLANS} if self._user else {}
        self.failure, self.finished = "", False
        if self._user and env.start_folder.is_dir():
            (env.start_folder / _PLANS).mkdir(exist_ok=True)
            # Otherwise the agent's commits would take its plans in.
            (env.start_folder / _PLANS / ".gitignore").write_bytes(b"*\n")

    def respond(self, stream: Stream, allowance: float | None) -> bytes | None:
        try:
            if stream.permission_requests:
                return self._decide(stream, stream.permission_requests.pop(0), allowance)
            # A turn may be queued behind this one, to tell the agent that a background job has ended.
            turn_over = stream.answered and not stream.result.get("queued_turn_count")
            if not stream.result.get("is_error"):
                if not turn_over:
                    return b""
                if text := self._next_message(stream, allowance):
                    stream.user_said(text)
                    return user_message(self._typed(self._env.session.claude.secrets.reveal(text)))
        except NoAnswer as error:
            self.failure = f"the model that plays the user failed: {error}"
        self.finished = True
        return None

    def close(self) -> None:
        if self._user:
            remove_tree(self._env.start_folder / _PLANS)

    def _next_message(self, stream: Stream, allowance: float | None) -> str:
        if self._replies:
            return self._replies.pop(0)
        return self._user.next_message(stream, allowance) if self._user else ""

    def _decide(self, stream: Stream, event: dict[str, Any], allowance: float | None) -> bytes:
        request_id, request = event["request_id"], event["request"]
        tool, given = request.get("tool_name"), request.get("input") or {}
        if self._user and tool == "AskUserQuestion":
            answers = {
                q["question"]: self._answer(self._user, stream, q, allowance) for q in given["questions"]
            }
            return permit(request_id, {**given, "answers": answers})
        if self._user and tool == "ExitPlanMode":
            plan = f"{given.get('plan', '')}\n\nMay I go ahead with this plan?".lstrip()
            objection = self._user.objection(stream, plan, allowance)
            stream.user_said(objection or "Go ahead.", plan)
            if not objection:
                return permit(request_id)
            stream.user_declined(request["tool_use_id"])
            return refuse(request_id, f"The user does not approve the plan, and says: {objection}")
        path = given.get("file_path") or given.get("notebook_path") or request.get("blocked_path")
        path = path or denied_path(str(request.get("decision_reason")))  # as for a chain of commands
        # A yes to a command covers all that it does, which costs nothing only where there is no sandbox.
        unconfined = tool == "Bash" and not self._env.session.manifest.settings.sandbox
        if path and (tool in WRITING_TOOLS or unconfined) and self._may_write(path):
            return permit(request_id)
        # As Claude Code words it when nobody can be asked, so that trials with and without a user agree.
        wish = f"{'read from' if tool in READING_TOOLS else 'write to'} {path}" if path else f"use {tool}"
        return refuse(request_id, f"Claude requested permissions to {wish}, but you haven't granted it yet.")

    def _answer(
        self, user: PlayedUser, stream: Stream, asked: dict[str, Any], allowance: float | None
    ) -> str:
        options = [f"- {option['label']}: {option.get('description', '')}" for option in asked["options"]]
        several = ["(More than one may be chosen.)"] if asked.get("multiSelect") else []
        question = "\n".join([asked["question"], *options, *several])
        answer = user.answer(stream, question, allowance)
        stream.user_said(answer, question)
        return self._env.session.claude.secrets.reveal(answer)

    def _may_write(self, named: str) -> bool:
        path = real_path(self._env.start_folder / os.path.expanduser(named))
        # The project's folder that is to hold an allowed file may have to be made first.
        in_project = real_path(self._env.worktree.path) in path.parents
        return any(path.is_relative_to(ok) or (in_project and path in ok.parents) for ok in self._paths)
