import json
import os
import sys

import pytest
import standardwebhooks
from freezegun import freeze_time
from msgspec.structs import replace

from adapters import http
from tests.support.endpoint import Recorder
from tests.support.processes import free_port
from triggers.domain.delivery import Answer, Message
from watcher.config import config_from

MESSAGE = Message(
    "a1b2", "mira", "ana", "s1", "idle", "[beliefwatch a1b2] Olá $(touch x) `id`\nBye"
)
BODY = {"id": "a1b2", "agent": "mira", "owner": "ana", "session": "s1", "reason": "idle"}
BODY |= {"role": "user", "text": MESSAGE.text}
SECRET = "whsec_" + "c2VjcmV0" * 4


def channel(folder, **settings):
    block = {"id": "mira", "beliefs": "b.md", "events": "e.jsonl", "channel": settings}
    agent = config_from({"agents": [block]}, "the test", folder).agents["mira"]
    return agent.channel.open(agent.source, agent.context)


def test_a_webhook_passes_the_reference_verifier_and_ignores_proxies(tmp_path, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{free_port()}")
    with Recorder() as server:
        receipt = channel(tmp_path, type="webhook", url=server.url, secret=SECRET).send(MESSAGE)
    [request] = server.requests
    assert receipt.answer is Answer.ACCEPTED
    assert standardwebhooks.Webhook(SECRET).verify(request.body, request.headers) == BODY
    assert request.headers["webhook-id"] == "a1b2"


@pytest.mark.parametrize("secret", ["c2VjcmV0c2VjcmV0", "c2VjcmV0cw", "0123abcd" * 8, "any text!"])
def test_a_secret_with_no_prefix_verifies_both_decoded_and_as_text(tmp_path, secret):
    with Recorder() as server:
        channel(tmp_path, type="webhook", url=server.url, secret=secret).send(MESSAGE)
    [request] = server.requests
    for key in (secret, secret.encode()):
        assert standardwebhooks.Webhook(key).verify(request.body, request.headers) == BODY


def test_openai_is_retried_after_a_429_and_takes_a_reply_with_no_content(tmp_path):
    answers = iter([(429, {"retry-after": "7"}), (200, {})])
    with Recorder(lambda _: next(answers), b'{"choices":[{"message":{"content":null}}]}') as server:
        chat = channel(tmp_path, type="openai", url=server.url)
        limited, taken = chat.send(MESSAGE), chat.send(MESSAGE)
    assert (limited.answer, limited.retry_after) == (Answer.REFUSED, 7)
    assert taken.answer is Answer.ACCEPTED


@pytest.mark.parametrize(
    ("status", "header", "seconds"),
    [
        (429, "120", 120),
        (503, "Tue, 07 Apr 2026 12:05:00 GMT", 300),
        (500, "soon", None),
        (302, "", None),
    ],
)
def test_any_status_but_success_is_a_refusal(tmp_path, status, header, seconds):
    with Recorder(lambda _: (status, {"retry-after": header})) as server:
        webhook = channel(tmp_path, type="webhook", url=f"{server.url}/hook?key=hunter2")
        with freeze_time("2026-04-07T12:00:00Z", ignore=["threading", "selectors"]):
            receipt = webhook.send(MESSAGE)
    assert (receipt.answer, receipt.retry_after) == (Answer.REFUSED, seconds)
    assert str(status) in receipt.detail
    assert "hunter2" not in receipt.detail


def test_no_connection_is_a_refusal_but_a_dropped_one_is_unsure(tmp_path):
    closed = channel(tmp_path, type="webhook", url=f"http://127.0.0.1:{free_port()}")
    assert closed.send(MESSAGE).answer is Answer.REFUSED
    assert "cannot connect" in closed.obstacle("")
    with Recorder(lambda _: 1 / 0) as server:
        assert channel(tmp_path, type="webhook", url=server.url).obstacle("") is None
        assert server.requests == []
        assert http.post_turn(server.url, b"{}", {}).answer is Answer.UNSURE


@pytest.mark.parametrize("path", ["", "/v1", "/v1/", "/v1/chat/completions"])
def test_openai_sends_one_user_message_with_headers_for_the_conversation(tmp_path, path):
    with Recorder() as server:
        chat = channel(
            tmp_path,
            type="openai",
            url=server.url + path,
            token="t0k",
            headers={"X-Chat": "c:{session}"},
        )
        assert chat.send(replace(MESSAGE, session="é\r\nX-Evil: 1")).answer is Answer.ACCEPTED
    [request] = server.requests
    assert request.path == "/v1/chat/completions"
    assert request.json() == {
        "model": "mira",
        "messages": [{"role": "user", "content": MESSAGE.text}],
    }
    assert request.headers["authorization"] == "Bearer t0k"
    assert request.headers["x-chat"] == "c:%C3%A9%0D%0AX-Evil:%201"


def test_a_command_gets_the_text_on_stdin_and_no_shell(tmp_path):
    script = "import os,sys; open(os.environ['BELIEFWATCH_ID'],'wb').write(sys.stdin.buffer.read())"
    assert (
        channel(tmp_path, type="command", command=[sys.executable, "-c", script])
        .send(MESSAGE)
        .answer
        is Answer.ACCEPTED
    )
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a1b2": MESSAGE.text}


@pytest.mark.parametrize(
    ("command", "detail"), [("false", "status 1"), ("./nothing --here", "cannot run")]
)
def test_a_command_that_fails_is_a_refusal(tmp_path, command, detail):
    receipt = channel(tmp_path, type="command", command=command).send(MESSAGE)
    assert (receipt.answer, detail in receipt.detail) == (Answer.REFUSED, True)


def test_an_inbox_is_appended_to_once_for_each_id(tmp_path):
    path = tmp_path / "inbox.jsonl"
    path.write_text('{"text": "no line end"}')
    inbox = channel(tmp_path, type="file", path="inbox.jsonl")
    assert [inbox.send(MESSAGE).answer for _ in range(2)] == [Answer.LEFT] * 2
    assert [json.loads(line) for line in path.read_text().splitlines()] == [
        {"text": "no line end"},
        BODY,
    ]
    assert inbox.waiting("a1b2")
    path.unlink()
    assert not inbox.waiting("a1b2")


def test_an_inbox_that_is_a_fifo_is_refused_without_hanging(tmp_path):
    os.mkfifo(tmp_path / "inbox")
    inbox = channel(tmp_path, type="file", path="inbox")
    assert inbox.send(MESSAGE).answer is Answer.REFUSED
    assert "not a regular file" in inbox.obstacle("")
