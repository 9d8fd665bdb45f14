"""The warnings about a subject. They may quote its beliefs, so they are shown but not logged."""

from collections.abc import Iterator

from triggers.beliefs.changes import identity
from triggers.beliefs.tracking import BeliefState
from triggers.clock import counted, day
from triggers.domain.readings import Caution
from triggers.domain.reasons import Reason
from triggers.judge.diagnosis import Cause, Diagnosis, diagnose, faults
from triggers.state.subject import State, Verdict
from triggers.state.view import SubjectView
from triggers.text.masking import quotable

_STREAK_TO_WARN = 3
_ENTRIES_NAMED = 5


def cautions(view: SubjectView, verdict: Verdict) -> Iterator[Caution]:
    agent, track = view.agent, view.track
    for cause in view.blind:
        yield Caution("blind", cause)
    yield from agent.cautions
    if agent.skipped:
        count = counted(agent.skipped, "bad line")
        yield Caution("skipped_lines", f"Skipped {count}, such as {agent.skipped_example}")
    if agent.truth_problem:
        yield Caution("truth", f"State drift is not measured: {agent.truth_problem}")
    for kind, text in agent.alarms.get(view.subject.owner, {}).items():
        if kind in ("would_harm", "undelivered", "ignored"):  # the others are said more fully below
            yield Caution(kind, text)
    if track:
        yield from _on_beliefs(view, track, verdict)
    for finding in verdict.findings:
        yield Caution(finding.kind, in_full(view, finding))


def in_full(view: SubjectView, reason: Reason) -> str:
    """A reason with what it quotes."""
    zone = view.rules.zone
    return " ".join(
        (
            reason.summary,
            *(f'Entry: "{entry}"' for entry in reason.entries),
            *(f'Owner, {day(quote.at, zone)}: "{quote.text}"' for quote in reason.quotes),
            *(f'True: "{fact}"' for fact in reason.facts),
        )
    )


def _on_beliefs(view: SubjectView, track: BeliefState, verdict: Verdict) -> Iterator[Caution]:
    rules = view.rules
    if verdict.state is State.FRESH and track.source == "mtime":
        yield Caution(
            "unverified",
            "Fresh by file time alone, which is unverified: a restamp looks the same. "
            "The daemon compares the content.",
        )
    if track.damaged_at is not None:
        when = day(track.damaged_at, rules.zone)
        yield Caution("damaged", f"The beliefs lost over half their text on {when}.")
    if track.tokens > rules.token_budget:
        yield Caution(
            "token_budget",
            f"The beliefs take about {track.tokens:,} tokens, of a budget of "
            f"{rules.token_budget:,}.",
        )
    yield from _on_one_entry(view, track)
    found = list(faults(view, track))
    if not found and any(reason.kind == "idle" for reason in verdict.reasons):
        found = [habit for habit in [diagnose(view, track)] if habit.cause is not Cause.FORGOT]
    for diagnosis in found:
        yield Caution(diagnosis.cause.value, _with_entries(view, diagnosis))


def _on_one_entry(view: SubjectView, track: BeliefState) -> Iterator[Caution]:
    streak = track.streak
    if streak is None or streak.count < 2:
        return
    if streak.count >= _STREAK_TO_WARN or view.now >= streak.since + view.rules.idle.after:
        text = next((entry.text for entry in track.entries if identity(entry) == streak.key), "")
        yield Caution(
            "one_entry",
            f"One entry is all that has changed since {day(streak.since, view.rules.zone)} "
            f'({streak.count} times): "{quotable(text, view.rules.nudge.excluded) or "…"}". '
            "It may hide a freeze; if it is no belief, list its key or heading under `ignore`.",
        )


def _with_entries(view: SubjectView, diagnosis: Diagnosis) -> str:
    excluded = view.rules.nudge.excluded
    texts = (quotable(entry.text, excluded, 80) for entry in diagnosis.entries[:_ENTRIES_NAMED])
    named = [f'Cut: "{text}"' for text in texts if text]
    return " ".join((diagnosis.evidence, *named, diagnosis.remedy))
