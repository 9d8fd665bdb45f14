"""Resident memory of the meta-watcher at rest, beside the daemon that it watches.

    python -m benchmarks.meta_memory [--agents 1 100 1000]

It is read after five drills, a notice, and a dead-man ping that has loaded the TLS trust store.
"""

import argparse
import tempfile
from pathlib import Path

import psutil
from rich.console import Console
from rich.progress import track

from benchmarks.cost.rig import keep_bytecode
from tests.support.meta_watcher import Meta, Operator, config_with_meta, make_agent
from tests.support.processes import Daemon, free_port, wait_for


def measure(folder: Path, count: int) -> tuple[float, float]:
    gone = f"127.0.0.1:{free_port()}"
    agents = [make_agent(folder, f"agent-{number}") for number in range(count)]
    agents[0]["channel"] = {"type": "webhook", "url": f"http://{gone}"}
    with Operator() as operator:
        config = config_with_meta(
            folder, agents, {"deadman": f"https://{gone}"}, notify=[operator.notify]
        )
        with Daemon(config) as daemon, Meta(config) as meta:
            meta.wait_for_drills(5)
            operator.wait_for("agent-0: channel_down")
            wait_for(lambda: meta.metric("meta_deadman_ok") == 0, "the ping")
            sizes = [psutil.Process(each.popen.pid).memory_info().rss for each in (meta, daemon)]
    return sizes[0] / 2**20, sizes[1] / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, nargs="+", default=[1, 100, 1000])
    console = Console(stderr=True)
    counts = parser.parse_args().agents
    print("| Agents | Meta-watcher | Daemon |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        keep_bytecode(scratch)
        measure(Path(tempfile.mkdtemp(dir=scratch)), 1)  # compiles it
        for count in track(counts, "Measuring", console=console, disable=not console.is_terminal):
            meta, daemon = measure(Path(tempfile.mkdtemp(dir=scratch)), count)
            print(f"| {count:,} | {meta:.1f} MiB | {daemon:.1f} MiB |", flush=True)


if __name__ == "__main__":
    main()
