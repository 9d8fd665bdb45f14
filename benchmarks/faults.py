"""Kills the real daemon at seeded moments while logs grow and rotate, and audits what is left.

    python -m benchmarks.faults [--kills 200] [--seed 1] [--keep FOLDER]

It prints its counts as JSON, and exits with 1 if a turn, a fact or a nudge was lost or doubled.
It needs the fact model: run .ci/install/fact-model.
"""

import argparse
import gzip
import json
import os
import random
import sqlite3
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import msgspec
from rich.console import Console
from rich.progress import track

from tests.support.endpoint import Recorder
from tests.support.fact_model import model_folder
from tests.support.processes import COMMAND, Daemon, Process, scratch_env, wait_for, write_config
from triggers.state.subject import Subject
from watcher.store.rows import DATABASE_NAME

ROTATIONS = ("rename", "gzip", "copytruncate")
MOMENTS = ("starting", "running", "running", "sending")
FAULTS = (
    "turns_lost",
    "turns_doubled",
    "facts_lost",
    "facts_doubled",
    "nudges_lost",
    "nudges_doubled",
    "nudges_misjudged",
    "crashes",
)
_TURNS_TO_STALE = 3
_FACTS = ("I am allergic to peanuts.", "My daughter is called Ada.", "I work as a nurse.")
_FIRST_HOUR = 400_000  # since the epoch: in 2015


class Agent:
    """Its log is written in torn pieces and rotated as logrotate would."""

    def __init__(self, name, folder, rotation, seed):
        self.name, self.rotation = name, rotation
        self.rng = random.Random(f"{seed} {name}")
        self.turns = self.rotations = 0
        self.beliefs, self.log = folder / name / "beliefs.md", folder / name / "events.jsonl"
        self._lock = threading.Lock()
        self.log.parent.mkdir()
        self.log.touch()
        self.beliefs.write_text("- Lives in Porto\n")

    def config(self):
        return {"id": self.name, "beliefs": self.beliefs, "events": self.log}

    def write(self, role, text, at=None, **more):
        event = {"ts": at or time.time(), "role": role, "text": text, **more}
        line = json.dumps(event).encode() + b"\n"
        with self._lock:
            cut = self.rng.randrange(len(line))
            with self.log.open("ab", buffering=0) as log:
                log.write(line[:cut])
                time.sleep(0.002)
                log.write(line[cut:])
            self.turns += role == "user" and not text.startswith("[beliefwatch")
            if self.rng.random() < 0.02:
                self._rotate()

    def _rotate(self):
        self.rotations += 1
        ending = ".gz" * (self.rotation == "gzip")
        for number in reversed(range(1, self.rotations)):
            Path(f"{self.log}.{number}{ending}").rename(f"{self.log}.{number + 1}{ending}")
        newest = Path(f"{self.log}.1")
        if self.rotation == "copytruncate":
            newest.write_bytes(self.log.read_bytes())
        else:
            self.log.rename(newest)
        self.log.write_bytes(b"")
        if ending:
            Path(f"{newest}.gz").write_bytes(gzip.compress(newest.read_bytes()))
            newest.unlink()


class Talker(Agent):
    """Only observed. Each turn is dated in an hour of its own, and the store counts turns by the
    hour, so a lost turn cannot hide behind a doubled one."""

    def act(self):
        self.write("user", "The same words every time.", (_FIRST_HOUR + self.turns) * 3600 + 1)

    def hours(self):
        return Counter(range(_FIRST_HOUR, _FIRST_HOUR + self.turns))


class Teller(Agent):
    """Only observed. One owner after another tells it the same facts, so the model has work."""

    def act(self):
        if self.rng.random() < 0.25:
            owner, fact = divmod(self.turns, len(_FACTS))
            self.write("user", _FACTS[fact], owner=f"owner{owner}")

    def facts(self):
        told = (divmod(turn, len(_FACTS)) for turn in range(self.turns))
        return Counter((f"owner{owner}", _FACTS[fact]) for owner, fact in told)


class Sleeper(Agent):
    """Goes stale, waits for its nudge, logs it before it answers, saves a belief, and repeats."""

    def __init__(self, *args):
        super().__init__(*args)
        self.due = 0
        self.heard = []
        self.answering = 0
        self.url = ""
        self._next_round = 0.0

    def config(self):
        return {**super().config(), "channel": {"type": "webhook", "url": self.url}}

    def act(self):
        if self.is_served() and time.monotonic() > self._next_round:
            self.due += 1
            for _ in range(_TURNS_TO_STALE):
                self.write("user", f"What happens on page {self.turns}?")

    def is_served(self):
        return len(set(self.heard)) >= self.due and not self.answering

    def hear(self, request):
        nudge = request.json()
        self.answering += 1
        self.write("user", nudge["text"])
        self.heard.append(nudge["id"])
        time.sleep(self.rng.uniform(0.05, 0.3))
        with self.beliefs.open("a") as beliefs:
            beliefs.write(f"- Finished volume {len(self.heard)}\n")
        self.write("assistant", "Saved.")
        self._next_round = time.monotonic() + self.rng.uniform(2, 6)
        self.answering -= 1


def campaign(folder, kills, seed):
    talkers = [Talker(f"talker-{way}", folder, way, seed) for way in ROTATIONS]
    sleepers = [Sleeper(f"sleeper-{way}", folder, way, seed) for way in ROTATIONS]
    teller = Teller("teller", folder, "rename", seed)
    agents, rng, counts = [*talkers, teller, *sleepers], random.Random(seed), Counter()
    with ExitStack() as stack:
        for sleeper in sleepers:
            sleeper.url = stack.enter_context(Recorder(sleeper.hear)).url
        config = _configure(folder, agents)
        started = time.monotonic()
        with Daemon(config):
            start_time = time.monotonic() - started
        stop = threading.Event()
        life = threading.Thread(target=_live, args=[agents, stop], daemon=True)
        life.start()
        console = Console(stderr=True)
        try:
            for _ in track(range(kills), "Kills", console=console, disable=not console.is_terminal):
                _kill(config, rng.choice(MOMENTS), rng.random(), start_time, sleepers, counts)
        finally:
            stop.set()
            life.join()
        with Daemon(config) as daemon:
            with suppress(AssertionError):  # the audit says what is missing
                wait_for(lambda: _is_at_rest(daemon, agents, sleepers), "rest", pause=0.5)
                wait_for(lambda: _is_examined(folder, teller), "the model", pause=0.5)
            audit = _audit(daemon, folder, talkers, sleepers) | _audit_facts(folder, teller)
            return {"seed": seed, **counts, **audit}


def _configure(folder, agents):
    rules = {
        "idle": {"min_turns": _TURNS_TO_STALE, "max_turns": _TURNS_TO_STALE},
        "nudge": {"settle": 0, "cooldown": 0, "max_per_day": 100_000, "confirm_within": "5s"},
    }
    listed = [agent.config() for agent in agents]
    return write_config(folder, listed, interval="200ms", retention="9999d", defaults=rules)


def _live(agents, stop):
    while not stop.wait(0.1):
        for agent in agents:
            agent.act()


def _kill(config, moment, chance, start_time, sleepers, counts):
    def is_sending():
        return any(sleeper.answering for sleeper in sleepers)

    if moment == "starting":
        command = [*COMMAND, "run", "--config", config]
        daemon = Process(command, config.with_suffix(".log"), scratch_env(config.parent))
    else:
        daemon = Daemon(config)
    with daemon:
        if moment == "starting":  # the first half goes on imports
            time.sleep(start_time * (0.5 + chance / 2))
        elif moment == "running":
            time.sleep(2 * chance)
        else:
            with suppress(AssertionError):
                wait_for(is_sending, "a nudge", timeout=30, pause=0.002)
            time.sleep(0.1 * chance)
        counts["crashes"] += daemon.popen.poll() is not None
        counts["kills_during_a_send"] += is_sending()
        daemon.popen.kill()
        counts["kills"] += 1
    counts["kills_with_work_for_the_model"] += any(
        facts.has_work for facts in _stored_facts(config.parent).values()
    )


def _query(folder, statement, *values):
    with closing(sqlite3.connect(f"file:{folder}/state/{DATABASE_NAME}?mode=ro", uri=True)) as db:
        return db.execute(statement, values).fetchall()


def _stored_facts(folder):
    """The teller's, by owner. The subject with no name has no turns, and is never examined."""
    rows = _query(folder, "SELECT owner, state FROM subject WHERE agent = 'teller' AND owner <> ''")
    return {owner: msgspec.json.decode(state, type=Subject).facts for owner, state in rows}


def _is_examined(folder, teller):
    stored = _stored_facts(folder).values()
    examined = sum(facts.turns_examined for facts in stored)
    return examined >= teller.turns and not any(facts.has_work for facts in stored)


def _audit_facts(folder, teller):
    stored = _stored_facts(folder)
    kept = Counter((owner, fact.text) for owner, facts in stored.items() for fact in facts.kept)
    examined_again = sum(facts.turns_examined for facts in stored.values()) - teller.turns
    return {
        "facts": teller.turns,
        "facts_lost": (teller.facts() - kept).total(),
        "facts_doubled": max((kept - teller.facts()).total(), examined_again),
    }


def _is_at_rest(daemon, agents, sleepers):
    return (
        all(sleeper.is_served() for sleeper in sleepers)
        and all(
            daemon.agent(agent.name)["owner_turns"] >= agent.turns
            for agent in agents
            if not isinstance(agent, Teller)  # its status is one owner's
        )
        and "pending" not in daemon.outcomes()
    )


def _audit(daemon, folder, talkers, sleepers):
    lost = doubled = 0
    for talker in talkers:
        rows = _query(folder, "SELECT hour, turns FROM turn_hour WHERE agent = ?", talker.name)
        counted = Counter(dict(rows))
        lost += (talker.hours() - counted).total()
        doubled += (counted - talker.hours()).total()
    for sleeper in sleepers:
        surplus = daemon.agent(sleeper.name)["owner_turns"] - sleeper.turns
        lost, doubled = lost + max(-surplus, 0), doubled + max(surplus, 0)
    outcomes = {nudge["id"]: nudge["outcome"] for nudge in daemon.nudges()}
    heard = {nudge for sleeper in sleepers for nudge in sleeper.heard}
    return {
        "turns": sum(agent.turns for agent in (*talkers, *sleepers)),
        "rotations": sum(agent.rotations for agent in (*talkers, *sleepers)),
        "nudges_due": sum(sleeper.due for sleeper in sleepers),
        "turns_lost": lost,
        "turns_doubled": doubled,
        "nudges_lost": sum(max(s.due - len(set(s.heard)), 0) for s in sleepers),
        "nudges_doubled": sum(len(s.heard) - min(len(set(s.heard)), s.due) for s in sleepers),
        "nudges_misjudged": sum(outcomes.get(nudge) != "updated" for nudge in heard),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="work in this new folder")
    args = parser.parse_args()
    os.environ["BELIEFWATCH_FACT_MODEL"] = str(model_folder())
    with tempfile.TemporaryDirectory() as scratch:
        if args.keep:
            args.keep.mkdir(parents=True)
        counts = campaign((args.keep or Path(scratch)).resolve(), args.kills, args.seed)
    print(json.dumps(counts, indent=2))
    return int(any(counts.get(fault) for fault in FAULTS))


if __name__ == "__main__":
    raise SystemExit(main())
