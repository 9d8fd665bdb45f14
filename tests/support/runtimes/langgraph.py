"""A stand-in for the Agent Server. tests/live runs the real one."""

import json
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from adapters.langgraph import LangGraphDestination, LangGraphSource
from adapters.protocols import Context
from triggers.domain.delivery import Message

T0 = 1_775_000_000
NUDGE = "[beliefwatch n-1] Your memory last changed 21 days ago."
MESSAGE = Message("n-1", "lg", "ana", "t1", "idle", NUDGE)


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.threads, self.history, self.items, self.runs = {}, {}, [], []
        self.requests, self.overrides = [], {}
        self.clock, self.cursor = T0, None

    def now(self):
        self.clock += 1
        return datetime.fromtimestamp(self.clock, UTC).isoformat()

    def checkpoint(self, thread, messages, user="ana", status="idle"):
        if thread not in self.threads:
            metadata = {"user_id": user, "graph_id": "agent"}
            self.threads[thread] = {
                "thread_id": thread,
                "created_at": self.now(),
                "metadata": metadata,
            }
        now = self.now()
        self.history.setdefault(thread, []).append(
            {"values": {"messages": messages}, "created_at": now}
        )
        self.threads[thread] |= {"updated_at": now, "status": status}

    def add(self, thread, kind, content, user="ana", leaves="idle", **fields):
        before = self.history[thread][-1]["values"]["messages"] if thread in self.history else []
        message = {"type": kind, "content": content, "id": f"m{self.clock}", **fields}
        self.checkpoint(thread, [*before, message], user, leaves)

    def put(self, namespace, key, value):
        self.items.append(
            {"namespace": namespace, "key": key, "value": value, "updated_at": self.now()}
        )

    def answer(self, path, body):
        self.requests.append((path, body))
        if (key := (path, bool(body))) in self.overrides:
            return self.overrides[key]
        page = slice(body.get("offset", 0), body.get("offset", 0) + body.get("limit", 10))
        match path.partition("?")[0].split("/")[1:]:
            case ["threads", "search"]:
                ordered = sorted(self.threads.values(), key=lambda thread: thread["updated_at"])
                return 200, ordered[::-1][page]
            case ["store", "items", "search"]:
                return 200, {"items": self.items[page]}
            case ["threads", thread, "history"]:
                return 200, self.history[thread][::-1][page]
            case ["threads", thread, "state"]:
                return 200, self.history[thread][-1]
            case ["threads", _, "runs"]:
                self.runs += [body] if body else []
                return 200, body or self.runs
            case ["threads", thread] if thread in self.threads:
                return 200, self.threads[thread]
            case ["info"]:
                return 200, {"version": "9.9.9"}
        return 404, {}

    def source(self, **settings):
        return LangGraphSource(url=f"http://127.0.0.1:{self.server_port}", **settings)

    def read(self, **settings):
        events = []
        while True:
            reading = self.source(**settings).open(Context("lg")).read(self.cursor)
            self.cursor = reading.cursor
            events += reading.events
            if not reading.more:
                reading.events = events
                return reading

    def texts(self):
        return [event.text for event in self.read().events]

    def channel(self, **settings):
        return LangGraphDestination(context={"who": "u-{owner}"}).open(
            self.source(**settings), Context("lg")
        )


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        status, answer = self.server.answer(self.path, json.loads(body or "{}"))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass
