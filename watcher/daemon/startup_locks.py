"""What a daemon acquires at start-up: the state folder, its database and its port."""

import fcntl
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import structlog

from watcher.config.address import Address
from watcher.config.model import DaemonSettings
from watcher.errors import UserError
from watcher.store.database import CorruptStoreError, Database, make_private
from watcher.store.rows import DATABASE_NAME

log = structlog.get_logger()


@contextmanager
def lock_state_dir(state_dir: Path) -> Iterator[None]:
    """The kernel frees the lock when the process ends, however it ends."""
    path = make_private(state_dir, "daemon.lock")
    try:
        lock = path.open("r+b", buffering=0)
    except OSError as error:
        raise UserError(f"{path} cannot be opened: {error.strerror}") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(
                f"another beliefwatch daemon is already running on {state_dir}"
            ) from None
        yield


def bind(address: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise UserError(f"cannot listen on {address}: {cause}; change `listen`") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def open_or_set_aside(settings: DaemonSettings) -> Database:
    """A corrupt file is kept aside, never overwritten, and a new one is created."""
    try:
        database = Database.open(settings)
        database.verify()
    except CorruptStoreError as error:
        aside = _set_aside(settings.state_dir / DATABASE_NAME)
        log.error(f"{error}. It is kept as {aside.name}, and a new one is begun.")
        return Database.open(settings)
    return database


def _set_aside(path: Path) -> Path:
    aside = path.with_name(f"{path.name}.corrupt-{time.time_ns()}")
    for suffix in ("-wal", "-shm", ""):
        if os.path.exists(f"{path}{suffix}"):
            os.rename(f"{path}{suffix}", f"{aside}{suffix}")
    return aside
