"""The real Letta Code app server on a scratch home, and an owner who talks to it."""

import contextlib
import json
import os
import subprocess
import uuid

from websockets.sync.client import connect

from tests.support import needs
from tests.support.processes import Process, free_port

TOKEN = "letta-test-token-0123456789"
PATIENCE = 120


class Letta(Process):
    def __init__(self, home, model):
        program = needs.program("letta", tool="letta")
        self.home = home
        self.root = home / ".letta" / "lc-local-backend"
        self.model = f"openai-compatible/{model.name}"
        self.url = f"ws://127.0.0.1:{free_port()}"
        env = {
            "HOME": str(home),
            "PATH": os.environ["PATH"],
            "DISABLE_AUTOUPDATER": "1",
            "LETTA_CODE_TELEM": "0",
            "DO_NOT_TRACK": "1",
        }
        local = [program, "--backend", "local"]
        provider = ["connect", "openai-compatible", "--base-url", model.url, "--api-key", "unused"]
        subprocess.run([*local, *provider], env=env, cwd=home, check=True, timeout=PATIENCE)
        (home / "token").write_text(TOKEN)
        auth = ["--ws-auth", "capability-token", "--ws-token-file", home / "token"]
        super().__init__(
            [*local, "server", "--listen", self.url, *auth], home / "letta.log", env, home
        )
        self.wait_until_serving(f"http{self.url[2:]}/readyz", PATIENCE)

    @contextlib.contextmanager
    def new_agent(self, name, **start):
        """Yields the owner, connected to a first conversation with that agent."""
        with connect(
            f"{self.url}/ws",
            additional_headers={"Authorization": f"Bearer {TOKEN}"},
            proxy=None,
            max_size=None,
            max_queue=None,
        ) as socket:
            yield Owner(self, socket, name, start)


class Owner:
    def __init__(self, letta, socket, name, start):
        self.socket = socket
        self.frames = []
        blocks = [{"label": "human", "value": "- Lives in Porto.\n", "description": "The owner."}]
        body = {"name": name, "model": letta.model, "memory_blocks": blocks}
        self.send("runtime_start", create_agent={"body": body}, create_conversation={}, **start)
        started = self.until("runtime_start_response")
        assert started["success"], started
        self.runtime = started["runtime"]
        self.agent = self.runtime["agent_id"]
        self.conversation = self.runtime["conversation_id"]
        self.memory = letta.root / "memfs" / self.agent / "memory"

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, "request_id": uuid.uuid4().hex, **fields}))

    def until(self, kind):
        while True:
            self.frames.append(frame := json.loads(self.socket.recv(PATIENCE)))
            if frame["type"] == kind:
                return frame

    def begin(self, text):
        message = {"role": "user", "content": text, "client_message_id": uuid.uuid4().hex}
        payload = {"kind": "create_message", "messages": [message]}
        self.send("input", runtime=self.runtime, payload=payload)

    def say(self, text):
        self.begin(text)
        return self.until("turn_finished")
