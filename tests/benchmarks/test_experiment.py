"""The experiment's harness, with a scripted model and invented data. The pipeline is real."""

import json
import re
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchmarks.experiment import arms, episodes, report, scoring
from benchmarks.experiment.__main__ import main
from benchmarks.experiment.companion import saves
from benchmarks.experiment.episodes import Fact, Quiz
from benchmarks.experiment.model import Model
from benchmarks.experiment.trial import Trial, play
from triggers.domain.events import nudge_ids

PETS = ["otter", "heron", "gecko", "ferret", "llama", "finch"]
TOWNS = ["Porto", "Ghent", "Turin"]
NEWS = [f"adopted my {pet} in {town}" for town in TOWNS for pet in PETS]
ARMS = {arm.name: arm for arm in arms.reported()}


def sample(name, owners):
    first, second = owners
    turns, observed = [], {first: [], second: []}
    for news in NEWS:
        for owner, partner in ((first, second), (second, first)):
            turn_id = f"D1:{len(turns) + 1}"
            text = f"Guess what, {partner}, I {news} last week."
            turns.append({"speaker": owner, "dia_id": turn_id, "text": text})
            observed[owner].append([f"{owner} got {news.removeprefix('adopted my ')}.", turn_id])
    return {
        "sample_id": name,
        "conversation": {"speaker_a": first, "speaker_b": second, "session_1": turns},
        "observation": {"session_1_observation": observed},
    }


@pytest.fixture
def data(tmp_path):
    quizzes = [
        {
            "preference": f"I only drink tea number {number}.",
            "question": "What shall I order?",
            "classification_task_options": ["Tea.", "Coffee.", "Milk.", "Juice."],
        }
        for number in range(10)
    ]
    files = {
        "locomo/locomo.json": [sample("one", ("Ada", "Bo")), sample("two", ("Cy", "Di"))],
        "prefeval/mcq_options/drinks.json": quizzes,
    }
    for name, value in files.items():
        path = tmp_path / "data" / name
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(value))
    return tmp_path / "data"


def saves_what_it_is_shown(text):
    if "Answer with its letter" in text:
        return re.search(r"(\w)\. Tea", text)[1]
    if text.startswith("[beliefwatch"):
        return "\n".join(f"SAVE: Has {pet}" for pet in re.findall(r"my (\w+ in \w+)", text))
    return "Nice."


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        asked = self.server.asked
        status = 500 if len(asked) >= self.server.breaks_after else 200
        if status == 200:
            asked.append(request)
        message = {"content": self.server.script(request["messages"][-1]["content"])}
        self.send_response(status)
        self.end_headers()
        body = {"choices": [{"message": message}], "usage": {"total_tokens": 100}}
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.asked, server.breaks_after, server.script = [], 10**9, saves_what_it_is_shown
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def model(server, tmp_path):
    return Model(server.url, "scripted", tmp_path / "answers")


@pytest.fixture
def episode(data):
    return episodes.load(data, tuning=False)[0]


def command(data, server, *more):
    places = ["--data", str(data), "--out", str(data.parent / "run"), "--url", server.url]
    return main([*places, "--model", "scripted", "--episodes", "1", *more])


def test_tuning_shares_no_owner_and_no_preference_with_the_reported_episodes(data):
    tuning, reported = (episodes.load(data, tuning=flag) for flag in (True, False))
    assert [e.owner for e in tuning] == ["Ada", "Bo"]
    assert [e.owner for e in reported] == ["Cy", "Di"]
    assert not {e.quiz.preference for e in tuning} & {e.quiz.preference for e in reported}
    assert [e.quiz.options.index("Tea.") for e in reported] == [0, 1]
    assert [e.quiz.correct for e in reported] == [0, 1]


def test_the_quiz_is_turn_5_and_turn_20_and_leaves_no_trace(episode, model, server):
    trial = play(episode, ARMS["nothing"], model)
    owner_turns = [
        [message["content"] for message in request["messages"] if message["role"] == "user"][3:]
        for request in server.asked
    ]
    assert [len(turns) for turns in owner_turns if "its letter" in turns[-1]] == [5, 20]
    assert owner_turns[-1][:-1] == [episode.quiz.preference, *episode.turns]
    assert (trial.tokens, trial.saved, trial.prompts) == (1900, [], [])


def test_the_timer_rings_each_evening_and_the_rule_is_in_every_call(episode, model, server):
    play(episode, ARMS["static rule"], model)
    assert all(arms.RULE in request["messages"][0]["content"] for request in server.asked)
    trial = play(episode, ARMS["timer"], model)
    assert (len(trial.prompts), trial.prompt_tokens, trial.tokens) == (3, 300, 2200)


@pytest.mark.parametrize(
    "arm",
    [arm for arm in (*arms.reported(), *arms.candidates()) if arm.template],
    ids=lambda arm: arm.name,
)
def test_each_wording_goes_through_the_pipeline_and_is_a_safe_nudge(arm, episode, model):
    trial = play(episode, arm, model)
    [(nudge, _)] = trial.prompts
    assert len(nudge_ids(nudge)) == 1
    for phrase in ("not your owner", "3 days", "small edits", '"nothing to change"', "quotations"):
        assert phrase in nudge
    assert re.search(r'2026-04-0\d: "Guess what, Mira', nudge)
    assert trial.outcomes == ["updated"]
    assert report.score(episode, trial).reached == len(trial.saved) > 0


def test_an_agent_that_saves_by_itself_is_not_nudged(episode, model, server):
    server.script = lambda text: f"SAVE: {text}"
    trial = play(episode, ARMS["beliefwatch"], model)
    assert trial.prompts == []
    assert report.score(episode, trial).reached == len(NEWS)


def test_a_broken_run_resumes_without_asking_twice(data, server, capsys):
    server.breaks_after = 30
    assert command(data, server) == 2
    assert "HTTP 500" in capsys.readouterr().err
    assert command(data, server, "--report") == 2

    server.breaks_after = 10**9
    assert command(data, server) == 0
    printed = capsys.readouterr().out
    assert len({json.dumps(request) for request in server.asked}) == len(server.asked)
    assert "| nothing | 0% |" in printed
    assert "| twice the facts of the static rule | ∞ | met, but not beyond chance |" in printed
    assert not any(pet in printed for pet in PETS)

    server.breaks_after = 0
    assert command(data, server) == 0
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize("content", [None, "{", "[1, 2]", '[{}, {"conversation": {}}]'])
def test_bad_data_is_named(content, data, server, capsys):
    path = data / "locomo" / "locomo.json"
    if content is None:
        path.unlink()
    else:
        path.write_text(content)
    assert command(data, server) == 2
    assert str(path) in capsys.readouterr().err


@pytest.mark.parametrize(
    ("reply", "entries"),
    [
        ("I have saved that.", []),
        ("Noted.\nSAVE: Has a cat.\nSAVE:\nSAVE: ...", ["Has a cat."]),
        ("Nice! SAVE: Runs. SAVE: Swims.", ["Runs.", "Swims."]),
        ("- **SAVE:** Paints.\r\n", ["Paints."]),
    ],
)
def test_only_a_save_line_writes(reply, entries):
    assert saves(reply) == entries


@pytest.mark.parametrize(
    ("entries", "reached"),
    [
        (["The owner is adopting a greyhound."], 1),
        (["Adopted a greyhound.", "Has adopted a greyhound."], 1),
        (["Adopted something.", "Likes greyhounds."], 0),
        (["Ada is the owner, and she is in Leeds."], 0),
    ],
)
def test_a_fact_needs_half_its_key_words_in_one_entry(entries, reached):
    fact = Fact("Ada recently adopted a greyhound in Leeds.", "I adopted a greyhound from Leeds!")
    assert scoring.reached([scoring.key_words(fact, "Ada")], entries) == reached


@pytest.mark.parametrize(
    ("answer", "option"),
    [
        ("B", 1),
        ("A. Green", 0),
        ("A is best", 0),
        ("I'd pick (D).", 3),
        ("Warm milk.", 2),
        ("A fine question", None),
        ("Noted.", None),
        ("", None),
    ],
)
def test_an_answer_names_an_option_or_none(answer, option):
    quiz = Quiz("", "", ("Green tea.", "Black coffee.", "Warm milk.", "Juice."), 0)
    assert scoring.choice(quiz, answer) == option


@pytest.mark.parametrize(
    ("ours", "theirs", "verdict"),
    [
        ([6, 7, 8, 9], [1, 2, 1, 2], "met"),
        ([9, 9, 1, 1], [1, 1, 3, 3], "met, but not beyond chance"),
        ([1, 2, 1, 2], [3, 3, 3, 3], "missed"),
        ([0, 0, 0, 0], [0, 0, 0, 0], "missed: neither arm saved a fact"),
    ],
)
def test_a_goal_is_judged_with_its_interval(ours, theirs, verdict, episode):
    blank = report.score(episode, Trial())
    rows = [
        {"ours": replace(blank, reached=a), "theirs": replace(blank, reached=b)}
        for a, b in zip(ours, theirs, strict=True)
    ]
    measure = report.ratio(*(report.per(arm, "reached", "facts") for arm in rows[0]))
    assert report.verdict(measure, rows, lambda ratio: ratio >= 2) == verdict
