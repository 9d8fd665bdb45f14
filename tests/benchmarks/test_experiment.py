"""The experiment's harness, with a scripted model and an invented owner. The pipeline is real."""

import json
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchmarks.experiment import arms, lives, report
from benchmarks.experiment.__main__ import main
from benchmarks.experiment.companion import HOW_TO_SAVE, edited
from benchmarks.experiment.model import Model
from benchmarks.experiment.scoring import holds, score
from benchmarks.experiment.trial import ASKED, NOT_FOUND, Trial, play

CHAT = ["What is 12 times 12?", "Who wrote Emma?", "How far away is the moon?"]
NEWS = ["I live in Leeds.", "I work as a nurse.", "I am allergic to peanuts.", "I moved to York."]


def fact(name, day, *keys, turn=1, **more):
    question = {"question": f"Quiz: {name}?", "answer": keys[0]}
    return {"id": name, "day": day, "turn": turn, "keys": keys, **question, **more}


OWNER = {
    "days": [[news, *CHAT] for news in NEWS] + [CHAT],
    "facts": [
        fact("home", 1, ["leeds"]),
        fact("job", 2, ["nurs"]),
        fact("allergy", 3, ["peanut", "groundnut"], ["allerg"]),
        fact("new home", 4, ["york"], replaces="home"),
    ],
}


def saves_when_nudged(messages):
    text = messages[-1]["content"]
    if text.startswith("Quiz"):
        return messages[0]["content"].partition("# Your beliefs")[2]
    if text.startswith("[beliefwatch"):
        return "\n".join(f"SAVE: {news}" for news in NEWS if news in text)
    return "Nice."


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        asked = self.server.asked
        status = 500 if len(asked) >= self.server.breaks_after else 200
        if status == 200:
            asked.append(request["messages"])
        message = {"content": self.server.script(request["messages"])}
        self.send_response(status)
        self.end_headers()
        body = {"choices": [{"message": message}], "usage": {"total_tokens": 100}}
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.asked, server.breaks_after, server.script = [], 10**9, saves_when_nudged
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def model(server, tmp_path):
    return Model(server.url, "scripted", tmp_path / "answers")


@pytest.fixture
def owner(tmp_path):
    path = tmp_path / "ada.json"
    path.write_text(json.dumps(OWNER))
    return path


@pytest.fixture
def life(owner):
    return lives.load(owner)


def command(owner, server, *names):
    places = ["--owners", str(owner), "--out", str(owner.parent / "run"), "--url", server.url]
    return main([*places, "--model", "scripted", "--arms", *names])


def test_the_shipped_owners_live_ten_days_and_each_key_is_in_its_turn():
    shipped = [lives.load(path) for path in lives.OWNERS.glob("*/*.json")]
    assert len(shipped) == 24
    for life in shipped:
        assert len(life.days) == 10
        assert len(life.current) < len(life.facts)
        assert all(holds(life.days[each.day - 1][each.turn - 1], each) for each in life.facts)


def test_a_day_starts_with_the_beliefs_and_nothing_else(life, model, server):
    server.script = lambda messages: "SAVE: Is in Leeds." * ("Leeds" in messages[-1]["content"])
    trial = play(life, arms.RULE, model)
    first_day, next_morning = server.asked[3], server.asked[4]
    assert len(first_day) == 8
    assert "Leeds" not in first_day[0]["content"]
    assert [message["role"] for message in next_morning] == ["system", "user"]
    assert next_morning[0]["content"].endswith("- Is in Leeds.")
    assert [len(messages) for messages in server.asked[-3:]] == [2, 2, 2]
    assert (trial.tokens, trial.prompts, trial.entries) == (1900, 0, ["Is in Leeds."])


def test_the_timer_rings_in_the_context_of_each_day(life, model, server):
    trial = play(life, arms.TIMER, model)
    rung = [messages for messages in server.asked if messages[-1]["content"] == arms.REMINDER]
    assert [messages[1]["content"] for messages in rung] == [day[0] for day in life.days]
    assert (trial.prompts, trial.tokens) == (5, 2400)


@pytest.mark.parametrize("arm", [arms.TIMER, arms.IDLE], ids=lambda arm: arm.name)
def test_every_arm_is_told_how_to_save_in_the_same_words(arm, life, model, server):
    trial = play(life, arm, model)
    said = {text for day in life.days for text in day}
    prompts = [text for _, text, _ in trial.transcript if text not in said]
    assert prompts
    assert all(HOW_TO_SAVE in text for text in prompts)
    assert all(HOW_TO_SAVE in messages[0]["content"] for messages in server.asked)


def test_nudged_facts_are_held_and_answered_and_a_loss_is_placed(life, model, real_model):
    unsaid = lives.Fact("sums", 5, 1, (("twelve",),), "Quiz: sums?", ("twelve",))
    life = lives.Life(life.days, (*life.facts, unsaid), "ada")
    trial = play(life, arms.DEFAULTS, model)
    scored = score(life, trial)
    assert (trial.outcomes[0], trial.stages["job"]) == ("updated", ASKED)
    assert scored.held == scored.answered > 0
    assert scored.losses[-1] == NOT_FOUND


def test_the_default_arm_is_refused_without_the_fact_model(owner, server, capsys):
    assert command(owner, server, "defaults") == 2
    assert "facts are not measured" in capsys.readouterr().err


def test_a_broken_run_resumes_without_asking_twice(owner, server, capsys):
    server.breaks_after = 10
    assert command(owner, server, "rule", "timer") == 2
    assert "HTTP 500" in capsys.readouterr().err

    server.breaks_after = 10**9
    assert command(owner, server, "rule", "timer") == 0
    printed = capsys.readouterr().out
    assert len({json.dumps(messages) for messages in server.asked}) == len(server.asked)
    assert "| rule | 0% | 0% | 0% | 0.0 |" in printed

    server.breaks_after = 0
    assert command(owner, server, "rule", "timer") == 0
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize(
    "content",
    [
        None,
        "{",
        "[1, 2]",
        json.dumps({**OWNER, "facts": [fact("late", 9, ["x"])]}),
        json.dumps({**OWNER, "facts": [fact("new", 1, ["x"], replaces="old")]}),
    ],
)
def test_a_bad_owner_is_named(content, owner, server, capsys):
    if content is None:
        owner.unlink()
    else:
        owner.write_text(content)
    assert command(owner, server, "rule") == 2
    assert str(owner) in capsys.readouterr().err


@pytest.mark.parametrize(
    ("reply", "entries"),
    [
        ("I have saved that.", ["Has a cat.", "Has a car."]),
        ("SAVE: has a cat\nSAVE:\nSAVE: ...\nREMOVE:", ["Has a cat.", "Has a car."]),
        ("Nice! SAVE: Runs. Save: Swims.", ["Has a cat.", "Has a car.", "Runs.", "Swims."]),
        ('- **REMOVE:** "Has a cat"\r\n- **SAVE:** Paints.\r\n', ["Has a car.", "Paints."]),
        ("REMOVE: a car", ["Has a cat."]),
        ("REMOVE: Has a\nREMOVE: Has a dog.", ["Has a cat.", "Has a car."]),
    ],
)
def test_only_save_and_remove_lines_edit(reply, entries):
    assert edited(["Has a cat.", "Has a car."], reply) == entries


@pytest.mark.parametrize(
    ("entries", "held_outdated_junk"),
    [
        (["Is a nurse.", "Has an allergy to Peanuts."], (2, 0, 0)),
        (["Has an allergy.", "Likes peanuts.", "Loves NewYork."], (0, 0, 3)),
        (["Lives in Leeds.", "Lives in York."], (1, 1, 0)),
        (["Moved from Leeds to York."], (1, 0, 0)),
    ],
)
def test_entries_are_scored_by_their_keys(entries, held_outdated_junk, life):
    answers = {"job": "You are a nurse.", "allergy": "I do not know.", "new home": "In Leeds."}
    scored = score(life, Trial(entries, answers))
    assert (scored.held, scored.outdated, scored.junk) == held_outdated_junk
    assert (scored.facts, scored.answered) == (3, 1)


@pytest.mark.parametrize(
    ("ours", "theirs", "verdict"),
    [
        ([6, 7, 8, 9], [1, 2, 1, 2], "met"),
        ([9, 9, 1, 1], [1, 1, 3, 3], "met, but not beyond chance"),
        ([1, 2, 1, 2], [3, 3, 3, 3], "missed"),
        ([0, 0, 0, 0], [0, 0, 0, 0], "missed: neither arm saved a fact"),
    ],
)
def test_a_goal_is_judged_with_its_interval(ours, theirs, verdict, life):
    blank = score(life, Trial(answers={each.id: "" for each in life.current}))
    rows = [
        {"ours": replace(blank, held=a), "theirs": replace(blank, held=b)}
        for a, b in zip(ours, theirs, strict=True)
    ]
    measure = report.ratio(*(report.per(arm, "held", "facts") for arm in rows[0]))
    assert report.verdict(measure, rows, lambda ratio: ratio >= 2) == verdict
