"""A real meta-watcher, a receiver of notices, and a stand-in for systemd's socket."""

import contextlib
import json
import socket
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.support.processes import COMMAND, Process, free_port, scratch_env, wait_for, write_config


def make_agent(folder, name="mira", **settings):
    (folder / f"{name}.md").write_text("- Likes rooibos\n")
    (folder / f"{name}.jsonl").touch()
    return {"id": name, "beliefs": f"{name}.md", "events": f"{name}.jsonl", **settings}


def log_turn(folder, name="mira", **fields):
    turn = {"ts": time.time(), "role": "user", "text": "My sister is called Ines.", **fields}
    with (folder / f"{name}.jsonl").open("a") as log:
        log.write(json.dumps(turn) + "\n")


def config_with_meta(folder, agents, meta=(), **settings):
    meta = {"listen": f"127.0.0.1:{free_port()}", "drill_every": "2s", **dict(meta)}
    return write_config(folder, agents, meta=meta, **settings)


class Meta(Process):
    def __init__(self, config, **env):
        self.url = "http://" + yaml.safe_load(config.read_text())["meta"]["listen"]
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=30)
        command = [*COMMAND, "meta", "--config", config]
        super().__init__(command, config.parent / "meta.log", scratch_env(config.parent, **env))

    def samples(self, name):
        assert self.popen.poll() is None, self.output()
        with contextlib.suppress(httpx.TransportError):
            families = text_string_to_metric_families(self.http.get("/metrics").text)
            return [s for family in families for s in family.samples if s.name == name]
        return []

    def metric(self, name, **labels):
        found = [s for s in self.samples(f"beliefwatch_{name}") if s.labels == labels]
        return found[0].value if found else None

    def drills(self, result="passed"):
        return self.metric("meta_drills_total", result=result) or 0

    def wait_for_drills(self, more=1):
        wanted = self.drills() + more
        wait_for(lambda: self.drills() >= wanted, "drills to come through", timeout=90)


class Operator(ThreadingHTTPServer):
    """Takes Apprise's `json://` notices, and dead-man pings."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.notify = f"json://127.0.0.1:{self.server_port}/secret-path"
        self.deadman = f"http://127.0.0.1:{self.server_port}/ping"
        self.notices, self.pings = [], []
        self.status, self.refused = 200, 0
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def lines(self):
        return [line for notice in self.notices for line in notice["message"].splitlines()]

    def titles(self):
        return [line.partition(". ")[0] for line in self.lines()]

    def wait_for(self, title):
        wait_for(lambda: title in self.titles(), f"the notice {title!r}", timeout=90)
        return self.lines()[self.titles().index(title)]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        status = self.server.status
        if status == 200:
            self.server.notices.append(body)
        else:
            self.server.refused += 1
        self._answer(status)

    def do_GET(self):
        self.server.pings.append(self.path)
        self._answer(self.server.status)

    def _answer(self, status):
        self.send_response(status)
        self.send_header("content-length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


class NotifySocket(socket.socket):
    def __init__(self, watchdog=120):
        super().__init__(socket.AF_UNIX, socket.SOCK_DGRAM)
        name = uuid.uuid4().hex
        self.bind(f"\0{name}")
        self.setblocking(False)
        self.env = {"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": str(watchdog * 10**6)}

    def take(self):
        """The lines that have come since the last call."""
        lines = []
        with contextlib.suppress(BlockingIOError):
            while True:
                lines += self.recv(4096).decode().splitlines()
        return lines
