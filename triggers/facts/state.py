"""One owner's facts as they are stored. All text is masked, and no vector is kept."""

from collections import Counter
from enum import StrEnum
from hashlib import blake2b

import msgspec

from triggers.domain.events import Quote

MOST_ASKS = 2  # a nudge and one follow-up
_MOSTLY_FOREIGN = 0.6


class FactStatus(StrEnum):
    MISSING = "missing"
    OUTDATED = "outdated"  # an entry says what it replaced
    LOST = "lost"  # it was held, and the entry went
    HELD = "held"
    UNJUDGED = "unjudged"


NOT_HELD = frozenset({FactStatus.MISSING, FactStatus.OUTDATED, FactStatus.LOST})


class Turn(msgspec.Struct, array_like=True, gc=False):
    """The owner's own words in one turn."""

    at: float
    text: str
    session: str = ""
    out_of_context: bool = False  # a compaction or a reset has dropped it


class Fact(msgspec.Struct, omit_defaults=True, gc=False):
    id: str
    at: float
    text: str
    session: str = ""
    confidence: float = 1.0  # that it is a lasting fact
    requested: bool = False  # the owner asked to have it remembered
    ends_at: float | None = None  # of a plan
    foreign: bool = False  # in a language that the model does not know
    from_entry: bool = False  # known only as an entry that was removed

    status: FactStatus = FactStatus.UNJUDGED
    entry: str = ""  # the one that holds it, held it, or is outdated
    holder: int = 0  # the key of the entry that holds it
    closeness: float = 0.0  # the probability that an entry holds it all the same
    maybe_held: bool = False  # a later entry shares its words, and holds no other fact
    rewritten: bool = False  # another entry has taken the place of the one that held it
    lost_at: float | None = None
    out_of_context: bool = False

    dismissed: bool = False
    owed: bool = False  # it was not held when the agent was found to be dropping facts
    asks: int = 0
    nudges: tuple[str, ...] = ()  # the ids of those that listed it

    @property
    def waiting_since(self) -> float:
        return self.lost_at or self.at

    @property
    def quote(self) -> Quote:
        return Quote(self.at, self.text, self.session)

    @property
    def is_unheld(self) -> bool:
        return self.status in NOT_HELD and not self.dismissed

    @property
    def may_be_asked(self) -> bool:
        return self.is_unheld and self.asks < MOST_ASKS


class Duplicate(msgspec.Struct, frozen=True, array_like=True):
    keys: tuple[int, int]  # of the later entry, and of the one that already said it
    texts: tuple[str, str]


class Count(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The coverage from that time on. With nothing judged, it was not measured."""

    at: float
    held: int
    judged: int


class Facts(msgspec.Struct, omit_defaults=True):
    kept: list[Fact] = []  # oldest first
    retractions: list[Turn] = []  # turns that may take something back
    duplicates: list[Duplicate] = []
    sampled: bool = False  # some turns were never examined
    history: list[Count] = []  # oldest first

    # Work for the model.
    waiting: list[Turn] = []  # oldest first
    removed: list[str] = []  # entries, since the last match
    compare_from: float | None = None  # what was said from then on may retire earlier facts
    needs_match: bool = False
    pending_since: float | None = None  # or since the model's last answer, if that left work
    holds_no_nudge: bool = False  # it is a few plain turns, and the model was behind when they came
    entries_digest: str = ""
    entries_since: dict[int, int] = {}  # when each entry, by key, was there at the latest
    settings_digest: str = ""

    problem: str = ""  # why the model gave no answer
    turns_examined: int = 0
    foreign_share: float = 0.0  # of the recent turns
    turns_discarded: bool = False  # for want of a model; they are read again once there is one

    @property
    def is_foreign(self) -> bool:
        return self.foreign_share >= _MOSTLY_FOREIGN

    @property
    def is_measured(self) -> bool:
        return bool(self.turns_examined) and not self.problem and not self.is_foreign

    @property
    def has_work(self) -> bool:
        return self.needs_match or self.turns_discarded or bool(self.waiting)

    @property
    def counted(self) -> list[Fact]:
        """What the owner said, less what the operator dismissed."""
        return [fact for fact in self.kept if not fact.dismissed and not fact.from_entry]

    def shown_status(self, fact: Fact) -> FactStatus:
        """With no model, a status that rests on older beliefs is no longer known."""
        outlived = bool(self.problem) and self.needs_match
        return FactStatus.UNJUDGED if outlived or self.is_foreign else fact.status

    def counts(self) -> Counter[FactStatus]:
        return Counter(map(self.shown_status, self.counted))

    @property
    def coverage(self) -> float | None:
        counts = self.counts()
        judged = counts.total() - counts[FactStatus.UNJUDGED]
        return counts[FactStatus.HELD] / judged if judged and self.is_measured else None

    def match_basis(self) -> str:
        """An answer of the model is taken only if nothing that it rests on has changed."""
        parts = (self.kept, self.retractions, self.removed, self.entries_digest)
        return blake2b(msgspec.json.encode(parts), digest_size=8).hexdigest()


def fact_id(at: float, text: str) -> str:
    return blake2b(f"{at}{text}".encode(errors="replace"), digest_size=4).hexdigest()
