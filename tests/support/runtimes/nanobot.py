"""A copy of the nanobot sample, to which tests add what nanobot would."""

import base64
import json
import os
import time
from datetime import datetime
from zoneinfo import ZoneInfo

from adapters.nanobot import NanobotSource
from adapters.protocols import Context
from tests.support.samples import copy_sample
from triggers.domain.events import Kind

ZONE = ZoneInfo("America/New_York")
CONTEXT = Context("nanobot", ZONE)
CHAT = "websocket:f0c14c55-3e31-4db5-af68-89355f51d235"


class Home:
    """A copy of the sample, which saves sessions as nanobot does, and a reader that follows it."""

    def __init__(self, path):
        self.path = copy_sample("nanobot", path)
        self.config = path / ".nanobot/config.json"
        self.workspace = path / ".nanobot/workspace"
        (self.sessions,) = (path / ".nanobot/sessions").iterdir()
        self.cursor, self.settings = None, {}
        self.clock = datetime(2026, 12, 25, 1, tzinfo=ZONE).timestamp()

    def source(self):
        return NanobotSource(config=self.config, **self.settings)

    def read(self):
        reading = self.source().open(CONTEXT).read(self.cursor)
        self.cursor = reading.cursor
        return reading

    def news(self):
        return [(event.kind, event.text) for event in self.read().events]

    def owners(self):
        return {e.session: e.owner for e in self.read().events if e.kind is Kind.OWNER}

    def file(self, key):
        return self.sessions / f"{base64.urlsafe_b64encode(key.encode()).decode().strip('=')}.jsonl"

    def now(self):
        self.clock += 1.000001
        return datetime.fromtimestamp(self.clock, ZONE).replace(tzinfo=None).isoformat()

    def line(self, content, role="user", **extra):
        return {"role": role, "content": content, "timestamp": self.now(), **extra}

    def lines(self, key):
        text = self.file(key).read_text() if self.file(key).exists() else ""
        return [json.loads(line) for line in text.splitlines()[1:]]

    def save(self, key, lines, created_at="2026-12-25T00:00:00", **metadata):
        header = {"_type": "metadata", "key": key, "created_at": created_at, "metadata": metadata}
        header["updated_at"] = self.now()
        self.file(key).write_text("".join(json.dumps(r) + "\n" for r in (header, *lines)))
        moment = time.time_ns()  # finer than the file system's own clock
        os.utime(self.file(key), ns=(moment, moment))

    def add(self, key, *lines, **metadata):
        self.save(key, [*self.lines(key), *lines], **metadata)

    def talk(self, *keys):
        for key in keys:
            self.add(key, self.line(f"said in {key}"))

    def write_call(self, tool, arguments, result):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        call = self.line("", "assistant", tool_calls=[{"id": "c1", "function": function}])
        return call, self.line(result, "tool", tool_call_id="c1", name=tool)

    def configure(self, **blocks):
        self.config.write_text(json.dumps({**json.loads(self.config.read_text()), **blocks}))
