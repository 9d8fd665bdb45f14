"""The real Codex in a scratch home, with a scripted model behind the Responses API on loopback."""

import json
import subprocess
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import needs
from tests.support.processes import scratch_env
from tests.support.runtimes.repositories import new_repository

PATIENCE = 60
_CONFIG = """\
model = "mock-model"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false

[sandbox_workspace_write]  # the scratch home is itself a temporary folder
exclude_slash_tmp = true
exclude_tmpdir_env_var = true

[features]
code_mode = true
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
model_catalog_lookup = false
api_key_model_discovery = false
shell_snapshot = false

[model_providers.scripted]
name = "scripted"
base_url = "http://127.0.0.1:{port}/v1"
wire_api = "responses"

[projects."{project}"]
trust_level = "trusted"
"""


def reply(text):
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "content": content}


def shell(command):
    arguments = json.dumps({"cmd": command, "login": False})
    return {"type": "function_call", "name": "exec_command", "arguments": arguments}


def javascript(code):
    return {"type": "custom_tool_call", "name": "exec", "input": code}


class _Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        item = self.server.codex.answer(request)
        if item["type"] != "message":
            item = {**item, "call_id": f"call_{uuid.uuid4().hex}"}
        response = {"id": f"resp_{uuid.uuid4().hex}"}
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in (
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


class Codex:
    """`script` maps the items that the model is shown to the one that it answers with."""

    def __init__(self, home):
        self.program = needs.program("codex", "codex")
        self.home, self.root, self.project = home, home / ".codex", home / "app"
        self.script = lambda items: reply("Noted.")
        self.shown = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Model)
        self._server.codex = self
        self.root.mkdir()
        self.configure(_CONFIG.format(port=self._server.server_port, project=self.project))
        new_repository(self.project)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        self.shown = request["input"]
        return self.script(self.shown)

    def configure(self, text):
        with (self.root / "config.toml").open("a") as config:
            config.write(text)

    def run(self, *arguments, folder=None):
        """`codex exec`, in the sandbox that a trusted project gets."""
        done = subprocess.run(
            [self.program, "exec", "--sandbox", "workspace-write", *arguments],
            cwd=folder or self.project,
            env=self._env(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert done.returncode == 0, done.stderr

    def add_hook(self, hooks):
        """Installs and trusts it, as the owner does in /hooks."""
        (self.root / "hooks.json").write_text(json.dumps(hooks))
        [hook] = self._ask("hooks/list", {"cwds": [str(self.project)]})["data"][0]["hooks"]
        self.configure(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def _ask(self, method, params):
        hello = {"clientInfo": {"name": "test", "version": "0"}}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(
            [self.program, "app-server"], cwd=self.project, env=self._env(), **pipes
        ) as server:
            for number, (name, given) in enumerate([("initialize", hello), (method, params)]):
                request = {"id": number, "method": name, "params": given}
                print(json.dumps(request), file=server.stdin, flush=True)
                answer = next(a for a in map(json.loads, server.stdout) if a.get("id") == number)
        return answer["result"]

    def _env(self):
        return scratch_env(self.home, no_proxy="127.0.0.1", NO_PROXY="127.0.0.1")
