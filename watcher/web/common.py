"""Dependencies and JSON helpers that the routes share."""

from typing import Annotated, Any, TypeVar

import msgspec
from fastapi import Depends, HTTPException, Request, Response

from watcher.daemon.core import Daemon
from watcher.engine.runner import Runner

T = TypeVar("T")

_LARGEST_BODY = 16 << 20


def _daemon(request: Request) -> Daemon:
    daemon: Daemon = request.app.state.daemon
    return daemon


TheDaemon = Annotated[Daemon, Depends(_daemon)]


def _runner(agent: str, daemon: TheDaemon) -> Runner:
    if runner := daemon.fleet.listed(agent):
        return runner
    raise HTTPException(404, "no agent has this id")


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_BODY:
            raise HTTPException(413, f"the body is larger than {_LARGEST_BODY >> 20} MiB")
    return bytes(body)


TheRunner = Annotated[Runner, Depends(_runner)]
RawBody = Annotated[bytes, Depends(_body)]


def parsed(body: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(body.removeprefix(b"\xef\xbb\xbf") or b"{}", type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise HTTPException(422, f"the body is not what this route takes: {error}") from None


def as_json(value: Any, status: int = 200) -> Response:
    headers = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
    return Response(msgspec.json.encode(value), status, headers, "application/json")
