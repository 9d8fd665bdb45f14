"""Lists the tables of a database, and drafts the adapter's queries from their column names."""

import json
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from adapters.formats.logs.fields import locate
from adapters.formats.sqlite import read_only
from adapters.formats.text import is_sqlite, open_file
from adapters.protocols import SourceError
from adapters.sqlite.beliefs import belief_columns
from adapters.sqlite.queries import quoted

EXAMPLE_TURNS = "SELECT rowid AS id, created_at AS ts, role, content AS text FROM your_messages"
EXAMPLE_BELIEFS = "SELECT content AS text, updated_at FROM your_memories"

_TURN_PARTS = ("ts", "role", "text", "prompt", "reply", "session", "owner", "model")
_OF_TURNS = re.compile("messag|chat|turn|histor|conversation|log", re.IGNORECASE)
_OF_BELIEFS = re.compile("memor|fact|belief|note|profile|pref|knowledge", re.IGNORECASE)
_IN_UTC = re.compile("current_timestamp|datetime\\('now'\\)", re.IGNORECASE)


class TableInfo(NamedTuple):
    name: str
    rows: int
    columns: list[str]
    expressions: dict[str, str]  # what can be selected, by the name that it goes under


class QueryDraft(NamedTuple):
    tables: list[TableInfo]
    turns: str  # "" where no table fits
    beliefs: str


def is_database(path: Path) -> bool:
    try:
        with open_file(path) as file:
            return is_sqlite(file.read(16))
    except (SourceError, OSError):
        return False


def draft_queries(database: Path) -> QueryDraft:
    """Raises SourceError."""
    with read_only(database) as connection:
        listed = connection.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
            " AND sql NOT LIKE 'CREATE VIRTUAL%' ORDER BY name"
        )
        tables = [_describe(connection, name) for (name,) in listed.fetchall()]
    of_turns = max(
        (table for table in tables if _turn_columns(table)),
        key=lambda table: (bool(_OF_TURNS.search(table.name)), table.rows),
        default=None,
    )
    of_beliefs = max(
        (table for table in tables if table is not of_turns and _belief_columns(table)),
        key=lambda table: table.rows,
        default=None,
    )
    turns = _turn_columns(of_turns) if of_turns else {}
    beliefs = _belief_columns(of_beliefs) if of_beliefs else {}
    if "owner" not in turns:  # beliefs kept per owner would belong to nobody's turns
        beliefs.pop("owner", None)
    return QueryDraft(tables, _select(of_turns, turns), _select(of_beliefs, beliefs))


def _describe(connection: sqlite3.Connection, name: str) -> TableInfo:
    table = quoted(name)
    described = connection.execute("SELECT name, dflt_value FROM pragma_table_info(?)", [name])
    defaults = dict(described.fetchall())
    sample = connection.execute(f"SELECT {', '.join(map(quoted, defaults))} FROM {table} LIMIT 1")
    expressions: dict[str, str] = {}
    for column, value in zip(defaults, sample.fetchone() or [None] * len(defaults), strict=True):
        plain = _identifier(column)
        if paths := _message_paths(value):
            expressions |= {key: f"json_extract({plain}, '$.{path}')" for key, path in paths}
        elif _IN_UTC.search(defaults[column] or ""):  # SQLite writes UTC, and does not say so
            expressions[column] = f"datetime({plain}) || 'Z'"
        else:
            expressions[column] = plain
    [(rows,)] = connection.execute(f"SELECT count(*) FROM {table}")
    return TableInfo(name, rows, list(defaults), expressions)


def _message_paths(value: object) -> list[tuple[str, str]]:
    """Where a column holds each message as JSON, as LangChain's history does."""
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        message = json.loads(str(value))
        if message.keys() >= {"role", "content"}:
            return [("role", "role"), ("text", "content")]
        if "type" in message and "content" in message.get("data", ()):
            return [("role", "type"), ("text", "data.content")]
    return []


def _turn_columns(table: TableInfo) -> dict[str, str]:
    found = locate(tuple(table.expressions), ())
    is_pair = "reply" in found and not found.keys().isdisjoint(("prompt", "text"))
    has_role = "role" in found and (
        found["role"][0].lower() != "type" or _OF_TURNS.search(table.name)
    )
    if not is_pair and not (has_role and "text" in found):
        return {}
    unused = ("role", "prompt" if "text" in found else "") if is_pair else ("prompt", "reply")
    parts = (part for part in _TURN_PARTS if part in found and part not in unused)
    return {"id": "rowid"} | {part: table.expressions[found[part][0]] for part in parts}


def _belief_columns(table: TableInfo) -> dict[str, str]:
    found = belief_columns(list(table.expressions))
    if "text" not in found or not _OF_BELIEFS.search(f"{table.name} {found['text']}"):
        return {}
    return {part: table.expressions[column] for part, column in found.items()}


def _select(table: TableInfo | None, columns: dict[str, str]) -> str:
    if table is None:
        return ""
    listed = (name if name == value else f"{value} AS {name}" for name, value in columns.items())
    return f"SELECT {', '.join(listed)} FROM {_identifier(table.name)}"


def _identifier(name: str) -> str:
    """In backticks where it must be: in double quotes, a column that is gone would read as text."""
    with closing(sqlite3.connect(":memory:")) as scratch, suppress(sqlite3.Error):
        if re.fullmatch(r"[A-Za-z_]\w*", name) and scratch.execute(f"SELECT 1 AS {name}"):
            return name
    return "`" + name.replace("`", "``") + "`"
