"""Agents on disk, and processes whose CPU time and memory can be read while they run."""

import os
import re
import sqlite3
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import httpx

from benchmarks.cost.talk import Talk, beliefs
from tests.support.processes import COMMAND, Process, free_port, scratch_env, wait_for
from triggers.domain.settings import DAY, HOUR
from watcher.store.rows import DATABASE_NAME

PATIENCE = 1800


def keep_bytecode(scratch: str) -> None:
    """An installed program has it. Without it, a start would mostly measure the compiler."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("PYTHONPYCACHEPREFIX", f"{scratch}/bytecode")


def write_agent(parent: Path, number: int, lines: int, age: float = DAY) -> Path:
    """Beliefs of that age, and a log of what was said after them."""
    folder, now = parent / f"agent-{number}", time.time()
    folder.mkdir()
    (folder / "beliefs.md").write_text(beliefs(number))
    os.utime(folder / "beliefs.md", (now - age, now - age))
    Talk(number).append(folder / "events.jsonl", lines, now - 3 * HOUR, now - 2 * HOUR)
    return folder


def write_config(folder: Path, agents: Iterable[Path], interval: float, url: str = "") -> Path:
    lines = [f"listen: 127.0.0.1:{free_port()}", f"interval: {interval}s"]
    if url:  # the tenth turn calls for a nudge at once, whatever facts the talk holds
        lines.append("defaults: {idle: {max_turns: 10}, nudge: {settle: 0}}")
    lines.append("agents:")
    for agent in agents:
        lines += [
            f"  - id: {agent.name}",
            f"    beliefs: {agent}/beliefs.md",
            f"    events: {agent}/events.jsonl",
        ]
        if url:
            lines.append(f'    channel: {{type: webhook, url: "{url}/{agent.name}"}}')
    path = folder / "beliefwatch.yaml"
    path.write_text("\n".join(lines) + "\n")
    return path


class Metered(Process):
    def cpu(self) -> float:
        """Seconds, user and system, of all its threads. This is clock_getcpuclockid(3)."""
        return time.clock_gettime((~self.popen.pid << 3) | 2)

    def resident(self) -> int:
        return self._proc("status", "VmRSS") * 1024

    def peak(self) -> int:
        return self._proc("status", "VmHWM") * 1024

    def bytes_read(self) -> int:
        return self._proc("io", "rchar")

    def wait_until(self, condition: Any, what: str, pause: float = 0.05) -> None:
        def holds() -> Any:
            if self.popen.poll() is not None:
                raise RuntimeError(f"{self.popen.args} ended:\n{self.output()[-2000:]}")
            return condition()

        wait_for(holds, what, PATIENCE, pause)

    def _proc(self, file: str, key: str) -> int:
        text = Path(f"/proc/{self.popen.pid}/{file}").read_text()
        return int(re.findall(rf"{key}:\s*(\d+)", text)[0])


class Daemon(Metered):
    """`beliefwatch run`. Progress is read from its database, which costs it nothing."""

    def __init__(self, config: Path) -> None:
        folder, text = config.parent, config.read_text()
        self._agents = text.count("- id:")
        self._database = folder / "state" / DATABASE_NAME
        self.http = httpx.Client(base_url=f"http://{text.split()[1]}", trust_env=False, timeout=600)
        command = [*COMMAND, "run", "--config", config]
        super().__init__(command, folder / "daemon.log", scratch_env(folder), folder)

    def wait_until_ready(self) -> None:
        self.wait_until(self.sweeps, "the first sweep", 0.25)
        token = self._database.with_name("token").read_text().strip()
        self.http.headers["authorization"] = f"Bearer {token}"
        judged = "SELECT count(*) FROM agent WHERE summary IS NOT NULL AND id LIKE 'agent-%'"
        self.wait_until(lambda: self.ask(judged) == self._agents, "every agent's first step", 0.25)

    def wait_for_the_model(self) -> None:
        busy = "SELECT count(*) FROM subject WHERE instr(state, CAST('\"pending_since\"' AS BLOB))"
        self.wait_until(lambda: not self.ask(busy), "the fact model", 0.5)

    def sweeps(self) -> int:
        with suppress(httpx.TransportError):
            return int(self.http.get("/healthz").json()["sweeps"])
        return 0

    def wait_for_sweeps(self, count: int) -> None:
        goal = self.sweeps() + count
        self.wait_until(lambda: self.sweeps() >= goal, "a sweep", 0.25)

    def ask(self, query: str) -> Any:
        with closing(sqlite3.connect(f"file:{self._database}?mode=ro", uri=True)) as database:
            return database.execute(query).fetchone()[0]
