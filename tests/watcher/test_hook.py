import json
import os
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.processes import (
    COMMAND,
    Daemon,
    beliefwatch,
    free_port,
    scratch_env,
    wait_for,
    write_config,
)

NUDGE = {"id": "n-1", "text": "[beliefwatch n-1] Café notes are 21 days old."}
TOKEN = "hook-test-token-0123456789"
DAY = 86400


class Mailbox(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append((self.path, self.headers["authorization"], body))
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.server.answer)

    def log_message(self, *_):
        pass


@pytest.fixture
def daemon():
    with HTTPServer(("127.0.0.1", 0), Mailbox) as server:
        server.requests, server.status = [], 200
        server.answer = json.dumps({"nudge": NUDGE}).encode()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def configured(home, port, **settings):
    agents = [{"id": "codex", "adapter": "codex", "channel": {"type": "pull"}}]
    for name in ("app", "site"):
        (home / ".claude/projects" / f"-work-{name}").mkdir(parents=True)
        agent = {"id": name, "adapter": "claude-code", "project": f"/work/{name}"}
        agents.append({**agent, "channel": {"type": "pull"}})
    return write_config(home, agents, listen=f"127.0.0.1:{port}", token=TOKEN, **settings)


def call(home, transcript=".claude/projects/-work-site/s1.jsonl", **fields):
    facts = {"session_id": "s1", "transcript_path": str(home / transcript), "cwd": str(home)}
    return json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "hi", **facts, **fields})


@pytest.mark.parametrize(
    ("transcript", "agent"),
    [(".claude/projects/-work-site/s1.jsonl", "site"), (".codex/sessions/2026/r.jsonl", "codex")],
)
def test_it_prints_the_nudge_of_the_calling_session_and_acknowledges(
    tmp_path, daemon, transcript, agent
):
    config = configured(tmp_path, daemon.server_port)
    proxy = f"http://127.0.0.1:{free_port()}"
    stdin = call(tmp_path, transcript)
    done = beliefwatch(
        "hook", "--config", config, home=tmp_path, stdin=stdin, http_proxy=proxy, no_proxy=""
    )
    context = {"hookEventName": "UserPromptSubmit", "additionalContext": NUDGE["text"]}
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout) == {"hookSpecificOutput": context}
    assert daemon.requests == [
        (f"/api/v1/agents/{agent}/pull", f"Bearer {TOKEN}", {"owner": "", "session": "s1"}),
        ("/api/v1/nudges/n-1/ack", f"Bearer {TOKEN}", {}),
    ]


@pytest.mark.parametrize(
    "fields",
    [
        {"transcript": ".claude/projects/-work-unwatched/s1.jsonl"},
        {"agent_id": "a-subagent"},
        {"hook_event_name": "SessionStart", "source": "fork"},
    ],
)
def test_other_callers_get_nothing(tmp_path, daemon, fields):
    config = configured(tmp_path, daemon.server_port)
    done = beliefwatch("hook", "--config", config, home=tmp_path, stdin=call(tmp_path, **fields))
    assert (done.returncode, done.stdout, done.stderr, daemon.requests) == (0, "", "", [])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("no config", "missing"),
        ("bad config", "beliefwatch.yaml"),
        ("bad input", "not a hook's JSON"),
        ("bad flag", "--config"),
        ("unknown flag", "--nonsense"),
        ("no daemon", "no daemon"),
        ("refused", "HTTP 401"),
        ("bad answer", "Expecting value"),
    ],
)
def test_no_fault_fails_the_prompt(tmp_path, daemon, fault, cause):
    config = configured(tmp_path, free_port() if fault == "no daemon" else daemon.server_port)
    if fault == "no config":
        config.unlink()
    if fault == "bad config":
        config.write_text("agents: [")
    daemon.status, daemon.answer = (401 if fault == "refused" else 200), b"<html>"
    flags = {"bad flag": ["--config"], "unknown flag": ["--nonsense"]}.get(fault, [])
    stdin = "[" if fault == "bad input" else call(tmp_path)
    done = beliefwatch("hook", "site", "--config", config, *flags, home=tmp_path, stdin=stdin)
    assert (done.returncode, done.stdout) == (0, "")
    [line] = done.stderr.splitlines()
    assert cause in line
    assert TOKEN not in line


@pytest.mark.slow
@pytest.mark.parametrize("silent", ["daemon", "input"])
def test_silence_does_not_hang_the_prompt(tmp_path, silent):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        config = configured(tmp_path, listener.getsockname()[1])
        command = [*COMMAND, "hook", "site", "--config", config]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, env=scratch_env(tmp_path), **pipes) as hook:
            if silent == "daemon":
                hook.stdin.close()
            assert (hook.wait(60), hook.stdout.read()) == (0, b"")


def claude_code(home):
    project = home / ".claude/projects/-work-app"

    def record(kind, text):
        if kind == "hook":
            context = {"type": "hook_additional_context", "content": [text]}
            return {"type": "attachment", "attachment": context}
        return {"type": kind, "message": {"role": kind, "content": text}}

    return project / "memory/MEMORY.md", project / "s1.jsonl", record


def codex(home):
    def record(kind, text):
        item = {"type": "message", "role": "developer" if kind == "hook" else kind, "content": text}
        return {"type": "response_item", "payload": item}

    return home / ".codex/MEMORY.md", home / ".codex/sessions/2026/04/07/s1.jsonl", record


@pytest.mark.slow
@pytest.mark.parametrize(("adapter", "layout"), [("claude-code", claude_code), ("codex", codex)])
def test_the_whole_way_with_the_runtime_played_by_the_test(tmp_path, adapter, layout):
    memory, transcript, record = layout(tmp_path)
    for path in (memory, transcript):
        path.parent.mkdir(parents=True, exist_ok=True)

    def append(kind, text, age=0):
        with transcript.open("a") as file:
            print(json.dumps({**record(kind, text), "timestamp": time.time() - age}), file=file)

    memory.write_text("- Uses npm.\n")
    os.utime(memory, (time.time() - 21 * DAY,) * 2)
    for day in range(12, 0, -1):
        append("user", f"We moved package {day} over to pnpm, remember that.", day * DAY)
        append("assistant", "Fine.", day * DAY - 5)
    append("user", "Carry on.")
    [found] = json.loads(beliefwatch("check", "--json", home=tmp_path).stdout)["agents"]
    assert (found["adapter"], found["state"], found["owner_turns"]) == (adapter, "stale", 13)

    agent = {"id": "coder", "adapter": adapter, "channel": {"type": "pull"}}
    config = write_config(tmp_path, [agent])

    def prompt():
        stdin = call(tmp_path, transcript)
        return beliefwatch("hook", "--config", config, home=tmp_path, stdin=stdin).stdout

    with Daemon(config) as daemon:
        text = json.loads(wait_for(prompt, "a nudge"))["hookSpecificOutput"]["additionalContext"]
        assert "pnpm" in text
        assert prompt() == ""
        append("hook", text)
        memory.write_text("- Uses pnpm.\n")
        append("assistant", "Saved.")
        wait_for(lambda: daemon.outcomes() == ["updated"], "the outcome")
        assert daemon.agent("coder")["owner_turns"] == 13
