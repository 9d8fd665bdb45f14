import json
import shutil
import time

import pytest

from tests.support.stale import AgentFiles
from tests.support.world import BELIEFS, remark
from triggers.clock import iso
from triggers.domain.settings import DAY
from watcher.errors import StoreError

PUSHED = {"id": "hosted/eu", "adapter": "push", "channel": {"type": "pull"}}
AGENT = "/api/v1/agents/hosted/eu"


def turns(count, **fields):
    at = iso(time.time() - 3600)
    return [
        {"id": f"e{n}", "ts": at, "role": "user", "text": remark(n), **fields} for n in range(count)
    ]


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "evil.example:9787"},
        {"host": "127.0.0.1.evil.example"},
        {"origin": "https://evil.example"},
        {"origin": "http://127.0.0.1:8000"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    ],
)
def test_a_web_page_can_neither_read_nor_steer_it(serve, headers):
    http = serve(PUSHED)
    assert http.post(f"{AGENT}/snooze", json={"duration": "1d"}, headers=headers).status_code == 403
    if "sec-fetch-site" not in headers:
        assert http.get("/api/v1/agents", headers=headers).status_code == 403
    own = {"origin": "http://localhost:9787", "host": "localhost:9787"}
    assert http.post(f"{AGENT}/snooze", json={"duration": "1d"}, headers=own).status_code == 200


def test_another_address_needs_the_token_for_all_but_metrics_and_health(serve):
    http = serve(PUSHED, listen="0.0.0.0:9787", token="s3cret")
    del http.headers["authorization"]
    http.headers["host"] = "watcher.internal:9787"
    assert [
        http.get(path).status_code for path in ("/metrics", "/healthz", "/", "/api/v1/agents")
    ] == [200, 503, 401, 401]
    assert http.get("/api/v1/agents", headers={"authorization": "Bearer wrong"}).status_code == 401
    assert http.get("/api/v1/agents", headers={"authorization": "Bearer s3cret"}).status_code == 200
    assert http.get("/api/v1/agents", auth=("anyone", "s3cret")).status_code == 200


def test_a_pushed_agent_goes_from_blind_to_stale_to_updated(serve):
    http = serve(PUSHED)
    assert http.get(AGENT).json()["state"] == "blind"
    http.put(
        f"{AGENT}/beliefs", json={"beliefs": BELIEFS, "changed_at": iso(time.time() - 21.5 * DAY)}
    )
    assert http.post(f"{AGENT}/pull").json() == {"nudge": None}
    http.post(f"{AGENT}/events", json=turns(12, session="s9"))
    nudge = http.post(f"{AGENT}/pull").json()["nudge"]
    assert (nudge["session"], nudge["role"], "21 days" in nudge["text"]) == ("s9", "user", True)
    assert http.post(f"/api/v1/nudges/{nudge['id']}/ack").status_code == 200
    assert http.post(f"{AGENT}/pull").json() == {"nudge": None}
    assert http.put(f"{AGENT}/beliefs", json={"beliefs": BELIEFS + "\n"}).json() == {"change": None}
    http.put(f"{AGENT}/beliefs", json={"beliefs": BELIEFS + "- Has a cello\n"})
    shown = http.get(f"/api/v1/nudges/{nudge['id']}").json()
    assert (shown["outcome"], shown["added"], shown["text"]) == (
        "updated",
        ["Has a cello"],
        nudge["text"],
    )


def test_pushed_events_count_once_and_bad_ones_are_reported(serve):
    http = serve(PUSHED)
    http.put(f"{AGENT}/beliefs", json={"beliefs": {"city": "Porto"}, "changed_at": "2020-01-01"})
    http.post(f"{AGENT}/events", json={"events": turns(3)})
    lines = "\n".join([*map(json.dumps, turns(5)), "{broken", '{"role": "user"}'])
    answer = http.post(f"{AGENT}/events", content=lines).json()
    assert (answer["accepted"], answer["duplicates"], [e["index"] for e in answer["errors"]]) == (
        2,
        3,
        [5, 6],
    )
    assert http.get(AGENT).json()["owner_turns"] == 5
    half_an_emoji = json.dumps({**turns(6)[5], "text": "I am happy \ud83d"})
    assert http.post(f"{AGENT}/events", content=half_an_emoji).json()["accepted"] == 1
    assert http.post(f"{AGENT}/events", content=b"[" * 100_000).status_code == 422


def test_an_owner_can_pull_only_their_own_nudge(serve):
    http = serve(PUSHED)
    for owner in ("ana", "ben"):
        http.put(
            f"{AGENT}/beliefs",
            json={"beliefs": BELIEFS, "owner": owner, "changed_at": "2020-01-01"},
        )
    http.post(f"{AGENT}/events", json=turns(10, owner="ana"))
    for other in ("ben", "", "nobody"):
        assert http.post(f"{AGENT}/pull", json={"owner": other}).json() == {"nudge": None}
    assert http.post(f"{AGENT}/pull", json={"owner": "ana"}).json()["nudge"]["owner"] == "ana"


def test_pushed_scores_feed_the_drop_rule_of_an_agent_read_from_files(serve, tmp_path):
    http = serve(AgentFiles(tmp_path, days=1, turns=20).block())
    scores = [
        {"session": "s1", "turn": 5, "score": 0.9},
        {"session": "s1", "turn": 20, "score": 0.6},
    ]
    assert http.post("/api/v1/agents/mira/scores", json=scores).json()["accepted"] == 2
    assert http.get("/api/v1/agents/mira").json()["reasons"] == ["quality_drop"]
    assert 'beliefwatch_quality_drop_ratio{agent="mira"} 0.33' in http.get("/metrics").text
    assert http.post("/api/v1/agents/mira/events", json=turns(1)).status_code == 409


@pytest.mark.parametrize(
    ("route", "body", "status"),
    [
        ("/api/v1/agents/nobody/snooze", b"{}", 404),
        (f"{AGENT}/snooze", b'{"duration": "soon"}', 422),
        (f"{AGENT}/snooze", b"\xff", 422),
        (f"{AGENT}/nudge", b"{}", 409),
        ("/api/v1/nudges/none/ack", b"", 404),
    ],
)
def test_a_bad_request_gets_its_cause(serve, route, body, status):
    answer = serve(PUSHED).post(route, content=body)
    assert (answer.status_code, bool(answer.json()["detail"])) == (status, True)


def _replace_database(state):
    shutil.copy(state / "beliefwatch.db", state / "copy").rename(state / "beliefwatch.db")


def _delete_database(state):
    (state / "beliefwatch.db").unlink()


@pytest.mark.parametrize("lose", [shutil.rmtree, _delete_database, _replace_database])
def test_with_the_store_gone_health_fails_and_nothing_is_accepted(serve, tmp_path, lose):
    http = serve(PUSHED)
    http.daemon.health.record_sweep()
    assert http.get("/healthz").status_code == 200
    lose(tmp_path / "state")
    health = http.get("/healthz")
    assert (health.status_code, health.json()["status"]) == (503, "store_gone")
    for route, body in (("snooze", {"duration": "1d"}), ("events", turns(1))):
        answer = http.post(f"{AGENT}/{route}", json=body)
        assert (answer.status_code, "deleted or replaced" in answer.text) == (503, True)


def test_a_write_during_which_the_store_goes_is_not_reported_as_done(serve, tmp_path):
    with pytest.raises(StoreError, match="deleted"), serve(PUSHED).daemon.database.write():
        shutil.rmtree(tmp_path / "state")
