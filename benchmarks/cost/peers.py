"""Monit, rsyslog and syslog-ng, each with a scratch config of its own and no network listener."""

import os
import signal
import time
from collections.abc import Iterable
from pathlib import Path

from benchmarks.cost.rig import Metered
from tests.support.needs import TOOLS
from tests.support.processes import scratch_env

_BIN = TOOLS / "peers" / "bin"
LAST_LINE = b'{"ts":"2026-01-01T00:00:00Z","role":"last","text":""}\n'

# Both parse each line and test one field. Only the last line is written out, to show the end.
_RSYSLOG = """
global(workDirectory="{folder}" maxMessageSize="64k")
module(load="imfile")
module(load="mmjsonparse")
input(type="imfile" file="{log}" tag="events" ruleset="events")
ruleset(name="events") {{
    action(type="mmjsonparse" cookie="")
    if $!role == "last" then action(type="omfile" file="{folder}/done")
}}
"""
_SYSLOG_NG = """@version: 3.38
options {{ stats-freq(0); use-dns(no); dns-cache(no); }};
log {{
    source {{ file("{log}" flags(no-parse) log-fetch-limit(1000) log-iw-size(10000)); }};
    parser {{ json-parser(); }};
    filter {{ "${{role}}" eq "last" }};
    destination {{ file("{folder}/done"); }};
}};
"""
_MONIT = """
set daemon 86400
set pidfile {folder}/pid
set idfile {folder}/id
set statefile {folder}/state
"""


def installed() -> bool:
    return all((_BIN / name).exists() for name in ("monit", "rsyslogd", "syslog-ng"))


def rsyslog(folder: Path, source: Path) -> float:
    flags = ["-n", "-f", folder / "config", "-i", folder / "pid"]
    return _parse(folder, source, _RSYSLOG, [_BIN / "rsyslogd", *flags])


def syslog_ng(folder: Path, source: Path) -> float:
    flags = ["-F", "--no-caps", "-f", folder / "config", "-R", folder / "persist"]
    flags += ["-p", folder / "pid", "-c", folder / "control"]
    return _parse(folder, source, _SYSLOG_NG, [_BIN / "syslog-ng", *flags])


def _parse(folder: Path, source: Path, config: str, command: list[str | Path]) -> float:
    """CPU seconds to get through a log that ends in LAST_LINE, not counting the start."""
    log, done = folder / "events.jsonl", folder / "done"
    (folder / "config").write_text(config.format(folder=folder, log=log))
    with Metered(command, folder / "output", scratch_env(folder), folder) as peer:
        peer.wait_until((folder / "pid").exists, "the peer to start")
        before = _at_rest(peer)
        os.link(source, log)
        peer.wait_until(lambda: done.exists() and done.stat().st_size, "the last line")
        return peer.cpu() - before


def monit(folder: Path, files: Iterable[Path], cycles: int) -> float:
    """CPU seconds for one cycle. A signal starts each, so that they can be counted."""
    checks = [
        f"check file f{number} with path {file}\n"
        "  if changed timestamp then alert\n  if changed size then alert\n"
        for number, file in enumerate(files)
    ]
    config = folder / "config"
    config.write_text(_MONIT.format(folder=folder) + "".join(checks))
    config.chmod(0o600)
    command = [_BIN / "monit", "-I", "-c", config]
    with Metered(command, folder / "output", scratch_env(folder), folder) as peer:
        peer.wait_until((folder / "state").exists, "Monit to start")
        spent = [_at_rest(peer)]
        for _ in range(cycles + 1):
            peer.signal(signal.SIGUSR1)
            peer.wait_until(lambda: peer.cpu() > spent[-1], "a cycle")
            spent.append(_at_rest(peer))
        return (spent[-1] - spent[1]) / cycles


def _at_rest(peer: Metered) -> float:
    while True:
        before = peer.cpu()
        time.sleep(0.3)
        if (now := peer.cpu()) - before < 1e-4:
            return now
