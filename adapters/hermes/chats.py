"""Looks up a Hermes session's speaker, its model, and the session that followed it."""

import json
import sqlite3
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from adapters.hermes.install import HermesInstall
from adapters.local.install import section
from adapters.local.owners import Access, Speaker

_LOCAL = ("acp", "cli", "desktop", "local", "tui")
_UNATTENDED = ("cron", "homeassistant", "kanban", "msgraph_webhook", "subagent", "tool", "webhook")
_USAGE_LAG = 60.0  # a reply is stored a moment after its usage


class Chat(NamedTuple):
    speaker: Speaker | None  # None where no person takes part
    parent: str | None = None
    started_at: float = 0.0
    is_stored: bool = True


class Chats:
    def __init__(self, database: sqlite3.Connection, install: HermesInstall) -> None:
        self._database = database
        self._sole_sender = cache(install.sole_sender)
        self.get = cache(self._chat)
        self._usage = cache(self._read_usage)

    def speakers(self) -> Iterator[Speaker]:
        for (session,) in self._database.execute(
            "SELECT max(id) FROM sessions GROUP BY source, user_id, chat_id, chat_type"
        ).fetchall():
            if speaker := self.get(session).speaker:
                yield speaker

    def model(self, session: str, at: float) -> str:
        latest, usage = self._usage(session)
        return next((name for name, start, end in usage if start <= at <= end + _USAGE_LAG), latest)

    def _chat(self, session: str) -> Chat:
        found = self._database.execute(
            "SELECT s.source, coalesce(s.user_id, p.user_id), coalesce(s.chat_id, p.chat_id),"
            " coalesce(s.chat_type, p.chat_type), coalesce(s.session_key, p.session_key),"
            " s.parent_session_id, coalesce(s.started_at, 0)"
            " FROM sessions s LEFT JOIN sessions p ON p.id = s.parent_session_id WHERE s.id = ?",
            (session,),
        ).fetchone()
        if found is None:
            return Chat(None, is_stored=False)
        source, user, chat, kind, key, parent, started_at = found
        if source in _UNATTENDED or session.startswith("cron_"):
            return Chat(None, parent, started_at)
        if source in _LOCAL:
            return Chat(Speaker(f"{source}:{session}", Access.LOCAL), parent, started_at)
        if source == "api_server":  # a chat front end may serve many people under its one key
            return Chat(Speaker(f"{source}:{session}", Access.ROOM), parent, started_at)
        if user and user == self._sole_sender(source):
            speaker = Speaker(f"{source}:{user}", Access.PERSON)
        elif kind in ("dm", None) and (user or chat):
            speaker = Speaker(f"{source}:{user or chat}", Access.PERSON)
        else:  # a key is agent:PROFILE:PLATFORM:...
            speaker = Speaker(key.split(":", 2)[-1] if key else f"{source}:{session}", Access.ROOM)
        return Chat(speaker, parent, started_at)

    def _read_usage(self, session: str) -> tuple[str, list[tuple[str, float, float]]]:
        query = "SELECT coalesce(max(model), '') FROM sessions WHERE id = ?"
        (latest,) = self._database.execute(query, (session,)).fetchone()
        usage = self._database.execute(
            "SELECT model, first_seen, last_seen FROM session_model_usage"
            " WHERE session_id = ? AND task = '' AND last_seen >= first_seen"
            " ORDER BY first_seen DESC",
            (session,),
        ).fetchall()
        return latest, usage


def live_session(database: sqlite3.Connection, session: str) -> str | None:
    """Where that chat has gone since, by /new or /branch. An unknown id would start a new one."""
    found = database.execute(
        "SELECT entry_json FROM sessions LEFT JOIN gateway_routing USING (session_key)"
        " WHERE id = ? ORDER BY updated_at DESC",
        (session,),
    ).fetchone()
    if found is None:
        return None
    try:
        live = section(json.loads(found[0] or "{}")).get("session_id", session)
    except ValueError:
        return None
    return session if live == session else _if_stored(database, str(live))


def _if_stored(database: sqlite3.Connection, session: str) -> str | None:
    found = database.execute("SELECT 1 FROM sessions WHERE id = ?", (session,)).fetchone()
    return session if found else None
