"""Finds the beliefs in the records of two memory stores: the MCP memory server's graph, and mem0.

Their ids, hashes, times and counters change by themselves, so they are no entries.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from triggers.domain.beliefs import Entry
from triggers.domain.stamps import is_stamp

_OWNER_NAMES = ("default_user", "default user", "user", "the user", "owner", "me", "self")
_MEM0_LISTS = ("results", "memories")
_MEM0_PAGING = {"count", "total", "next", "previous", "relations"}
_DECODER = json.JSONDecoder()


def entries_of_record(record: dict[str, Any]) -> Iterator[Entry] | None:
    """None for a record of neither store. The entries have no file or line yet."""
    if _is_entity(record):
        return _observations(record)
    if _has_texts(record, "from", "to", "relationType"):
        text = f"{record['from']} {record['relationType'].replace('_', ' ')} {record['to']}"
        return iter([Entry(text, ("relations",), of_others=not _is_owner(record["from"]))])
    if _is_memory(record):
        user = record.get("user_id")
        return iter([Entry(record["memory"], ("memory",), anchor=str(user or ""))])
    return None


def without_paging(document: object) -> object:
    """Of a mem0 export, the list of memories. Any other document as it is."""
    for key in _MEM0_LISTS:
        if isinstance(document, dict) and document.keys() - _MEM0_PAGING == {key}:
            records = document[key]
            if isinstance(records, list) and all(map(_is_memory, records)):
                return records
    return document


def graph_records(text: str) -> tuple[list[tuple[int, object]], list[int]] | None:
    """The records of a memory server's file by line, and the lines that the server skips.

    None for any other text.
    """
    if '"entityType"' not in text and '"relationType"' not in text:
        return None
    records: list[tuple[int, object]] = []
    skipped, is_graph = [], False
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        record, end = None, 0
        if line.startswith("{"):
            with suppress(ValueError):
                record, end = _DECODER.raw_decode(line)
        is_typed = record is not None and record.get("type") in ("entity", "relation")
        is_valid = is_typed and entries_of_record(record or {}) is not None
        is_graph |= is_valid
        if end < len(line) or is_typed != is_valid:
            skipped.append(number)
        elif is_valid:
            records.append((number, record))
    is_one_document = text.lstrip().startswith(("[", "{\n", '{"entities"'))
    return (records, skipped) if is_graph and not is_one_document else None


def _observations(entity: dict[str, Any]) -> Iterator[Entry]:
    name = entity["name"]
    of_others = not (_is_owner(name) or _is_owner(entity["entityType"]))
    for said in entity["observations"] or [entity["entityType"]]:
        text = said if is_stamp(said) or _is_owner(name) else f"{name}: {said}"
        yield Entry(text, ("observations",), of_others=of_others)


def _is_entity(record: dict[str, Any]) -> bool:
    observations = record.get("observations")
    return (
        _has_texts(record, "name", "entityType")
        and isinstance(observations, list)
        and all(isinstance(each, str) for each in observations)
    )


def _is_memory(record: object) -> bool:
    return (
        isinstance(record, dict)
        and _has_texts(record, "id", "memory")
        and not record.keys().isdisjoint(("hash", "user_id", "agent_id", "run_id", "created_at"))
    )


def _has_texts(record: dict[str, Any], *keys: str) -> bool:
    return all(isinstance(record.get(key), str) for key in keys)


def _is_owner(name: str) -> bool:
    return name.casefold() in _OWNER_NAMES
