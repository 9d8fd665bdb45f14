"""Why the beliefs stopped changing. More often than forgetting, it is a fault in the set-up."""

from collections.abc import Iterator
from enum import StrEnum

from triggers.beliefs.tracking import BeliefState
from triggers.clock import counted, day
from triggers.state.problem import Problem
from triggers.state.view import SubjectView
from triggers.text.masking import quotable

_ENTRIES_NAMED = 5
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


def diagnose(view: SubjectView, beliefs: BeliefState) -> Problem:
    """The likeliest cause, for beliefs that are stale."""
    return next(faults(view, beliefs), None) or _habit(view, beliefs)


def faults(view: SubjectView, beliefs: BeliefState) -> Iterator[Problem]:
    """What is wrong with the set-up, stale or not, the gravest first."""
    activity = view.subject.activity
    for name, why in beliefs.dropped().items():
        yield Problem(
            Cause.NOT_LOADED,
            f"The runtime no longer loads {name}: {why.rstrip('.')}.",
            "No nudge can help until it loads again.",
        )
    limit = _FULL_IF_REFUSING if activity.writes_failed else _FULL
    for name, file in beliefs.files.items():
        if file.capacity and file.size >= limit * file.capacity:
            yield Problem(
                Cause.MEMORY_FULL,
                f"{name} holds {file.size:,} of the {file.capacity:,} characters allowed.",
                "Have the agent merge and drop entries, or raise the runtime's limit.",
            )
    if activity.writes_failed >= _FAILURES:
        yield Problem(
            Cause.WRITES_FAIL,
            f"The agent's last {activity.writes_failed} writes to its beliefs failed.",
            "Read the tool errors in its transcript, and check the path and its permissions.",
        )
    if cut := beliefs.cut():
        excluded = view.rules.nudge.excluded
        texts = (quotable(entry.text, excluded, 80) for entry in cut.first[:_ENTRIES_NAMED])
        names = ", ".join(cut.files)
        yield Problem(
            Cause.TRUNCATED,
            f"The runtime cuts {names} short: the model never sees "
            f"{counted(cut.count, 'entry', 'entries')}, the first at line {cut.first[0].line}.",
            "Have the agent shorten the file, or raise the runtime's limit.",
            tuple(f'Cut: "{text}"' for text in texts if text),
        )


def _habit(view: SubjectView, beliefs: BeliefState) -> Problem:
    activity, rules = view.subject.activity, view.rules
    blank = not beliefs.has_entries or all(file.template for file in beliefs.files.values())
    if blank and not beliefs.lost and not beliefs.missing:
        return Problem(
            Cause.NEVER_WRITTEN,
            "The beliefs are empty or still the template: nothing has been saved in them.",
            "Check that the agent is told to keep them, and that it has a tool that can.",
        )
    turns_on_new_model = activity.turns - activity.turns_at_model_change
    if (
        activity.model_changed_at is not None
        and activity.model_changed_at >= beliefs.changed_at
        and activity.turns_since_change - turns_on_new_model <= rules.idle.min_turns
    ):
        return Problem(
            Cause.MODEL_CHANGED,
            f"Nothing has been saved since the model changed from {activity.previous_model} "
            f"to {activity.model} on {day(activity.model_changed_at, rules.zone)}.",
            "Check that the new model calls the memory tool, or go back to the old one.",
        )
    tried = activity.writes_tried
    return Problem(
        Cause.FORGOT,
        f"The transcript shows {counted(tried, 'write')} since, and no entry changed."
        if tried
        else "The transcript shows no attempt to write since the last change.",
        "If a nudge brings no write, set nudge.how_to_save.",
    )
