"""A Codex home, written as its public samples are."""

import json

from adapters.codex import CodexSource
from adapters.protocols import Context
from triggers.domain.events import Kind

NUDGE = "[beliefwatch n-1] MEMORY.md last changed 21 days ago."


def item(kind, **fields):
    return "response_item", {"type": kind, **fields}


def message(role, *texts):
    return item("message", role=role, content=[{"type": "input_text", "text": t} for t in texts])


def event(kind, **fields):
    return "event_msg", {"type": kind, **fields}


def turn(text, turn_id):
    return [
        event("task_started", turn_id=turn_id),
        message("user", text),
        event("user_message", message=text),
        message("assistant", "Done."),
        event("task_complete", turn_id=turn_id),
    ]


class Home:
    def __init__(self, folder):
        self.root = folder / ".codex"
        self.day = self.root / "sessions" / "2026" / "04" / "07"
        self.day.mkdir(parents=True)
        (self.root / "AGENTS.md").write_text("- Answer briefly.\n")
        self.project = folder / "app"
        self.project.mkdir()
        self.clock = 1_775_000_000
        self.cursor = None

    def add(self, *records, thread="t1", **meta):
        path = self.day / f"rollout-2026-04-07T09-30-00-{thread}.jsonl"
        if not path.exists():
            meta = {"cwd": str(self.project), "cli_version": "0.146.0", **meta}
            records = [("session_meta", meta), *records]
        with path.open("a") as file:
            for kind, payload in records:
                self.clock += 1
                print(
                    json.dumps({"timestamp": self.clock, "type": kind, "payload": payload}),
                    file=file,
                )
        return path

    def read(self, **settings):
        reading = CodexSource(home=self.root, **settings).open(Context("cx")).read(self.cursor)
        self.cursor = reading.cursor
        return reading

    def incoming(self, **settings):
        events = self.read(**settings).events
        return [(e.kind, e.text) for e in events if e.kind in (Kind.OWNER, Kind.NUDGE)]
