"""Takes other people's words, and words about passwords, out of the quotes kept for nudges."""

from collections.abc import Iterator

from triggers.text.authorship import own_words
from watcher.store.migrations.stored_json import Json, rewrite

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    rewrite("subject", ["agent", "owner"], "state", _subject)


def _subject(subject: Json) -> None:
    evidence, audit = subject.get("evidence", {}), subject.get("audit", {})
    verdict = subject.get("verdict") or {}
    candidates = evidence.get("candidates", [])
    copies = [{"at": at, "text": text} for at, text, *_ in candidates]
    _cut([*copies, *_quotes([audit, verdict, subject.get("sticky_reasons")])])

    for candidate, copy in zip(candidates, copies, strict=True):
        candidate[1] = copy["text"]
    candidates[:] = [candidate for candidate in candidates if candidate[1]]
    for name in ("supports", "conflicts"):
        if name in audit:
            audit[name] = {key: each for key, each in audit[name].items() if _stays(each)}
    if not _stays(audit.get("exchange")):
        del audit["exchange"]
    lists = [(audit, "remarks"), (audit, "promises"), (subject, "sticky_reasons")]
    for holder, name in [*lists, (verdict, "reasons"), (verdict, "findings")]:
        if name in holder:
            holder[name] = list(filter(_stays, holder[name]))


def _quotes(value: object) -> Iterator[Json]:
    if isinstance(value, dict) and {"at", "text"} <= value.keys():
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _quotes(part)


def _cut(quotes: list[Json]) -> None:
    """A quote may be one sentence of a turn, so it also loses what a longer quote of it does."""
    left_of_turn: dict[float, str] = {}
    for quote in sorted(quotes, key=lambda quote: -len(quote["text"])):
        own = own_words(quote["text"])
        if own != quote["text"]:
            left_of_turn.setdefault(quote["at"], own)
        quote["text"] = own if own in left_of_turn.get(quote["at"], own) else ""


def _stays(value: object) -> bool:
    return all(quote["text"] for quote in _quotes(value))
