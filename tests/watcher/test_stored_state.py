"""A store that schema 0001's release wrote for two owners opens whole, on both databases."""

import json
import shutil
import sqlite3
import zlib
from collections import Counter
from contextlib import closing

import msgspec
import pytest
import sqlalchemy as sa

from adapters.formats.beliefs.documents import parse_entries
from tests.live.postgres_server import Postgres
from tests.support.samples import SAMPLES
from tests.support.world import START, World, large_beliefs
from triggers.domain.beliefs import BeliefFile
from triggers.domain.settings import DAY
from triggers.report.status import describe_nudge
from triggers.state.subject import Agent, Subject
from watcher.config.model import DaemonSettings
from watcher.errors import StoreError
from watcher.store.database import Database
from watcher.store.history import History
from watcher.store.migrations import run_migrations
from watcher.store.read_only import copy_state, stored_history
from watcher.store.rows import DATABASE_NAME
from watcher.store.sql import SqlStore

SAMPLE = SAMPLES / "state" / "0001-owners"


def released(path=":memory:", sample=SAMPLE):
    connection = sqlite3.connect(path)
    connection.executescript((sample / "dump.sql").read_text())
    return closing(connection)


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.live)])
def settings(request, tmp_path):
    if request.param == "sqlite":
        with released(tmp_path / DATABASE_NAME):
            pass
        yield DaemonSettings(state_dir=tmp_path)
        return
    with Postgres() as server, released() as source:
        settings = DaemonSettings(state_dir=tmp_path, database=server.new_database())
        engine = sa.create_engine("sqlite://", creator=lambda: source)
        with closing(Database(settings)) as target, target.write() as connection:
            run_migrations(connection, "0001")
            schema, rows = sa.MetaData(), engine.connect()
            schema.reflect(rows, only=lambda name, _: name != "alembic_version")
            for table in schema.sorted_tables:
                for row in rows.execute(table.select()).mappings():
                    connection.execute(table.insert(), dict(row))
            rows.close()
        yield settings


def leaves(value):
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return sum(map(leaves, parts), Counter())
    return Counter([value] if value is not None else [])


def assert_whole(store):
    """Each stored value survives being loaded and stored again."""
    with released() as old:
        [(agent, cursor)] = old.execute("SELECT state, cursor FROM agent")
        subjects = dict(old.execute("SELECT owner, state FROM subject"))
    now = store.subjects("mira", None, 0)
    pairs = [(agent, store.agent("mira").state, Agent)]
    pairs += [(subjects[owner], now[owner], Subject) for owner in ("ana", "ben")]
    for before, after, kind in pairs:
        loaded = json.loads(msgspec.json.encode(msgspec.json.decode(after, type=kind)))
        assert leaves(json.loads(before)) - leaves(loaded) == Counter()
    assert store.agent("mira").cursor == cursor


def assert_same_nudges(settings):
    with stored_history(settings) as history:
        found = [describe_nudge(message, in_detail=True) for message in history.nudges()]
    expected = json.loads((SAMPLE / "nudges.json").read_text())
    assert [each["outcome"] for each in expected] == [None, "undelivered"]
    for old, new in zip(expected, json.loads(msgspec.json.encode(found)), strict=True):
        assert {key: new[key] for key in old} == old


def schema_of(settings):
    with closing(Database(settings)) as database, database.read() as connection:
        return connection.scalar(sa.text("SELECT version_num FROM alembic_version"))


def test_a_command_reads_it_without_upgrading_it_and_the_daemon_upgrades_it(settings):
    assert_whole(copy_state(settings, ["mira"]))
    assert_same_nudges(settings)
    assert schema_of(settings) == "0001"
    with closing(Database.open(settings)) as database:
        assert_whole(SqlStore(database))
        # The released daemon's own query, which must fail if that daemon is still running.
        with pytest.raises(StoreError), database.read() as connection:
            connection.execute(sa.text("SELECT revision, state, cursor, due_at FROM agent"))
    assert_same_nudges(settings)


def test_whole_versions_become_differences_and_keep_their_content_and_numbers(settings):
    stored = {}
    with closing(Database(settings)) as database, database.write() as connection:
        table = sa.Table("belief_version", sa.MetaData(), autoload_with=connection)
        for number in range(10, 80):  # two agents in turn, and one damaged row
            text = large_beliefs(number)
            files = (BeliefFile("b.md", parse_entries(text, "b.md"), number, text),)
            stored[number] = files, zlib.compress(msgspec.json.encode(files))
            row = {"id": number, "agent": f"a{number % 2}", "owner": "", "at": number}
            row |= {"kind": "meaningful", "digest": "", "diff": b"{}"}
            packed = b"damaged" if number == 12 else stored[number][1]
            connection.execute(table.insert(), {**row, "files": packed})
    with closing(Database.open(settings)) as database:
        history = History(database)
        versions = [v for agent in ("a0", "a1") for v in history.versions(agent) if v.id != 12]
        assert {v.id: history.files(v) for v in versions} == {
            number: files for number, (files, _) in stored.items() if number != 12
        }
        with database.read() as connection:
            size = connection.scalar(sa.text("SELECT sum(length(files)) FROM belief_version"))
    assert size < sum(len(packed) for _, packed in stored.values()) / 6


def test_stored_quotes_that_are_not_the_owners_or_tell_a_password_are_never_sent(tmp_path):
    sample, withheld = SAMPLE.with_name("0001-quotes"), {"Zorvex", "9042", "marmalade", "7731"}
    with released(tmp_path / DATABASE_NAME, sample) as old:
        [(before,)] = old.execute("SELECT state FROM subject")
    assert {word for word in withheld if word in before.decode()} == withheld

    with closing(Database.open(DaemonSettings(state_dir=tmp_path))) as database:
        store = SqlStore(database)
        subject = msgspec.json.decode(store.subjects("mira", None, 0)[""], type=Subject)
        kept = ["I bought a cello in Braga today.", "Remember that I am allergic to walnuts."]
        assert [candidate.text for candidate in subject.evidence.candidates] == kept
        assert [promise.quote.text for promise in subject.audit.promises] == kept
        subject.nudge = None  # the record of what was sent stays as it is
        assert not {word for word in withheld if word.encode() in msgspec.json.encode(subject)}

        world = World(tmp_path, store, audit={"nudge": ["unsaved", "superseded"]})
        shutil.copy(sample / "events.jsonl", tmp_path)
        world.now = START + 2 * DAY
        world.live(days=4, turns_a_day=4)
    sent = " ".join(message.text for message in world.sent)
    assert "walnuts" in sent
    assert not {word for word in withheld if word in sent}
