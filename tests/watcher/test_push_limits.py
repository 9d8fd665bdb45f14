"""A push is taken or refused within 100 MiB, whatever it holds."""

import json
import resource
import time
from pathlib import Path

import pytest

from tests.support.processes import Daemon, write_config
from watcher.web.api.push import MAX_OWNERS, MAX_RECORDS
from watcher.web.body import MAX_BYTES, MAX_VALUES

MIB = 1 << 20


def turn(number=0, text="I like tea.", **fields):
    fields = {"id": f"e{number}", "ts": time.time() - 9999, "role": "user", "text": text} | fields
    return json.dumps(fields, ensure_ascii=False)


def listed(items):
    return f"[{','.join(items)}]"


def backlog():
    return [turn(n, f"My plant number {n} is called Fern. " * 3 + "🌿") for n in range(MAX_RECORDS)]


LONG = "🌿" + "tea " * (MAX_BYTES // 4 - 100)
DEEP = '{"a":' * 400 + "1" + "}" * 400
PUSHES = {
    "empty objects": ("events", lambda: listed(["{}"] * (4 * MIB // 3 - 1)), 413),
    "too many bytes": ("events", lambda: turn(text="x" * MAX_BYTES), 413),
    "too many lines": ("scores", lambda: "x\n" * (MAX_BYTES // 2), 413),
    "too many records": ("events", lambda: "x\n" * MAX_VALUES, 413),
    "nested records": ("events", lambda: listed([DEEP] * (MAX_VALUES // 402)), 422),
    "a backlog": ("events", lambda: listed(backlog()), 200),
    "a backlog in lines": ("events", lambda: "\n".join(backlog()), 200),
    "one long turn": ("events", lambda: turn(text=LONG), 200),
    "one long turn with no id": ("events", lambda: turn(text=LONG, id=None), 200),
    "one long turn and NaN": ("events", lambda: turn(text=LONG, score=float("nan")), 200),
    "one long broken line": ("events", lambda: turn(text=LONG)[:-1], 422),
    "the most owners": (
        "events",
        lambda: listed(turn(owner=f"o{n}") for n in range(MAX_OWNERS)),
        200,
    ),
    "too many owners": (
        "events",
        lambda: listed(turn(owner=f"o{n}") for n in range(MAX_RECORDS)),
        413,
    ),
    "many sessions": (
        "events",
        lambda: listed(turn(session=f"o{n}") for n in range(MAX_RECORDS)),
        200,
    ),
    "many calls": (
        "events",
        lambda: turn(role="assistant", tool_calls=[{}] * (MAX_VALUES // 2 - 9)),
        200,
    ),
    "deep beliefs": (
        "beliefs",
        lambda: '{"beliefs":' + "[" * 400 + listed(["1"] * (MAX_VALUES - 999)) + "]" * 400 + "}",
        413,
    ),
}


def memory(daemon, field):
    with open(f"/proc/{daemon.popen.pid}/status") as status:
        return next(int(line.split()[1]) << 10 for line in status if line.startswith(field))


@pytest.mark.slow
def test_no_push_adds_100_mib(tmp_path):
    agents = [{"id": name, "adapter": "push"} for name in PUSHES]
    with Daemon(write_config(tmp_path, agents, interval="1h")) as daemon:
        cap = memory(daemon, "VmData") + 250 * MIB  # the stacks of new threads count too
        resource.prlimit(daemon.popen.pid, resource.RLIMIT_DATA, (cap, cap))
        for name, (route, make, status) in PUSHES.items():
            agent = f"/api/v1/agents/{name}"
            daemon.http.put(f"{agent}/beliefs", json={"beliefs": "- Likes tea"}).raise_for_status()
            Path(f"/proc/{daemon.popen.pid}/clear_refs").write_text("5")  # resets the peak
            before, method = memory(daemon, "VmRSS"), "PUT" if route == "beliefs" else "POST"
            answer = daemon.http.request(method, f"{agent}/{route}", content=make(), timeout=120)
            assert answer.status_code == status, name
            assert memory(daemon, "VmHWM") - before < 100 * MIB, name
            if status == 413:
                assert "is the limit" in answer.json()["detail"]
                assert daemon.agent(name)["owner_turns"] == 0
