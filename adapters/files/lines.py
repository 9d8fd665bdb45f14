"""Parses a batch of log lines into events.

Plain turns, nearly all of a log, take a typed fast path. It is built from the keys of the records
that the general parser has read, and gives the same events.
"""

from datetime import datetime
from functools import lru_cache
from typing import Annotated, Any, Literal

import msgspec

from adapters.formats.json_text import MAX_VALUES
from adapters.formats.logs.events import MAX_TURN, EventParser
from adapters.formats.logs.fields import Named, locate
from adapters.formats.logs.records import decode_line
from adapters.formats.logs.tail import Batch
from adapters.formats.logs.times import EARLIEST, LATEST, parse_time
from triggers.domain.events import Event, Kind


class _TextPart(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    type: Literal["text", "input_text", "output_text"]
    text: str


_UNUSED = ("tool", "prompt", "reply")  # by a plain turn
_MAX_KEYS = 64
_MAX_REBUILDS = 16  # in one batch; each builds a class
_PLAIN_PARTS: dict[str, tuple[Any, ...]] = {
    "ts": (str | float,),
    "role": (str,),
    "text": (str | list[_TextPart],),
    "session": (str | int, ""),
    "owner": (str | int, ""),
    "id": (str | int, ""),
    "turn": (Annotated[int, msgspec.Meta(ge=0, le=MAX_TURN)] | None, None),
    "scenario": (str, ""),
    "score": (Annotated[float, msgspec.Meta(ge=0)] | None, None),
    "model": (str, ""),
}


class Parsed(msgspec.Struct):
    events: list[Event] = []
    skipped: int = 0
    example: str = ""  # the place and cause of the last line that was skipped
    understood: bool = False  # any record was
    unknown_run: int = 0  # lines skipped since the last record that was understood


def parse_batch(batch: Batch, parser: EventParser) -> Parsed:
    return _BatchParser(batch, parser).parse()


class _BatchParser:
    def __init__(self, batch: Batch, parser: EventParser) -> None:
        self._batch = batch
        self._parser = parser
        self._parsed = Parsed()
        self._keys: dict[str, None] = {}
        self._kinds: dict[str, Kind] = {}
        self._decode = _decoder((), ()).decode
        self._rebuilds = 0
        self._events_at_last_skip = 0

    def parse(self) -> Parsed:
        parsed, kinds, zone = self._parsed, self._kinds, self._parser.zone
        decode, append, from_iso = self._decode, parsed.events.append, datetime.fromisoformat
        reply = Kind.REPLY
        for number, line in enumerate(self._batch.lines, self._batch.first_line):
            try:
                if len(line) > MAX_VALUES:  # it may hold too many
                    raise ValueError
                turn = decode(line)
                kind, at, text = kinds[turn.role], turn.ts, turn.text
                if type(text) is list:
                    text = "\n".join([part.text for part in text if part.text])
                if type(at) is str:
                    if at[4] == "-" and ((moment := from_iso(at)).tzinfo or not zone):
                        at = moment.timestamp()
                        if not EARLIEST <= at < LATEST:
                            raise ValueError
                    else:
                        at = parse_time(at, zone)
                elif not EARLIEST <= at < LATEST:
                    at = parse_time(at, zone)
                # What sorts before "0" may be a slash command, or spaces before one.
                if kind is not reply and (
                    (not "0" <= text < "\x7f" and text.lstrip()[:1] == "/")
                    or ("[" in text and "[beliefwatch" in text)
                ):
                    raise ValueError
            except (ValueError, LookupError, RecursionError, OverflowError, OSError):
                self._parse_in_general(line, number)
                decode = self._decode
                continue
            append(
                Event(
                    at,
                    kind,
                    text,
                    f"{turn.session}",
                    f"{turn.owner}",
                    f"{turn.id}",
                    turn.turn,
                    turn.scenario,
                    turn.score,
                    turn.model if kind is reply else "",
                )
            )
        for problem in self._batch.problems():
            self._skip(problem)
        if len(parsed.events) > self._events_at_last_skip:
            parsed.understood, parsed.unknown_run = True, 0
        return parsed

    def _parse_in_general(self, line: bytes, number: int) -> None:
        records, problem = decode_line(line)
        if problem:
            self._skip(f"{self._batch.place(number)}: {problem}")
        for record in records:
            try:
                self._parsed.events += self._parser.parse(record)
            except ValueError as error:
                self._skip(f"{self._batch.place(number)}: {error}")
            else:
                self._learn(record)

    def _skip(self, problem: str) -> None:
        parsed = self._parsed
        if len(parsed.events) > self._events_at_last_skip:
            parsed.understood, parsed.unknown_run = True, 0
        self._events_at_last_skip = len(parsed.events)
        parsed.skipped += 1
        parsed.unknown_run += 1
        parsed.example = problem

    def _learn(self, record: dict[str, Any]) -> None:
        if len(self._batch.lines) < 50 or self._rebuilds >= _MAX_REBUILDS:
            return
        if not self._keys.keys() >= record.keys() and len(self._keys) + len(record) <= _MAX_KEYS:
            self._keys |= dict.fromkeys(record)
            self._rebuilds += 1
            self._decode = _decoder(tuple(self._keys), self._parser.named).decode
        for key in locate(tuple(self._keys), self._parser.named).get("role", ())[:1]:
            role = record.get(key)
            kind = self._parser.kind_of(role)
            if isinstance(role, str) and kind in (Kind.OWNER, Kind.REPLY):
                self._kinds[role] = kind


@lru_cache(maxsize=64)
def _decoder(keys: tuple[str, ...], named: Named) -> "msgspec.json.Decoder[Any]":
    """Refuses any record that has other keys, or says more than a plain turn does."""
    located = locate(keys, named)
    chosen = {part: located[part][0] for part in _PLAIN_PARTS if part in located}
    fields: list[Any] = [(part, *declared) for part, declared in _PLAIN_PARTS.items()]
    names = {part: chosen.get(part, f"(no {part})") for part in _PLAIN_PARTS}
    # A lesser spelling of a required part is never looked at.
    unused = {key for part in ("ts", "role", "text") for key in located.get(part, ())[1:]}
    telling = {key for part, found in located.items() if part not in _UNUSED for key in found}
    telling -= unused
    telling |= {path.partition(".")[0] for _, path in named}
    for number, key in enumerate(key for key in keys if key not in chosen.values()):
        declared = (None, None) if key in telling else (msgspec.Raw, msgspec.Raw())
        fields.append((f"other_{number}", *declared))
        names[f"other_{number}"] = key
    try:
        turn = msgspec.defstruct("Turn", fields, rename=names, forbid_unknown_fields=True, gc=False)
    except ValueError:  # a key that msgspec cannot name, or one that serves two parts
        return _decoder((), ())
    return msgspec.json.Decoder(turn)
