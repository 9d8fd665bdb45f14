"""Dependencies and JSON helpers that the routes share."""

from typing import Annotated, Any

import msgspec
from fastapi import Depends, HTTPException, Request, Response

from watcher.daemon.core import Daemon
from watcher.engine.runner import Runner
from watcher.sanitize import masked_json


def _daemon(request: Request) -> Daemon:
    daemon: Daemon = request.app.state.daemon
    return daemon


TheDaemon = Annotated[Daemon, Depends(_daemon)]


def _runner(agent: str, daemon: TheDaemon) -> Runner:
    if runner := daemon.fleet.listed(agent):
        return runner
    raise HTTPException(404, "no agent has this id")


TheRunner = Annotated[Runner, Depends(_runner)]


def as_json(value: Any, status: int = 200, verbatim: bool = False) -> Response:
    """`verbatim` is for what holds no user's text, or was masked when it was worded."""
    body = msgspec.json.encode(value) if verbatim else masked_json(value)
    headers = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
    return Response(body, status, headers, "application/json")
