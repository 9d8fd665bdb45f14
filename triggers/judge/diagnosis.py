"""Why the beliefs stopped changing. Most frozen memories are plumbing, not forgetting."""

from collections.abc import Iterator
from enum import StrEnum

import msgspec

from triggers.beliefs.tracking import BeliefState
from triggers.clock import counted, day
from triggers.domain.beliefs import Entry
from triggers.state.view import SubjectView

_FULL = 0.95
_FULL_IF_REFUSING = 0.8
_FAILURES = 2  # one failed edit is usually a typo that the agent mends itself


class Cause(StrEnum):
    NOT_LOADED = "not_loaded"
    MEMORY_FULL = "memory_full"
    WRITES_FAIL = "writes_fail"
    TRUNCATED = "truncated"
    NEVER_WRITTEN = "never_written"
    MODEL_CHANGED = "model_changed"
    FORGOT = "forgot"


class Diagnosis(msgspec.Struct, frozen=True):
    cause: Cause
    evidence: str  # like the remedy it may be logged, so it quotes nothing
    remedy: str
    entries: tuple[Entry, ...] = ()

    @property
    def consolidate(self) -> bool:
        return self.cause in (Cause.MEMORY_FULL, Cause.TRUNCATED)


def diagnose(view: SubjectView, track: BeliefState) -> Diagnosis:
    """The likeliest cause, for beliefs that are stale."""
    return next(faults(view, track), None) or _habit(view, track)


def faults(view: SubjectView, track: BeliefState) -> Iterator[Diagnosis]:
    """What is wrong with the plumbing, stale or not, the gravest first."""
    activity = view.subject.activity
    for name, why in track.dropped().items():
        yield Diagnosis(
            Cause.NOT_LOADED,
            f"The runtime no longer loads {name}: {why.rstrip('.')}.",
            "No nudge can help until it loads again.",
        )
    limit = _FULL_IF_REFUSING if activity.writes_failed else _FULL
    for name, facts in track.files.items():
        if facts.capacity and facts.size >= limit * facts.capacity:
            yield Diagnosis(
                Cause.MEMORY_FULL,
                f"{name} holds {facts.size:,} of the {facts.capacity:,} characters allowed.",
                "Have the agent merge and drop entries, or raise the runtime's limit.",
            )
    if activity.writes_failed >= _FAILURES:
        yield Diagnosis(
            Cause.WRITES_FAIL,
            f"The agent's last {activity.writes_failed} writes to its beliefs failed.",
            "Read the tool errors in its transcript, and check the path and its permissions.",
        )
    if cut := tuple(entry for entry in track.entries if not entry.loaded):
        names = ", ".join(dict.fromkeys(entry.file for entry in cut))
        yield Diagnosis(
            Cause.TRUNCATED,
            f"The runtime cuts {names} short: the model never sees "
            f"{counted(len(cut), 'entry', 'entries')}, the first at line {cut[0].line}.",
            "Have the agent shorten the file, or raise the runtime's limit.",
            cut,
        )


def _habit(view: SubjectView, track: BeliefState) -> Diagnosis:
    activity, rules = view.subject.activity, view.rules
    blank = not track.entries or all(facts.template for facts in track.files.values())
    if blank and not track.lost:
        return Diagnosis(
            Cause.NEVER_WRITTEN,
            "The beliefs are empty or still the template: nothing has been saved in them.",
            "Check that the agent is told to keep them, and that it has a tool that can.",
        )
    turns_on_new_model = activity.turns - activity.turns_at_model_change
    if (
        activity.model_changed_at is not None
        and activity.model_changed_at >= track.changed_at
        and activity.turns_since_change - turns_on_new_model <= rules.idle.min_turns
    ):
        return Diagnosis(
            Cause.MODEL_CHANGED,
            f"Nothing has been saved since the model changed from {activity.previous_model} "
            f"to {activity.model} on {day(activity.model_changed_at, rules.zone)}.",
            "Check that the new model calls the memory tool, or go back to the old one.",
        )
    tried = activity.writes_tried
    return Diagnosis(
        Cause.FORGOT,
        f"The transcript shows {counted(tried, 'write')} since, and no entry changed."
        if tried
        else "The transcript shows no attempt to write since the last change.",
        "If a nudge brings no write, set nudge.how_to_save.",
    )
