"""What is remembered of one agent, and of each of its owners."""

from collections.abc import Mapping, Sequence

import msgspec

from triggers.audit import AuditState
from triggers.beliefs.echoes import SentText
from triggers.beliefs.tracking import BeliefState
from triggers.domain.beliefs import Entry
from triggers.domain.readings import Caution, Hold
from triggers.domain.reasons import Reason
from triggers.domain.settings import HOUR
from triggers.evidence import Candidates
from triggers.facts.state import Facts
from triggers.quality import QualityState
from triggers.settings.rules import NudgeRule
from triggers.state.messages import AnyMessage, Nudge, Reminder
from triggers.state.problem import Problem
from triggers.state.summary import State
from triggers.text.phrases import Purged

_ENOUGH = 10
_LONGER_THAN_A_RUN = 6 * HOUR
_REASONS_KEPT = 20


class Activity(msgspec.Struct, omit_defaults=True):
    """What the transcript has shown of one owner."""

    turns: int = 0
    turns_since_change: int = 0
    counted_from: float | None = None  # the change that those turns are counted from
    first_counted_at: float | None = None
    counted_before: tuple[float, int] | None = None  # the change before, and `turns` at it
    enough_turns_at: float | None = None  # when `idle.min_turns` was reached
    reviewed_at: float | None = None  # when the agent answered the backstop's nudge
    turns_at_review: int = 0  # since the change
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
    awaits_facts: bool = False  # then only a saved fact heeds them
    turns_at_last: int = 0
    quoted: list[float] = []
    nudged_keys: list[str] = []  # of the reasons already nudged about

    def cooldown(self, rule: NudgeRule) -> float:
        doublings = min(max(self.unheeded - 1, 0), 40)
        return min(rule.cooldown * 2.0**doublings, max(rule.max_cooldown, rule.cooldown))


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

    @property
    def kinds(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(reason.kind for reason in self.reasons))


class Subject(msgspec.Struct, omit_defaults=True):
    owner: str
    beliefs: BeliefState | None = None  # where beliefs are kept per owner
    activity: Activity = msgspec.field(default_factory=Activity)
    conversations: list[str] = []  # the latest few, newest first
    evidence: Candidates = msgspec.field(default_factory=Candidates)
    facts: Facts = msgspec.field(default_factory=Facts)
    quality: QualityState = msgspec.field(default_factory=QualityState)
    audit: AuditState = msgspec.field(default_factory=AuditState)
    audited: bool = False  # the audit has been shown the beliefs
    sticky_reasons: list[Reason] = []  # those that only a meaningful change ends
    confirmations: dict[str, bool] = {}  # whether a model confirmed the finding with that key
    drift: Drift | None = None
    backoff: Backoff = msgspec.field(default_factory=Backoff)
    nudge: Nudge | None = None  # the latest
    reminder: Reminder | None = None  # the latest
    verdict: Verdict | None = None
    hold: Hold | None = None  # the first of those on its next nudge
    held_since: float | None = None
    due_at: float | None = None

    @property
    def messages(self) -> list[AnyMessage]:
        return [message for message in (self.nudge, self.reminder) if message]

    def keep_reasons(self, reasons: Sequence[Reason]) -> None:
        keys = {reason.key for reason in reasons}
        kept = [reason for reason in self.sticky_reasons if reason.key not in keys]
        self.sticky_reasons = [*kept, *reasons][-_REASONS_KEPT:]

    @property
    def rank(self) -> int:
        """Higher is worse."""
        if not self.owner and not self.activity.turns:
            return -1  # a placeholder until somebody speaks
        severity = self.verdict.state.severity if self.verdict else 0
        return severity * 10**8 + min(self.activity.turns_since_change, 10**8 - 1)


class UnparsedTurns(msgspec.Struct, omit_defaults=True):
    """What has come since the last incoming turn that was understood.

    A log whose replies parse, while the owner's turns do not, would look like a silent owner.
    """

    replies: int = 0
    skipped: int = 0
    first_at: float = 0.0
    last_at: float = 0.0

    @property
    def is_blind(self) -> bool:
        enough = min(self.replies, self.skipped) >= _ENOUGH and 2 * self.skipped >= self.replies
        return enough and self.last_at - self.first_at > _LONGER_THAN_A_RUN


class Agent(msgspec.Struct, omit_defaults=True):
    """What an agent's subjects have in common."""

    adapter: str = ""  # whose cursor is stored
    sources: str = ""  # a digest of the settings that name them
    catching_up: bool = False
    read_for_facts: bool = False  # no turn before the cursor is still to be examined
    model_problem: str = ""  # why the fact model last gave no answer, for any owner
    reread_now: bool = False  # a model has become available
    beliefs: BeliefState | None = None  # where they share their beliefs
    per_owner: bool = False
    first_owner: str | None = None
    many_owners: bool = False
    sessions: dict[str, str] = {}  # whose each recent conversation is
    groups: dict[str, list[str]] = {}  # those in which several people have spoken, and who
    last_event_at: float | None = None

    blind: tuple[str, ...] = ()
    holds: tuple[Hold, ...] = ()
    cautions: tuple[Caution, ...] = ()
    skipped: int = 0
    skipped_example: str = ""
    unparsed: UnparsedTurns | None = None
    truth: tuple[Entry, ...] | None = None
    truth_problem: str = ""
    purged: tuple[Purged, ...] = ()

    snoozed_until: float | None = None
    nudged_at: list[float] = []  # within a day, like the next
    reminded_at: list[float] = []
    tried_at: dict[str, float] = {}  # by nudge, unless it was refused
    addressees: dict[str, str] = {}  # the owner of each recent nudge
    sent: list[SentText] = []
    consolidate_until: float = 0.0
    nudge_counts: dict[str, int] = {}
    outcome_counts: dict[str, int] = {}
    alarms: dict[str, list[Problem]] = {}  # by owner


def worst(subjects: Mapping[str, Subject]) -> Subject:
    return max(subjects.values(), key=lambda subject: (subject.rank, subject.activity.turns))
