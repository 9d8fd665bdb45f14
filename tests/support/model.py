"""A scripted language model behind an OpenAI-compatible server on loopback.

with ScriptedModel(lambda request: "Noted.") as model:
    ...  # point the runtime at model.url, then look at model.requests
"""

import contextlib
import json
import threading
import time
import traceback
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NAME = "mock-model"


@dataclass
class ToolCall:
    name: str
    arguments: dict
    remark: str | None = None


@dataclass
class Failure:
    """An HTTP error. Runtimes retry a 429 or a 5xx for a while, so the default is a 400."""

    status: int = 400
    message: str = "scripted failure"


def text_of(message):
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text", "") for part in content)


def all_text(request):
    """Everything that the model was shown, which is all that a script may know."""
    return "\n".join(text_of(message) for message in request["messages"])


def last_user_text(request):
    return next((text_of(m) for m in reversed(request["messages"]) if m["role"] == "user"), "")


def tool_names(request):
    return {tool.get("function", tool).get("name") for tool in request.get("tools") or ()}


def follows_tool(request):
    return request["messages"][-1]["role"] == "tool"


class ScriptedModel:
    """`script` maps a request's body to a text, a ToolCall, a list of them, or a Failure.

    It runs on the request's own thread, so it may block to keep an agent busy. It can be
    replaced at any time. An exception in it fails the test when the block ends.
    """

    def __init__(self, script, port=0, name=NAME):
        self.script = script
        self.name = name
        self.requests = []
        self.errors = []
        self._server = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._server.model = self
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, error, *_):
        self._server.shutdown()
        self._server.server_close()
        assert error or not self.errors, self.errors[0]

    def answer(self, request):
        self.requests.append(request)
        try:
            return self.script(request)
        except Exception:
            self.errors.append(traceback.format_exc())
            return Failure(message="the script raised an exception")


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        if not self.path.partition("?")[0].endswith("/v1/models"):
            return self._refuse(Failure(404, "no such route"))
        model = {"id": self.server.model.name, "object": "model", "created": 0, "owned_by": "test"}
        return self._send(200, json.dumps({"object": "list", "data": [model]}))

    def do_POST(self):
        body = self._body()
        if not self.path.partition("?")[0].endswith("/chat/completions"):
            return self._refuse(Failure(404, "no such route"))
        request = json.loads(body)
        answer = self.server.model.answer(request)
        if isinstance(answer, Failure):
            return self._refuse(answer)
        message = _message(answer)
        finish = "tool_calls" if "tool_calls" in message else "stop"
        read, written = len(body) // 4, len(json.dumps(message)) // 4
        usage = {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        }
        head = {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "created": int(time.time()),
            "model": request.get("model", NAME),
        }
        if request.get("stream"):
            return self._send(200, _stream(head, message, finish, usage), "text/event-stream")
        choice = {"index": 0, "message": message, "finish_reason": finish}
        whole = {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
        return self._send(200, json.dumps(whole))

    def _body(self):
        if self.headers.get("transfer-encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def _refuse(self, failure):
        error = {"message": failure.message, "type": "invalid_request_error"}
        self._send(failure.status, json.dumps({"error": error}))

    def _send(self, status, text, content_type="application/json"):
        body = text.encode()
        with contextlib.suppress(ConnectionError):  # a runtime may be stopped mid-request
            self.send_response(status)
            self.send_header("content-type", content_type)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)


def _message(answer):
    if isinstance(answer, str):
        return {"role": "assistant", "content": answer}
    if isinstance(answer, list) and isinstance(answer[0], str):  # words beside the calls
        return _message(answer[1:]) | {"content": answer[0]}
    calls = [
        {
            "index": index,
            "id": f"call_{uuid.uuid4().hex[:12]}",
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        for index, call in enumerate([answer] if isinstance(answer, ToolCall) else answer)
    ]
    return {"role": "assistant", "content": getattr(answer, "remark", None), "tool_calls": calls}


def _stream(head, message, finish, usage):
    chunks = [
        {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
    ]
    lines = [json.dumps({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    return "".join(f"data: {line}\n\n" for line in [*lines, "[DONE]"])
