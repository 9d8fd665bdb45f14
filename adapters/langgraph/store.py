"""Store items as belief files, by owner."""

import json
from collections.abc import Iterable
from itertools import takewhile

from msgspec.structs import replace

from adapters.formats.beliefs.documents import parse_entries
from adapters.langgraph.api import ServerClient, StoreItem, StoreItems, seconds
from adapters.protocols import SourceError
from triggers.domain.beliefs import SHARED, BeliefFile

OWNER = "{owner}"
MAX_ITEMS = 50_000
PAGE = 500

_Place = tuple[tuple[str, ...], str]


class StoreBeliefs:
    def __init__(self, namespace: tuple[str, ...], key: str) -> None:
        self._namespace = namespace
        self._key = key
        self._parsed: dict[_Place, tuple[StoreItem, BeliefFile]] = {}

    def beliefs(
        self, api: ServerClient, owners: Iterable[str]
    ) -> dict[str, tuple[BeliefFile, ...]]:
        """Each of `owners` is in the answer, also one about whom nothing was stored yet."""
        by_owner: dict[str, list[BeliefFile]] = {
            owner: [] for owner in (owners if OWNER in self._namespace else [SHARED])
        }
        parsed = {}
        for place, item in sorted(self._items(api).items()):
            if (owner := self._owner(item)) is None:
                continue
            known = self._parsed.get(place)
            parsed[place] = known if known and known[0] == item else (item, _file(item))
            by_owner.setdefault(owner, []).append(parsed[place][1])
        self._parsed = parsed
        return {owner: tuple(files) for owner, files in by_owner.items()}

    def _items(self, api: ServerClient) -> dict[_Place, StoreItem]:
        prefix = list(takewhile(lambda part: part != OWNER, self._namespace))
        # Left to the default, each look would renew the items' time to live.
        search = {"namespace_prefix": prefix, "limit": PAGE, "refresh_ttl": False}
        for _ in range(3):
            listed: list[StoreItem] = []
            while True:
                page = api.ask(
                    "/store/items/search", StoreItems, {**search, "offset": len(listed)}
                ).items
                listed += page
                if len(page) < PAGE:
                    break
                if len(listed) > MAX_ITEMS:
                    raise SourceError(
                        f"{api.place}: the store has more than the limit of {MAX_ITEMS:,} items "
                        "under `namespace`; name a narrower one"
                    )
            items = {(item.namespace, item.key): item for item in listed}
            if len(items) == len(listed):
                return items
            # A write moved the pages. The item that it hid would look like a belief removed.
        raise SourceError(f"{api.place}: the store changed during each of three listings")

    def _owner(self, item: StoreItem) -> str | None:
        """None for an item that is not a belief."""
        if len(item.namespace) < len(self._namespace) or self._key not in ("", item.key):
            return None
        owner = SHARED
        for wanted, part in zip(self._namespace, item.namespace, strict=False):
            if wanted == OWNER:
                owner = part
            elif wanted != part:
                return None
        return owner


def _file(item: StoreItem) -> BeliefFile:
    name = "/".join((*item.namespace, item.key))
    try:
        entries = parse_entries(json.dumps(_with_lines_apart(item.value)), f"{name}.json")
    except RecursionError:
        raise SourceError(f"the store item {name} is nested too deeply") from None
    text = json.dumps(item.value, ensure_ascii=False, indent=2)
    entries = tuple(replace(entry, file=name) for entry in entries)
    # An identical write renews `updated_at`, so it proves no more than a file's mtime does.
    return BeliefFile(name, entries, seconds(item.updated_at), text, dated_by="mtime")


def _with_lines_apart(value: object) -> object:
    """Many graphs keep a whole Markdown document in one string."""
    if isinstance(value, dict):
        return {key: _with_lines_apart(child) for key, child in value.items()}
    if isinstance(value, str) and "\n" in value.strip():
        return [entry.text for entry in parse_entries(value, "a store item")]
    return value
