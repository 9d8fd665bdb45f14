"""A real `nanobot gateway` in a scratch home, and an owner who talks to it over its WebSocket."""

import contextlib
import json
import shutil
import time

from websockets.sync.client import connect

from tests.support.model import NAME
from tests.support.needs import program
from tests.support.processes import Process, free_port, scratch_env, wait_for

TOKEN = "dummy-token"


def write_home(home, model, **defaults):
    """Returns the port of the owner's channel."""
    port = free_port()
    config = {
        "agents": {"defaults": {"model": NAME, "provider": "custom", **defaults}},
        "providers": {"custom": {"apiKey": "dummy-key", "apiBase": model.url}},
        "channels": {
            "websocket": {"enabled": True, "host": "127.0.0.1", "port": port, "token": TOKEN}
        },
        "gateway": {"host": "127.0.0.1", "port": free_port()},
        "tools": {"web": {"enable": False}},
    }
    (home / ".nanobot").mkdir(parents=True)
    (home / ".nanobot/config.json").write_text(json.dumps(config))
    return port


class Gateway(Process):
    def __init__(self, home, model, **defaults):
        self.home = home
        self.folder = home / ".nanobot"
        self.workspace = self.folder / "workspace"
        self.program = program("nanobot", "nanobot")
        self._port = write_home(home, model, **defaults)
        for vocabulary in self.program.parents[1].glob("tiktoken"):  # 0.3.5 needs none
            shutil.copytree(vocabulary, self.folder / "cache/tiktoken")
        super().__init__([self.program, "gateway"], home / "gateway.log", scratch_env(home), home)

    @contextlib.contextmanager
    def chat(self):
        with wait_for(self._connect, "nanobot to start", timeout=120, pause=0.3) as socket:
            yield Chat(socket)

    def _connect(self):
        assert self.popen.poll() is None, self.output()
        with contextlib.suppress(OSError):
            url = f"ws://127.0.0.1:{self._port}/?client_id=owner&token={TOKEN}"
            return connect(url, proxy=None, open_timeout=60, max_queue=None, ping_interval=None)
        return None


class Chat:
    def __init__(self, socket):
        self._socket = socket
        self.session = "websocket:" + self.hear(lambda frame: "chat_id" in frame)["chat_id"]

    def send(self, text):
        self._socket.send(text)

    def say(self, text):
        self.send(text)
        self.hear(lambda frame: frame.get("event") == "turn_end")

    def hear(self, wanted, timeout=90):
        deadline = time.monotonic() + timeout
        while not wanted(frame := json.loads(self._socket.recv(deadline - time.monotonic()))):
            pass
        return frame

    def hear_text(self, text):
        return self.hear(lambda frame: text in str(frame.get("text")))
