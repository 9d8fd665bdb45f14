"""Everything that a step remembers. It is bounded, and stored as JSON."""

from enum import StrEnum

import msgspec

from triggers.audit import AuditState
from triggers.beliefs.echoes import SentText
from triggers.beliefs.tracking import BeliefState
from triggers.domain.beliefs import Entry
from triggers.domain.readings import Caution, Hold
from triggers.domain.reasons import Reason
from triggers.evidence import Candidates
from triggers.observe.sources import UnparsedTurns
from triggers.quality import QualityState
from triggers.state.messages import Nudge


class State(StrEnum):
    """From best to worst."""

    FRESH = "fresh"
    QUIET = "quiet"
    BLIND = "blind"
    STALE = "stale"

    @property
    def severity(self) -> int:
        return list(State).index(self)


class Activity(msgspec.Struct, omit_defaults=True):
    """What the transcript has shown of one owner."""

    turns: int = 0
    turns_since_change: int = 0
    counted_from: float | None = None  # the change that those turns are counted from
    first_counted_at: float | None = None
    recent_turns: list[float] = []  # to count again when a change is judged late
    session: str = ""
    last_turn_at: float | None = None
    last_talk_at: float | None = None  # the newest owner turn, or the reply to it
    answering: bool = False  # the newest incoming turn is the owner's
    awaiting_reply: bool = False
    logs_replies: bool = False
    writing_with: str | None = None  # the tool of a write that has no result yet
    writes_tried: int = 0  # since the change, like the next
    writes_failed: int = 0  # in a row
    write_failed_at: float | None = None
    model: str = ""
    previous_model: str = ""
    model_changed_at: float | None = None
    turns_at_model_change: int = 0
    actions: list[str] = []
    anchored_at_turn: int = 0
    compacted_since_anchor: bool = False


class Backoff(msgspec.Struct, omit_defaults=True):
    last_at: float | None = None
    moved_from: float | None = None  # what `last_at` was before the clock was set back
    unheeded: int = 0  # nudges since the last meaningful change
    turns_at_last: int = 0
    quoted: list[float] = []
    told: list[str] = []  # the keys of reasons already nudged about


class Drift(msgspec.Struct, omit_defaults=True):
    share: float = 0.0  # D: the share of the true facts that the beliefs miss or get wrong
    total: float = 0.0  # D summed over every reading of the truth
    since: float | None = None
    facts: tuple[str, ...] = ()


class Verdict(msgspec.Struct, frozen=True, omit_defaults=True):
    state: State
    since: float
    reasons: tuple[Reason, ...] = ()
    findings: tuple[Reason, ...] = ()  # those that only warn
    hold: Hold | None = None
    held_since: float | None = None


class Subject(msgspec.Struct, omit_defaults=True):
    owner: str
    track: BeliefState | None = None  # where beliefs are kept per owner
    activity: Activity = msgspec.field(default_factory=Activity)
    conversations: list[str] = []  # the latest few, newest first
    pool: Candidates = msgspec.field(default_factory=Candidates)
    quality: QualityState = msgspec.field(default_factory=QualityState)
    audit: AuditState = msgspec.field(default_factory=AuditState)
    audited: bool = False  # the audit has been shown the beliefs
    standing: list[Reason] = []  # reasons that only a meaningful change ends
    rulings: dict[str, bool] = {}  # whether a model confirmed the finding with that key
    drift: Drift | None = None
    backoff: Backoff = msgspec.field(default_factory=Backoff)
    nudge: Nudge | None = None  # the latest
    reminder: Nudge | None = None  # the latest reminder of the constraints
    verdict: Verdict | None = None
    due_at: float | None = None

    @property
    def nudges(self) -> list[Nudge]:
        return [nudge for nudge in (self.nudge, self.reminder) if nudge]

    @property
    def rank(self) -> int:
        """Higher is worse."""
        if not self.owner and not self.activity.turns:
            return -1  # it stands in only until somebody speaks
        severity = self.verdict.state.severity if self.verdict else 0
        return severity * 10**8 + min(self.activity.turns_since_change, 10**8 - 1)


class Agent(msgspec.Struct, omit_defaults=True):
    """What an agent's subjects have in common."""

    adapter: str = ""  # whose cursor is stored
    sources: str = ""  # a digest of the settings that name them
    catching_up: bool = False
    track: BeliefState | None = None  # where they share their beliefs
    per_owner: bool = False
    first_owner: str | None = None
    many_owners: bool = False
    sessions: dict[str, str] = {}  # whose each recent conversation is
    rooms: dict[str, list[str]] = {}  # those in which several people have spoken, and who
    last_event_at: float | None = None

    blind: tuple[str, ...] = ()
    holds: tuple[Hold, ...] = ()
    cautions: tuple[Caution, ...] = ()
    skipped: int = 0
    skipped_example: str = ""
    unprompted: UnparsedTurns | None = None
    truth: tuple[Entry, ...] | None = None
    truth_problem: str = ""

    snoozed_until: float | None = None
    nudged_at: list[float] = []  # within a day, like the next
    reminded_at: list[float] = []
    tried_at: dict[str, float] = {}  # by nudge, unless it was refused
    addressees: dict[str, str] = {}  # the owner of each recent nudge
    sent: list[SentText] = []
    consolidate_until: float = 0.0
    nudge_counts: dict[str, int] = {}
    outcome_counts: dict[str, int] = {}
    alarms: dict[str, dict[str, str]] = {}  # by owner, then by kind
