"""The config's JSON Schema, for editors. It is built from the same types that read the file."""

from typing import Any

import msgspec

from adapters.channels.command import Argv
from adapters.protocols import Paths
from adapters.registry import DESTINATIONS, SOURCES
from triggers.clock import QuietHours
from triggers.domain.settings import Duration, Share
from watcher.config.address import Address
from watcher.config.model import AgentSettings, DaemonSettings

Schema = dict[str, Any]

_TEXTS = {"type": ["string", "array"], "items": {"type": "string"}}
_CUSTOM: dict[Any, Schema] = {
    Duration: {"type": ["string", "integer"], "examples": ["30s", "15m", "3d"]},
    Share: {"type": ["string", "number"], "examples": ["15%"]},
    Address: {"type": ["string", "integer"]},
    Paths: _TEXTS,
    Argv: _TEXTS,
    QuietHours: _TEXTS,
}


def json_schema() -> Schema:
    sources = {name: _of(SOURCES.load(name)) for name in SOURCES.names()}
    channels = {name: _of(DESTINATIONS.load(name)) for name in DESTINATIONS.names()}
    common = _of(AgentSettings)
    inherited = {
        key: {"$ref": f"#/$defs/defaults/properties/{key}"} for key in common["properties"]
    }
    agent = {
        "type": "object",
        "required": ["id"],
        "properties": {
            "id": {"type": ["string", "integer"], "description": "Names the agent everywhere."},
            "adapter": {"enum": list(sources), "default": "files"},
            "channel": {"$ref": "#/$defs/channel"},
            **inherited,
        },
    }
    agent["allOf"] = [
        _when("adapter", name, schema, list(agent["properties"]), default="files")
        for name, schema in sources.items()
    ]
    channel = {
        "type": ["object", "string"],
        "required": ["type"],
        "properties": {"type": {"enum": list(channels)}},
        "allOf": [_when("type", name, schema, ["type"]) for name, schema in channels.items()],
    }
    top = _of(DaemonSettings)
    top["properties"] |= {
        "defaults": {"$ref": "#/$defs/defaults"},
        "agents": {"type": "array", "items": agent},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "beliefwatch.yaml",
        **top,
        "patternProperties": {"^x-": {"description": "Ignored; a place for YAML anchors."}},
        "$defs": {"defaults": common, "channel": channel},
    }


def _when(key: str, name: str, schema: Schema, shared: list[str], default: str = "") -> Schema:
    condition: Schema = {"type": "object", "properties": {key: {"const": name}}}
    if name != default:
        condition["required"] = [key]
    properties = dict.fromkeys(shared, True) | schema["properties"]
    return {"if": condition, "then": {**schema, "properties": properties}}


def _of(kind: type) -> Schema:
    return _schema(msgspec.inspect.type_info(kind))


def _schema(info: msgspec.inspect.Type) -> Schema:
    inspect = msgspec.inspect
    match info:
        case inspect.Metadata(type=inner, extra_json_schema=extra):
            return _schema(inner) | (extra or {})
        case inspect.UnionType(types=types):
            kinds = [_schema(kind) for kind in types if not isinstance(kind, inspect.NoneType)]
            return kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
        case inspect.StructType(fields=fields):
            return {
                "type": ["object", "null"],
                "properties": {
                    f.encode_name: _schema(f.type) | _default(f.default) for f in fields
                },
                "required": [field.encode_name for field in fields if field.required],
                "additionalProperties": False,
            }
        case inspect.VarTupleType(item_type=item) | inspect.ListType(item_type=item):
            return {"anyOf": [{"type": "array", "items": _schema(item)}, _schema(item)]}
        case inspect.DictType(value_type=value):
            return {"type": "object", "additionalProperties": _schema(value)}
        case inspect.LiteralType(values=values):
            return {"enum": list(values)}
        case inspect.CustomType(cls=cls):
            return _CUSTOM.get(cls, {"type": "string"})
    names = {inspect.IntType: "integer", inspect.FloatType: "number", inspect.BoolType: "boolean"}
    return {"type": names.get(type(info), "string")}


def _default(value: object) -> Schema:
    if isinstance(value, Duration | Share | str):
        return {"default": str(value)} if value else {}
    return {"default": value} if isinstance(value, int | float) else {}
