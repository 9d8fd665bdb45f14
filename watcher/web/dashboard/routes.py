"""The dashboard's routes.

Ids may hold any character, so they go in the query. Links are relative, for proxies.
"""

from collections.abc import Callable
from importlib.resources import files
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Response

from watcher.daemon.core import Daemon
from watcher.errors import StoreError
from watcher.web.common import TheDaemon
from watcher.web.dashboard import agent_page, fleet_page
from watcher.web.dashboard.rendering import HEADERS, MissingError, Page, render

router = APIRouter(include_in_schema=False)

_STATIC = {"style.css": "text/css", "app.js": "text/javascript", "icon.svg": "image/svg+xml"}

Id = Annotated[str, Query(alias="id")]


@router.api_route("/", methods=["GET", "HEAD"])
def fleet(
    daemon: TheDaemon, q: str = "", state: str = "", sort: str = "", page: str = ""
) -> Response:
    return _respond(daemon, lambda: fleet_page.build(daemon, q.strip(), state, sort, page))


@router.get("/agent")
def agent(daemon: TheDaemon, asked: Annotated[agent_page.PageQuery, Depends()]) -> Response:
    return _respond(daemon, lambda: agent_page.build(daemon, asked))


@router.get("/beliefs")
def beliefs(
    daemon: TheDaemon, agent_id: Id = "", owner: str | None = None, version: str = ""
) -> Response:
    return _respond(daemon, lambda: agent_page.build_version(daemon, agent_id, owner, version))


@router.get("/static/{name}")
def static(name: str) -> Response:
    if name not in _STATIC:
        raise HTTPException(404)
    content = (files("watcher.web.dashboard") / "static" / name).read_bytes()
    return Response(content, headers=HEADERS, media_type=_STATIC[name])


def _respond(daemon: Daemon, build: Callable[[], Page]) -> Response:
    try:
        return render(daemon, build())
    except MissingError as error:
        return render(daemon, Page("problem", {"title": "Not found", "text": str(error)}), 404)
    except StoreError as error:
        return render(
            daemon, Page("problem", {"title": "The store is down", "text": str(error)}), 503
        )
