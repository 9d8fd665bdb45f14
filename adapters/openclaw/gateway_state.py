"""Reads the gateway's database: the memory files' trust marks, approvals and forwarded texts."""

import hashlib
import json
import os
import sqlite3
import time
from dataclasses import dataclass, field

from adapters.formats.sqlite import read_only, tables_of
from adapters.openclaw.config import Json, string
from adapters.openclaw.install import OpenClawAgent
from adapters.protocols import SourceError
from triggers.domain.readings import Hold, HoldCause

_MARKS = """
    SELECT value_json FROM plugin_state_entries
    WHERE plugin_id = 'core:memory-artifact-provenance' ORDER BY created_at
"""
_FORWARDED = """
    SELECT json_extract(value_json, '$.sourceMessage.date'), coalesce(
        json_extract(value_json, '$.sourceMessage.text'),
        json_extract(value_json, '$.sourceMessage.caption'), '')
    FROM plugin_state_entries WHERE plugin_id = 'telegram' AND instr(value_json, '"forward_origin"')
"""
_APPROVALS = """
    SELECT max(expires_at_ms) FROM operator_approvals
    WHERE status = 'pending' AND expires_at_ms > ? AND coalesce(source_agent_id, ?) = ?
"""


@dataclass(frozen=True)
class LastWrite:
    """OpenClaw's record of the agent's last write to a memory file."""

    sha256: str
    trusted: bool
    at: float


@dataclass(frozen=True)
class GatewayState:
    marks: dict[str, LastWrite] = field(default_factory=dict)  # by the file's name
    holds: tuple[Hold, ...] = ()


def read_state(agent: OpenClawAgent, names: tuple[str, ...]) -> GatewayState:
    path = agent.install.state_database
    try:
        path.stat()
    except FileNotFoundError:
        return GatewayState()  # releases before the marks had no such database
    except OSError:
        pass  # opening it names the cause
    with read_only(path) as database:
        tables = tables_of(database)
        rows = database.execute(_MARKS).fetchall() if "plugin_state_entries" in tables else []
        holds = _approvals(database, agent) if "operator_approvals" in tables else ()
    try:
        records = _of_workspace([json.loads(text) for (text,) in rows], agent)
        marks = {one["relativePath"]: _mark(one) for one in records if one["relativePath"] in names}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"they have no {error}" if type(error) is KeyError else "their form is new"
        raise SourceError(f"{path}: the memory files' marks are not understood: {cause}") from None
    return GatewayState(marks, holds)


def forwarded_texts(agent: OpenClawAgent) -> list[tuple[float, str]]:
    """With the time of each. Only the Telegram plug-in's cache tells them from typed text."""
    if not os.path.lexists(agent.install.state_database):
        return []
    with read_only(agent.install.state_database) as database:
        rows = database.execute(_FORWARDED) if "plugin_state_entries" in tables_of(database) else ()
        return [(at, str(text)) for at, text in rows if text and isinstance(at, int | float)]


def _mark(record: Json) -> LastWrite:
    return LastWrite(
        record["fileHash"], record["originClass"] == "agent", record["observedAt"] / 1000
    )


def _of_workspace(records: list[Json], agent: OpenClawAgent) -> list[Json]:
    """Marks are filed under a hash of the workspace's path, which a mount hides from us."""
    key = hashlib.sha256(os.fsencode(os.path.realpath(agent.workspace))).hexdigest()
    if not agent.same_path and all(one["workspaceKey"] != key for one in records):
        alone = len(agent.install.roster()) == 1
        prefix = f"agent:{agent.id}:"
        own = [one for one in records if string(one.get("sessionKey")).startswith(prefix)]
        if candidates := own or (records if alone else []):
            key = max(candidates, key=lambda one: one["observedAt"])["workspaceKey"]
    return [one for one in records if one["workspaceKey"] == key]


def _approvals(database: sqlite3.Connection, agent: OpenClawAgent) -> tuple[Hold, ...]:
    (ends,) = database.execute(_APPROVALS, (time.time() * 1000, agent.id, agent.id)).fetchone()
    if ends is None:
        return ()
    return (Hold(HoldCause.APPROVAL, "OpenClaw is waiting for an approval", ends / 1000),)
