"""A scripted model: a loopback Messages API that the real Claude Code binary talks to.

A script is a function from a `Request` to a `Reply`. It needs no state, since every request
holds the whole conversation.
"""

from __future__ import annotations

import json
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Callable


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


@dataclass
class Request:
    body: dict[str, Any]
    headers: dict[str, str]

    @cached_property
    def text(self) -> str:
        """Everything that the model is shown, apart from the tools' definitions."""
        return "\n".join(strings([self.body.get("system"), self.body["messages"]]))

    @property
    def system(self) -> str:
        return "\n".join(strings(self.body.get("system")))

    @property
    def tools(self) -> list[str]:
        return [tool["name"] for tool in self.body.get("tools", [])]

    @property
    def is_judge(self) -> bool:
        return "StructuredOutput" in self.tools

    @property
    def is_played_user(self) -> bool:
        return self.is_judge and "# Your notes" in self.text

    @property
    def is_grader(self) -> bool:
        return self.is_judge and "You read the record of one trial" in self.system

    @property
    def is_subagent(self) -> bool:
        return "x-claude-code-agent-id" in self.headers

    @property
    def step(self) -> int:
        return sum(message["role"] == "assistant" for message in self.body["messages"])

    @property
    def calls(self) -> list[dict[str, Any]]:
        """The tool calls made so far, each with `name` and `input`."""
        return self._blocks("tool_use")

    @property
    def results(self) -> list[str]:
        """What each tool call returned."""
        contents = [block.get("content", "") for block in self._blocks("tool_result")]
        return [c if isinstance(c, str) else "\n".join(part.get("text", "") for part in c) for c in contents]

    def _blocks(self, kind: str) -> list[dict[str, Any]]:
        contents = [message["content"] for message in self.body["messages"]]
        return [block for c in contents if isinstance(c, list) for block in c if block["type"] == kind]


@dataclass(frozen=True)
class Reply:
    text: str = ""
    tool: str = ""
    input: dict[str, Any] = field(default_factory=dict)
    status: int = 200  # anything else is an API error, with `text` as its message
    delay: float = 0
    stall: bool = False  # open the stream, then send nothing more
    tokens: tuple[int, int] = (1000, 100)
    cache: tuple[int, int] = (0, 0)  # further input tokens: read from the prompt cache, and written to it
    overflows: bool = False  # the reply stops at the limit of output tokens
    thinking: float = 0  # for so many seconds, stream thoughts before the rest
    refusal: str = ""  # the category for which a safety classifier stops the reply
    headers: dict[str, str] = field(default_factory=dict)


Script = Callable[[Request], Reply]


def call(tool: str, **arguments: Any) -> Reply:
    return Reply(tool=tool, input=arguments)


def bash(command: str) -> Reply:
    return call("Bash", command=command)


def graded(*obstacles: tuple[str, str, str], stopped_to_ask: bool = False, **criteria: str) -> Reply:
    """The grader's answer. Each obstacle is a kind, a name and a quote, and each criterion has its result."""
    return call(
        "StructuredOutput",
        obstacles=[dict(zip(("kind", "name", "quote"), obstacle)) for obstacle in obstacles],
        stopped_to_ask=stopped_to_ask,
        criteria=[{"id": name, "evidence": "Scripted.", "result": met} for name, met in criteria.items()],
    )


_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
_LONGEST_STALL = 600


class ScriptedModel(ThreadingHTTPServer):
    """Serves inside a `with` block. `script` can be replaced at any time; `requests` keeps all that it got.

    The grader's requests go to `grader` and `gradings` instead. By default it finds nothing.
    """

    request_queue_size = 64

    def __init__(self, script: Script = lambda request: Reply("Done.")) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.requests: list[Request] = []
        self.grader: Script = lambda request: graded()
        self.gradings: list[Request] = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self) -> ScriptedModel:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def log_message(self, *_: Any) -> None:
        """Requests are kept on the server instead."""

    def do_POST(self) -> None:
        # Trials are cut short on purpose, so a client that hangs up is ordinary.
        with suppress(ConnectionError, json.JSONDecodeError):
            self._answer(json.loads(self.rfile.read(int(self.headers["content-length"]))))

    def _answer(self, body: dict[str, Any]) -> None:
        if "count_tokens" in self.path:
            return self._send_json(200, {"input_tokens": len(json.dumps(body)) // 4})
        request = Request(body, {name.lower(): value for name, value in self.headers.items()})
        (self.server.gradings if request.is_grader else self.server.requests).append(request)
        reply = (self.server.grader if request.is_grader else self.server.script)(request)
        self.server.closing.wait(reply.delay)
        if reply.status != 200:
            error = {"type": _ERROR_TYPES.get(reply.status, "api_error"), "message": reply.text or "scripted"}
            return self._send_json(reply.status, {"type": "error", "error": error}, reply.headers)
        message = _message(reply, body.get("model", ""))  # Bedrock has it in the path
        if not body.get("stream"):
            return self._send_json(200, message)
        self._start(200, "text/event-stream", reply.headers)
        for event in _events(message, self._thoughts(reply.thinking)):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
            if reply.stall:
                self.server.closing.wait(_LONGEST_STALL)
                break
        return None

    def _thoughts(self, seconds: float) -> Iterator[str]:
        for _ in range(int(seconds * 5)):
            if not self.server.closing.wait(0.2):
                yield "Let me think about that for a little longer. " * 5

    def _start(self, status: int, content_type: str, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.send_header("content-type", content_type)
        self.send_header("connection", "close")
        self.end_headers()

    def _send_json(self, status: int, document: object, headers: dict[str, str] | None = None) -> None:
        self._start(status, "application/json", headers or {})
        self.wfile.write(json.dumps(document).encode())


def _message(reply: Reply, model: str) -> dict[str, Any]:
    content: list[dict[str, Any]] = [{"type": "text", "text": reply.text}] if reply.text else []
    if reply.thinking:
        content.insert(0, {"type": "thinking", "thinking": "", "signature": "scripted"})
    if reply.tool:
        call_id = f"toolu_{uuid.uuid4().hex}"
        content.append({"type": "tool_use", "id": call_id, "name": reply.tool, "input": reply.input})
    stop_reason = "max_tokens" if reply.overflows else "tool_use" if reply.tool else "end_turn"
    return {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": "refusal" if reply.refusal else stop_reason,
        "stop_details": {"type": "refusal", "category": reply.refusal} if reply.refusal else None,
        "usage": {
            **dict(zip(("input_tokens", "output_tokens"), reply.tokens)),
            **dict(zip(("cache_read_input_tokens", "cache_creation_input_tokens"), reply.cache)),
        },
    }


def _events(message: dict[str, Any], thoughts: Iterator[str]) -> Iterator[dict[str, Any]]:
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        deltas: Iterable[dict[str, Any]]
        if block["type"] == "text":
            empty, deltas = {**block, "text": ""}, [{"type": "text_delta", "text": block["text"]}]
        elif block["type"] == "thinking":
            empty, deltas = block, ({"type": "thinking_delta", "thinking": text} for text in thoughts)
        else:
            empty = {**block, "input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    ending = {key: message[key] for key in ("stop_reason", "stop_details")}
    yield {"type": "message_delta", "delta": ending, "usage": message["usage"]}
    yield {"type": "message_stop"}
