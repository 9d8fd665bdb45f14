"""Routes that take events, beliefs and scores from an agent or an evaluator."""

import io
import json
from collections.abc import Collection, Iterator
from hashlib import blake2b
from itertools import islice
from typing import Any

import msgspec
from fastapi import APIRouter, HTTPException, Response

from adapters.formats.beliefs.documents import parse_entries
from adapters.formats.beliefs.structured import well_formed
from adapters.formats.logs.events import EventParser
from adapters.formats.logs.records import decode_line
from adapters.formats.logs.times import parse_time
from adapters.formats.text import decode
from adapters.protocols import SourceError
from adapters.push import PushSource
from triggers.beliefs.tracking import ChangeKind
from triggers.domain.beliefs import BeliefFile
from triggers.domain.events import Event, Kind
from triggers.domain.readings import Reading
from watcher.daemon.core import Daemon
from watcher.engine.runner import Runner
from watcher.web.body import MAX_BYTES, MAX_VALUES, RawBody, parsed, too_large
from watcher.web.common import TheDaemon, TheRunner, as_json

router = APIRouter()

MAX_RECORDS = 20_000
MAX_OWNERS = 1_000  # each has a state of its own
_ERRORS_SHOWN = 20


class BeliefsRequest(msgspec.Struct, forbid_unknown_fields=True):
    beliefs: str | dict[str, Any] | list[Any]  # text is read as Markdown
    owner: str = ""
    changed_at: str | float | None = None  # counts only the first time


@router.post("/agents/{agent:path}/events")
def push_events(daemon: TheDaemon, runner: TheRunner, body: RawBody) -> Response:
    """For `adapter: push`: one object, a list, or JSON Lines. An event counts once."""
    _must_push(runner)
    return _take(daemon, runner, _records(body, "events"), scores_only=False)


@router.post("/agents/{agent:path}/scores")
def push_scores(daemon: TheDaemon, runner: TheRunner, body: RawBody) -> Response:
    """Scores of replies, for any agent."""
    runner.poll()  # the reply that is scored may have been logged only just now
    stamp = {"ts": runner.clock()}
    records = [stamp | r if isinstance(r, dict) else r for r in _records(body, "scores")]
    return _take(daemon, runner, records, scores_only=True)


@router.put("/agents/{agent:path}/beliefs")
def push_beliefs(runner: TheRunner, body: RawBody) -> Response:
    """For `adapter: push`: the whole beliefs, as Markdown text or any JSON."""
    _must_push(runner)
    pushed, zone = parsed(body, BeliefsRequest), runner.config.settings.zone
    name, text = "beliefs.md", pushed.beliefs
    try:
        if not isinstance(text, str):
            name, text = "beliefs.json", _as_text(text)
        at = runner.clock() if pushed.changed_at is None else parse_time(pushed.changed_at, zone)
        file = BeliefFile(name, parse_entries(text, name), at, text, dated_by="pushed")
    except (SourceError, ValueError, RecursionError) as error:
        raise HTTPException(422, str(error)) from None
    effects = runner.push(Reading(b"", beliefs={pushed.owner: (file,)}))
    kinds = (c.kind for _, c in effects.versions if c.diff or c.kind is ChangeKind.FIRST)
    return as_json({"change": next(kinds, None)})


def _must_push(runner: Runner) -> None:
    if not isinstance(runner.config.source, PushSource):
        raise HTTPException(409, "this agent is read from its own sources; use `adapter: push`")


def _as_text(beliefs: object) -> str:
    """Indenting makes deeply nested JSON hundreds of times larger."""
    text = io.StringIO()
    for piece in json.JSONEncoder(indent=1, ensure_ascii=False).iterencode(beliefs):
        text.write(piece)
        if text.tell() > MAX_BYTES:
            raise too_large(f"the beliefs, once indented, are larger than {MAX_BYTES >> 20} MiB")
    return text.getvalue()


def _records(body: bytes, key: str) -> list[Any]:
    """One object, a list, a list under `key`, or JSON Lines. A bad line is None."""
    try:
        body = decode(body, "the body").encode()  # as text, it can be four times as large
    except SourceError as error:
        raise HTTPException(422, str(error)) from None
    if body.count(b"\n") > MAX_VALUES:
        raise too_large(f"the body holds more than {MAX_VALUES:,} lines")
    try:
        whole = json.loads(well_formed(json.dumps(json.loads(body), ensure_ascii=False)))
    except (ValueError, RecursionError):
        whole = list(islice(_parse_lines(body), MAX_RECORDS + 1))
    whole = whole.get(key, whole) if isinstance(whole, dict) else whole
    records = whole if isinstance(whole, list) else [whole]
    if len(records) > MAX_RECORDS:
        raise too_large(f"the push holds more than {MAX_RECORDS:,} records")
    return records


def _parse_lines(body: bytes) -> Iterator[Any]:
    for line in io.BytesIO(body):
        found, problem = decode_line(line)
        yield from found
        if problem:
            yield None


def _take(daemon: Daemon, runner: Runner, records: list[Any], scores_only: bool) -> Response:
    parser = EventParser(None, runner.config.settings.zone)
    by_key: dict[str, list[Event]] = {}
    errors = []
    for index, record in enumerate(records):
        try:
            if not isinstance(record, dict):
                raise ValueError("not a JSON object")
            events = parser.parse(record)
            if scores_only and [event.kind for event in events] != [Kind.SCORE]:
                raise ValueError("a score needs `score`, and takes no `role` or `text`")
        except ValueError as error:
            errors.append({"index": index, "error": str(error)})
        else:
            by_key.setdefault(_key(record, events), events)
    if len({event.owner for events in by_key.values() for event in events}) > MAX_OWNERS:
        raise too_large(f"the push names more than {MAX_OWNERS:,} owners")
    new: list[str] = []

    def unseen() -> tuple[Reading, Collection[str]]:
        known = daemon.store.already_pushed(runner.id, list(by_key))
        new[:] = [key for key in by_key if key not in known]
        events = [event for key in new for event in by_key[key]]
        example = f"pushed record {errors[0]['index']}: {errors[0]['error']}" if errors else ""
        reading = Reading(b"", events, skipped=len(errors), skipped_example=example)
        return reading, new

    runner.push(unseen, arrived_at=runner.clock())
    counts = {"accepted": len(new), "duplicates": len(records) - len(errors) - len(new)}
    answer = {**counts, "rejected": len(errors), "errors": errors[:_ERRORS_SHOWN]}
    return as_json(answer, 422 if errors and not by_key else 200)


def _key(record: dict[str, Any], events: list[Event]) -> str:
    """Ids need be unique only within a conversation. With none, the whole record serves."""
    first = next((event for event in events if event.id), None)
    name = [first.owner, first.session, first.kind, first.id] if first else record
    return blake2b(json.dumps(name, sort_keys=True).encode(), digest_size=12).hexdigest()
