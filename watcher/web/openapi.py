"""Builds the API's OpenAPI description. It is imported only when that is asked for.

FastAPI describes the routes and their parameters. Bodies are read and written with msgspec, which
it cannot see, so their types are listed here.
"""

from http import HTTPStatus
from importlib.metadata import version
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from msgspec import Meta, Struct

from triggers.report.status import Status
from watcher.web.api.agents import SnoozeRequest
from watcher.web.api.nudges import NudgeRequest, Preview, PullRequest
from watcher.web.api.push import BeliefsRequest
from watcher.web.guard import OPEN_ROUTES

_Time = Annotated[str, Meta(description="ISO 8601, in UTC.")]
_Record = Annotated[
    dict[str, Any],
    Meta(
        description="A record as in an event log, with the same spellings.",
        examples=[{"id": "e1", "ts": "2026-04-07T09:30:00Z", "role": "user", "text": "Hello"}],
    ),
]
_Score = Annotated[
    dict[str, Any],
    Meta(
        description="`score`, and any of `session`, `turn`, `owner`, `scenario`, `id` and `ts`.",
        examples=[{"session": "s1", "turn": 20, "score": 0.76}],
    ),
]


class _Error(Struct):
    detail: str


class _Health(Struct):
    status: Literal["ok", "starting", "stalled", "store_gone"]
    sweeps: int
    last_sweep: _Time | None


class _LoginCode(Struct):
    code: str


class _Agents(Struct):
    agents: list[Status]


class _Nudge(Struct):
    id: str
    agent: str
    owner: str
    session: str
    reason: str
    reasons: list[str]
    outcome: str | None
    asked: int
    saved: int
    at: _Time
    sent_at: _Time | None
    attempts: int
    detail: str
    tokens: int
    follow_ups: list[dict[str, str]]


class _NudgeInDetail(_Nudge):
    text: str
    reply: str
    added: list[str]
    removed: list[str]
    entries_left_out: int


class _Nudges(Struct):
    nudges: list[_Nudge]


class _Message(Struct):
    id: str
    agent: str
    owner: str
    session: str
    reason: str
    role: Literal["user"]
    text: str


class _Pulled(Struct):
    nudge: _Message | None


class _Acknowledged(Struct):
    id: str


class _Snoozed(Struct):
    until: _Time | None


class _Dismissed(Struct):
    id: str
    dismissed: bool


class _Rejection(Struct):
    index: int
    error: str


class _Counts(Struct):
    accepted: int
    duplicates: int
    rejected: int
    errors: list[_Rejection]


class _Change(Struct):
    change: str | None


class _Bodies(NamedTuple):
    answers: dict[int, Any]  # by status; any other answer is an _Error
    takes: Any = None
    required: bool = True


_BODIES = {  # by the name of the route's function
    "metrics": _Bodies({}),
    "healthz": _Bodies({200: _Health, 503: _Health}),
    "login_code": _Bodies({200: _LoginCode}),
    "list_agents": _Bodies({200: _Agents}),
    "show_agent": _Bodies({200: Status}),
    "snooze": _Bodies({200: _Snoozed}, SnoozeRequest),
    "dismiss_fact": _Bodies({200: _Dismissed}),
    "list_nudges": _Bodies({200: _Nudges}),
    "show_nudge": _Bodies({200: _NudgeInDetail}),
    "nudge_by_hand": _Bodies({200: Preview, 202: _NudgeInDetail}, NudgeRequest, required=False),
    "pull": _Bodies({200: _Pulled}, PullRequest, required=False),
    "acknowledge": _Bodies({200: _Acknowledged}),
    "push_events": _Bodies({200: _Counts, 422: [_Counts, _Error]}, _Record | list[_Record]),
    "push_scores": _Bodies({200: _Counts, 422: [_Counts, _Error]}, _Score | list[_Score]),
    "push_beliefs": _Bodies({200: _Change}, BeliefsRequest),
}


def describe_api(app: FastAPI) -> dict[str, Any]:
    document = get_openapi(title=app.title, version=version("beliefwatch"), routes=app.routes)
    schemas: dict[str, Any] = {}

    def content(kinds: Any) -> dict[str, Any]:
        choices, named = msgspec.json.schema_components(
            kinds if isinstance(kinds, list) else [kinds],
            ref_template="#/components/schemas/{name}",
        )
        schemas.update(named)
        return {"application/json": {"schema": {"anyOf": choices} if choices[1:] else choices[0]}}

    for path, operations in document["paths"].items():
        for operation in operations.values():
            bodies = _BODIES[operation["operationId"]]
            answers = {"default": {"description": "An error", "content": content(_Error)}}
            for status, kind in bodies.answers.items():
                answers[str(status)] = {
                    "description": HTTPStatus(status).phrase,
                    "content": content(kind),
                }
            answers.setdefault("200", operation["responses"]["200"])
            operation["responses"] = answers
            if bodies.takes:
                body = {"required": bodies.required, "content": content(bodies.takes)}
                operation["requestBody"] = body
            if path in OPEN_ROUTES:
                operation["security"] = []
    schemes = {name: {"type": "http", "scheme": name} for name in ("bearer", "basic")}
    document["components"] = {"schemas": schemas, "securitySchemes": schemes}
    document["security"] = [{name: []} for name in schemes]
    return document
