"""Discovery, OpenClaw's config, and the channel up to the gateway's door."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from adapters.openclaw import OpenClawDestination, OpenClawSource
from adapters.protocols import Context, SourceError
from tests.support.runtimes.openclaw import Home, said, user
from triggers.domain.delivery import Answer, Message

NUDGE = Message("n1", "claw", "", "agent:main:main", "idle", "[beliefwatch n1] Any news?")
ENABLED = {"endpoints": {"chatCompletions": {"enabled": True}}}


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("OPENCLAW_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    return Home(tmp_path)


def open_found(found):
    settings = {k: v if k == "agent" else Path(v) for k, v in found.settings.items()}
    return OpenClawSource(**settings).open(Context(found.id))


def test_nothing_is_found_in_an_empty_home(tmp_path):
    assert OpenClawSource.discover(tmp_path, {}) == []


def test_the_sample_is_found_ready_and_without_its_token(home):
    (found,) = OpenClawSource.discover(home.path, {})
    assert (found.id, found.channel, found.channel_steps) == ("openclaw", {"type": "openclaw"}, ())
    assert "dummy" not in repr(found)
    assert len(said(open_found(found).read(None))) == 10
    assert len(said(OpenClawSource().open(Context("any")).read(None))) == 10


@pytest.mark.parametrize(
    "agents",
    [
        "{entries: {main: {}, Work: {workspace: '~/${DESK}'}, play: {}, unused: {}}}",
        "{list: [{id: 'main'}, {id: 'work', workspace: '~/desk'}, {id: 'play'},]}",
    ],
)
def test_every_agent_of_a_json5_config_with_includes(home, agents):
    (home.state / "openclaw.json").write_text("// mine\n{agents: {$include: './agents.json5'},}")
    (home.state / "agents.json5").write_text(agents)
    (home.state / ".env").write_text("export DESK='desk'\n")
    for folder in (home.path / "desk", home.state / "workspace-play"):
        folder.mkdir()
    found = OpenClawSource.discover(home.path, {})
    assert {one.id: open_found(one).folders()[0] for one in found} == {
        "openclaw": home.workspace,
        "openclaw-work": home.path / "desk",
        "openclaw-play": home.state / "workspace-play",
    }
    assert "chatCompletions.enabled true" in found[0].channel_steps[0]
    assert "OPENCLAW_GATEWAY_TOKEN" in found[0].channel_steps[-1]
    assert OpenClawSource().open(Context("work")).folders() == [home.path / "desk"]


def test_what_the_environment_selected_works_without_it(home):
    env = {
        "OPENCLAW_WORKSPACE_DIR": str(home.workspace.rename(home.path / "desk")),
        "OPENCLAW_CONFIG_PATH": str((home.state / "openclaw.json").rename(home.path / "c.json")),
        "OPENCLAW_STATE_DIR": str(home.state.rename(home.path / "elsewhere")),
    }
    (found,) = OpenClawSource.discover(home.path, env)
    reading = open_found(found).read(None)
    assert (reading.blind, len(said(reading)), found.channel_steps) == ((), 10, ())


def test_a_profile_is_found(home):
    home.state.rename(home.path / ".openclaw-dev")
    (found,) = OpenClawSource.discover(home.path, {})
    assert (found.id, open_found(found).read(None).blind) == ("openclaw-dev", ())


def test_paths_of_the_host_lead_into_the_mount(home):
    home.configure(agents={"defaults": {"workspace": "/nowhere/.openclaw/workspace"}})
    home.state = home.state.rename(home.path / "mount")
    assert home.read().blind == ()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{\ntoken: hunter2 }", "line 2: is not valid JSON5$"),
        ("[]", "does not hold an object"),
        ('{"$include": "openclaw.json"}', "circular"),
    ],
)
def test_a_broken_config_is_found_and_named(home, text, cause):
    (home.state / "openclaw.json").write_text(text)
    (found,) = OpenClawSource.discover(home.path, {})
    with pytest.raises(SourceError, match=f"openclaw.json.*{cause}"):
        open_found(found).read(None)


def test_a_mistyped_agent_is_named(home):
    home.settings = {"agent": "mian"}
    with pytest.raises(SourceError, match="no agent 'mian', only main"):
        home.read()


def test_a_probe_is_refused_without_the_program(home):
    home.settings = {"program": home.path / "absent"}
    with (
        pytest.raises(SourceError, match="absent: is missing"),
        home.source().scratch(Context("a")),
    ):
        pass


class Door(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.posts.append((self.path, self.headers, body))
        self.send_response(self.server.answer())
        self.end_headers()


@pytest.fixture
def gateway(home):
    with HTTPServer(("127.0.0.1", 0), Door) as server:
        server.posts, server.answer = [], lambda: 200
        server.config = {"port": server.server_port, "auth": {"token": "t1"}, "http": ENABLED}
        home.configure(gateway=server.config)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def channel(gateway):
    return OpenClawDestination().open(OpenClawSource(), Context("claw"))


@pytest.mark.parametrize(
    "auth",
    [
        {"token": "t2"},
        {"token": "${SECRET}"},
        {"token": {"source": "env", "provider": "default", "id": "SECRET"}},
        {"mode": "password", "password": "t2", "token": "unused"},
        {},
    ],
)
def test_the_token_is_read_at_each_send(home, gateway, channel, auth):
    assert channel.send(NUDGE).answer is Answer.ACCEPTED
    (home.state / ".env").write_text("SECRET=t2\nOPENCLAW_GATEWAY_TOKEN=" + ("x" if auth else "t2"))
    home.configure(gateway={**gateway.config, "auth": auth})
    channel.send(NUDGE)
    assert [post[1]["authorization"] for post in gateway.posts] == ["Bearer t1", "Bearer t2"]
    path, headers, body = gateway.posts[0]
    assert (path, headers["x-openclaw-session-key"]) == ("/v1/chat/completions", NUDGE.session)
    assert body == {"model": "openclaw/main", "messages": [{"role": "user", "content": NUDGE.text}]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda home: (home.workspace / "USER.md").write_text("- Edited."), "would_harm"),
        (lambda home: home.sql("UPDATE session_nodes SET status = 'running'"), "busy"),
        (lambda home: home.sql("DELETE FROM session_nodes"), "no_conversation"),
    ],
)
def test_holds_are_checked_again_at_the_send(home, gateway, channel, change, cause):
    change(home)
    receipt = channel.send(NUDGE)
    assert (receipt.answer, receipt.hold.cause, gateway.posts) == (Answer.HELD, cause, [])


def test_nothing_is_sent_if_the_marks_cannot_be_read(home, gateway, channel):
    home.shared.write_text("garbage" * 99)
    assert (channel.send(NUDGE).answer, gateway.posts) == (Answer.REFUSED, [])


def test_an_error_is_a_refusal_only_if_the_turn_was_not_stored(home, gateway, channel):
    gateway.answer = lambda: 500
    assert channel.send(NUDGE).answer is Answer.REFUSED
    gateway.answer = lambda: home.add(user(NUDGE.text)) or 500
    assert channel.send(NUDGE).answer is Answer.ACCEPTED
    assert channel.send(NUDGE).answer is Answer.ACCEPTED
    assert len(gateway.posts) == 2


def test_an_endpoint_that_is_off_is_named(home, gateway, channel):
    home.configure(gateway={**gateway.config, "http": {}})
    assert "chatCompletions.enabled" in channel.obstacle("")
    assert "chatCompletions.enabled" in channel.send(NUDGE).detail
