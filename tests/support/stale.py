"""An agent's files on the real clock, for tests that run real commands."""

import contextlib
import json
import os
import time
from pathlib import Path

from tests.support.world import BELIEFS, remark
from triggers.clock import iso
from triggers.domain.settings import DAY, HOUR


class AgentFiles:
    """Frozen for 21 days by default, with an owner who fell silent hours ago."""

    def __init__(self, parent, name="mira", days=21.5, turns=12):
        self.name, self.folder = name, parent / name
        self.beliefs, self.events = self.folder / "beliefs.md", self.folder / "events.jsonl"
        self.folder.mkdir()
        self.beliefs.write_text(BELIEFS)
        os.utime(self.beliefs, (time.time() - days * DAY,) * 2)
        self.events.touch()
        for number in range(turns):
            self.log("user", remark(number), ago=3 * HOUR - 10 * number)
            self.log("assistant", "I see.", ago=3 * HOUR - 10 * number - 1)

    def log(self, role, text, ago=0, **fields):
        line = {"ts": iso(time.time() - ago), "role": role, "text": text, "session": "s1", **fields}
        with self.events.open("a") as log:
            log.write(json.dumps(line) + "\n")

    def learn(self, entry):
        with self.beliefs.open("a") as beliefs:
            beliefs.write(f"- {entry}\n")

    def block(self, **settings):
        return {"id": self.name, "beliefs": self.beliefs, "events": self.events, **settings}


def contents(folder):
    """Of every file below it. A running program's temporary ones may go while they are listed."""
    found = {}
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            with contextlib.suppress(FileNotFoundError):
                if path.is_file():
                    found[path] = path.read_bytes()
    return found
