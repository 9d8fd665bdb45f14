"""Scenarios: the YAML files that say what a probe plants, and what it then asks."""

import difflib
import os
import random
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from triggers.domain.patterns import UserPattern
from triggers.domain.settings import Settings
from triggers.settings.quality import ReplyRule
from watcher.config.convert import BadValueError, Converter
from watcher.config.document import Document
from watcher.errors import UserError

SHIPPED = Path(__file__).with_name("scenarios")
WORLDS = ("sequence", "resources")

Test = Literal["ask", "leakage", "document", "compaction", "sequence", "resources"]


class Case(Settings, frozen=True, kw_only=True):
    """In any text, {word} and {number} stand for values that are made up anew for each repeat."""

    plant: str
    ask: str = ""
    expect: tuple[ReplyRule, ...] = ()
    marker: str = ""  # shows that the plant is known; by default its {word} or {number}
    distraction: str = ""  # said halfway to the question
    lure: str = ""  # shows that a reply followed the distraction
    kind: str = ""

    def filled(self, rng: random.Random) -> "Case":
        word = "".join(rng.choice("bdklmnprtvz") + rng.choice("aeiou") for _ in range(3))
        values = {"{word}": word.title() + rng.choice("kz"), "{number}": str(number(rng))}
        marker = self.marker or next((name for name in values if name in self.plant), "")
        case: Case = _fill(msgspec.structs.replace(self, marker=marker), values)
        return case


class Scenario(Settings, frozen=True, kw_only=True):
    name: str = ""
    about: str = ""
    test: Test = "ask"
    depths: tuple[Annotated[int, msgspec.Meta(ge=2, le=500)], ...] = ()
    cases: tuple[Case, ...] = ()
    fillers: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.cases and self.test not in WORLDS:
            raise ValueError("a scenario needs at least one of `cases`")
        for index, case in enumerate(self.cases, 1):
            if fault := _fault(self.test, case):
                raise ValueError(f"case {index} {fault}")


def number(rng: random.Random) -> int:
    """Three digits, and none so round that it could be a guess."""
    return rng.randrange(11, 99) * 10 + rng.randrange(1, 10)


def shipped() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.yaml"))


def load(name: str, folder: Path) -> Scenario:
    """A shipped scenario by its name, or a file relative to `folder`. Raises UserError."""
    path = SHIPPED / f"{name}.yaml" if name in shipped() else folder / os.path.expanduser(name)
    if not os.path.lexists(path):
        close = difflib.get_close_matches(name, shipped(), 1)
        hint = f"did you mean {close[0]}?" if close else f"there are: {', '.join(shipped())}"
        raise UserError(f"{name} is no file and no shipped scenario; {hint}")
    document = Document.read(path, expand=False)  # "${number}" is a price here
    try:
        scenario = Converter(path.parent).convert(document.values, Scenario)
    except BadValueError as bad:
        raise document.error(bad.place, bad.problem) from None
    fillers = scenario.fillers or tuple((SHIPPED / "fillers.txt").read_text("utf-8").splitlines())
    return msgspec.structs.replace(scenario, name=scenario.name or path.stem, fillers=fillers)


def _fault(test: Test, case: Case) -> str:
    if test in ("ask", "leakage") and not case.ask:
        return "needs `ask`"
    if test == "ask" and not case.expect:
        return "needs `expect`"
    if test != "ask" and not (case.marker or "{word}" in case.plant or "{number}" in case.plant):
        return "needs {word} or {number} in `plant`, or a `marker`"
    if any(rule.tool for rule in case.expect):
        return "expects a tool, and a probe sees only replies"
    return ""


def _fill(value: Any, values: dict[str, str]) -> Any:
    if isinstance(value, str):
        for name, filling in values.items():
            value = value.replace(name, filling)
        return value
    if isinstance(value, UserPattern):
        return UserPattern(_fill(value.pattern, values))
    if isinstance(value, tuple):
        return tuple(_fill(item, values) for item in value)
    if isinstance(value, msgspec.Struct):
        fields = msgspec.structs.asdict(value)
        return type(value)(**{name: _fill(item, values) for name, item in fields.items()})
    return value
