"""Throughput of one and of two real replicas on a real PostgreSQL, with what each side spends.

    .ci/install/postgres && .ci/install/fact-model
    python -m benchmarks.replicas [--agents 200] [--replicas 1 2]

Everything runs on this machine, so the rates say little where cores are short. The CPU time for
each piece of work is the figure to plan with. It prints JSON.
"""

import argparse
import json
import math
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psutil
import psycopg
from rich.console import Console
from rich.progress import track

from tests.live.cluster_replicas import Cluster, pushing
from tests.live.postgres_server import Postgres
from tests.support.fact_model import model_folder
from tests.support.processes import wait_for, write_config
from tests.support.world import BELIEFS, remark
from triggers.domain.settings import DAY, HOUR
from watcher.config import load_config
from watcher.config.model import DaemonSettings
from watcher.engine.fleet import Fleet
from watcher.engine.sweep import Sweeper
from watcher.store.database import Database
from watcher.store.sql import SqlStore
from watcher.store.tables import AGENT

_CLIENTS = 4
_PATIENCE = 1200
_BUSY = "SELECT EXISTS (SELECT FROM procrastinate_jobs WHERE (scheduled_at > now()) IS NOT TRUE)"
_LOG_POSITION = "SELECT pg_current_wal_lsn() - '0/0'"
_STATE_BYTES = """
    SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables
    WHERE NOT starts_with(relname, 'procrastinate')
"""


class Run:
    def __init__(self, postgres, cluster, connection, agents):
        self.cluster, self.agents = cluster, agents
        self.value = lambda sql: connection.execute(sql).fetchone()[0]
        self._connection = connection
        self._server = [psutil.Process(postgres.popen.pid)]
        self._replicas = [psutil.Process(d.popen.pid) for d in cluster.replicas.values()]

    def measure(self, work):
        """Each kind of work is done once for every agent."""
        self.drain()
        before = self._meters()
        work()
        seconds, replicas, server, log = (
            b - a for a, b in zip(before, self._meters(), strict=True)
        )
        count = len(self.agents)
        return {
            "per_second": round(count / seconds, 1),
            "replica_cpu_ms": round(1000 * replicas / count, 2),
            "database_cpu_ms": round(1000 * server / count, 2),
            "wal_bytes": round(log / count),
        }

    def drain(self):
        wait_for(lambda: not self.value(_BUSY), "the queue to be empty", _PATIENCE)

    def for_each(self, method, route, body):
        with ThreadPoolExecutor(_CLIENTS) as clients:
            list(clients.map(lambda a: self.cluster.push(method, a, route, body), self.agents))

    def pushes(self):
        """One owner turn and its reply."""
        turn = {"ts": time.time() - HOUR, "role": "user", "text": remark(1)}
        self.for_each("POST", "events", [turn, {**turn, "role": "assistant", "text": "I see."}])

    def looks(self):
        """Every agent falls due at once. The sweeps find that, and each look commits."""
        # A state that differs only in its spacing is written again, with its true due time.
        self._connection.execute("UPDATE agent SET due_at = 0, state = state || ' '::bytea")
        due = "SELECT EXISTS (SELECT FROM agent WHERE due_at = 0)"
        wait_for(lambda: not self.value(due), "every look", _PATIENCE)
        self.drain()

    def nudges(self):
        """Ten pushed turns, the decision, the job, the claim, the webhook and its answer."""
        start = time.time() - HOUR
        turns = [{"ts": start + n, "role": "user", "text": remark(n)} for n in range(2, 12)]
        self.for_each("POST", "events", turns)
        sent = self.cluster.transcripts
        wait_for(lambda: len(sent) == len(self.agents), "every nudge", _PATIENCE)
        self.drain()
        assert all(len(ids) == 1 for ids in sent.values()), "a nudge was sent twice"

    def resident_mib(self):
        return round(max(process.memory_info().rss for process in self._replicas) / 2**20)

    def _meters(self):
        log = int(self.value(_LOG_POSITION))
        return time.monotonic(), _cpu(self._replicas), _cpu(self._server), log


def _cpu(processes):
    """With their children, both those that have ended and those that run."""
    total = 0.0
    for process in processes:
        for member in (process, *process.children()):
            with suppress(psutil.NoSuchProcess):
                total += sum(member.cpu_times()[:4])
    return total


def benchmark(folder, replicas, agents):
    blocks = pushing(agents)
    idle = {"max_turns": 10}  # so these call for a nudge at once, whatever facts they hold
    with (
        Postgres() as postgres,
        Cluster(folder, postgres.new_database(), blocks, idle=idle) as cluster,
    ):
        cluster.on_send = lambda _, nudge: cluster.transcripts[nudge["agent"]].append(nudge["id"])
        cluster.start(*(f"replica{number}" for number in range(replicas)))
        with psycopg.connect(cluster.url, autocommit=True) as connection:
            run = Run(postgres, cluster, connection, [block["id"] for block in blocks])
            run.drain()
            run.for_each(
                "PUT", "beliefs", {"beliefs": BELIEFS, "changed_at": time.time() - 9 * DAY}
            )
            result = {
                "replicas": replicas,
                "push": run.measure(run.pushes),
                "look": run.measure(run.looks),
                "nudge": run.measure(run.nudges),
                "replica_resident_mib": run.resident_mib(),
                "stored_bytes_an_agent": round(run.value(_STATE_BYTES) / agents),
                "load_average": round(os.getloadavg()[0], 1),
            }
    return result


def holding(folder, agents=10_000):
    """What each replica spends on an agent that does nothing, whichever database it has."""

    def cpu_us(work):
        started = time.process_time()
        work()
        return round(1e6 * (time.process_time() - started) / agents, 1)

    channel = {"type": "webhook", "url": "http://127.0.0.1:9/never-called"}
    path = write_config(folder, [{**block, "channel": channel} for block in pushing(agents)])
    with closing(Database.open(DaemonSettings(state_dir=folder / "state"))) as database:
        fleet = Fleet(SqlStore(database))
        load = cpu_us(lambda: fleet.configure(load_config(path).agents.values()))
        fleet.look("hosted0")
        with database.write() as connection:
            row = connection.execute(AGENT.select()).one()._asdict()
            others = [{**row, "id": agent} for agent in fleet.runners if agent != row["id"]]
            connection.execute(AGENT.insert(), others)
        for runner in fleet.runners.values():
            runner.has_news(0)
            runner.mark_queued(math.inf)
        return {
            "load_config_us": load,
            "sweep_us": cpu_us(lambda: Sweeper(fleet).sweep(30, 0)),
            "read_summaries_us": cpu_us(fleet.summaries),
            "summary_bytes": len(row["summary"]),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--agents", type=int, default=200)
    parser.add_argument("--replicas", type=int, nargs="*", default=[1, 2])
    args, console, runs = parser.parse_args(), Console(stderr=True), []
    os.environ["BELIEFWATCH_FACT_MODEL"] = str(model_folder())
    for replicas in track(args.replicas, "Runs", console=console, disable=not console.is_terminal):
        with tempfile.TemporaryDirectory() as folder:
            runs.append(benchmark(Path(folder), replicas, args.agents))
    with tempfile.TemporaryDirectory() as folder:
        idle = holding(Path(folder))
    report = {"agents": args.agents, "cores": os.cpu_count(), "runs": runs, "idle_agent": idle}
    print(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
