"""Puts labelled turns to the recogniser. All of them are model-written and model-labelled."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from triggers.domain.events import Event, Kind
from triggers.instructions.intake import take_turn
from triggers.instructions.state import Instruction, Instructions, Rule

HERE = Path(__file__).parent


class Row(NamedTuple):
    text: str
    rule: str  # such as "language:German"; empty for a turn that gives no instruction
    lifts: bool


def development() -> list[Row]:
    lines = (HERE / "development.tsv").read_text(encoding="utf-8").splitlines()
    cells = (line.split("\t") for line in lines)
    rows = [Row(text, rule.lstrip("-"), rule.startswith("-")) for rule, text in cells]
    return rows + [row for path in sorted(HERE.glob("development-*.jsonl")) for row in _read(path)]


def held_out() -> list[Row]:
    return _read(HERE / "test.jsonl")


def _read(path: Path) -> list[Row]:
    lines = path.read_text(encoding="utf-8").splitlines()
    rows = map(json.loads, filter(str.strip, lines))
    return [Row(row["text"], row["rule"] or "", bool(row.get("lifts"))) for row in rows]


def in_force(text: str, before: Iterable[str] = ()) -> list[str]:
    """The instructions after this turn."""
    parts = (name.partition(":") for name in before)
    state = Instructions([Instruction(Rule(rule), value, "", 0) for rule, _, value in parts])
    take_turn(state, Event(1, Kind.OWNER, text))
    return [each.name for each in state.kept]


def same(found: str, label: str) -> bool:
    """A label need not give the length for `short`."""
    found, label = (name.casefold().replace(".", "").replace("’", "'") for name in (found, label))
    return found == label or (label == "short" and found.startswith("short:"))
