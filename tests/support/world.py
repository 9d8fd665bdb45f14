"""One agent with real files, stepped by the real runner on a clock that the test moves."""

import json
import os
import random
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from triggers.clock import iso
from triggers.domain.delivery import Answer, Receipt
from triggers.domain.settings import DAY, HOUR, MINUTE
from triggers.evidence import known
from triggers.report.outline import Outline, outline
from triggers.report.status import describe
from watcher.config import config_from
from watcher.engine.runner import Runner
from watcher.errors import ModelError
from watcher.store.memory import MemoryStore

START = datetime(2026, 4, 7, 12, tzinfo=UTC).timestamp()
BELIEFS = (
    "# Owner\n\n- Lives in Porto\n- Works nights at a bakery\n- Vegetarian\n"
    "- Has a dog called Tofu\n- Training for a half marathon\n- Sister is Inês\n"
)
_THINGS = "cello canoe telescope greenhouse motorbike loom kiln parrot piano camper drone kayak"
_PLACES = "Lisbon Braga Madrid Oslo Quito Hanoi Perth"


def remark(number):
    things, places = _THINGS.split(), _PLACES.split()
    return f"I bought a {things[number % len(things)]} in {places[number % len(places)]} today."


class Endpoint:
    """A channel that answers as told, and accepts once it runs out of answers."""

    def __init__(self):
        self.messages = []
        self.answers = []

    def send(self, message):
        self.messages.append(message)
        answer = self.answers.pop(0) if self.answers else Answer.ACCEPTED
        return answer if isinstance(answer, Receipt) else Receipt(answer, "as the test said")


class NoModel:
    def find(self, *texts):
        raise ModelError("there is no model")

    match = find


class Runtime:
    """The real files reader, with what a runtime's adapter would add to its readings."""

    def __init__(self, reader):
        self.reader = reader
        self.holds = ()
        self.dress = lambda file: file

    def stamp(self):
        return self.reader.stamp(), self.holds, self.dress

    def read(self, cursor):
        reading = self.reader.read(cursor)
        beliefs = reading.beliefs and {
            o: tuple(map(self.dress, f)) for o, f in reading.beliefs.items()
        }
        return replace(reading, holds=self.holds, beliefs=beliefs)

    def past(self, owner, file):
        return self.reader.past(owner, file)


class World:
    def __init__(self, folder, store=None, text=BELIEFS, name="beliefs.md", model=None, **settings):
        self.model = model or NoModel()
        self.folder, self.name, self.now = folder, name, START
        self.store = store or MemoryStore()
        self.endpoint = Endpoint()
        self.steps = []
        self._remarks = 0
        (folder / "events.jsonl").touch()
        self.write(text)
        self.settings = {
            "id": "mira",
            "beliefs": name,
            "events": "events.jsonl",
            "timezone": "UTC",
            "channel": {"type": "webhook", "url": "http://127.0.0.1:9/never-called"},
        }
        self.restart(**settings)

    def restart(self, **settings):
        self.settings |= settings
        config = config_from({"agents": [self.settings]}, "the test", self.folder).agents["mira"]
        self.runtime = Runtime(config.source.open(config.context))
        self.runner = Runner(
            config, self.store, lambda: self.now, [self.steps.append], self.runtime, self.model
        )
        if config.channel_type == "webhook":
            self.runner.channel = self.endpoint

    def write(self, text, name=None):
        path = self.folder / (name or self.name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        os.utime(path, (self.now, self.now))

    def edit(self, text, name=None):
        """Writes, and lets the daemon see the version settle."""
        self.now += 1
        self.write(text, name)
        self.sweep()
        self.wait(10)

    def log(self, role, text="", **fields):
        self.now += 1
        line = {"ts": iso(self.now), "role": role, "text": text, "session": "s1", **fields}
        with (self.folder / "events.jsonl").open("a") as log:
            log.write(json.dumps(line) + "\n")

    def chat(self, turns, **fields):
        for _ in range(turns):
            self._remarks += 1
            self.log("user", remark(self._remarks), **fields)
            self.log("assistant", "I see.", **{k: v for k, v in fields.items() if k != "owner"})
        self.sweep()

    def freeze(self, days=21, turns=12):
        """Leaves the agent stale, its owner silent, and the first nudge sent if it can be."""
        self.sweep()
        self.now += days * DAY
        self.chat(turns)
        self.wait(15 * MINUTE)

    def answer(self, text="Nothing to change.", **fields):
        """The last nudge shows in the transcript, with a reply unless `text` is None."""
        message = self.sent[-1]
        self.log("user", message.text, session=message.session)
        if text is not None:
            self.log("assistant", text, session=message.session, **fields)
        self.sweep()

    def sweep(self):
        """As the daemon does it: nothing is stepped unless it has news or is due."""
        due_at = self.store.agent("mira").due_at
        if self.runner.has_news(self.now) or (due_at is not None and due_at <= self.now):
            for send in self.runner.poll().sends:
                self.runner.deliver(send)

    def wait(self, seconds):
        """Jumps from one due time to the next, so a deadline that the step forgot shows."""
        end = self.now + seconds
        self.sweep()
        while (due_at := self.store.agent("mira").due_at) is not None and due_at <= end:
            self.now = max(due_at, self.now + 0.001)
            self.sweep()
        self.now = max(end, self.now)

    def live(self, days, turns_a_day=12):
        for _ in range(days):
            end = self.now + DAY
            self.chat(turns_a_day)
            self.wait(HOUR)
            self.wait(end - self.now)

    @property
    def sent(self):
        return self.endpoint.messages

    def status(self, owner=None):
        """Each call also checks that the outline holds all that a status needs."""
        view = self.runner.view(owner)
        status = describe(view)
        if found := outline(view):
            found = msgspec.json.decode(msgspec.json.encode(found), type=Outline)
            held = known(found.subject.evidence.candidates, view.entries)
            assert describe(found.view(view.policy, view.now, held)) == status
        return status

    @property
    def state(self):
        return self.status().state

    @property
    def hold(self):
        return (self.status().hold or {}).get("cause")

    @property
    def warnings(self):
        return {warning.kind: warning.text for warning in self.status().warnings}

    @property
    def nudge(self):
        return self.runner.view().subject.nudge

    @property
    def alarms(self):
        return self.steps[-1].summary.alarms


def large_beliefs(changes=0):
    """17 KiB that compress as badly as real ones, after that many changes of one line each."""
    pick = random.Random(0)

    def line():
        words = ("".join(pick.choices("etaoinshrdlucmfw", k=pick.randint(3, 8))) for _ in range(10))
        return f"- Likes {' '.join(words)}\n"

    lines = [line() for _ in range(240)]
    for number in range(changes):
        place = pick.randrange(len(lines))
        lines[place : place + number % 2] = [line()]
    return "# Owner\n\n" + "".join(lines)
