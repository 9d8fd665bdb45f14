"""Facts through a chat endpoint, whose model is scripted."""

import json

import pytest

from tests.support.model import ScriptedModel, last_user_text
from triggers.facts.model import Match, TurnFacts
from watcher.config import config_from
from watcher.config.lab import FactEndpoint
from watcher.errors import ModelError, OverBudgetError
from watcher.models.fact_models import fact_model

TURN = "Hallo! Ich wohne seit Mai in Köln. Wie spät ist es?"


@pytest.fixture
def ask(tmp_path):
    def run(script, method, *arguments, spend=lambda most: None):
        def reply(request):
            answer = script(json.loads(last_user_text(request))) if callable(script) else script
            return answer if isinstance(answer, str) else json.dumps(answer)

        with ScriptedModel(reply) as server:
            run.requests = server.requests
            endpoint = FactEndpoint(url=server.url, max_per_day=7)
            config = config_from({}, "the test", tmp_path)
            model = fact_model(config, endpoint, inline=False, spend=spend)
            return getattr(model, method)(*arguments)

    return run


@pytest.mark.parametrize(
    "answer",
    [
        {"1": ["Ich wohne seit Mai in Köln."]},
        {"1": ["ich wohne  seit mai in köln"]},
        {"1": ["Ich wohne seit Mai in Köln", "Ich habe einen Hund."]},
        'Sure:\n```json\n{"1": ["Ich wohne seit Mai in Köln."]}\n```',
    ],
)
def test_a_fact_is_the_owners_own_words(ask, answer):
    assert ask(answer, "find", [TURN]) == [TurnFacts(True, ("Ich wohne seit Mai in Köln.",))]


@pytest.mark.parametrize(
    "answer", [{"1": ["Lives in Cologne"]}, {"1": ["."]}, {"1": ["ohne"]}, {"1": True}, {}]
)
def test_what_the_owner_did_not_say_is_no_fact_and_no_verdict(ask, answer):
    assert ask(answer, "find", [TURN]) == [TurnFacts(understood=False)]


def test_a_script_without_spaces_can_be_quoted_in_part(ask):
    found = ask({"1": ["大阪に住んでいます"]}, "find", ["こんにちは、私は大阪に住んでいます。"])
    assert found == [TurnFacts(True, ("大阪に住んでいます。",))]


def test_an_answer_that_is_not_json_is_an_error(ask):
    with pytest.raises(ModelError, match="did not answer in JSON"):
        ask("I cannot help with that.", "find", [TURN])


def test_each_request_is_paid_for_before_it_is_made(ask):
    spent = []

    def spend(most):
        if len(spent) == 2:
            raise OverBudgetError("spent")
        spent.append(most)

    def nothing(turns):
        return {number: [] for number in turns}

    assert ask(nothing, "find", ["Hi \ud83d"] * 11, spend=spend) == [TurnFacts(True)] * 11
    assert spent == [7, 7]
    with pytest.raises(OverBudgetError):
        ask(nothing, "find", ["Hi"], spend=spend)
    assert ask.requests == []


def test_entries_keep_their_places_across_requests(ask):
    entries = [f"Entry {number} {'x' * 200}" for number in range(100)]
    entries[3], entries[90] = "Wohnt in Bonn", "Wohnt in Köln"

    def script(asked):
        keys = {text: key for key, text in asked["notes"].items()}
        holds, wrong = (keys.get(f"Wohnt in {town}", "n999") for town in ("Köln", "Bonn"))
        return {"1": {"holds": [holds], "wrong": [wrong]}}

    assert ask(script, "match", [TURN, "Left out"], entries) == [
        Match(True, (90,), (3,), 1.0),
        Match(understood=False),
    ]
    assert len(ask.requests) == 2
