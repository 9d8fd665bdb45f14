"""Where an event's parts stand in a record: the usual spellings, and the user's own."""

import unicodedata
from functools import lru_cache
from typing import Annotated, Literal

import msgspec

from triggers.domain.settings import Settings, about

Role = Literal[
    "user", "assistant", "system", "tool", "observation", "score", "reset", "compaction", "ignore"
]
_Key = Annotated[str, about("The record's key, or a dotted path such as message.role.")]


class FieldMap(Settings, frozen=True, kw_only=True):
    """Names the keys of a log whose spelling is not a usual one."""

    ts: _Key = ""
    role: _Key = ""
    text: _Key = ""
    reply: _Key = ""
    session: _Key = ""
    owner: _Key = ""
    id: _Key = ""
    turn: _Key = ""
    scenario: _Key = ""
    score: _Key = ""
    origin: _Key = ""
    model: _Key = ""
    error: _Key = ""
    roles: Annotated[dict[str, Role], about("What each of the log's own role names means.")] = (
        msgspec.field(default_factory=dict)
    )


# Best first. Case, "_", "-", "@", "." and spaces do not count.
_SPELLINGS = {
    "ts": "ts timestamp time createdat created datetime at sentat createtime date",
    "role": "role speaker sender author from type",
    "text": "text content message msg body parts",
    "prompt": "user human usermessage usertext userinput prompt question query input request",
    "reply": "assistant ai bot assistantmessage assistanttext assistantresponse airesponse"
    " botresponse botmessage botreply reply response answer output completion",
    "session": "session sessionid conversationid threadid chatid conversation",
    "owner": "owner ownerid userid",
    "id": "id messageid eventid uuid",
    "turn": "turn",
    "scenario": "scenario",
    "score": "score",
    "origin": "origin",
    "model": "model",
    "error": "error iserror",
    "tool_calls": "toolcalls functioncall",
    "tool": "tool toolname name",
}
_ROLE_NAMES: dict[Role, str] = {
    "user": "user human owner person customer humanmessage usermessage",
    "assistant": "assistant ai bot agent model chatbot gpt aimessage assistantmessage"
    " aimessagechunk",
    "system": "system developer heartbeat cron systemmessage",
    "tool": "tool function toolresult functionresult toolmessage functionmessage",
    "observation": "observation",
    "score": "score eval judge",
    "reset": "reset",
    "compaction": "compaction summary",
}
ROLES = {name: role for role, names in _ROLE_NAMES.items() for name in names.split()}

Named = tuple[tuple[str, str], ...]  # the parts that the user has mapped, each with its path
_UNSAID = str.maketrans("", "", "_-@ .:")


def simplified(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().lower().translate(_UNSAID)


def named_in(fields: FieldMap) -> Named:
    return tuple((part, path) for part in _SPELLINGS if (path := getattr(fields, part, "")))


@lru_cache(maxsize=256)
def locate(keys: tuple[str, ...], named: Named) -> dict[str, tuple[str, ...]]:
    """For each part, the keys among these that may hold it, or lead to it, best first."""
    paths = dict(named)
    free = [key for key in keys if key not in paths.values()]
    located = {}
    for part, spellings in _SPELLINGS.items():
        usual = [
            key for spelling in spellings.split() for key in free if simplified(key) == spelling
        ]
        if found := (paths[part], *usual) if part in paths else tuple(usual):
            located[part] = found
    return located


def parts_of(record: dict[str, object], named: Named) -> dict[str, object]:
    """The record's values by part. A part that is present but null is None."""
    parts: dict[str, object] = {}
    keys = tuple(record) if len(record) <= 200 else tuple(record)[:200]
    for part, paths in locate(keys, named).items():
        for path in paths:
            value = record[path] if path in record else _follow(record, path)
            if value is not _ABSENT:
                parts[part] = value
                if value is not None:
                    break
    return parts


_ABSENT = object()


def _follow(value: object, path: str) -> object:
    for step in path.split("."):
        if isinstance(value, dict) and step in value:
            value = value[step]
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return _ABSENT
    return value
