"""A scripted model: a loopback Messages API that the real Claude Code binary talks to.

A script is a function from a `Request` to a `Reply`. It needs no state, since every request
holds the whole conversation.
"""

from __future__ import annotations

import json
import threading
import uuid
from collections.abc import Iterator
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


Script = Callable[[Request], Reply]


def call(tool: str, **arguments: Any) -> Reply:
    return Reply(tool=tool, input=arguments)


def bash(command: str) -> Reply:
    return call("Bash", command=command)


_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
_LONGEST_STALL = 600


class ScriptedModel(ThreadingHTTPServer):
    """Serves inside a `with` block. `script` can be replaced at any time; `requests` keeps all."""

    request_queue_size = 64

    def __init__(self, script: Script = lambda request: Reply("Done.")) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.requests: list[Request] = []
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
        self.server.requests.append(request)
        reply = self.server.script(request)
        self.server.closing.wait(reply.delay)
        if reply.status != 200:
            error = {"type": _ERROR_TYPES.get(reply.status, "api_error"), "message": reply.text or "scripted"}
            return self._send_json(reply.status, {"type": "error", "error": error})
        message = _message(reply, body["model"])
        if not body.get("stream"):
            return self._send_json(200, message)
        self._start(200, "text/event-stream")
        for event in _events(message):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
            if reply.stall:
                self.server.closing.wait(_LONGEST_STALL)
                break
        return None

    def _start(self, status: int, content_type: str) -> None:
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("connection", "close")
        self.end_headers()

    def _send_json(self, status: int, document: object) -> None:
        self._start(status, "application/json")
        self.wfile.write(json.dumps(document).encode())


def _message(reply: Reply, model: str) -> dict[str, Any]:
    content: list[dict[str, Any]] = [{"type": "text", "text": reply.text}] if reply.text else []
    if reply.tool:
        call_id = f"toolu_{uuid.uuid4().hex}"
        content.append({"type": "tool_use", "id": call_id, "name": reply.tool, "input": reply.input})
    return {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": "tool_use" if reply.tool else "end_turn",
        "usage": {"input_tokens": reply.tokens[0], "output_tokens": reply.tokens[1]},
    }


def _events(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"]}
    yield {"type": "message_delta", "delta": ending, "usage": message["usage"]}
    yield {"type": "message_stop"}
