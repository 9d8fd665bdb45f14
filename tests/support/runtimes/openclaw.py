"""A copy of the sample home, to which tests add what OpenClaw would."""

import hashlib
import itertools
import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import zstandard

from adapters.openclaw import OpenClawSource
from adapters.protocols import Context
from tests.support.samples import copy_sample
from triggers.domain.beliefs import SHARED
from triggers.domain.events import Kind

MAIN = "05b84748-a0ee-47a1-bf0c-1f468199d0f4"
LATER = 1798176200.0  # after the sample's last row


def iso(at):
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")


def user(text, sender=None, owner=True, **fields):
    marks = {"senderIsOwner": owner, **({"senderId": sender} if sender else {})}
    return {"role": "user", "content": text, "__openclaw": marks, **fields}


def assistant(*blocks, **fields):
    content = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
    return {"role": "assistant", "content": content, "model": "m", **fields}


def call(name, call_id="c1", **arguments):
    return {"type": "toolCall", "id": call_id, "name": name, "arguments": arguments}


def result(name, call_id="c1", **fields):
    return {"role": "toolResult", "toolCallId": call_id, "toolName": name, "content": [], **fields}


def said(reading):
    return [(event.owner, event.text) for event in reading.events if event.kind is Kind.OWNER]


class Home:
    def __init__(self, path):
        self.path = copy_sample("openclaw", path)
        self.state = path / ".openclaw"
        self.workspace = self.state / "workspace"
        self.database = self.state / "agents/main/agent/openclaw-agent.sqlite"
        self.shared = self.state / "state/openclaw.sqlite"
        self.settings = {}
        self.cursor = None
        self._clock = itertools.count(LATER)

    def source(self):
        return OpenClawSource(home=self.state, **self.settings)

    def reader(self):
        return self.source().open(Context("claw"))

    def read(self):
        """What is new since the last call, as a restarted daemon would find it."""
        reading = self.reader().read(self.cursor)
        self.cursor = reading.cursor
        return reading

    def file(self, name):
        return next(file for file in self.read().beliefs[SHARED] if file.name == name)

    def sql(self, statement, *values, database=None):
        with closing(sqlite3.connect(database or self.database)) as connection, connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.create_function("octet_length", 1, len, deterministic=True)
            return connection.execute(statement, values).fetchall()

    def configure(self, **sections):
        path = self.state / "openclaw.json"
        path.write_text(json.dumps({**json.loads(path.read_text()), **sections}))

    def entry(self, message):
        at = next(self._clock)
        message = {"timestamp": int(at * 1000), **message}
        return {"type": "message", "id": f"e{at:.0f}", "timestamp": iso(at), "message": message}

    def add(self, *messages, session=MAIN):
        self.add_rows(*map(self.entry, messages), session=session)

    def add_rows(self, *entries, session=MAIN):
        for entry in entries:
            self.sql(
                "INSERT INTO transcript_events (session_id, seq, event_json, created_at)"
                " SELECT ?1, coalesce(max(seq), -1) + 1, ?2, ?3"
                " FROM transcript_events WHERE session_id = ?1",
                session,
                entry if isinstance(entry, str) else json.dumps(entry),
                int(next(self._clock) * 1000),
            )

    def entries(self):
        rows = self.sql("SELECT event_json, event_zstd FROM transcript_events ORDER BY rowid")
        return [json.loads(text or zstandard.decompress(packed)) for text, packed in rows]

    def session(self, name, **columns):
        """Starts agent:main:<name>, and returns its id."""
        key, now = f"agent:main:{name}", int(next(self._clock) * 1000)
        node = {"session_key": key, "current_session_id": name, "entry_json": "{}", **columns}
        names, blanks = ", ".join(node), ", ?" * len(node)
        insert = f"INSERT INTO session_nodes (updated_at, {names}) VALUES (?{blanks})"
        self.sql(insert, now, *node.values())
        self.sql(
            "INSERT INTO session_windows (session_id, session_key, created_at, updated_at)"
            " VALUES (?1, ?2, ?3, ?3)",
            name,
            key,
            now,
        )
        return name

    def mark(self, name, **fields):
        for field, value in fields.items():
            self.sql(
                f"UPDATE plugin_state_entries SET value_json = json_set(value_json, '$.{field}', ?)"
                " WHERE json_extract(value_json, '$.relativePath') = ?",
                value,
                name,
                database=self.shared,
            )

    def agent_writes(self, name, text):
        (self.workspace / name).write_bytes(text.encode())
        self.mark(name, fileHash=hashlib.sha256(text.encode()).hexdigest())
