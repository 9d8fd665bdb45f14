"""The simulation decides as a step at every event would, and as a sweeping daemon does."""

import json
import os
import random
from itertools import accumulate
from pathlib import Path

import pytest

from triggers.clock import iso
from triggers.domain.beliefs import SHARED, BeliefFile, Entry
from triggers.domain.events import Event, Kind
from triggers.domain.settings import DAY, HOUR, MINUTE
from triggers.facts.model import Match, TurnFacts
from watcher.config import config_from
from watcher.engine.runner import Runner
from watcher.replay import next_step, past, report, simulation, tuning
from watcher.replay.past import Snapshot
from watcher.replay.recording import Recording
from watcher.replay.simulation import replay
from watcher.store.memory import MemoryStore

START = 1_767_225_600.0  # 2026-01-01


def agent(folder=Path(), **settings):
    block = {"id": "mira", "beliefs": "b.md", "events": "e.jsonl", "timezone": "UTC", **settings}
    return config_from({"agents": [block]}, "test", folder).agents["mira"]


def file(at, *texts, name="b.md", dated_by="git"):
    return BeliefFile(name, tuple(map(Entry, texts)), at, "\n".join(texts), dated_by=dated_by)


def versions(*times):
    return [
        Snapshot(at, (file(at, *(f"Fact {n}" for n in range(count + 1))),), "git")
        for count, at in enumerate(times)
    ]


def talk(at, turns, owner="", score=lambda turn: None, pause=MINUTE):
    for turn in range(1, turns + 1):
        said = at + turn * pause
        yield Event(said, Kind.OWNER, "Hello", owner or "s", owner)
        yield Event(said + 5, Kind.REPLY, "Hi", owner or "s", owner, score=score(turn))


def daily(days, turns=4, owner=""):
    return [event for day in days for event in talk(START + day * DAY + 9 * HOUR, turns, owner)]


def fired(config, recording, days):
    played = replay(config, recording, START + days * DAY)
    return [(nudge.at, nudge.owner, nudge.reasons) for nudge in played.nudges]


def test_a_freeze_backs_off_and_a_real_change_starts_anew():
    recording = Recording(daily(range(30), 12), {SHARED: versions(START, START + 20 * DAY)})
    days = [(at - START) / DAY for at, _, _ in fired(agent(), recording, 26)]
    assert days == [3, 4, 6, 10, 17, 23, 24, 26]


def test_no_freeze_is_invented_before_the_oldest_version_but_a_drop_there_is_found():
    scored = talk(START + 5 * DAY, 20, score={5: 0.9, 20: 0.5}.get)
    events = sorted([*daily(range(40), 12), *scored], key=lambda event: event.at)
    recording = Recording(events, {SHARED: versions(START + 30 * DAY)})
    assert fired(agent(), recording, 33.5) == [
        (START + 5 * DAY + 20 * MINUTE + 5, "", ("quality_drop",)),
        (START + 33 * DAY, "", ("idle",)),
    ]


def test_each_owner_is_judged_from_their_own_oldest_version():
    events = sorted(daily(range(20), 12, "ana") + daily(range(20), 12, "bo"), key=lambda e: e.at)
    recording = Recording(events, {"ana": versions(START), "bo": versions(START + 10 * DAY)})
    nudges = fired(agent(), recording, 13.5)
    assert nudges[0][:2] == (START + 3 * DAY, "ana")
    assert [at for at, owner, _ in nudges if owner == "bo"] == [START + 13 * DAY]


def random_life(seed):
    rng = random.Random(seed)
    owners, events = rng.choice([[""], [""], ["ana", "bo"]]), []
    for owner in owners:
        at = START
        while (at := at + rng.expovariate(1 / DAY)) < START + 12 * DAY:
            late = rng.choice([0.9, 0.9, 0.4])
            pause = rng.choice([20, 300, 890])
            events += talk(at, rng.choice([1, 3, 8, 22]), owner, {5: 0.9, 20: late}.get, pause)
            at = events[-1].at
            if rng.random() < 0.2:
                events.append(Event(at + 1, Kind.COMPACTION, session=owner or "s", owner=owner))
    changes = sorted(START + rng.uniform(0, 12 * DAY) for _ in range(rng.choice([1, 2, 4])))
    config = agent(
        idle={"after": rng.choice(["6h", "1d"]), "min_turns": rng.choice([0, 5]), "max_turns": 30},
        nudge={"cooldown": "5h", "max_per_day": rng.choice([2, 20]), "confirm_within": "2m"},
        quiet_hours=rng.choice([None, "22:00-07:00"]),
        constraints=rng.choice([[], ["Be kind."]]),
        anchor={"max_per_day": 2},
    )
    return config, Recording(sorted(events, key=lambda e: e.at), {SHARED: versions(*changes)})


class EveryEvent(next_step.Schedule):
    def next_step(self, due, now):
        times = (due.time, *(next_step._next(each, now) for each in self._by_kind.values()))
        return min((at for at in times if at), default=None)


@pytest.mark.parametrize("seed", range(6))
def test_batching_changes_no_decision(seed, monkeypatch):
    config, recording = random_life(seed)
    jumping = fired(config, recording, 20)
    monkeypatch.setattr(simulation, "Schedule", EveryEvent)
    assert jumping == fired(config, recording, 20)
    assert jumping


def test_months_of_unbroken_talk_take_few_steps():
    recording = Recording(list(talk(START, 20_000, pause=10 * MINUTE)), {SHARED: versions(START)})
    played = replay(agent(), recording, START + 200 * DAY)
    assert [nudge.at for nudge in played.nudges] == [recording.events[-1].at + 15 * MINUTE]
    assert played.steps < 50


def test_it_agrees_with_a_runner_that_sweeps_real_files(tmp_path):
    config = agent(
        tmp_path,
        idle={"after": "2h", "min_turns": 3},
        nudge={"cooldown": "1h"},
        channel={"type": "file", "path": "inbox.jsonl"},
    )
    events = [event for hour in range(9) for event in talk(START + hour * HOUR + 3000, 4)]
    beliefs, log, inbox = (tmp_path / name for name in ("b.md", "e.jsonl", "inbox.jsonl"))
    beliefs.write_text("- Fact 0\n")
    os.utime(beliefs, (START, START))
    now, waiting, sent = START, list(events), []
    runner = Runner(config, MemoryStore(), lambda: now)

    def append(at, role, text):
        with log.open("a") as out:
            out.write(json.dumps({"ts": iso(at), "role": role, "text": text}) + "\n")

    log.touch()
    while (now := now + 2 * MINUTE) < START + 9 * HOUR:
        while waiting and waiting[0].at <= now:
            event = waiting.pop(0)
            append(event.at, "user" if event.kind is Kind.OWNER else "assistant", "Hi")
        for send in runner.poll().sends:
            runner.deliver(send)
        if inbox.exists():  # collected at once, as a replay assumes: the cooldown starts then
            sent.append(now)
            append(now, "user", json.loads(inbox.read_text())["text"])
            append(now, "assistant", "Ok")
            inbox.unlink()
            runner.poll()
    replayed = fired(config, Recording(events, {SHARED: versions(START)}), 9 / 24)
    assert len(sent) == 3
    assert [at for at, _, _ in replayed] == pytest.approx(sent, abs=2 * MINUTE)


def test_a_file_known_only_by_its_mtime_hides_the_time_before_it():
    tracked, loose = file(50, "A", "B"), file(30, "C", name="user.md", dated_by="mtime")
    history = {"b.md": [file(40, "A", "B"), file(10, "A")], "user.md": []}
    snapshots = past.rebuild([tracked, loose], lambda each: history[each.name], [], 100)
    assert [(s.at, len(s.files)) for s in snapshots] == [(30, 2), (40, 2)]


@pytest.mark.parametrize(("writes", "start"), [([DAY, 9 * DAY], DAY), ([5 * DAY], 9 * DAY)])
def test_a_first_write_is_a_birth_unless_an_earlier_write_is_unexplained(writes, start):
    files = [
        file(DAY, "A", dated_by="transcript"),
        file(9 * DAY, "B", name="new.md", dated_by="transcript"),
    ]
    assert past.rebuild(files, lambda each: [each], writes, 10 * DAY)[0].at == start


def suggestion(change_days, talk_days):
    changes = versions(*(START + day * DAY + 10 * HOUR for day in change_days))
    config, recording = agent(), Recording(daily(talk_days, 12), {SHARED: changes})
    until = START + (max(talk_days) + 1) * DAY
    return tuning.suggest(config, recording, replay(config, recording, until), until)


def labelled(found):
    return {option.label: option for option in found.options}


def test_the_suggestion_follows_the_rhythm_and_not_the_freeze():
    found = suggestion([*range(0, 41, 5), *range(70, 91, 5)], range(91))
    assert (found.seconds.usual, found.seconds.longest) == (5 * DAY, 30 * DAY)
    assert (str(found.thresholds.idle.after), found.thresholds.idle.min_turns) == ("6d", 75)
    current, suggested = labelled(found)["current"], labelled(found)["suggested"]
    assert suggested.needless_per_month == 0 < current.needless_per_month
    assert suggested.caught == found.freezes == 1
    rates = [option.per_month for option in found.options if option.label != "current"]
    assert rates == sorted(rates, reverse=True)


@pytest.mark.parametrize("freezes", [[5], [4, 5, 6], [6, 9, 7, 12, 8, 10, 6]])
def test_known_freezes_are_not_fitted_however_many_they_are(freezes):
    days = list(accumulate([0, *[1] * 7, *freezes, 1]))
    found = suggestion(days, range(days[-1] + 1))
    assert (found.seconds.usual, found.freezes) == (DAY, len(freezes))
    suggested = labelled(found)["suggested"]
    assert (suggested.caught, suggested.needless_per_month) == (len(freezes), 0)
    assert suggested.delay < labelled(found)["current"].delay


def test_a_quick_agent_gets_a_short_window_that_spares_a_week_away():
    days = [*range(20), *range(28, 40)]
    found = suggestion(days, days)
    idle = found.thresholds.idle
    assert (str(idle.after), str(idle.max_age)) == ("36h", "15d")
    assert labelled(found)["suggested"].per_month == 0


@pytest.mark.parametrize(
    ("gaps", "why"), [([2, 2.5] * 5 + [20], "would"), ([2] * 30 + [4, 20], "notice a freeze later")]
)
def test_it_says_when_it_cannot_beat_the_present_settings(gaps, why):
    days = list(accumulate([0, *gaps]))
    found = suggestion(days, range(int(days[-1]) + 1))
    assert (found.thresholds, "suggested" in labelled(found)) == (None, False)
    assert found.no_better.startswith("Keep the present settings")
    assert why in found.no_better


def suggestion_on_facts(saves):
    """Three facts are told on each day in `saves`, and saved after that many days, or never."""
    events, saved = [], [(START, [])]
    for number, (day, wait) in enumerate(saves.items()):
        at, things = START + day * DAY + HOUR, [f"thing{number}{part}" for part in "abc"]
        for n, thing in enumerate(things):
            events.append(Event(at + n, Kind.OWNER, f"I bought a {thing} in Oslo last May.", "s"))
        if wait is not None:
            saved.append((at + wait * DAY, saved[-1][1] + [e.text for e in events[-3:]]))
    snapshots = [Snapshot(at, (file(at, "Likes jazz", *texts),), "git") for at, texts in saved]
    recording = Recording(events, {SHARED: snapshots}, fact_model=ExactModel())
    config, until = agent(), events[-1].at + 9 * DAY
    return tuning.suggest(config, recording, replay(config, recording, until), until)


class ExactModel:
    def find(self, turns):
        return [TurnFacts(True, (turn,)) for turn in turns]

    def match(self, statements, texts):
        holders = [tuple(n for n, text in enumerate(texts) if text == s) for s in statements]
        return [Match(True, each, (), float(bool(each))) for each in holders]


def test_where_facts_are_measured_it_tunes_how_long_the_agent_has_to_save_them():
    found = suggestion_on_facts(dict.fromkeys(range(1, 30, 4), 2) | {33: 14, 50: 2})
    assert (str(found.thresholds.facts_after), found.thresholds.idle) == (
        "3d",
        agent().settings.idle,
    )
    assert labelled(found)["suggested"].caught == found.freezes == 1
    assert "facts: {after: 3d}" in report.snippet("mira", found)


def test_facts_that_were_never_saved_are_no_rhythm():
    found = suggestion_on_facts({day: None if day % 3 == 0 else 0.7 for day in range(1, 60, 5)})
    assert (found.of_facts, found.thresholds, found.freezes) == (True, None, 4)


def test_too_little_history_is_said():
    found = suggestion([0, 2, 4], range(10))
    assert found.thresholds is None
    assert "too little history" in found.too_little


def test_a_dropped_instruction_is_found_at_its_reply_and_tried_twice():
    events = list(talk(START + HOUR, 40, pause=2 * HOUR))
    for reply in events[21::2]:
        reply.text = "Hi 🎉"
    beliefs = [Snapshot(START, (file(START, "Dislikes emoji"),), "git")]
    nudges = fired(agent(idle={"after": "30d"}), Recording(events, {SHARED: beliefs}), 9)
    assert [at - events[39].at for at, _, _ in nudges] == [0, DAY]
