"""Dependencies and JSON helpers that the routes share."""

from typing import Annotated, Any

import msgspec
from fastapi import Depends, HTTPException, Request, Response

from watcher.daemon.core import Daemon
from watcher.engine.runner import Runner


def _daemon(request: Request) -> Daemon:
    daemon: Daemon = request.app.state.daemon
    return daemon


TheDaemon = Annotated[Daemon, Depends(_daemon)]


def _runner(agent: str, daemon: TheDaemon) -> Runner:
    if runner := daemon.fleet.listed(agent):
        return runner
    raise HTTPException(404, "no agent has this id")


TheRunner = Annotated[Runner, Depends(_runner)]


def as_json(value: Any, status: int = 200) -> Response:
    headers = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
    return Response(msgspec.json.encode(value), status, headers, "application/json")
