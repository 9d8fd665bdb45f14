"""The part of the Agent Server's HTTP API that is used."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from adapters.addresses import origin
from adapters.protocols import SourceError
from triggers.domain.readings import Hold, HoldCause

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")
_TIMEOUT = 60.0
_HOLDS = {
    "busy": (HoldCause.BUSY, "a run is under way"),
    "interrupted": (HoldCause.APPROVAL, "the thread is interrupted; a run would void its approval"),
    "error": (HoldCause.WOULD_HARM, "the thread's last run failed; a new one would end its retry"),
}


class Thread(msgspec.Struct):
    thread_id: str
    created_at: datetime
    updated_at: datetime
    status: str
    metadata: dict[str, Any] | None = None

    def owner(self, key: str) -> str:
        owner = (self.metadata or {}).get(key)
        return str(owner) if key and isinstance(owner, str | int) else ""


class Checkpoint(msgspec.Struct):
    values: Any
    created_at: datetime | None = None
    next: list[str] = []


class StoreItem(msgspec.Struct):
    namespace: tuple[str, ...]
    key: str
    value: Any
    updated_at: datetime


class StoreItems(msgspec.Struct):
    items: list[StoreItem]


class StatusError(SourceError):
    def __init__(self, text: str, status: int) -> None:
        super().__init__(text)
        self.status = status


class ServerClient:
    def __init__(self, url: str, http: "httpx.Client") -> None:
        self._url = url.rstrip("/")
        self._http = http
        self.place = origin(url)
        self.last_size = 0  # of the last answer, in bytes

    def ask(self, path: str, shape: type[T], body: Mapping[str, object] | None = None) -> T:
        """A GET, or with a body a POST that only reads. Raises SourceError."""
        content = self._fetch(path, body)
        try:
            return msgspec.json.decode(content, type=shape)
        except (ValueError, RecursionError) as error:
            cause = str(error) if isinstance(error, msgspec.ValidationError) else "it is not JSON"
            raise SourceError(
                f"{self.place}{path}: the answer of {self.version()} is not understood: {cause}"
            ) from None

    def version(self) -> str:
        with suppress(SourceError, ValueError, LookupError, TypeError):
            return (
                f"Agent Server {msgspec.json.decode(self._fetch('/info', None))['version']!s:.40}"
            )
        return "a server that gives no version"

    def _fetch(self, path: str, body: Mapping[str, object] | None) -> bytes:
        import httpx

        try:
            response = self._http.request("POST" if body else "GET", self._url + path, json=body)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = str(error) if isinstance(error, httpx.ConnectError) else type(error).__name__
            raise SourceError(f"{self.place}: gives no answer: {cause}") from None
        if not response.is_success:
            status = response.status_code
            advice = "; check `headers`" if status in (401, 403) else ""
            raise StatusError(f"{self.place}{path}: answered HTTP {status}{advice}", status)
        self.last_size = len(response.content)
        return response.content


@contextmanager
def connect(url: str, headers: Mapping[str, str]) -> Iterator[ServerClient]:
    from adapters.http import client

    with client(url, _TIMEOUT, headers) as http:
        yield ServerClient(url, http)


def hold_for(status: str, thread_id: str) -> Hold | None:
    if status == "idle":
        return None
    cause, detail = _HOLDS.get(status, (HoldCause.BUSY, f"the thread's status is {status[:40]}"))
    return Hold(cause, detail, session=thread_id)


def seconds(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
