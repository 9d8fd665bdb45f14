"""Sends a turn into a live Hermes conversation through the gateway's API server."""

import json
import sqlite3
import time

from adapters.addresses import origin
from adapters.hermes.chats import live_session
from adapters.hermes.install import BUSY, ApiAccess, HermesInstall
from adapters.hermes.rows import open_database
from adapters.local.install import section
from adapters.protocols import SourceError
from triggers.domain.delivery import Answer, Message, Receipt
from triggers.domain.events import marker
from triggers.domain.readings import Hold, HoldCause
from triggers.domain.settings import MINUTE

_HEALTH_TIMEOUT = 30.0
_TERMINAL_PATIENCE = 10 * MINUTE
_GONE = "the owner's conversation is no longer in Hermes's database"


class ApiChannel:
    def __init__(self, install: HermesInstall, url: str | None, token: str | None) -> None:
        self._install = install
        self._url = url
        self._token = token

    def send(self, message: Message) -> Receipt:
        from adapters.http import post_turn

        try:
            api = self._api()
            # Hermes has no turn lock: it would merge our text with the owner's.
            hold = self._install.standing_hold(self._install.config())
            hold = hold or (BUSY if _is_busy(api) else None)
            with open_database(self._install.database) as database:
                session = live_session(database, message.session)
                if session is None:
                    hold = Hold(HoldCause.NO_CONVERSATION, _GONE, session=message.session)
                elif _holds_nudge(database, message, session):
                    return Receipt(Answer.ACCEPTED, "an earlier attempt reached the conversation")
                elif _open_in_terminal(database, session):
                    hold = hold or BUSY
        except SourceError as error:
            return Receipt(Answer.REFUSED, str(error))
        if hold:
            return Receipt.held(hold)
        body = {"model": "hermes-agent", "messages": [{"role": "user", "content": message.text}]}
        headers = {
            "authorization": f"Bearer {api.key}",
            "x-hermes-session-id": str(session),
            "idempotency-key": message.id,
        }
        return post_turn(f"{api.url}/v1/chat/completions", json.dumps(body).encode(), headers)

    def obstacle(self, session: str) -> str | None:
        try:
            _is_busy(self._api())
            with open_database(self._install.database) as database:
                return _GONE if session and live_session(database, session) is None else None
        except SourceError as error:
            return str(error)

    def _api(self) -> ApiAccess:
        written = ApiAccess("", "") if self._url and self._token else self._install.api()
        url = (self._url or written.url).rstrip("/").removesuffix("/v1")
        if not (key := self._token or written.key):
            raise SourceError(
                f"{self._install.folder / '.env'}: has no API_SERVER_KEY, so Hermes's API server "
                "is off; add one and restart the gateway, or give the channel a `token`"
            )
        return ApiAccess(url, key)


def _is_busy(api: ApiAccess) -> bool:
    """Raises SourceError where the server cannot be asked."""
    import httpx

    from adapters.http import client

    try:
        place = origin(api.url)
        with client(api.url, _HEALTH_TIMEOUT, {"authorization": f"Bearer {api.key}"}) as http:
            response = http.get(f"{api.url}/health/detailed")
    except (httpx.InvalidURL, httpx.LocalProtocolError, ValueError):
        raise SourceError("the address or the key of Hermes's API server is not valid") from None
    except httpx.HTTPError as error:
        cause = type(error).__name__
        raise SourceError(f"cannot reach {place} ({cause}); is the gateway running?") from None
    if response.status_code in (401, 403):
        raise SourceError(f"{place} refused the API_SERVER_KEY (HTTP {response.status_code})")
    try:
        health = section(response.json())
    except ValueError:
        health = {}
    if "gateway_busy" not in health:
        raise SourceError(f"{place} did not answer as Hermes does (HTTP {response.status_code})")
    api_runs = section(health, "readiness", "checks", "background_queues").get("active_api_runs")
    return bool(health["gateway_busy"] or api_runs or health.get("gateway_state") == "draining")


def _holds_nudge(database: sqlite3.Connection, message: Message, live: str) -> bool:
    """A run that fails is answered with HTTP 502, although its turn was stored."""
    found = database.execute(
        "SELECT 1 FROM messages WHERE session_id IN (?, ?) AND role = 'user' AND instr(content, ?)",
        (message.session, live, marker(message.id)),
    )
    return found.fetchone() is not None


def _open_in_terminal(database: sqlite3.Connection, session: str) -> bool:
    """The gateway knows nothing of a turn that runs in another process."""
    found = database.execute(
        "SELECT role != 'assistant' OR tool_calls IS NOT NULL, timestamp"
        " FROM messages JOIN sessions ON sessions.id = session_id"
        " WHERE session_id = ? AND session_key IS NULL AND source != 'api_server'"
        " AND ended_at IS NULL AND role != 'session_meta' ORDER BY messages.id DESC LIMIT 1",
        (session,),
    ).fetchone()
    return bool(found and found[0] and time.time() - found[1] < _TERMINAL_PATIENCE)
