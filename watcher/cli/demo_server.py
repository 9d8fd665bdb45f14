"""Plays the demo into a real store in a temporary folder, and runs the real daemon on it."""

import json
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

from watcher.cli.daemon_process import serve
from watcher.cli.open import login_link
from watcher.config.address import Address
from watcher.config.model import DaemonSettings
from watcher.config.token import ensure_token
from watcher.daemon import startup_locks
from watcher.demo.play import Demo, write_config
from watcher.errors import UserError
from watcher.store.database import Database
from watcher.store.sql import SqlStore

_THINKING = 3.0  # the companion dates its reply that much after what it hears


def serve_demo(listen: str | None) -> int:
    try:
        address = DaemonSettings().listen if listen is None else Address.parse(listen)
    except ValueError as error:
        raise UserError(f"--listen: {error}") from None
    try:
        startup_locks.bind(address).close()
    except UserError:
        raise UserError(f"{address} cannot be used; choose another with --listen") from None
    settings = f"listen: {json.dumps(address)}\ninterval: 2s\n"
    with tempfile.TemporaryDirectory(prefix="beliefwatch-demo-") as folder:
        print("Playing 21 days of a scripted companion...", flush=True)
        config = write_config(Path(folder), settings)
        with closing(Database.open(config.daemon)) as database:
            demo = Demo(config, SqlStore(database), time.time())
            list(demo.days())
        print(f"Open {login_link(address, ensure_token(config.daemon))}")
        print("Ctrl-C stops it, and nothing is kept.", flush=True)
        stopped = threading.Event()
        companion = threading.Thread(target=_keep_answering, args=[demo, stopped], daemon=True)
        companion.start()
        try:
            return serve(config)
        finally:
            stopped.set()
            companion.join()


def _keep_answering(demo: Demo, stopped: threading.Event) -> None:
    while not stopped.wait(1):
        demo.answer(time.time() - _THINKING)
