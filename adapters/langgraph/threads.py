"""Reads a thread's new messages, and dates each by the first checkpoint that holds it."""

from typing import NamedTuple
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from adapters.formats.logs.key_ring import short_key
from adapters.formats.text import MIB
from adapters.langgraph.api import Checkpoint, ServerClient, Thread, seconds
from adapters.langgraph.messages import Message, MessageParser
from triggers.domain.events import INCOMING, Event, Kind

_FIRST_LIMIT = 8
_MAX_LIMIT = 1000  # the server's own
HISTORY_BYTES = 32 * MIB  # each checkpoint repeats the whole conversation


class ThreadProgress(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """How far one thread was read."""

    updated_at: float = 0.0
    status: str = ""
    read_to: float = 0.0  # the time of a checkpoint
    last_message: bytes = b""
    understood: bool | None = None  # None while the thread has no state


class ThreadUpdate(NamedTuple):
    mark: ThreadProgress
    events: list[Event]
    skipped: int


class _State(NamedTuple):
    at: float
    messages: dict[bytes, Message] | None  # None where the state has no list of them
    is_empty: bool


def read_thread(
    api: ServerClient,
    thread: Thread,
    mark: ThreadProgress | None,
    horizon: float,
    key: str,
    reader: MessageParser,
) -> ThreadUpdate:
    """`horizon` is the time up to which a thread with no mark may have been read before."""
    created_at, updated_at = seconds(thread.created_at), seconds(thread.updated_at)
    was_forgotten = mark is None and horizon > created_at
    # A copy of a thread has checkpoints from before its own creation, and they are not news.
    mark = mark or ThreadProgress(read_to=max(created_at, horizon))
    states, is_whole = _history(api, thread.thread_id, mark.read_to, key)
    old = [state for state in states if state.at <= mark.read_to]
    new = states[len(old) :]
    known = {name for state in old for name in state.messages or ()}
    if new and not old:  # the server has pruned the checkpoints, or there are too many to fetch
        names = list(new[0].messages or ())
        if mark.last_message in names:
            known = set(names[: names.index(mark.last_message) + 1])
        elif was_forgotten:
            known = set(names)
        if not is_whole:  # of unknown age; too early a date cannot make beliefs look stale
            new[0] = new[0]._replace(at=mark.read_to)
    events, skipped = [], 0
    had_messages = bool(old and old[-1].messages)
    for state in new:
        if had_messages and state.messages == {}:
            events.append(Event(state.at, Kind.RESET))
        had_messages = bool(state.messages)
        for name, message in (state.messages or {}).items():
            if name not in known:
                known.add(name)
                found = reader.events(message, state.at)
                events += found or ()
                skipped += found is None
    if thread.status == "error" and (new or mark.status not in ("error", "")):
        events.append(Event(updated_at, Kind.REPLY, failed=True))
    if not states:
        progress = replace(mark, updated_at=updated_at, status=thread.status)
        has_run = thread.status == "idle" and "assistant_id" in (thread.metadata or {})
        if has_run and updated_at > created_at and mark.understood is None:
            progress = replace(progress, understood=False)
        return ThreadUpdate(progress, events, 0)
    last = states[-1]
    understood = None if last.is_empty else _is_understood(last, reader)
    last_message = next(reversed(last.messages or {}), b"")
    read_to = max(mark.read_to, last.at)
    return ThreadUpdate(
        ThreadProgress(updated_at, thread.status, read_to, last_message, understood),
        events,
        skipped,
    )


def _is_understood(state: _State, reader: MessageParser) -> bool:
    """Unknown messages do no harm, as long as the turns that the agent answers are known."""
    parsed = [reader.events(message, 0) for message in (state.messages or {}).values()]
    has_turns = any(event.kind in INCOMING for events in parsed for event in events or ())
    return has_turns or (bool(parsed) and None not in parsed)


def _history(
    api: ServerClient, thread_id: str, since: float, key: str
) -> tuple[list[_State], bool]:
    """The states back to `since`, oldest first, and whether none in between is left out.

    Asks for more and more, since paging with `before` fails on the development server.
    """
    limit = _FIRST_LIMIT
    while True:
        path = f"/threads/{quote(thread_id, safe='')}/history"
        checkpoints = api.ask(path, list[Checkpoint], {"limit": limit})
        dated = [(seconds(c.created_at), c.values) for c in reversed(checkpoints) if c.created_at]
        is_whole = len(checkpoints) < limit or any(at <= since for at, _ in dated)
        wider = min(limit * 8, _MAX_LIMIT, limit * HISTORY_BYTES // max(1, api.last_size))
        if is_whole or wider < limit * 1.5:
            dated.sort(key=lambda pair: pair[0])
            return [_state(at, values, key) for at, values in dated], is_whole
        limit = wider


def _state(at: float, values: object, key: str) -> _State:
    listed = values.get(key) if isinstance(values, dict) else values
    if not isinstance(listed, list):
        return _State(at, None, not values)
    messages = {}
    for index, item in enumerate(listed):
        message = item if isinstance(item, dict) else {}
        name = str(message.get("id") or (index, message.get("content")))
        messages[short_key(name)] = message
    return _State(at, messages, not listed)
