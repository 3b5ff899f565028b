"""Reading Claude Code's event stream as it arrives, keeping only what a trial's record needs."""

from __future__ import annotations

import json
import re
import threading
from dataclasses import dataclass, field, replace
from typing import Any, Callable

from rashomon.claude.api_health import ApiHealth
from rashomon.claude.conversation import Conversation
from rashomon.claude.hook_runs import HookRuns
from rashomon.claude.timers import Timers
from rashomon.claude.token_use import TokenUse
from rashomon.files import MEGABYTE
from rashomon.model.trial import Message, Step
from rashomon.terminal_text import both_ends

_STEP_INPUTS_LIMIT = 5 * MEGABYTE
_BASE_DIRECTORY = "Base directory for this skill: "
_SANDBOX_FAILURES = ("Sandbox is required but failed", "bwrap: ", "apply-seccomp:")
_OUTPUT_LIMIT = 2000  # characters of each step's output


@dataclass(frozen=True)
class Load:
    folder: str
    step: int | None


@dataclass(frozen=True)
class Denial:
    tool: str
    step: int | None


@dataclass
class Stream:
    read_output: Callable[[str], str] = lambda file: ""  # of a background command
    init: dict[str, Any] = field(default_factory=dict)
    result: dict[str, Any] = field(default_factory=dict)  # the last, since background work emits several
    steps: list[Step] = field(default_factory=list)
    loads: list[Load] = field(default_factory=list)
    subagents: list[tuple[str, int | None]] = field(default_factory=list)  # each one's type and step
    conversation: Conversation = field(default_factory=Conversation)
    denials: list[Denial] = field(default_factory=list)  # of every turn
    refused_by_rule: set[int] = field(default_factory=set)  # steps that a deny rule or a hook refused
    blocked_hosts: list[str] = field(default_factory=list)  # by the sandbox, even where a pipe hid the error
    api: ApiHealth = field(default_factory=ApiHealth)
    hooks: HookRuns = field(default_factory=HookRuns)
    timers: Timers = field(default_factory=Timers)
    token_use: TokenUse = field(default_factory=TokenUse)
    permission_requests: list[dict[str, Any]] = field(default_factory=list)  # waiting for our answer
    sandbox_failure: str = ""
    _lock: threading.Lock = field(default_factory=threading.Lock)  # the user speaks from another thread
    _has_result: bool = False
    _running_agents: set[object] = field(default_factory=set)
    _open_calls: dict[str, int] = field(default_factory=dict)
    _step_of_call: dict[str, int] = field(default_factory=dict)
    _ended_in_background: set[int] = field(default_factory=set)
    _denied_calls: set[str] = field(default_factory=set)
    _last_returned: int | None = None
    _replies: set[object] = field(default_factory=set)
    _input_size: int = 0

    def feed(self, line: str) -> None:
        try:
            event = json.loads(line)
            kind = event["type"]
        except (ValueError, TypeError, KeyError, RecursionError):
            return  # a warning from the binary, or a piece of an over-long line
        with self._lock:
            self._take(kind, event)

    def user_said(self, text: str, question: str = "") -> None:
        """`question` is what the agent asked through a tool, if this answers one."""
        with self._lock:
            if question:
                self.conversation.agent_said(question, closes=False)
            self.conversation.user_said(text)
            self._has_result = False
            self.api.heard()

    def user_declined(self, call: str) -> None:
        """Claude Code will list this call as denied, but saying no is the user's right."""
        self._denied_calls.add(call)

    def _take(self, kind: str, event: dict[str, Any]) -> None:
        self.api.take(event, subagent=event.get("task_id") in self._running_agents)
        self.timers.take(event, _blocks(event) if kind == "assistant" else [])
        self.token_use.take(event)
        if kind == "control_request":
            self.permission_requests.append(event)
        elif kind == "result":
            self._result(event)
        elif kind == "system":
            self._system(event)
        elif kind == "assistant":
            self._assistant(event)
        elif kind == "user":
            self._user(event)
        # Time inside a tool is the agent's own, unless the tool is a subagent that waits for the API.
        tools = {self.steps[index].tool for index in self._open_calls.values()}
        self.api.awaited = tools <= {"Agent", "Task", "Skill"}

    @property
    def answered(self) -> bool:
        """Whether the agent has had its last word. A background command may still hold the process."""
        return self._has_result and not self._running_agents

    @property
    def answer(self) -> str:
        """The closing words of every turn. Error text is never an answer."""
        return self.conversation.answer

    @property
    def messages(self) -> list[Message]:
        return self.conversation.messages

    @property
    def turns(self) -> int:
        return len(self._replies)

    @property
    def tokens(self) -> int | None:
        # modelUsage includes subagents, as the cost does. `usage` does not.
        kinds = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
        models = (self.result.get("modelUsage") or {}).values()
        return sum(usage.get(kind) or 0 for usage in models for kind in kinds) or None

    @property
    def cost(self) -> float | None:
        """A reply that came with no usage cost something unknown, not nothing."""
        cost = self.result.get("total_cost_usd")
        return None if cost is None or (not cost and self.turns) else float(cost)

    def _result(self, event: dict[str, Any]) -> None:
        self.result = event
        self._has_result = self._has_result or not event.get("is_error")
        self.conversation.end_turn("" if event.get("is_error") else str(event.get("result") or ""))
        for denial in event.get("permission_denials") or ():
            call = str(denial.get("tool_use_id"))
            if call not in self._denied_calls:
                self._denied_calls.add(call)
                self.denials.append(Denial(str(denial.get("tool_name")), self._step_of_call.get(call)))

    def _system(self, event: dict[str, Any]) -> None:
        self.hooks.take(event)
        if event.get("subtype") == "init" and not self.init:
            self.init = event
        elif event.get("subtype") == "task_started" and event.get("task_type") != "local_bash":
            self._running_agents.add(event.get("task_id"))
            step = self._open_calls.get(str(event.get("tool_use_id")))
            self.subagents.append((str(event.get("subagent_type")), step))
        elif event.get("subtype") == "task_notification" and event.get("task_id") in self._running_agents:
            self._running_agents.remove(event.get("task_id"))
            self._has_result = False  # the main agent has yet to hear of it
        elif event.get("subtype") == "task_notification" and event.get("output_file"):
            self._background_ended(event)

    def _background_ended(self, event: dict[str, Any]) -> None:
        """Its call only said that it had started, and the agent may never read how it went."""
        index = self._step_of_call.get(str(event.get("tool_use_id")))
        if index is not None and self.steps[index].tool in ("Bash", "Monitor"):
            printed = self.read_output(str(event["output_file"]))
            self._returned(index, f"{event.get('summary')}\n{printed}", event.get("status") == "failed")
            self._ended_in_background.add(index)

    def _assistant(self, event: dict[str, Any]) -> None:
        self._has_result = False
        if event.get("error"):
            return
        # Each block of a reply is an event of its own. `num_turns` would miss subagents and earlier results.
        self._replies.add((event.get("message") or {}).get("id"))
        for block in _blocks(event):
            if block.get("type") == "text" and not event.get("parent_tool_use_id"):
                self.conversation.agent_said(block["text"])
            elif block.get("type") == "tool_use":
                arguments = json.dumps(block.get("input"), ensure_ascii=False, separators=(",", ":"))
                self._input_size += len(arguments)
                kept = arguments if self._input_size <= _STEP_INPUTS_LIMIT else arguments[:300]
                if not event.get("parent_tool_use_id"):
                    self.conversation.agent_acted()
                self._open_calls[block["id"]] = self._step_of_call[block["id"]] = len(self.steps)
                self.steps.append(Step(block["name"], kept))

    def _user(self, event: dict[str, Any]) -> None:
        for block in _blocks(event):
            if block.get("type") == "text" and block["text"].startswith(_BASE_DIRECTORY):
                folder = block["text"].partition("\n")[0].removeprefix(_BASE_DIRECTORY)
                # A skill that runs in a subagent announces itself before its call returns.
                step = self._open_calls.get(event.get("parent_tool_use_id") or "", self._last_returned)
                self.loads.append(Load(folder, step))
            elif block.get("type") == "tool_result" and block.get("tool_use_id") in self._open_calls:
                self._last_returned = index = self._open_calls.pop(block["tool_use_id"])
                if index not in self._ended_in_background:  # a quick one can end before its call returns
                    self._returned(index, _text(block.get("content")), bool(block.get("is_error")))
        for meta in event.get("tool_result_meta") or ():
            self.blocked_hosts += meta.get("blocked_hosts") or ()
            if meta.get("refused_by") in ("rule", "hook") and meta.get("id") in self._step_of_call:
                self.refused_by_rule.add(self._step_of_call[meta["id"]])

    def _returned(self, index: int, text: str, failed: bool) -> None:
        self.steps[index] = replace(self.steps[index], failed=failed, output=both_ends(text, _OUTPUT_LIMIT))
        if failed:
            message = re.sub(r"\AExit code \d+\n", "", text[:400])
            if message.startswith(_SANDBOX_FAILURES):
                self.sandbox_failure = message

    def succeeded_steps(self) -> list[tuple[int, Step]]:
        waiting = set(self._open_calls.values())
        return [(i, step) for i, step in enumerate(self.steps) if not step.failed and i not in waiting]


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content)
    return str(content or "")


def _blocks(event: dict[str, Any]) -> list[dict[str, Any]]:
    content = (event.get("message") or {}).get("content")
    return content if isinstance(content, list) else [{"type": "text", "text": str(content or "")}]
