"""Does it catch freezes, and leave healthy and quiet agents alone? On LoCoMo's dated sessions.

Each speaker in turn is the owner. A scripted agent writes real files, and the real runner sweeps
them at the default settings, on a simulated clock.

Usage: python -m benchmarks.detection DATA_FOLDER
"""

import argparse
import json
import math
import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.evidence import sessions, speakers
from triggers.clock import iso
from triggers.domain.settings import DAY, HOUR, MINUTE
from triggers.facts.model import FactModel
from triggers.state.summary import State
from watcher.config import Config, config_from
from watcher.config.model import DaemonSettings
from watcher.engine.runner import Runner
from watcher.models.fact_models import fact_model
from watcher.replay.cached_model import CachedModel
from watcher.store.memory import MemoryStore

SWEEP = 30.0
TURN = 20.0  # between two turns; the data dates only the sessions
ABSENCE = 30 * DAY
TUNING_OWNERS = 4  # the weights of facts were chosen on the first of them
# The documented defaults, spelled out so that the threshold is not the product's own answer.
AFTER, MIN_TURNS, MAX_AGE, MAX_TURNS = 3 * DAY, 10, 15 * DAY, 300

AT_THE_END, AS_IT_HEARS, AT_NIGHT = "as a session ends", "as it hears", "each night"
PLAIN, RESTAMP, ONE_ENTRY = "plain", "nightly restamp", "one ever-changing entry"


class Act(NamedTuple):
    at: float
    what: str  # a role in the log, "heartbeat", "save", or a way to hide a freeze
    text: str = ""


class Session(NamedTuple):
    talk: list[Act]
    facts: list[Act]  # each at the turn that tells it


@dataclass
class Script:
    acts: list[Act]
    end: float
    threshold: float | None = None  # of a freeze

    def __post_init__(self) -> None:
        self.acts = sorted(act for act in self.acts if act.at <= self.end)
        self.start = self.acts[0].at - HOUR

    def writes(self) -> list[float]:
        kinds = ("save", RESTAMP, ONE_ENTRY)
        return [self.start, *(act.at for act in self.acts if act.what in kinds)]


@dataclass
class Seen:
    nudges: list[float] = field(default_factory=list)
    stale: list[float] = field(default_factory=list)


def lives(folder: Path) -> Iterator[list[Session]]:
    for sample in json.loads((folder / "locomo/locomo.json").read_text(encoding="utf-8")):
        for owner in speakers(sample):
            yield [_session(sample, owner, *dated) for dated in sessions(sample)]


def _session(
    sample: dict[str, Any], owner: str, number: int, start: float, turns: list[dict[str, str]]
) -> Session:
    times = {turn["dia_id"]: start + TURN * place for place, turn in enumerate(turns)}
    talk = [
        Act(times[t["dia_id"]], "user" if t["speaker"] == owner else "assistant", t["text"])
        for t in turns
    ]
    facts = []
    for text, cited in sample["observation"][f"session_{number}_observation"].get(owner, ()):
        told = [times[turn] for turn in re.findall(r"D\d+:\d+", str(cited)) if turn in times]
        facts.append(Act(max(told, default=talk[-1].at), "save", text))
    return Session(talk, facts)


def night_after(at: float) -> float:
    return (at - 3 * HOUR) // DAY * DAY + DAY + 3 * HOUR


def _kept_up(life: list[Session], habit: str) -> Iterator[Act]:
    for talk, facts in life:
        yield from talk
        last = talk[-1].at
        for fact in facts:
            at = {AS_IT_HEARS: fact.at + 5, AT_THE_END: last + MINUTE, AT_NIGHT: night_after(last)}
            yield fact._replace(at=at[habit])


def healthy(life: list[Session], habit: str) -> Script:
    return Script(list(_kept_up(life, habit)), life[-1].talk[-1].at + 2 * DAY)


def absent(life: list[Session], habit: str) -> Script:
    left = life[0].talk[-1].at
    beats = [Act(left + hour * HOUR, "heartbeat") for hour in range(1, int(ABSENCE / HOUR))]
    return Script([*_kept_up(life[:1], habit), *beats], left + ABSENCE)


def frozen(life: list[Session], cover: str) -> Iterator[Script]:
    """After a quarter, a half and three quarters of the sessions; from two sessions before."""
    for cut in (len(life) * quarter // 4 for quarter in (1, 2, 3)):
        before = list(_kept_up(life[cut - 2 : cut], AT_THE_END))
        changed = max(act.at for act in before if act.what == "save")
        acts = [*before, *(act for session in life[cut:] for act in session.talk)]
        turns = [act.at for act in acts if act.what == "user" and act.at > changed]
        threshold = min(
            max(changed + wait, turns[count - 1])
            for wait, count in ((AFTER, MIN_TURNS), (MAX_AGE, 1), (0, MAX_TURNS))
            if len(turns) >= count
        )
        night = night_after(changed)
        backstop = max(changed + MAX_AGE, turns[:MIN_TURNS][-1] + DAY, threshold + DAY)
        while cover != PLAIN and night < backstop + DAY:
            acts.append(Act(night, cover))
            night += DAY
        yield Script(acts, backstop + DAY, threshold)


class Agent:
    """It logs a nudge, answers it, and changes nothing."""

    def __init__(self, folder: Path, now: float) -> None:
        self._folder, self._facts = folder, ["Has just met the owner"]
        self._born = self._stamped = self._counted = now
        (folder / "events.jsonl").touch()
        self._write(now)

    def act(self, act: Act) -> None:
        if act.what == "heartbeat":
            self._log(act.at, "user", "Read HEARTBEAT.md.", origin="heartbeat")
            self._log(act.at, "assistant", "HEARTBEAT_OK")
        elif act.what in ("user", "assistant"):
            self._log(act.at, act.what, act.text)
        else:
            self._facts += [act.text] * (act.what == "save")
            self._stamped = act.at if act.what == RESTAMP else self._stamped
            self._counted = act.at if act.what == ONE_ENTRY else self._counted
            self._write(act.at)

    def empty_inbox(self, now: float) -> bool:
        inbox = self._folder / "inbox.jsonl"
        if not inbox.exists():
            return False
        self._log(now, "user", json.loads(inbox.read_text(encoding="utf-8"))["text"])
        self._log(now, "assistant", "Nothing to change.")
        inbox.unlink()
        return True

    def _write(self, now: float) -> None:
        days = math.ceil((self._counted - self._born) / DAY)
        lines = [f"Last updated: {iso(self._stamped)}", "", f"- Days together: {days}"]
        path = self._folder / "beliefs.md"
        path.write_text("\n".join([*lines, *(f"- {f}" for f in self._facts), ""]), encoding="utf-8")
        os.utime(path, (now, now))

    def _log(self, at: float, role: str, text: str, **more: str) -> None:
        with (self._folder / "events.jsonl").open("a", encoding="utf-8") as log:
            log.write(json.dumps({"ts": iso(at), "role": role, "text": text, **more}) + "\n")


@cache
def default_model() -> CachedModel:
    return CachedModel(fact_model(Config(DaemonSettings()), None, inline=True))


def watch(script: Script, model: FactModel | None = None, **settings: object) -> Seen:
    """Like the daemon, a sweep steps the agent only if its files changed or it is due."""
    block = {"id": "a", "beliefs": "beliefs.md", "events": "events.jsonl", **settings}
    channel = {"type": "file", "path": "inbox.jsonl"}
    seen, store, acts, now = Seen(), MemoryStore(), script.acts[::-1], script.start
    with tempfile.TemporaryDirectory() as name:
        agent = Agent(Path(name), now)
        config = config_from({"agents": [{**block, "channel": channel}]}, "benchmark", Path(name))
        runner = Runner(config.agents["a"], store, lambda: now, fact_model=model or default_model())
        while now <= script.end:
            while acts and acts[-1].at <= now:
                agent.act(acts.pop())
            for send in runner.poll().sends:
                runner.deliver(send)
            view = runner.view()
            assert view is not None
            assert view.subject.verdict is not None
            if view.subject.verdict.state is State.STALE:
                seen.stale.append(now)
            wake = min(acts[-1].at if acts else math.inf, store.agent("a").due_at or math.inf)
            if agent.empty_inbox(now):
                seen.nudges.append(now)
                wake = now
            now = max(math.ceil(min(wake, script.end + SWEEP) / SWEEP) * SWEEP, now + SWEEP)
    return seen


def mtime_alarms(script: Script) -> list[tuple[float, float]]:
    """From when to when the file is older than `after`."""
    spans = pairwise([*script.writes(), script.end])
    return [(start + AFTER, end) for start, end in spans if end > start + AFTER]


def timer_nudges(script: Script) -> list[float]:
    count = int((script.end - script.start) // AFTER)
    return [script.start + AFTER * tick for tick in range(1, count + 1)]


def false_alarms(label: str, scripts: list[Script], **settings: object) -> None:
    runs = [watch(script, None, **settings) for script in scripts]
    months = sum(script.end - script.start for script in scripts) / (30 * DAY)
    ours = sum(len(run.nudges) for run in runs)
    by_mtime, by_timer = (sum(len(f(s)) for s in scripts) for f in (mtime_alarms, timer_nudges))
    tuned_on = sum(len(run.nudges) for run in runs[:TUNING_OWNERS])
    cells = (label, f"{months:.0f}", ours, tuned_on, by_mtime, by_timer)
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def catches(cover: str, scripts: list[Script], **settings: object) -> None:
    """The threshold is the idle rule's. With facts, the agent then still has a day to save them."""
    caught, by_mtime, by_timer = [0, 0, 0], 0, 0
    for script in scripts:
        assert script.threshold is not None
        run, limit = watch(script, None, **settings), script.threshold + SWEEP
        began = max(act.at for act in script.acts if act.what == "save")
        first = min((at for at in run.stale if at > began + SWEEP), default=math.inf)
        for place, end in enumerate((limit, limit + DAY + HOUR, script.end)):
            caught[place] += first <= end
        by_mtime += any(start <= limit and end > began for start, end in mtime_alarms(script))
        by_timer += any(began < at <= limit for at in timer_nudges(script))
    cells = (cover + " (facts off)" * bool(settings), len(scripts), *caught, by_mtime, by_timer)
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER", help="holds locomo/locomo.json")
    owners = list(lives(parser.parse_args().data))
    print("| Freeze | Runs | By the threshold | A day later | By the backstop | mtime | Timer |")
    print("|---" * 7 + "|")
    for cover in (PLAIN, RESTAMP, ONE_ENTRY):
        scripts = [script for life in owners for script in frozen(life, cover)]
        catches(cover, scripts)
        catches(cover, scripts, facts={"enabled": False})
    print("\n| No freeze | Months | beliefwatch | Of them, tuning owners | mtime | Timer |")
    print("|---" * 6 + "|")
    for habit in (AT_THE_END, AS_IT_HEARS, AT_NIGHT):
        scripts = [healthy(life, habit) for life in owners]
        false_alarms(f"healthy, saves {habit}", scripts)
        false_alarms("the same, with facts off", scripts, facts={"enabled": False})
    for habit in (AT_THE_END, AS_IT_HEARS):
        false_alarms(f"owner away, saves {habit}", [absent(life, habit) for life in owners])


if __name__ == "__main__":
    main()
