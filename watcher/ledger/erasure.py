"""Erases text from the store: whatever matches a pattern, or all that concerns an agent."""

import re
import zlib
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import sqlalchemy as sa
from msgspec.json import decode, encode
from msgspec.structs import replace

from adapters.formats.beliefs.editing import text_without
from triggers import audit, evidence
from triggers.beliefs.tracking import BeliefState
from triggers.domain.beliefs import BeliefFile, Diff, Entry
from triggers.domain.reasons import Reason
from triggers.state.messages import AnyMessage, Nudge
from triggers.state.subject import Agent, Subject
from watcher.store.database import Database
from watcher.store.key_value import LASTING_TOPIC
from watcher.store.retention import clear_agent, raise_revision, release_space
from watcher.store.tables import AGENT, BELIEF_VERSION, LEDGER_LINE, NOTE, NUDGE, SUBJECT

T = TypeVar("T")


def forget(database: Database, agent: str, start_again_at: float | None) -> None:
    """Only the audit record stays. An agent that is still watched is then read from the start."""
    clear_agent(database, agent, start_again_at, keep_row=start_again_at is not None)
    release_space(database)


def erase(database: Database, agent: str, pattern: re.Pattern[str], preview: bool = False) -> int:
    """Returns how many stored records held the text."""
    scrub = _Scrubber(pattern)
    with database.write() as connection:
        if not preview:
            raise_revision(connection, agent)
        changes = [
            *_changes(connection, AGENT.c.state, AGENT.c.id == agent, _json(Agent, scrub.agent)),
            *_changes(
                connection, SUBJECT.c.state, SUBJECT.c.agent == agent, _json(Subject, scrub.subject)
            ),
            *_changes(
                connection, NUDGE.c.body, NUDGE.c.agent == agent, _json(AnyMessage, scrub.nudge)
            ),
            *_changes(
                connection,
                LEDGER_LINE.c.body,
                LEDGER_LINE.c.agent == agent,
                _json(audit.LedgerLine, scrub.line),
            ),
            *_changes(
                connection,
                BELIEF_VERSION.c.diff,
                BELIEF_VERSION.c.agent == agent,
                _json(Diff, scrub.diff),
            ),
            *_changes(
                connection,
                BELIEF_VERSION.c.files,
                BELIEF_VERSION.c.agent == agent,
                scrub.packed_files,
            ),
            *_changes(
                connection,
                NOTE.c.body,
                (NOTE.c.agent == agent) & (NOTE.c.topic != LASTING_TOPIC),
                scrub.note,
            ),
        ]
        for statement in () if preview else changes:
            connection.execute(statement)
    if not preview:
        release_space(database)
    return len(changes)


def _changes(
    connection: sa.Connection,
    column: sa.Column[bytes],
    where: sa.ColumnElement[bool],
    rewrite: Callable[[bytes], bytes | None],
) -> Iterable[sa.Executable]:
    table = column.table
    for old, *key in connection.execute(sa.select(column, *table.primary_key).where(where)).all():
        row = [part == value for part, value in zip(table.primary_key, key, strict=True)]
        new = rewrite(old)
        if new is None:
            yield table.delete().where(*row)
        elif new != old:
            yield table.update().where(*row).values({column.name: new})


def _json(kind: Any, scrub: Callable[[T], T | None]) -> Callable[[bytes], bytes | None]:
    def rewrite(stored: bytes) -> bytes | None:
        value = scrub(decode(stored, type=kind))
        if value is None:
            return None
        return stored if value == decode(stored, type=kind) else encode(value)

    return rewrite


class _Scrubber:
    def __init__(self, pattern: re.Pattern[str]) -> None:
        self._pattern = pattern
        self._found = pattern.search

    def agent(self, agent: Agent) -> Agent:
        self._beliefs(agent.beliefs)
        agent.sent = [
            replace(s, text=self._text(s.text), own_words=self._text(s.own_words))
            for s in agent.sent
        ]
        agent.truth = agent.truth and self._entries(agent.truth)
        return agent

    def subject(self, subject: Subject) -> Subject:
        self._beliefs(subject.beliefs)
        evidence.erase(subject.evidence, self._pattern)
        audit.erase(subject.audit, self._pattern)
        subject.sticky_reasons = list(self._reasons(subject.sticky_reasons))
        if verdict := subject.verdict:
            reasons, findings = self._reasons(verdict.reasons), self._reasons(verdict.findings)
            subject.verdict = replace(verdict, reasons=reasons, findings=findings)
        if subject.drift:
            subject.drift.facts = self._texts(subject.drift.facts)
        for nudge in subject.messages:
            self.nudge(nudge)
        return subject

    def nudge(self, nudge: AnyMessage) -> AnyMessage:
        nudge.text, nudge.reply = self._text(nudge.text), self._text(nudge.reply)
        if isinstance(nudge, Nudge):
            nudge.diff = self.diff(nudge.diff)
        return nudge

    def line(self, line: audit.LedgerLine) -> audit.LedgerLine | None:
        if self._found(line.text) or self._found(line.key):
            return None
        if line.quote and self._found(line.quote.text):
            line = replace(line, quote=None)
        return replace(line, previous_key="") if self._found(line.previous_key) else line

    def diff(self, diff: Diff) -> Diff:
        return Diff(self._entries(diff.added), self._entries(diff.removed))

    def packed_files(self, stored: bytes) -> bytes:
        files = decode(zlib.decompress(stored), type=list[BeliefFile])
        clean = [
            replace(file, entries=self._entries(file.entries), text=self._file_text(file))
            for file in files
        ]
        return stored if clean == files else zlib.compress(encode(clean))

    def note(self, stored: bytes) -> bytes | None:
        """Notes can be made again, so one that holds the text goes whole."""
        return None if any(map(self._found, _strings(decode(stored)))) else stored

    def _file_text(self, file: BeliefFile) -> str:
        edited = text_without(file, self._pattern)
        return self._text(file.text if edited is None else edited)

    def _beliefs(self, beliefs: BeliefState | None) -> None:
        if beliefs:
            beliefs.entries = self._entries(beliefs.entries)
            beliefs.lost, beliefs.echoed = (
                set(self._texts(beliefs.lost)),
                set(self._texts(beliefs.echoed)),
            )
            if beliefs.streak and self._found(beliefs.streak.key):
                beliefs.streak = None

    def _reasons(self, reasons: Iterable[Reason]) -> tuple[Reason, ...]:
        return tuple(
            replace(
                reason,
                quotes=tuple(quote for quote in reason.quotes if not self._found(quote.text)),
                entries=self._texts(reason.entries),
                facts=self._texts(reason.facts),
            )
            for reason in reasons
        )

    def _entries(self, entries: Iterable[Entry]) -> tuple[Entry, ...]:
        return tuple(entry for entry in entries if not self._found(entry.key))

    def _texts(self, texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(text for text in texts if not self._found(text))

    def _text(self, text: str) -> str:
        """Without the lines that hold it, and without a match that runs over a line's end."""
        return self._pattern.sub("", "\n".join(self._texts(text.split("\n"))))


def _strings(value: Any) -> Iterable[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
