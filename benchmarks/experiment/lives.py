"""An owner's days, and the facts in them.

The owners are invented: model-written and model-labelled, by writers that had not seen the product.
Nothing is trained or tuned on owners/test/. Try changes on owners/tuning/.
"""

from pathlib import Path

import msgspec

from benchmarks.experiment import ExperimentError

OWNERS = Path(__file__).with_name("owners")


class Fact(msgspec.Struct, frozen=True):
    id: str
    day: int  # from 1, like the turn
    turn: int
    keys: tuple[tuple[str, ...], ...]  # groups of lower-case alternatives; an entry needs each
    question: str
    answer: tuple[str, ...]  # alternatives
    replaces: str | None = None  # the id of an earlier fact that this one makes wrong


class Life(msgspec.Struct, frozen=True):
    days: tuple[tuple[str, ...], ...]
    facts: tuple[Fact, ...]
    name: str = ""

    @property
    def current(self) -> list[Fact]:
        """The facts that are true at the end."""
        replaced = {fact.replaces for fact in self.facts}
        return [fact for fact in self.facts if fact.id not in replaced]


def load(path: Path) -> Life:
    try:
        life = msgspec.json.decode(path.read_bytes(), type=Life)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ExperimentError(f"{path}: {error}") from None
    ids = {fact.id for fact in life.facts}
    for fact in life.facts:
        if not (0 < fact.day <= len(life.days) and 0 < fact.turn <= len(life.days[fact.day - 1])):
            raise ExperimentError(f"{path}: the fact {fact.id!r} is in a turn that is not there")
        if fact.replaces and fact.replaces not in ids:
            raise ExperimentError(f"{path}: the fact {fact.id!r} replaces one that is not there")
    return msgspec.structs.replace(life, name=f"{path.parent.name}-{path.stem}")
