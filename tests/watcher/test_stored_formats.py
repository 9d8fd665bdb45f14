"""What an earlier version stored opens whole. The samples are never written again."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.samples import SAMPLES
from tests.support.world import BELIEFS, START, World
from triggers.domain.settings import DAY
from watcher.config.model import DaemonSettings
from watcher.ledger import entry_histories
from watcher.store.database import Database
from watcher.store.history import History
from watcher.store.rows import DATABASE_NAME
from watcher.store.sql import SqlStore


@pytest.mark.parametrize("dump", sorted((SAMPLES / "state").glob("*.sql")), ids=lambda p: p.stem)
def test_a_stored_state_opens_whole_and_carries_on(tmp_path, dump):
    with closing(sqlite3.connect(tmp_path / DATABASE_NAME)) as connection:
        connection.executescript(dump.read_text())
    with closing(Database.open(DaemonSettings(state_dir=tmp_path))) as database:
        world = World(tmp_path, SqlStore(database), BELIEFS.replace("Porto", "Lisbon"))
        shutil.copy(dump.with_suffix(".jsonl"), tmp_path / "events.jsonl")
        world.now = START + 26 * DAY
        world.chat(1)
        status, history = world.status(), History(database)
        assert (status.last_belief_change[:10], status.owner_turns_since_change) == (
            "2026-04-28",
            13,
        )
        assert [nudge.outcome for nudge in history.nudges()] == ["updated", "undelivered"]
        assert history.files(history.versions("mira")[0])[0].text == BELIEFS
        assert ["Lives in Porto"] in [e.earlier for e in entry_histories(history.ledger("mira"))]
        assert sum(history.turns_by_hour("mira").values()) == status.owner_turns == 26
        assert (history.transitions("mira")[0].new, world.sent) == ("fresh", [])
