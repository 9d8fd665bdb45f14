"""The OpenAPI description, against the routes and their real answers."""

import re
import sys
import time

import jsonschema
from fastapi.openapi.models import OpenAPI

from tests.support.needs import ROOT
from tests.support.world import BELIEFS, remark

PUSHED = {"id": "hosted", "adapter": "push", "channel": {"type": "pull"}}
AGENT, NUDGE = "/api/v1/agents/{agent}", "/api/v1/nudges/{nudge_id}"


def operations(document):
    return {(method, path) for path, methods in document["paths"].items() for method in methods}


def closed(schema):
    """The schema, refusing keys that it does not name."""
    if isinstance(schema, dict):
        strict = {"additionalProperties": False} if "properties" in schema else {}
        return {key: closed(inner) for key, inner in schema.items()} | strict
    return [closed(inner) for inner in schema] if isinstance(schema, list) else schema


def test_it_is_valid_and_lists_the_routes_of_the_manual(serve):
    document = serve(PUSHED).get("/openapi.json").json()
    OpenAPI.model_validate(document)
    listed = re.findall(r"(?m)^\| `([A-Z]+) (\S+)`", (ROOT / "docs" / "api.md").read_text())
    described = {(m.upper(), re.sub(r"\{\w+\}", "{id}", path)) for m, path in operations(document)}
    assert described | {("GET", "/openapi.json")} == set(listed)


def test_every_operation_takes_and_answers_what_it_says(serve):
    http = serve(PUSHED, {**PUSHED, "id": "unread"})
    document, called = http.get("/openapi.json").json(), set()
    components = {"components": closed(document["components"])}

    def check(value, part):
        schema = part["content"]["application/json"]["schema"]
        jsonschema.Draft202012Validator(schema | components).validate(value)

    def call(method, path, status, body=None, agent="hosted", nudge_id="none"):
        operation = document["paths"][path][method]
        url = path.format(agent=agent, fact="none", nudge_id=nudge_id)
        anonymous = http.request(method, url, headers={"authorization": ""})
        assert (anonymous.status_code != 401) == (operation.get("security") == [])
        if body is not None:
            check(body, operation["requestBody"])
        answer = http.request(method, url, json=body)
        assert answer.status_code == status, answer.text
        called.add((method, path))
        described = operation["responses"].get(str(status), operation["responses"]["default"])
        assert answer.headers["content-type"].partition(";")[0] in described["content"]
        if path != "/metrics":
            check(answer.json(), described)
            return answer.json()
        return None

    turns = [{"ts": time.time() - 3600, "role": "user", "text": remark(n)} for n in range(12)]
    call("get", "/healthz", 503)
    call("get", "/metrics", 200)
    call("post", "/api/v1/login", 200)
    call("put", f"{AGENT}/beliefs", 200, {"beliefs": BELIEFS, "changed_at": "2020-01-01"})
    call("post", f"{AGENT}/events", 200, turns)
    call("post", f"{AGENT}/events", 422, {"role": "user"})
    call("post", f"{AGENT}/scores", 200, {"turn": 5, "score": 0.9})
    call("get", "/api/v1/agents", 200)
    call("get", AGENT, 200)
    call("get", AGENT, 404, agent="nobody")
    call("post", f"{AGENT}/nudge", 200, {"dry_run": True})
    nudge = call("post", f"{AGENT}/pull", 200, {"owner": ""})["nudge"]["id"]
    call("post", f"{NUDGE}/ack", 200, nudge_id=nudge)
    call("get", NUDGE, 200, nudge_id=nudge)
    call("get", "/api/v1/nudges", 200)
    call("post", AGENT + "/facts/{fact}/dismiss", 404)
    call("post", f"{AGENT}/snooze", 200, {"duration": "1d"})
    call("post", f"{AGENT}/snooze", 422, {"duration": "soon"})
    call("put", f"{AGENT}/beliefs", 200, {"beliefs": {"city": "Porto"}}, agent="unread")
    call("post", f"{AGENT}/nudge", 202, agent="unread")
    assert called == operations(document)


def test_a_daemon_does_not_load_it_until_it_is_asked_for(serve, monkeypatch):
    monkeypatch.delitem(sys.modules, "watcher.web.openapi", raising=False)
    http = serve(PUSHED)
    assert "watcher.web.openapi" not in sys.modules
    assert http.get("/openapi.json").is_success
    assert "watcher.web.openapi" in sys.modules
