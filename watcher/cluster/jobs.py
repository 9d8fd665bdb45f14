"""Creates the job queue's tables, and adds jobs to them."""

import json
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa
from procrastinate.schema import SchemaManager

from triggers.effects import Send
from watcher.store.database import Database
from watcher.store.plain_sql import Connection

# Each names a task, and its shared queue.
LOOK, SEND = "beliefwatch.look", "beliefwatch.send"
MODEL, ENDPOINT = "beliefwatch.model", "beliefwatch.endpoint"  # the local model, and all others
TASKS = (LOOK, SEND, MODEL, ENDPOINT)

_SCHEMA_LOCK = 0x71756575  # any number that every replica agrees on
_JOBS_A_STATEMENT = 500

# Procrastinate's own batch is refused whole if one job already waits, which here is the usual case.
_INSERT = """
    INSERT INTO procrastinate_jobs AS old
        (task_name, queue_name, lock, queueing_lock, args, priority, scheduled_at)
    SELECT task, queue, coalesce(lock, key), key, args, priority, now() + pause * interval '1s'
    FROM jsonb_to_recordset(CAST(:jobs AS jsonb))
        AS job(key text, task text, queue text, args jsonb, lock text, priority int, pause float)
    ON CONFLICT (queueing_lock) WHERE status = 'todo'
"""
_ADD_LOOKS = f"{_INSERT} DO NOTHING"
# It locks a waiting job even where it changes nothing, so none starts before the step is visible.
_ADD = f"""{_INSERT} DO UPDATE
    SET task_name = excluded.task_name, queue_name = excluded.queue_name, args = excluded.args,
        priority = excluded.priority, scheduled_at = excluded.scheduled_at
    WHERE excluded.scheduled_at IS NOT NULL OR old.queue_name <> excluded.queue_name
        OR (old.args->'job' <> excluded.args->'job' AND coalesce(old.scheduled_at <= now(), true))
"""
_END_PAUSES = sa.text("""
    UPDATE procrastinate_jobs SET scheduled_at = NULL WHERE id IN (
        SELECT id FROM procrastinate_jobs
        WHERE queue_name = ANY(:tasks) AND status = 'todo' AND scheduled_at IS NOT NULL
        FOR UPDATE SKIP LOCKED)
""")
# The planner remembers an empty queue. After a burst it would compare each job's lock with every
# other's, for every job taken, until autovacuum came by.
_INDEX_LOCKS = "CREATE INDEX IF NOT EXISTS beliefwatch_job_lock ON procrastinate_jobs (lock)"
_RECOUNT = sa.text("ANALYZE (SKIP_LOCKED) procrastinate_jobs")
_UNFINISHED = sa.text(
    "SELECT count(*) FROM procrastinate_jobs WHERE queue_name = :task AND status = ANY(:statuses)"
    " AND coalesce(scheduled_at <= now(), true)"
)
_DROP_ORPHANS = sa.text("""
    DELETE FROM procrastinate_jobs AS job USING procrastinate_events AS event
    WHERE event.job_id = job.id AND event.at < now() - interval '1 hour'
      AND job.status = 'todo' AND job.task_name = ANY(:tasks) AND job.queue_name <> job.task_name
""")


class QueuedJob(NamedTuple):
    key: str  # of jobs with one key, at most one runs and one waits
    task: str
    queue: str
    args: dict[str, Any]
    lock: str | None = None  # of jobs with one lock, at most one runs
    priority: int = 0
    pause: float | None = None  # seconds before it may start


class Queue:
    """Its methods raise StoreError."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._replica = secrets.token_hex(6)

    def names(self, task: str) -> list[str]:
        """The queue that all replicas take from, and this one's own."""
        return [task, f"{task}.{self._replica}"]

    def look(self, agent: str, private: bool) -> QueuedJob:
        queue = self.names(LOOK)[private]
        return QueuedJob(f"{queue} {agent}", LOOK, queue, {"agent": agent})

    def send(self, agent: str, send: Send, private: bool) -> QueuedJob:
        queue = self.names(SEND)[private]
        args = {"agent": agent, "owner": send.owner, "nudge": send.nudge_id}
        return QueuedJob(f"{queue} {send.nudge_id}", SEND, queue, args)

    def add(self, jobs: Iterable[QueuedJob]) -> None:
        ordered = _ordered(jobs)
        for start in range(0, len(ordered), _JOBS_A_STATEMENT):
            with self._database.transaction() as connection:
                insert(connection, ordered[start : start + _JOBS_A_STATEMENT])
        if len(ordered) > _JOBS_A_STATEMENT:
            with self._database.write() as connection:
                connection.execute(_RECOUNT)

    def count(self, task: str, *statuses: str) -> int:
        """In the shared queue, and not paused."""
        with self._database.read() as connection:
            return int(connection.scalar(_UNFINISHED, {"task": task, "statuses": list(statuses)}))

    def end_pauses(self) -> None:
        """A replica that starts may have the model that was missing."""
        with self._database.write() as connection:
            connection.execute(_END_PAUSES, {"tasks": [MODEL, ENDPOINT]})

    def drop_orphans(self) -> None:
        """What a replica that has gone left in its own queues."""
        with self._database.write() as connection:
            connection.execute(_DROP_ORPHANS, {"tasks": [LOOK, SEND]})


def insert(connection: Connection, jobs: Iterable[QueuedJob]) -> None:
    """As part of the caller's transaction."""
    if ordered := _ordered(jobs):
        statement = _ADD_LOOKS if all(job.task == LOOK for job in ordered) else _ADD
        connection.execute(statement, {"jobs": json.dumps([job._asdict() for job in ordered])})


def _ordered(jobs: Iterable[QueuedJob]) -> list[QueuedJob]:
    """Replicas insert in one order, so that they cannot deadlock."""
    return [job for _, job in sorted({job.key: job for job in jobs}.items())]


def install(database: Database) -> None:
    """Creates or upgrades Procrastinate's tables, once however many replicas start together.

    It keeps no record of its migrations, so the last is noted in a comment on its table. Tables
    with no such comment were made by another application, which is left to upgrade them.
    """
    migrations = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
    with database.write() as connection:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SCHEMA_LOCK)))
        table = sa.func.to_regclass("procrastinate_jobs")
        exists, last = connection.execute(
            sa.select(table, sa.func.obj_description(table, "pg_class"))
        ).one()
        if exists:
            scripts = [m.read_text("utf-8") for m in migrations if last and m.stem > last]
        else:
            scripts = [SchemaManager.get_schema()]
        if scripts:
            scripts.append(_INDEX_LOCKS)
            scripts.append(f"COMMENT ON TABLE procrastinate_jobs IS '{migrations[-1].stem}'")
        for script in scripts:
            connection.exec_driver_sql(script, execution_options={"no_parameters": True})
