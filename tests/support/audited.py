"""Plays a conversation and edits of the beliefs through the audit, as the step does."""

from datetime import UTC, datetime

import msgspec

from triggers.audit import AuditState, list_findings, take_beliefs, take_turns
from triggers.domain.beliefs import Diff, Entry
from triggers.domain.events import Event, Kind
from triggers.settings.audit import AuditRule

START = datetime(2026, 3, 1, 12, tzinfo=UTC).timestamp()


def as_entries(beliefs):
    return [b if isinstance(b, Entry) else Entry(b, file="MEMORY.md") for b in beliefs]


class Audited:
    def __init__(self, beliefs=(), seen=True, rule=None, exclude=()):
        self.state, self.entries = AuditState(), as_entries(beliefs)
        self.rule, self.exclude = rule or AuditRule(), exclude
        self.now, self.lines = START, []
        if seen:
            self.first_sight(START)
        self.wait(3600)

    def first_sight(self, changed_at):
        self.lines = take_beliefs(
            self.state, self.entries, Diff(tuple(self.entries)), changed_at, True
        )
        return self

    def wait(self, seconds):
        self.now += seconds
        self.state = msgspec.json.decode(self.stored(), type=AuditState)
        return self

    def stored(self):
        return msgspec.json.encode(self.state)

    def takes(self, kind, *texts, **fields):
        events = [Event(self.now + n, kind, text, **fields) for n, text in enumerate(texts)]
        self.lines = take_turns(self.state, events, self.entries, self.exclude)
        return self.wait(len(texts))

    def says(self, *texts):
        return self.takes(Kind.OWNER, *texts)

    def replies(self, text):
        return self.takes(Kind.REPLY, text)

    def uses(self, tool, result, arguments="{}", **fields):
        self.takes(Kind.TOOL_CALL, arguments, tool=tool, **fields)
        return self.takes(Kind.TOOL_RESULT, result, tool=tool, **fields)

    def writes(self, beliefs):
        old, self.entries = self.entries, as_entries(beliefs)
        added = tuple(entry for entry in self.entries if entry not in old)
        diff = Diff(added, tuple(entry for entry in old if entry not in self.entries))
        self.lines = take_beliefs(self.state, self.entries, diff, self.now, False)
        return self.wait(1)

    def found(self, kind=None, zone=None):
        reasons = list_findings(self.state, self.entries, self.rule, self.exclude, self.now, zone)
        return [reason for reason in reasons if kind in (None, reason.kind)]
