"""Turns the records of an event log into events."""

import json
import math
import re
import unicodedata
from collections.abc import Sequence
from datetime import tzinfo
from typing import Any

from msgspec.structs import replace

from adapters.formats.logs.content import text_of
from adapters.formats.logs.fields import ROLES, FieldMap, named_in, parts_of, simplified
from adapters.formats.logs.times import parse_time
from adapters.formats.logs.undated import UNDATED
from triggers.domain.events import Event, Kind, is_nudge

__all__ = ["EventParser", "FieldMap"]

MAX_TURN = 10**9

_KINDS = {
    "user": Kind.OWNER,
    "assistant": Kind.REPLY,
    "system": Kind.AUTOMATION,
    "tool": Kind.TOOL_RESULT,
    "observation": Kind.OBSERVATION,
    "score": Kind.SCORE,
    "reset": Kind.RESET,
    "compaction": Kind.COMPACTION,
}
_NEED_TEXT = (Kind.OWNER, Kind.OBSERVATION, Kind.REPLY)
_OF_A_TURN = ("session", "owner", "id", "turn", "scenario", "origin")
_NAME = re.compile(r"[\w.-]{1,24}")  # short enough to be shown, as it holds no conversation
_AUTOMATED = ("heartbeat", "cron", "system")
_COMMAND = re.compile(r"\s*/([a-z][\w-]*)(?:@\w+)?(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)
_RESETS = ("new", "reset", "clear")
_NEVER_PROMPTS = ("compact", "config", "help", "model", "set", "settings", "status", "stop")
_NOT_SET = ("false", "0", "no", "none", "null")
_VERDICTS = {"pass": 1.0, "passed": 1.0, "true": 1.0, "fail": 0.0, "failed": 0.0, "false": 0.0}
_WRITES = re.compile("write|edit|append|save|update|add|replace|patch|store|remember", re.I)
_MEMORY = re.compile("memor|belief|remember", re.I)


class EventParser:
    """`belief_files` are file names: a tool that writes one of them writes the beliefs.

    With `takes_undated`, a record with no time gives events that the caller has to date.
    """

    def __init__(
        self,
        fields: FieldMap | None,
        zone: tzinfo | None,
        belief_files: Sequence[str] = (),
        takes_undated: bool = False,
    ) -> None:
        fields = fields or FieldMap()
        self.named = named_in(fields)
        self.zone = zone
        self._roles = ROLES | {simplified(name): role for name, role in fields.roles.items()}
        self._belief_files = belief_files
        self._takes_undated = takes_undated and not fields.ts

    def kind_of(self, role: object) -> Kind | None:
        """What a role's turns are, unless their text or origin says otherwise."""
        return _KINDS.get(self._role(role))

    def _role(self, name: object) -> str:
        return self._roles.get(name if name in ("user", "assistant") else simplified(str(name)), "")

    def parse(self, record: dict[str, Any]) -> list[Event]:
        """Usually one event. Raises ValueError, whose text holds none of the conversation."""
        if not isinstance(record, dict):
            raise ValueError("not a JSON object")
        record = _without_langchain_wrapper(record)
        parts = self._parts(record)
        role = parts.get("role")
        if role is not None and self._role(role) == "ignore":
            return []
        at = self._time(record, parts)
        if "reply" in parts and not self._role(role) and parts.keys() & {"prompt", "text"}:
            return self._turn_and_reply(at, parts)
        return self._events(at, parts)

    def _time(self, record: dict[str, Any], parts: dict[str, object]) -> float:
        if parts.get("ts") not in (None, ""):
            return parse_time(parts["ts"], self.zone)
        if not self._takes_undated:
            raise ValueError("no time: expected `ts`, `timestamp` or the key named in fields.ts")
        for key, value in record.items():
            if _is_recent_time(value) and value not in parts.values() and "id" not in key.lower():
                shown = f"`{key}`" if _NAME.fullmatch(key) else "a key"
                raise ValueError(f"no time, though {shown} seems to hold one: name it in fields.ts")
        return UNDATED

    def _turn_and_reply(self, at: float, parts: dict[str, object]) -> list[Event]:
        """Both are in one record. Its score, model and error are the reply's."""
        said = parts["text"] if "text" in parts else parts["prompt"]
        if isinstance(said, dict | list) and not text_of(said):
            raise ValueError("no text: name the turn's key in fields.text")
        own = {part: parts[part] for part in _OF_A_TURN if part in parts}
        events = self._events(at, own | {"role": "user", "text": said}) if said else []
        if parts["reply"] or _is_set(parts.get("error")):
            events += self._events(at, parts | {"role": "assistant", "text": parts["reply"]})
        return events

    def _events(self, at: float, parts: dict[str, object]) -> list[Event]:
        event = Event(
            at=at,
            kind=Kind.SCORE,
            text=text_of(parts.get("text")),
            session=_label(parts.get("session")),
            owner=_label(parts.get("owner")),
            id=_label(parts.get("id")),
            turn=_turn(parts.get("turn")),
            scenario=_label(parts.get("scenario")),
            score=_score(parts.get("score")),
        )
        if not event.text and type(parts.get("text")) in (int, float):
            event.text = str(parts["text"])
        event.kind = self._kind(event, parts)
        if event.kind is Kind.REPLY:
            return self._reply(event, parts)
        if event.kind is Kind.TOOL_RESULT:
            event.tool, event.failed = _label(parts.get("tool")), _is_set(parts.get("error"))
        if event.kind is Kind.OWNER and (results := _blocks(parts.get("text"), "tool_result")):
            return [_result(event, block) for block in results] + [event] * bool(event.text)
        return [event]

    def _parts(self, record: dict[str, Any]) -> dict[str, object]:
        parts = parts_of(record, self.named)
        message = parts.get("text")
        if isinstance(message, dict) and "text" in (inner := parts_of(message, ())):
            outer_role = parts.get("role")
            parts = inner | parts | {"text": inner["text"]}  # {"ts", "message": {"role", ...}}
            if "role" in inner and not self._role(outer_role):
                parts["role"] = inner["role"]
        if isinstance(author := parts.get("role"), dict):
            parts["role"] = author.get("role")
        return parts

    def _kind(self, event: Event, parts: dict[str, object]) -> Kind:
        role = parts.get("role")
        kind = self.kind_of(role)
        if kind not in (Kind.REPLY, Kind.COMPACTION) and is_nudge(event.text):
            return Kind.NUDGE
        has_content = "text" in parts or parts.get("tool_calls") or parts.get("error")
        scores_a_turn = not has_content and (role is None or event.turn is not None)
        if kind is Kind.SCORE or (scores_a_turn and "score" in parts):
            if event.score is None:
                raise ValueError("the score is not a number from 0 up")
            return Kind.SCORE
        if kind is None:
            if role is None:
                raise ValueError("no role: expected `role` or the key named in fields.role")
            shown = f" {role!r}" if _NAME.fullmatch(str(role)) else ""
            raise ValueError(f"unknown role{shown}: say what it means in fields.roles")
        if kind in _NEED_TEXT and not has_content and event.score is None:
            raise ValueError("no text: expected `text`, `content` or the key named in fields.text")
        if kind in (Kind.OWNER, Kind.OBSERVATION):
            if _label(parts.get("origin")).strip().lower() in _AUTOMATED:
                return Kind.AUTOMATION
            return kind_of_owners_text(event.text) if kind is Kind.OWNER else kind
        return kind

    def _reply(self, event: Event, parts: dict[str, object]) -> list[Event]:
        event.model, event.failed = _label(parts.get("model")), _is_set(parts.get("error"))
        listed = parts.get("tool_calls")
        calls = [*(listed if isinstance(listed, list) else [listed])]
        calls += _blocks(parts.get("text"), "tool_use")
        events = [
            self._call(event, call, number)
            for number, call in enumerate(calls)
            if isinstance(call, dict)
        ]
        is_reply = event.text or event.failed or event.score is not None or not events
        return [event, *events] if is_reply else events

    def _call(self, reply: Event, call: dict[str, Any], number: int) -> Event:
        if isinstance(call.get("function"), dict):
            call = call["function"]
        tool = _label(call.get("name"))
        given = next((call[key] for key in ("arguments", "input", "args") if key in call), "")
        text = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
        aims = _MEMORY.search(tool) or any(name in text for name in self._belief_files)
        return Event(
            reply.at,
            Kind.TOOL_CALL,
            text,
            reply.session,
            reply.owner,
            id=reply.id and f"{reply.id}/{number}",
            tool=tool,
            writes_beliefs=bool(aims and _WRITES.search(tool)),
        )


def kind_of_owners_text(text: str) -> Kind:
    """A slash command is no owner turn, unless it carries a prompt: "/remember I like tea"."""
    if not (command := _COMMAND.fullmatch(text)):
        return Kind.OWNER
    name, arguments = command[1].lower(), (command[2] or "").split(maxsplit=2)
    if name in _RESETS:
        return Kind.RESET
    return Kind.AUTOMATION if name in _NEVER_PROMPTS or len(arguments) < 2 else Kind.OWNER


def _without_langchain_wrapper(record: dict[str, Any]) -> dict[str, Any]:
    """`messages_to_dict` puts a message under `data`, and `dumpd` under `kwargs`."""
    message = record.get("kwargs" if "lc" in record else "data")
    if not (isinstance(message, dict) and "content" in message) or "text" in parts_of(record, ()):
        return record
    if "lc" in record:
        path = record.get("id")
        record = {"type": path[-1]} if isinstance(path, list) and path else {}
    return record | {key: value for key, value in message.items() if value is not None}


def _is_recent_time(value: object) -> bool:
    try:
        return 1.4e9 < parse_time(value, None) < 2.5e9
    except ValueError:
        return False


def _is_set(value: object) -> bool:
    """A table spells "no" as text."""
    return bool(value) and not (isinstance(value, str) and value.lower() in _NOT_SET)


def _blocks(content: object, type_: str) -> list[dict[str, Any]]:
    parts = content if isinstance(content, list) else []
    return [part for part in parts if isinstance(part, dict) and part.get("type") == type_]


def _result(event: Event, block: dict[str, Any]) -> Event:
    return replace(
        event,
        kind=Kind.TOOL_RESULT,
        text=text_of(block.get("content")),
        id=event.id and f"{event.id}/{_label(block.get('tool_use_id'))}",
        failed=bool(block.get("is_error")),
    )


def _label(value: object) -> str:
    if isinstance(value, dict):
        value = value.get("id")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if isinstance(value, str | int | float) else ""


def _number(value: object) -> float | None:
    if not isinstance(value, str | int | float):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if 0 <= number < math.inf else None


def _turn(value: object) -> int | None:
    number = _number(value)
    return (
        int(number) if number is not None and number.is_integer() and number <= MAX_TURN else None
    )


def _score(value: object) -> float | None:
    if not isinstance(value, str):
        return _number(value)
    text = unicodedata.normalize("NFKC", value).strip().lower()
    if text.endswith("%"):
        return None if (percent := _score(text.rstrip("%"))) is None else percent / 100
    if re.fullmatch(r"0,\d+|\d+,\d\d?", text):  # a decimal comma, where it can be nothing else
        text = text.replace(",", ".")
    return _VERDICTS.get(text, _number(text))
