import json

import pytest

from tests.support.endpoint import Recorder
from watcher.config.lab import ModelEndpoint
from watcher.models import chat


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr(chat, "sleep", (waits := []).append)
    return waits


def ask(statuses=(), finish_reason="stop", **message):
    answers = iter(statuses)
    body = json.dumps({"choices": [{"message": message, "finish_reason": finish_reason}]})
    with Recorder(lambda _: next(answers, None), body.encode()) as server:
        return chat.complete(ModelEndpoint(url=server.url), [{"role": "user", "content": "Hi"}])


def test_a_rate_limit_is_waited_out_as_the_server_asks(waits):
    assert ask([(429, {"retry-after": "7"}), (429, {}), (429, {})], content="Yes") == "Yes"
    assert waits == [7, 2, 4]


@pytest.mark.parametrize(
    ("statuses", "waited"),
    [([(429, {})] * 9, [1, 2, 4]), ([(429, {"retry-after": "3600"})], []), ([(401, {})], [])],
)
def test_it_gives_up_where_waiting_would_not_help(waits, statuses, waited):
    with pytest.raises(chat.ModelError, match=f"HTTP {statuses[0][0]}"):
        ask(statuses, content="Yes")
    assert waits == waited


def test_a_null_content_gives_the_refusal_or_names_why_there_is_no_text():
    assert ask(content=None, refusal="I cannot help.") == "I cannot help."
    assert ask(content=[{"type": "text", "text": None}, {"text": "Yes"}]) == "Yes"
    with pytest.raises(chat.ModelError, match=r"no text \(finish_reason 'length'\)"):
        ask(content=None, reasoning_content="Let me think", finish_reason="length")
