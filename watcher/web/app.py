"""The daemon's web application."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from triggers.clock import iso
from watcher.daemon.core import Daemon
from watcher.errors import StoreError
from watcher.web import dashboard
from watcher.web.api import agents, meta, nudges, push
from watcher.web.common import as_json
from watcher.web.guard import Guard
from watcher.web.login import LoginCodes

_METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def create_app(daemon: Daemon) -> FastAPI:
    app = FastAPI(title="beliefwatch", openapi_url=None)
    app.state.daemon = daemon
    codes = LoginCodes()
    app.add_middleware(Guard, daemon=daemon, codes=codes)

    @app.post("/api/v1/login")
    async def login_code() -> Response:
        """A code that logs a browser in once, within a minute, at `/?token=CODE`."""
        return as_json({"code": codes.issue()})

    @app.get("/metrics")
    def metrics() -> Response:
        return Response(daemon.metrics.render(), media_type=_METRICS_TYPE)

    @app.api_route("/healthz", methods=["GET", "HEAD"])
    async def healthz() -> Response:
        health = daemon.health
        healthy = health.is_healthy(daemon.config.daemon.interval)
        body = {
            "status": "ok"
            if healthy
            else "stalled"
            if health.sweeps or health.problem
            else "starting",
            "sweeps": health.sweeps,
            "last_sweep": None if health.finished_at is None else iso(health.finished_at),
        }
        return as_json(body, 200 if healthy else 503)

    @app.exception_handler(StoreError)
    async def store_is_down(_: Request, error: StoreError) -> Response:
        return as_json({"detail": str(error)}, 503)

    @app.exception_handler(RequestValidationError)
    async def bad_parameter(_: Request, error: RequestValidationError) -> Response:
        causes = (f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors())
        return as_json({"detail": "; ".join(causes)}, 422)

    for routes in (meta, nudges, push, agents):
        app.include_router(routes.router, prefix="/api/v1")
    dashboard.mount(app, daemon)
    return app
