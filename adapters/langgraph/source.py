"""The settings of an agent on a LangGraph Agent Server, its discovery and its reader."""

import os
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, NoReturn

import msgspec

from adapters.addresses import check_url
from adapters.langgraph.api import ServerClient, StatusError, Thread, connect, hold_for, seconds
from adapters.langgraph.messages import MessageParser
from adapters.langgraph.store import OWNER, StoreBeliefs
from adapters.langgraph.threads import ThreadProgress, read_thread
from adapters.protocols import Context, Found, Source, SourceError
from triggers.domain.readings import Caution, Reading
from triggers.domain.settings import about

MAX_THREADS = 2000  # the most recently used; an older one is picked up again when it is used
PAGE = 500
THREADS_PER_BATCH = 100
_DEFAULT_URL = "http://127.0.0.1:2024"
_LISTED = ["thread_id", "created_at", "updated_at", "status", "metadata"]


class LangGraphSource(Source, frozen=True, kw_only=True):
    url: Annotated[str, about("The Agent Server.")] = _DEFAULT_URL
    headers: Annotated[dict[str, str], about("Sent with each request, such as x-api-key.")] = (
        msgspec.field(default_factory=dict)
    )
    namespace: Annotated[
        tuple[str, ...], about("How the beliefs' namespaces begin. One part may be {owner}.")
    ] = ()
    key: Annotated[str, about("Only the items with this key; by default all.")] = ""
    owner_key: Annotated[
        str, about('The thread metadata that names the owner; "" if all are one person\'s.')
    ] = "user_id"
    threads: Annotated[dict[str, str], about("Only the threads with this metadata.")] = (
        msgspec.field(default_factory=dict)
    )
    messages_key: Annotated[str, about("The key of the graph's state that holds them.")] = (
        "messages"
    )
    memory_tools: Annotated[
        tuple[str, ...], about("The tools that write beliefs; by default told from their names.")
    ] = ()
    automation: Annotated[
        tuple[str, ...], about("The `name` of each human message that no person typed.")
    ] = ()

    def __post_init__(self) -> None:
        check_url(self.url)
        if [part for part in self.namespace if OWNER in part] not in ([], [OWNER]):
            raise ValueError(
                f"{OWNER} must be one whole part of namespace, as in [facts, '{OWNER}']"
            )
        if OWNER in self.namespace and not self.owner_key:
            raise ValueError(f"a namespace with {OWNER} needs an owner_key")
        if not all(map(str.isascii, (*self.headers, *self.headers.values()))):
            raise ValueError("headers must be ASCII")

    def open(self, context: Context) -> "LangGraphReader":
        return LangGraphReader(self)

    @classmethod
    def discover(cls, home: Path, env: Mapping[str, str]) -> Sequence[Found]:
        """A server leaves no address on disk: takes the environment's, or `langgraph dev`'s."""
        url = env.get("LANGGRAPH_API_URL") or env.get("LANGGRAPH_URL") or ""
        if not url.startswith(("http://", "https://")) or "@" in url:
            folders = (home, Path(env.get("PWD") or home))
            if not any(os.path.isdir(folder / ".langgraph_api") for folder in folders):
                return []
            url = _DEFAULT_URL
        steps = (
            f"Set `namespace` to where the graph stores beliefs, such as [memories, '{OWNER}'].",
            'Set `owner_key` to the thread metadata that names the user, or to "" if every thread '
            "is one person's. A thread that names nobody is not nudged until then.",
            "If the server needs a key, add `headers: {x-api-key: '${LANGSMITH_API_KEY}'}`.",
        )
        return [Found("langgraph", {"url": url}, {"type": "langgraph"}, steps)]

    def scratch(self, context: Context) -> NoReturn:
        raise SourceError(
            "LangGraph offers no safe copy: a copied thread shares the store, so a probe could "
            "write the real beliefs"
        )


class _Cursor(msgspec.Struct):
    marks: dict[str, ThreadProgress] = {}
    horizon: float = 0.0  # how far any thread that was forgotten had been read


class LangGraphReader:
    def __init__(self, source: LangGraphSource) -> None:
        self._source = source
        self._store = StoreBeliefs(source.namespace, source.key)
        self._messages = MessageParser(source.memory_tools, source.automation)

    def stamp(self) -> Hashable:
        return None

    def read(self, cursor: bytes | None) -> Reading:
        state = msgspec.msgpack.decode(cursor, type=_Cursor) if cursor else _Cursor()
        reading = Reading(b"")
        with connect(self._source.url, self._source.headers) as api:
            threads = self._owned(self._threads(api), reading)
            self._read_changed(api, threads, state, reading)
            self._judge(api, threads, state, reading)
            try:
                owners = {thread.owner(self._source.owner_key) for thread in threads}
                reading.beliefs = self._store.beliefs(api, sorted(owners))
            except SourceError as error:
                reading.blind += (str(error),)
            has_beliefs = any((reading.beliefs or {}).values())
            if has_beliefs and not threads and self._source.threads:
                others = api.ask("/threads/search", list[Thread], {"limit": 1, "select": _LISTED})
                text = f"{api.place}: has beliefs and threads, but no thread matches `threads`"
                reading.blind += (text,) if others else ()
        if threads and reading.beliefs is not None and not has_beliefs:
            text = (
                "The store has no item under `namespace` and `key`; check them against the graph."
            )
            reading.cautions += (Caution("no_beliefs", text),)
        if not reading.more:
            _forget(state, threads)
        # Failed threads linger on any server. `send` holds if a nudge is ever due for one.
        holds = (hold_for(t.status, t.thread_id) for t in threads if t.status != "error")
        reading.holds = tuple(filter(None, holds))
        reading.cursor = msgspec.msgpack.encode(state)
        return reading

    def instead_of_writing(self) -> str:
        return (
            "These beliefs are items in the server's store, not files. Put the version back with "
            "PUT /store/items, or ask the agent to make the change."
        )

    def _threads(self, api: ServerClient) -> list[Thread]:
        """Without their messages, least recently used first."""
        search = {"sort_by": "updated_at", "sort_order": "desc", "select": _LISTED, "limit": PAGE}
        threads: dict[str, Thread] = {}
        for offset in range(0, MAX_THREADS, PAGE):
            body = {**search, "metadata": self._source.threads, "offset": offset}
            page = api.ask("/threads/search", list[Thread], body)
            threads |= {thread.thread_id: thread for thread in page}
            if len(page) < PAGE:
                break
        return list(threads.values())[::-1]

    def _owned(self, threads: list[Thread], reading: Reading) -> list[Thread]:
        """Where beliefs are kept per owner, a thread that names none belongs to no beliefs."""
        if OWNER not in self._source.namespace:
            return threads
        owned = [thread for thread in threads if thread.owner(self._source.owner_key)]
        if left_out := len(threads) - len(owned):
            text = (
                f"{left_out} of {len(threads)} threads have no `{self._source.owner_key}` in their "
                "metadata and are not read; check `owner_key`"
            )
            if owned:
                reading.cautions += (Caution("no_owner", text),)
            else:
                reading.blind += (text,)
        return owned

    def _read_changed(
        self, api: ServerClient, threads: list[Thread], state: _Cursor, reading: Reading
    ) -> None:
        done, failures = 0, []
        for thread in threads:
            mark = state.marks.get(thread.thread_id)
            if mark and (mark.updated_at, mark.status) == (
                seconds(thread.updated_at),
                thread.status,
            ):
                continue
            if done == THREADS_PER_BATCH:
                reading.more = True
                break
            try:
                state.marks[thread.thread_id], events, skipped = read_thread(
                    api, thread, mark, state.horizon, self._source.messages_key, self._messages
                )
            except StatusError as error:  # such as a thread of a graph that is no longer served
                failures.append(str(error))
                continue
            done += 1
            for event in events:
                event.session, event.owner = thread.thread_id, thread.owner(self._source.owner_key)
            reading.events += events
            if skipped:
                reading.skipped += skipped
                reading.skipped_example = f"thread {thread.thread_id}: a message has no known role"
        if failures and len(failures) == len(threads):
            reading.blind += (failures[-1],)
        elif failures:
            text = f"{len(failures)} threads cannot be read; {failures[-1]}"
            reading.cautions += (Caution("unread_threads", text),)

    def _judge(
        self, api: ServerClient, threads: list[Thread], state: _Cursor, reading: Reading
    ) -> None:
        """A server may run other graphs too, so one thread without messages is no fault."""
        marks = [state.marks.get(thread.thread_id, ThreadProgress()) for thread in threads]
        verdicts = [mark.understood for mark in marks if mark.understood is not None][-10:]
        if verdicts and not any(verdicts) and not reading.more:
            reading.blind += (
                f"{api.place}: the newest threads of {api.version()} have no messages that are "
                f"understood under `{self._source.messages_key}`; check `messages_key`",
            )


def _forget(state: _Cursor, threads: list[Thread]) -> None:
    unlisted = state.marks.keys() - {thread.thread_id for thread in threads}
    excess = max(0, len(state.marks) - MAX_THREADS)
    for thread_id in sorted(unlisted, key=lambda key: (state.marks[key].read_to, key))[:excess]:
        state.horizon = max(state.horizon, state.marks.pop(thread_id).read_to)
