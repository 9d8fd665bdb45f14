"""Routes for the meta-watcher."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response

from watcher.daemon.monitoring import RUNNING, Oversight
from watcher.web.common import TheDaemon, TheRunner, as_json

router = APIRouter()


async def _oversight(daemon: TheDaemon) -> Oversight:
    if oversight := RUNNING.get(daemon):
        return oversight
    raise HTTPException(503, "the daemon is starting or stopping")


TheOversight = Annotated[Oversight, Depends(_oversight)]


@router.get("/oversight")
def report(oversight: TheOversight) -> Response:
    return as_json(oversight.report())


@router.post("/oversight")
def check_in(oversight: TheOversight) -> Response:
    return as_json(oversight.check_in())


@router.get("/oversight/sources")
def sources(oversight: TheOversight, runner: TheRunner) -> Response:
    return as_json(oversight.sources(runner))
