"""Reads the matcher's training data, and pairs its texts up as the product meets them."""

import json
import random
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from triggers.matching.claims import claims
from triggers.matching.lookup import Lookup, as_the_owner_says, owner_name
from triggers.text.speech import split_pasted
from watcher.models.embedder import Embedder
from watcher.models.model_files import EMBEDDER

FOLDER = Path(__file__).parent / "data/pairs"
# Whether the text holds the statement, and whether they conflict; None where it is not said.
LABELS = {
    "holds": (True, False),
    "conflicts": (False, True),
    "neither": (False, False),
    "compatible": (None, False),
    "not held": (False, None),
}
_HEADINGS = "Notes", "Facts", "About the user", "Personal", "Profile", "Preferences", "Family"
_MENTIONS = (
    "Write a short piece about {}", "Find me something on {}", "Explain {} to me", "Look up {}",
    "I read an article about {}", "I saw something about {} on the news", "Tell me about {}",
)  # fmt: skip
_FILE_SIZE, _OWNER_SIZE = 100, 13  # entries; facts


class Notes(NamedTuple):
    """An owner's turn and what an agent might have saved. The last three may be empty."""

    turn: str
    close: str  # holds it in its words
    free: str  # holds it in other words
    outdated: str
    related: str
    other_person: str


class Pair(NamedTuple):
    label: str
    statement: str
    text: str
    kind: str
    group: int  # pairs of one group stay in one fold
    weight: float = 1.0


Made = tuple[str, str, str, str, float]  # a pair without its group


class Remembering(Embedder):
    """Fitting reads each text many times, and has the memory to keep them all."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder / EMBEDDER, kept=sys.maxsize)

    def cosine(self, a: str, b: str) -> float:
        first, second = self.embed([a, b])
        return float(first @ second)


def rows(pattern: str) -> list[list[str]]:
    lines = (
        s for path in sorted(FOLDER.glob(pattern)) for s in path.read_text("utf-8").splitlines()
    )
    return [[cell.replace("\\n", "\n") for cell in line.split("\t")] for line in lines]


def notes() -> list[Notes]:
    return [Notes(*row) for row in rows("notes-*.tsv")]


def owners() -> Iterator[list[dict[str, Any]]]:
    """Facts like those of the test owners, but with three near misses each.

    The last near miss of a fact could be true beside it. The others may change one detail.
    """
    for path in sorted(FOLDER.glob("facts-*.jsonl")):
        facts = [json.loads(line) for line in path.read_bytes().splitlines()]
        yield from (facts[at : at + _OWNER_SIZE] for at in range(0, len(facts), _OWNER_SIZE))


def owner_pairs(facts: list[dict[str, Any]], cosine: Callable[[str, str], float]) -> Iterator[Pair]:
    """Each fact against its own entries, and the nearest texts that a search would also find."""
    name = owner_name([text for fact in facts for text in (*fact["saved"], *fact["near"])])
    about_the_agent = [text for (text,) in rows("about-the-agent.tsv")]
    for group, fact in enumerate(facts):
        turn, (close, free), (*edits, related) = fact["text"], fact["saved"], fact["near"]
        others = [other for other in facts if other is not fact]
        nearness = partial(cosine, turn)
        entries = sorted((text for other in others for text in other["saved"]), key=nearness)
        other_turn = max((other["text"] for other in others), key=nearness)
        rng = random.Random(turn)
        beside = [rng.choice(other["saved"]) for other in rng.sample(others, rng.randint(1, 3))]
        made = [
            ("holds", turn, _listed([rng.choice((close, free)), *beside], rng), "listed", 0.2),
            ("not held", turn, _listed([rng.choice(edits), *beside], rng), "listed", 0.15),
            *(("holds", turn, text, "saved", 1.0) for text in (close, free)),
            *(("not held", turn, text, "near", 0.9) for text in edits),
            ("neither", turn, related, "near", 0.7),
            ("conflicts", turn, fact.get("replaces"), "replaced", 2.0),
            *(("neither", turn, text, "other fact", 0.3) for text in entries[-2:]),
            ("neither", turn, other_turn, "other turn", 0.4),
            ("neither", turn, max(about_the_agent, key=nearness), "about the agent", 0.15),
            ("holds", close, free, "free holds close", 0.15),
            ("holds", free, close, "close holds free", 0.15),
            ("holds", close, turn, "turn holds close", 0.1),
            *(("not held", close, text, "entries differ", 0.12) for text in edits),
            ("conflicts", close, fact.get("replaces"), "entries conflict", 0.3),
        ]
        for label, statement, text, kind, weight in made:
            if text:
                texts = as_the_owner_says(statement, name), as_the_owner_says(text, name)
                yield Pair(label, *texts, kind, group, weight)


def _listed(texts: list[str], rng: random.Random) -> str:
    first, *rest = (text.rstrip(".") for text in rng.sample(texts, len(texts)))
    between = rng.choice(["; ", ". ", ", ", " and "])
    return between.join([first, *(re.sub(r"^(The )?([Uu]ser|owner) ", "", text) for text in rest)])


def updates() -> Iterator[Pair]:
    """A later turn against an earlier turn or a note."""
    for group, (label, later, earlier) in enumerate(rows("updates-*.tsv")):
        yield Pair(label, later, earlier, f"update {label}", group, 1.5)


def rewordings() -> Iterator[Pair]:
    """Habits said as tastes, and labels said as denials, which look like near misses."""
    listed = rows("rewordings.tsv")
    for group, (statement, same, other) in enumerate(listed):
        yield Pair("holds", statement, same, "reworded", group, 5.0)
        yield Pair("holds", same, statement, "reworded", group, 2.5)
        yield Pair("not held", statement, other, "not reworded", group, 5.0)
        if statement.startswith("Is a"):  # the same form, with another thing in it
            for row in listed:
                if row[0].startswith("Is a") and row[0] != statement:
                    yield Pair("not held", statement, row[1], "other thing", group, 1.5)
                    yield Pair("not held", same, row[0], "other thing", group, 1.5)


def pairs(cosine: Callable[[str, str], float]) -> list[Pair]:
    rng, all_notes = random.Random(1), notes()
    found = []
    for group, row in enumerate(all_notes):
        others = rng.sample(all_notes[:group] + all_notes[group + 1 :], _FILE_SIZE)
        made = *_within(row), *_reworked(row, others[0], rng), *_across(row, others, rng, cosine)
        for label, statement, text, kind, weight in made:
            if statement and text:
                found.append(Pair(label, statement, text, kind, group, weight))
    for name, weight in (("audit-cases", 8.0), ("turns", 2.5), ("entries", 2.5)):
        for label, statement, text in rows(f"{name}.tsv"):
            own = split_pasted(statement)[0]
            found.append(Pair(label, own, text, f"{name} {label}", len(found), weight))
    for turn, whole, part in rows("parts.tsv"):  # the part leaves out the point of the fact
        group = len(found)
        found.append(Pair("holds", turn, whole, "whole", group, 2.0))
        found.append(Pair("neither", turn, part, "part", group, 4.0))
    return found


def _within(row: Notes) -> Iterator[Made]:
    yield "holds", row.turn, row.close, "close", 1.0
    yield "holds", row.turn, row.free, "free", 1.0
    yield "conflicts", row.turn, row.outdated, "outdated", 1.0
    yield "neither", row.turn, row.related, "related", 1.0
    yield "neither", row.turn, row.other_person, "other person", 1.0
    # The other way round, as when an entry is traced to a turn, and entries against entries.
    yield "holds", row.close, row.turn, "turn holds close", 0.5
    yield "holds", row.close, row.free, "free holds close", 0.3
    yield "holds", row.free, row.close, "close holds free", 0.3
    yield "conflicts", row.close, row.outdated, "entries conflict", 0.3
    yield "not held", row.outdated, row.turn, "turn lacks outdated", 0.3
    yield "neither", row.other_person, row.close, "entries of two people", 0.3
    yield "neither", row.related, row.turn, "turn lacks related", 0.3
    yield "neither", row.other_person, row.turn, "turn lacks other", 0.3
    yield "neither", row.close, row.related, "entries related", 0.3


def _reworked(row: Notes, other: Notes, rng: random.Random) -> Iterator[Made]:
    """Notes under a heading, merged with another, or only mentioned."""
    label, text = rng.choice(
        [
            ("holds", row.close),
            ("holds", row.free),
            ("neither", row.related),
            ("conflicts", row.outdated),
            ("neither", row.other_person),
        ]
    )
    if text:
        yield label, row.turn, f"{rng.choice(_HEADINGS)}: {text}", "headed", 0.5
        merged = [text.rstrip("."), other.close.rstrip(".")]
        rng.shuffle(merged)
        yield label, row.turn, rng.choice(["; ", ". ", ", "]).join(merged), "merged", 0.4
    if len(spoken := row.close.rstrip(".").split()) >= 3:
        mention = rng.choice(_MENTIONS).format(" ".join(spoken[-rng.randint(1, 2) :]))
        yield "neither", row.close, mention, "mention", 0.2


def _across(
    row: Notes, others: list[Notes], rng: random.Random, cosine: Callable[[str, str], float]
) -> Iterator[Made]:
    """The notes of other facts that a search of a large file would shortlist."""
    texts = [rng.choice([other.close, other.free, other.related or other.turn]) for other in others]
    lookup = Lookup([claims(text) for text in texts])
    for statement, count in (row.turn, 5), (rng.choice([row.close, row.free]), 1):
        said = claims(statement)
        nearest = sorted(range(len(texts)), key=lambda place: -cosine(statement, texts[place]))
        for place in sorted({*nearest[:count], *lookup.near(said, min(2, count))}):
            # Two owners may live in two places, so that is no lesson about conflicts.
            rival = any(a.slots.keys() & b.slots.keys() for a in said for b in lookup.texts[place])
            label = "not held" if rival or place == nearest[0] else "neither"
            yield label, statement, texts[place], "other fact", 0.4
