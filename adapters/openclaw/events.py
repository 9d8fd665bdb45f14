"""Turns the entries of a transcript into events, each only once."""

import json
import re
from functools import cache, partial

from adapters.formats.logs.content import text_of
from adapters.formats.logs.times import parse_time
from adapters.local.install import section
from adapters.openclaw import tools, turns
from adapters.openclaw.config import Json, string
from adapters.openclaw.cursor import OpenClawCursor, SessionPosition
from adapters.openclaw.gateway_state import forwarded_texts
from adapters.openclaw.install import OpenClawAgent
from adapters.openclaw.owners import OpenClawSession, SessionOwners
from triggers.domain.events import Event, Kind
from triggers.domain.settings import DAY

_MOST_ROWS = 5000
_MOST_TEXT = 16_000_000
_TOOL_TEXT = 20_000
_OPEN_WRITES = 16
_TYPES = ("session", "message", "compaction", "reset")
_ROLES = ("user", "assistant", "toolResult")
_BOOKKEEPING = (
    *("branch_summary", "custom", "custom_message", "label", "leaf", "model_change"),
    *("session_info", "thinking_level_change"),
)
_OTHER_ROLES = ("bashExecution", "branchSummary", "compactionSummary", "custom", "system")
_NOT_MODELS = ("delivery-mirror", "gateway-injected")  # OpenClaw's own notices and echoes


class EventBuilder:
    """One batch."""

    def __init__(self, cursor: OpenClawCursor, owners: SessionOwners, agent: OpenClawAgent) -> None:
        self.cursor = cursor
        self.events: list[Event] = []
        self.skipped = 0
        self.skipped_example = ""
        self._owners = owners
        self._workspace = agent.workspace
        self._forwarded = cache(partial(forwarded_texts, agent))
        self._rows = self._text = 0

    @property
    def full(self) -> bool:
        return self._rows >= _MOST_ROWS or self._text >= _MOST_TEXT

    def skip(self, problem: str) -> None:
        self._rows += 1
        self.skipped += 1
        self.skipped_example = problem
        self.cursor.note_unread(problem)

    def take(self, session: OpenClawSession, entry: Json, where: str) -> None:
        self._rows += 1
        kind, role = entry.get("type"), section(entry, "message").get("role")
        if kind in _BOOKKEEPING or role in _OTHER_ROLES:
            return
        if kind not in _TYPES or (kind == "message" and role not in _ROLES):
            name = f"role {role!r:.40}" if kind == "message" else f"type {kind!r:.40}"
            is_message = kind == "message" or role  # so it may be the owner's turn
            note = self.skip if is_message else self.cursor.note_unread
            note(f"{where}: its {name} is not known")
            return
        try:
            self._take(session, self.cursor.place(session.id), entry)
        except ValueError as error:
            self.skip(f"{where}: {error}")

    def _take(self, session: OpenClawSession, place: SessionPosition, entry: Json) -> None:
        kind, message = entry.get("type"), section(entry, "message")
        at = parse_time(entry.get("timestamp") or message.get("timestamp"), None)
        if kind == "session":
            if entry.get("parentSession"):  # a fork begins with copies of its parent's rows
                place.old_until = max(place.old_until, at - 0.0005)
            return
        if kind == "message":
            events = self._of_message(session, place, message, at)
            self.cursor.note_events(events)
        else:
            events = [Event(at, Kind(entry["type"]), string(entry.get("summary")))]
        place.latest = max(place.latest, at)
        if at <= place.old_until or not self.cursor.is_new(_identity(entry, message, events)):
            return
        owner = self._owners.owner(session, place.guest)
        for number, event in enumerate(events):
            if session.private or event.writes_beliefs:
                event.session, event.owner = session.key, owner
                if entry_id := string(entry.get("id")):
                    event.id = f"{entry_id}/{number}" if number else entry_id
                self.events.append(event)
                self._text += len(event.text)

    def _of_message(
        self, session: OpenClawSession, place: SessionPosition, message: Json, at: float
    ) -> list[Event]:
        role = message.get("role")
        if not isinstance(message.get("content"), str | list):
            raise ValueError("the message has no content")
        text = text_of(message["content"])
        if role == "user":
            return [self._incoming(session, place, message, text, at)]
        if role == "assistant":
            return self._outgoing(place, message, text, at)
        result = Event(at, Kind.TOOL_RESULT, text[:_TOOL_TEXT], failed=tools.failed(message))
        result.tool = string(message.get("toolName"))
        if (call := message.get("toolCallId")) in place.writes:
            place.writes.remove(call)
            result.writes_beliefs = True
        return [result]

    def _incoming(
        self, session: OpenClawSession, place: SessionPosition, message: Json, text: str, at: float
    ) -> Event:
        said = turns.spoken(text)
        kind = turns.kind_of(message, text, said)
        marks = section(message, "__openclaw")
        if kind is Kind.OWNER and marks.get("senderId") and session.private:
            guest = self._owners.is_guest(session, marks.get("senderIsOwner"))
            if session.person:
                place.guest = guest
            elif guest:  # a visitor in the owner's conversation is neither counted nor quoted
                kind = Kind.AUTOMATION
            else:
                self.cursor.unowned = marks.get("senderIsOwner") is False
        if kind is Kind.OWNER and self._is_forwarded(message, text, at):
            said = ""  # the owner did take a turn, but these are somebody else's words
        return Event(at, kind, said)

    def _is_forwarded(self, message: Json, text: str, at: float) -> bool:
        if turns.is_marked_forwarded(text):
            return True
        # By words alone: links and styles are stored as Markdown, and several messages as one.
        return section(message, "__openclaw", "transport").get("channel") == "telegram" and any(
            abs(at - sent_at) < DAY and _words(forwarded) <= _words(text)
            for sent_at, forwarded in self._forwarded()
        )

    def _outgoing(self, place: SessionPosition, message: Json, text: str, at: float) -> list[Event]:
        model = string(message.get("model"))
        if model in _NOT_MODELS:
            return []
        calls = tools.calls(message)
        failed = message.get("stopReason") in ("error", "aborted")
        events = []
        # Words beside a tool call ("Let me look.") are not the answer to the turn.
        if failed or (text.strip() and not calls):
            events.append(Event(at, Kind.REPLY, text, model=model, failed=failed))
        for call in calls:
            arguments = json.dumps(call.get("arguments"), ensure_ascii=False)
            event = Event(at, Kind.TOOL_CALL, arguments[:_TOOL_TEXT], tool=string(call.get("name")))
            event.remark = "" if events else text
            if tools.writes_beliefs(call, self._workspace):
                event.writes_beliefs = True
                place.writes = [*place.writes, string(call.get("id"))][-_OPEN_WRITES:]
            events.append(event)
        return events


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text)) or {text}


def _identity(entry: Json, message: Json, events: list[Event]) -> str:
    """A rewrite appends messages again under new entry ids and times, with tool output cut."""
    at = message.get("timestamp") or entry.get("timestamp")
    given = message.get("toolCallId") or [event.text for event in events]
    return f"{entry['type']} {at} {message.get('idempotencyKey')} {given}"
