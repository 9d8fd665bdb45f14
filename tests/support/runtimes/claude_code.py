"""A Claude Code home, written as its public samples are."""

import json
import os
from datetime import UTC, datetime

from adapters.claude_code import ClaudeCodeSource
from adapters.protocols import Context
from triggers.domain.events import Kind

T0 = 1_775_000_000
NUDGE = "[beliefwatch n-1] MEMORY.md last changed 21 days ago."


class Project:
    def __init__(self, home, name="-work-app"):
        self.root = home / ".claude"
        self.folder = self.root / "projects" / name
        self.memory = self.folder / "memory"
        self.memory.mkdir(parents=True)
        (self.memory / "MEMORY.md").write_text("- Uses pnpm.\n")
        self.clock = T0
        self.cursor = None

    def record(self, kind, content=None, model="opus", **fields):
        self.clock += 1
        stamp = datetime.fromtimestamp(self.clock, UTC).isoformat()
        record = {"type": kind, "uuid": f"u{self.clock}", "timestamp": stamp, "version": "2.1.9"}
        if content is not None:
            record["message"] = {"role": kind, "content": content, "model": model}
        return record | fields

    def add(self, *records, session="s1"):
        path = self.folder / f"{session}.jsonl"
        with path.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
        os.utime(path, (self.clock, self.clock))

    def say(self, text, session="s1"):
        records = [self.record("user", text), self.record("assistant", "Done.")]
        self.add(*records, session=session)
        return records

    def reader(self, **settings):
        return ClaudeCodeSource(home=self.root, **settings).open(Context("cc"))

    def read(self, **settings):
        events = []
        while True:
            reading = self.reader(**settings).read(self.cursor)
            self.cursor = reading.cursor
            events += reading.events
            if not reading.more:
                reading.events = events
                return reading

    def said(self, **settings):
        return [event.text for event in self.read(**settings).events if event.kind is Kind.OWNER]
