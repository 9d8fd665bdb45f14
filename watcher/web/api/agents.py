"""Routes that show agents, snooze them, and dismiss their facts."""

from itertools import islice
from typing import Annotated

import msgspec
from fastapi import APIRouter, HTTPException, Query, Response

from triggers.clock import iso
from triggers.domain.settings import Duration
from triggers.inputs import Dismiss, Snooze
from triggers.report.status import describe
from watcher.engine.statuses import status_of
from watcher.web.body import RawBody, parsed
from watcher.web.common import TheDaemon, TheRunner, as_json

router = APIRouter()

Count = Annotated[int, Query(ge=0, le=10**9)]


class SnoozeRequest(msgspec.Struct, forbid_unknown_fields=True):
    duration: str


@router.get("/agents")
def list_agents(daemon: TheDaemon, offset: Count = 0, limit: Count = 10**9) -> Response:
    """Each agent's status, as `check --json` gives it."""
    runners = filter(None, map(daemon.fleet.listed, daemon.config.agents))
    page = (status_of(each, daemon.database) for each in islice(runners, offset, offset + limit))
    return as_json({"agents": [status for status in page if status]})


@router.post("/agents/{agent:path}/snooze")
def snooze(runner: TheRunner, body: RawBody) -> Response:
    """Holds the agent's nudges for a duration such as "3d"; "0" ends the snooze."""
    try:
        duration = Duration.parse(parsed(body, SnoozeRequest).duration)
    except ValueError as error:
        raise HTTPException(422, str(error)) from None
    until = runner.clock() + duration
    runner.poll(Snooze(until))
    return as_json({"until": iso(until) if duration else None})


@router.post("/agents/{agent:path}/facts/{fact}/dismiss")
def dismiss_fact(runner: TheRunner, fact: str, undo: bool = False) -> Response:
    """The fact is no longer counted or asked for. With `undo`, it counts again."""
    if not runner.apply(Dismiss(fact, undo)).fact_exists:
        raise HTTPException(404, "the agent has no fact with that id")
    return as_json({"id": fact, "dismissed": not undo})


@router.get("/agents/{agent:path}")
def show_agent(runner: TheRunner, owner: str | None = None) -> Response:
    """The status of that owner, or of the worst off."""
    if view := runner.view(owner):
        return as_json(describe(view))
    raise HTTPException(404, "it has not been read yet, or has no such owner")
