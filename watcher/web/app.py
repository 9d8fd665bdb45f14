"""The daemon's web application."""

import asyncio

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse

from triggers.clock import iso
from watcher.daemon.core import Daemon
from watcher.errors import StoreError
from watcher.web.api import agents, meta, nudges, push
from watcher.web.common import as_json
from watcher.web.dashboard import routes as dashboard
from watcher.web.guard import Guard
from watcher.web.login import LoginCodes

_METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def create_app(daemon: Daemon) -> FastAPI:
    app = FastAPI(
        title="beliefwatch", openapi_url=None, generate_unique_id_function=lambda route: route.name
    )
    app.state.daemon = daemon
    codes = LoginCodes()
    app.add_middleware(Guard, daemon=daemon, codes=codes)

    @app.post("/api/v1/login")
    async def login_code() -> Response:
        """A code that logs a browser in once, within a minute, at `/?token=CODE`."""
        return as_json({"code": codes.issue()})

    @app.get("/openapi.json", include_in_schema=False)
    def openapi() -> Response:
        from watcher.web.openapi import describe_api

        return as_json(describe_api(app), verbatim=True)

    @app.get("/metrics", response_class=PlainTextResponse)
    def metrics() -> Response:
        """Prometheus metrics."""
        return Response(daemon.metrics.render(), media_type=_METRICS_TYPE)

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz")
    async def healthz() -> Response:
        """200 while sweeps finish and the store is there, and 503 otherwise."""
        # Not in the routes' pool of threads, which slow requests can fill.
        health, status = daemon.health, await asyncio.to_thread(_status, daemon)
        last = None if health.finished_at is None else iso(health.finished_at)
        body = {"status": status, "sweeps": health.sweeps, "last_sweep": last}
        return as_json(body, 200 if status == "ok" else 503)

    @app.exception_handler(StoreError)
    async def store_is_down(_: Request, error: StoreError) -> Response:
        return as_json({"detail": str(error)}, 503)

    @app.exception_handler(RequestValidationError)
    async def bad_parameter(_: Request, error: RequestValidationError) -> Response:
        causes = (f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors())
        return as_json({"detail": "; ".join(causes)}, 422)

    for routes in (meta, nudges, push, agents):
        app.include_router(routes.router, prefix="/api/v1")
    app.include_router(dashboard.router)
    return app


def _status(daemon: Daemon) -> str:
    try:
        daemon.database.check_present()
    except StoreError:
        return "store_gone"
    if daemon.health.is_healthy(daemon.config.daemon.interval):
        return "ok"
    return "stalled" if daemon.health.sweeps or daemon.health.problem else "starting"
