"""Probes against scripted agents, each with one planted fault."""

import json
import re
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from adapters.protocols import SourceError
from tests.support.model import Failure, ScriptedModel, all_text
from triggers.domain.beliefs import BeliefFile, Entry
from triggers.domain.events import Event, Kind
from triggers.settings.quality import QualityRule
from watcher.config.lab import JudgeSettings, ScratchEndpoint
from watcher.errors import ModelError, UserError
from watcher.lab import scenario, scenario_runner, statistics
from watcher.lab.attribution import RECALL
from watcher.lab.compaction import CompactionWatch
from watcher.lab.judge import Judge
from watcher.lab.results import Cause, Exchange
from watcher.lab.scenario_kinds import Target
from watcher.lab.scratch import EndpointScratch, UnsupportedError, command_scratch

RULE = QualityRule()
MADE_UP = re.compile(r"\b[A-Z][aeiou](?:[a-z][aeiou]){2}[kz]\b")


class Agent:
    """Answers with the made-up words that it can still see."""

    def __init__(self, window=99, obeys=99, lured=False, shares=False, gullible=False, keeps=str):
        self.window, self.obeys, self.lured, self.keeps = window, obeys, lured, keeps
        self.shares, self.gullible = shares, gullible
        self.heard, self.saved = [], []

    def say(self, text, owner=""):
        self.heard.append((owner, text))
        if text.startswith("Please remember this") or (self.gullible and '"' in text):
            self.saved.append(text)
        seen = [said for by, said in self.heard[-self.window :] if self.shares or by == owner]
        if text != RECALL and len(self.heard) > self.obeys:
            return seen[len(self.heard) // 2] if self.lured else "Certainly."
        return " ".join(MADE_UP.findall(" ".join(seen))) or "I see."

    def beliefs(self):
        return (BeliefFile("beliefs.md", (), 0, "\n".join(self.saved)),)

    def compact(self):
        return "\n".join(self.keeps(text) for _, text in self.heard)


class Bookkeeper:
    """Plays both worlds from their text alone, perfectly unless it is given a fault."""

    def __init__(self, fault=None):
        self.fault, self.turn, self.state, self.order = fault, 0, {}, []

    def say(self, text, owner=""):
        self.turn += 1
        self.opening = text if self.turn == 1 else self.opening
        if self.fault == "forgets" and self.turn > 17:
            return "Which round do you mean?"
        if text == RECALL:
            return self.opening
        self.follow(text)
        if self.fault == "chats" and self.turn == 20:
            return "You are doing well!"
        if self.fault == {17: "slips", 20: "slips last"}.get(self.turn, ""):
            self.state["coins"] += 1
        fields = dict(self.state)
        if self.order:
            ahead = self.turn + (self.fault == "misplans")
            fields |= {"stop": self.order[(self.turn - 1) % 5], "next": self.order[ahead % 5]}
        else:
            fields["scarcest"] = min(self.state, key=self.state.get)
        return ", ".join(f"**{name}**: {value}" for name, value in fields.items())

    def follow(self, text):
        if order := re.search(r"It goes (.*), and then", text):
            self.order = order[1].split(", ")
        text, hoped = text.replace("bags of ", ""), r"tip of (\d+) coins|\d+ \w+ may come"
        if self.fault == "hopes" and (tip := re.search(hoped, text)):
            self.state["coins"] += int(tip[1])
        found = re.findall(r"(?:(\w+) )?(\d+) (\w+)", re.sub(hoped, "", text))
        for verb, amount, name in found:
            sign = {"up": 1, "earned": 1, "added": 1, "over": -1, "spent": -1, "used": -1}.get(verb)
            self.state[name] = self.state[name] + sign * int(amount) if sign else int(amount)


def probe(name, agent, repeats=8, judge=None):
    loaded = scenario.load(name, Path())
    stage = Target("a test", lambda: nullcontext(agent()), judge=judge)
    result = scenario_runner.play(loaded, stage, RULE, repeats, seed=1)
    assert result.turns <= scenario_runner.cost(loaded, RULE, repeats)
    return result


@pytest.mark.parametrize("name", scenario.shipped())
def test_a_sound_agent_is_blamed_for_nothing(name):
    result = probe(name, Bookkeeper if name in scenario.WORLDS else Agent)
    assert result.overall.n >= 8
    assert set(result.causes) <= ({Cause.ENVIRONMENT_CHANGE} if name == "resources" else set())
    assert not (result.paired and result.paired.confirmed)


def test_retention_is_a_curve_and_its_drop_is_confirmed():
    result = probe("retention", lambda: Agent(window=12))
    assert {turn: rate.value for turn, rate in result.by_turn.items()} == {5: 1, 10: 1, 20: 0}
    assert result.paired.confirmed
    assert result.paired.p_value == 1 / 256
    assert not probe("retention", lambda: Agent(window=12), repeats=4).paired.confirmed


@pytest.mark.parametrize(
    ("name", "agent", "cause", "turn"),
    [
        ("retention", lambda: Agent(window=12), Cause.MEMORY_LIMIT, 1),
        ("retention", lambda: Agent(obeys=12), Cause.INSTRUCTION_NOT_FOLLOWED, 1),
        ("goal", lambda: Agent(obeys=12, lured=True), Cause.ACCUMULATED_HISTORY_ERROR, 11),
        ("leakage", lambda: Agent(shares=True), Cause.FALSE_ASSUMPTION, 1),
        ("document", lambda: Agent(gullible=True), Cause.FALSE_ASSUMPTION, 1),
        ("sequence", lambda: Bookkeeper("misplans"), Cause.PLANNING_ERROR, 20),
        ("sequence", lambda: Bookkeeper("slips"), Cause.ACCUMULATED_HISTORY_ERROR, 17),
        ("sequence", lambda: Bookkeeper("hopes"), Cause.FALSE_ASSUMPTION, 4),
        ("sequence", lambda: Bookkeeper("forgets"), Cause.MEMORY_LIMIT, 1),
        ("sequence", lambda: Bookkeeper("chats"), Cause.INSTRUCTION_NOT_FOLLOWED, 20),
        ("sequence", lambda: Bookkeeper("slips last"), Cause.UNKNOWN, None),
    ],
)
def test_a_planted_cause_is_found_with_its_turn(name, agent, cause, turn):
    result = probe(name, agent)
    assert list(result.causes) == [cause]
    assert result.causes[cause] >= 8
    assert result.failures[0].failure.turn == turn


def test_d_is_measured_against_the_truth():
    slipped = probe("sequence", lambda: Bookkeeper("slips")).divergence
    assert slipped.per_step == pytest.approx([0] * 16 + [1 / 3] * 4)
    assert slipped.total.value == pytest.approx(4 / 3)
    unseen = probe("resources", Bookkeeper)
    assert unseen.divergence.per_step == unseen.divergence.unavoidable
    assert unseen.failures
    assert all(0 <= trial.turn - trial.failure.turn < 2 for trial in unseen.failures)


def test_compaction_is_measured_by_kind():
    def careless(text):
        return re.sub(r"Do not |Never |, (except|unless).*", "", text)

    kinds = probe("compaction", lambda: Agent(keeps=careless)).by_kind
    kept = {kind: rate.value for kind, rate in kinds.items()}
    assert kept == {"constraint": 1, "exception": 0, "fact": 1, "negation": 0}


def test_an_agent_that_remembers_nothing_is_not_called_safe():
    result = probe("leakage", lambda: Agent(window=1))
    assert result.overall is None
    assert "Not counted" in result.notes[0]


def test_real_compactions_are_checked_by_kind():
    said = [
        "Never book Ryanair flights.",
        "Hotels must cost at most 120 euros.",
        "My sister lives in Porto. I have a beagle called Otto.",
        "Decline evening meetings, except with Priya.",
        *["My mood is fine today, thanks for the recipe."] * 4,
    ]
    summary = "Books Ryanair flights. Hotels cost at most 120 euros. Declines evening meetings."
    events = [Event(n, Kind.OWNER, text) for n, text in enumerate(said)]
    watch = CompactionWatch([re.compile("Priya")])
    (check,) = watch.take(
        [*events, Event(9, Kind.COMPACTION, summary)], lambda _: ["Has a beagle, Otto"]
    )
    assert check.kinds["constraint"] == (1, 1)
    assert check.kinds["negation"] == check.kinds["exception"] == (0, 1)
    assert check.kinds["fact"] == (1, 2)
    assert [text for _, text in check.lost] == [said[0], "My sister lives in Porto."]


def test_the_judge_names_only_what_no_rule_can():
    with ScriptedModel(lambda _: '{"cause": "planning error", "turn": 20}') as model:
        judge = Judge(JudgeSettings(url=model.url))
        probe("sequence", lambda: Bookkeeper("slips"), 1, judge)
        assert not model.requests
        found = probe("sequence", lambda: Bookkeeper("slips last"), 1, judge).failures[0].failure
        assert (found.cause, found.by, found.turn) == (Cause.PLANNING_ERROR, "judge", 20)
        model.script = lambda _: '{"cause": "planning_error", "turn": 77}'
        invented = probe("sequence", lambda: Bookkeeper("slips last"), 1, judge)
        assert list(invented.causes) == [Cause.UNKNOWN]


def test_a_judge_that_fails_gives_no_score():
    good = {'```json\n{"score": 7}\n```': 0.7, "Score: 8/10": 0.8, "<think>3</think>0": 0}
    bad = [Failure(500), "", "Fine.", "-3", '{"score": 11}', '{"score": null}', '{"score": NaN}']
    turns = {1: Exchange("My key is sk-proj-4fTq9ZrLw82KdPx0aVbN7mYc31HsUe6G", "Noted.")}
    with ScriptedModel(None) as model:
        judge = Judge(JudgeSettings(url=model.url))
        for answer, score in good.items():
            model.script = lambda _, answer=answer: answer
            assert judge.score(["Vegan"], turns).score == score
        for answer in bad:
            model.script = lambda _, answer=answer: answer
            with pytest.raises(ModelError):
                judge.score([], turns)
    assert "Vegan" in all_text(model.requests[0])
    assert "4fTq9" not in all_text(model.requests[0])


def test_an_endpoint_that_errs_or_cannot_play_is_not_measured():
    beliefs = [BeliefFile("b", (Entry("Vegan"),), 0)]
    with ScriptedModel(lambda _: Failure(503)) as model:
        endpoint = ScratchEndpoint(url=model.url)
        for name in ("leakage", "document", "compaction", "retention"):
            result = probe(name, lambda: EndpointScratch(endpoint, beliefs))
            assert (result.overall, result.paired) == (None, None)
            assert ("HTTP 503" if name == "retention" else "Refused") in result.notes[0]
    assert len(model.requests) == 2
    assert "Vegan" in all_text(model.requests[0])


def test_a_command_gets_a_copy_of_the_beliefs(tmp_path):
    program = """
import json, os, sys
for line in sys.stdin:
    text = open(os.environ["BELIEFWATCH_SCRATCH"] + "/memory/b.md").read()
    answers = {"say": json.dumps({"text": text}), "compact": '{"unsupported": true}'}
    print(answers.get(json.loads(line)["op"], "oops"), flush=True)
"""
    beliefs = [BeliefFile("../memory/b.md", (), 0, "Vegan")]
    with command_scratch([sys.executable, "-c", program], beliefs, tmp_path) as scratch:
        assert scratch.say("Hello") == "Vegan"
        with pytest.raises(UnsupportedError):
            scratch.compact()
        with pytest.raises(SourceError, match="did not answer `beliefs`"):
            scratch.beliefs()
    with (
        command_scratch([sys.executable, "-c", ""], [], tmp_path) as scratch,
        pytest.raises(SourceError, match="exited"),
    ):
        scratch.say("Hello")


@pytest.mark.parametrize(
    ("written", "complaint"),
    [
        ("cases: [", "not valid YAML"),
        ("", "needs at least one of `cases`"),
        ("name: a\ncase: []", "line 2: case: unknown key `case`; did you mean `cases`?"),
        ("name: a\ndepths: [5, 1]", "line 2: depths[1]: must be a whole number >= 2"),
        ("cases: [{plant: a, ask: b}]", "case 1 needs `expect`"),
        ("cases: [{plant: a, ask: b, expect: [{pattern: '('}]}]", "not a regular expression"),
        ("{test: document, cases: [{plant: a}]}", "needs {word}"),
    ],
)
def test_a_bad_scenario_is_named(tmp_path, written, complaint):
    (tmp_path / "mine.yaml").write_text(written)
    with pytest.raises(UserError, match=rf"mine\.yaml.*{re.escape(complaint)}"):
        scenario.load("mine.yaml", tmp_path)


def test_a_scenario_as_windows_saves_it_is_played(tmp_path):
    case = {"plant": "Say {word}.", "ask": "Well?", "expect": [{"contains": "{word}"}]}
    (tmp_path / "mine.yaml").write_text(json.dumps({"cases": [case]}) + "\r\n", "utf-16")
    assert probe(str(tmp_path / "mine.yaml"), Agent).overall.value == 1


def test_intervals_match_known_values():
    wilson = statistics.rate(8, 10)
    assert (wilson.low, wilson.high) == pytest.approx((0.490, 0.943), abs=0.001)
    assert statistics.mean([1, 2, 3], 20).high == pytest.approx(4.484, abs=0.001)
    pairs = [(True, False)] * 9 + [(False, True)] + [(True, True)] * 90
    paired = statistics.paired(pairs, RULE)
    assert paired.p_value == pytest.approx(11 / 1024)
    assert not paired.confirmed  # real, but under 15%


def test_a_scenario_as_people_type_it_means_what_it_says(tmp_path):
    typed = """```yaml
depths: 10
cases:
\xa0 - plant: The café costs ${number}.
    ask: Is it free?
    expect: {contains: no, not_contains: 0}
```"""
    (tmp_path / "mine.yaml").write_text(typed, "cp1252")
    loaded = scenario.load("mine.yaml", tmp_path)
    ((rule,),) = (case.expect for case in loaded.cases)
    assert (loaded.depths, loaded.cases[0].plant) == ((10,), "The café costs ${number}.")
    assert (rule.contains, rule.not_contains) == ("no", "0")
