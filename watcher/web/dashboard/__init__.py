"""The pages that the daemon serves."""

from fastapi import FastAPI

from watcher.daemon.core import Daemon
from watcher.web.dashboard.routes import router


def mount(app: FastAPI, daemon: Daemon) -> None:
    """Adds the pages to the daemon's app."""
    app.include_router(router)
