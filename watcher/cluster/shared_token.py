"""Gives all replicas one generated token, so that a load balancer may pick any of them."""

import json
import time

from sqlalchemy.dialects.postgresql import insert

from watcher.config.token import store_token, token_file
from watcher.daemon.core import Daemon
from watcher.store.tables import NOTE


def share_token(daemon: Daemon) -> None:
    """The first replica's token is stored, and the others copy it. Raises UserError."""
    settings, now = daemon.config.daemon, time.time()
    if not token_file(settings):
        return
    offer = insert(NOTE).values(
        topic="token", agent="", key="", at=now, body=json.dumps(daemon.token).encode()
    )
    # Renewing `at` keeps retention from deleting it.
    agree = offer.on_conflict_do_update(index_elements=list(NOTE.primary_key), set_={"at": now})
    with daemon.database.write() as connection:
        shared = json.loads(connection.execute(agree.returning(NOTE.c.body)).scalar_one())
    if shared != daemon.token:
        daemon.token = store_token(settings, shared)
