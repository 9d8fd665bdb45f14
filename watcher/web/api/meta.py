"""Internal routes for the meta-watcher."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response

from watcher.daemon.monitoring import RUNNING, Monitoring
from watcher.web.common import TheDaemon, TheRunner, as_json

router = APIRouter(include_in_schema=False)


async def _monitoring(daemon: TheDaemon) -> Monitoring:
    if monitoring := RUNNING.get(daemon):
        return monitoring
    raise HTTPException(503, "the daemon is starting or stopping")


TheMonitoring = Annotated[Monitoring, Depends(_monitoring)]


@router.get("/oversight")
def status(monitoring: TheMonitoring) -> Response:
    return as_json(monitoring.status(), verbatim=True)


@router.post("/oversight")
def check_in(monitoring: TheMonitoring) -> Response:
    return as_json(monitoring.check_in(), verbatim=True)


@router.get("/oversight/sources")
def sources(monitoring: TheMonitoring, runner: TheRunner) -> Response:
    return as_json(monitoring.sources(runner), verbatim=True)
