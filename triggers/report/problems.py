"""Lists all that is wrong with a subject, and picks the alarms from it."""

from collections.abc import Iterator

from msgspec.structs import replace

from triggers.beliefs.tracking import BeliefState
from triggers.clock import counted, day
from triggers.decide import holds
from triggers.domain.events import DEFAULT_OWNER
from triggers.domain.readings import HoldCause
from triggers.domain.reasons import Reason
from triggers.judge.diagnosis import Cause, diagnose, faults
from triggers.judge.quality import open_drops
from triggers.quality.recovery import TRIES
from triggers.report.facts import problems_with_facts
from triggers.settings.policy import Transport
from triggers.state.messages import IDLE, AnyMessage, Delivery, Outcome, Reminder
from triggers.state.problem import ALARMS, Problem
from triggers.state.subject import Verdict
from triggers.state.summary import State
from triggers.state.view import SubjectView

_UNHEEDED_TO_TELL = 3
_FILES_NAMED = 5
_TURNS_TO_COLLECT = 10


def problems(view: SubjectView) -> Iterator[Problem]:
    verdict = view.subject.verdict or Verdict(State.BLIND, view.now)
    yield from _in_sources(view)
    yield from _in_delivery(view, verdict)
    yield from problems_with_facts(view)
    if view.beliefs:
        yield from _in_beliefs(view, view.beliefs, verdict)
    yield from (as_problem(view, finding) for finding in verdict.findings)


def alarms(view: SubjectView) -> list[Problem]:
    """What the operator is told of, for as long as it lasts."""
    kinds, agent = ALARMS, view.agent
    if agent.blind and view.subject.owner not in (DEFAULT_OWNER, agent.first_owner):
        kinds -= {"blind"}  # one owner says it for all
    return [replace(found, quoted=()) for found in problems(view) if found.kind in kinds]


def as_problem(view: SubjectView, reason: Reason) -> Problem:
    zone = view.rules.zone
    quoted = (
        *(f'Entry: "{entry}"' for entry in reason.entries),
        *(f'Owner, {day(quote.at, zone)}: "{quote.text}"' for quote in reason.quotes),
        *(f'True: "{fact}"' for fact in reason.facts),
        *(f"Rule {rule}." for rule in reason.rules),
    )
    return Problem(reason.kind, reason.summary, quoted=quoted)


def _in_sources(view: SubjectView) -> Iterator[Problem]:
    agent = view.agent
    yield from (Problem("blind", cause) for cause in view.blind)
    yield from (Problem(caution.kind, caution.text) for caution in agent.cautions)
    if agent.skipped:
        count = counted(agent.skipped, "bad line")
        yield Problem("skipped_lines", f"Skipped {count}, such as {agent.skipped_example}")
    if agent.truth_problem:
        yield Problem("truth", f"State drift is not measured: {agent.truth_problem}")


def _in_delivery(view: SubjectView, verdict: Verdict) -> Iterator[Problem]:
    subject, latest = view.subject, view.subject.nudge
    for message in subject.messages:
        if why := _why_undelivered(view, message, verdict):
            text = f"Nudge {message.id} has not reached the conversation: {why}"
            yield Problem("undelivered", text)
    unheeded = subject.backoff.unheeded - bool(latest and latest.is_open and latest.sent_at)
    if unheeded >= _UNHEEDED_TO_TELL:
        lack = "none of their facts into" if subject.backoff.awaits_facts else "no change to"
        text = f"{unheeded} nudges in a row have brought {lack} the beliefs."
        yield Problem("ignored", text)
    for drop in open_drops(view):
        if drop.failures >= TRIES:
            text = f"Two nudges have not brought the replies back. {drop.summary}"
            yield Problem("unrecovered", text, "Reset the conversation, or try another model.")
    for hold in view.agent.holds:
        if hold.cause is HoldCause.WOULD_HARM:
            yield Problem(hold.cause.value, hold.detail)


def _why_undelivered(view: SubjectView, message: AnyMessage, verdict: Verdict) -> str:
    overdue = view.now - view.rules.nudge.confirm_within
    pulled = view.policy.uses(Transport.PULL) and not any(holds.on_trying(view, message))
    waits = message.stage is Delivery.LEFT or (message.stage is Delivery.QUEUED and pulled)
    turns = view.subject.activity.turns - message.at_turn
    if waits and message.created_at <= overdue and turns >= _TURNS_TO_COLLECT:
        return f"the agent has not collected it in {turns} owner turns"
    if isinstance(message, Reminder):
        refused = message.is_open and (message.refused_since or view.now) < overdue
        return message.detail if refused else ""
    # It stays an alarm until a later nudge is seen, or none is needed.
    unseen = message.outcome is Outcome.PENDING and message.seen_at is None
    failing = message.outcome is Outcome.UNDELIVERED or (unseen and view.has_alarm("undelivered"))
    if failing and verdict.state in (State.STALE, State.BLIND):
        return message.detail or "it is not in the transcript"
    return ""


def _in_beliefs(view: SubjectView, beliefs: BeliefState, verdict: Verdict) -> Iterator[Problem]:
    rules = view.rules
    if verdict.state is State.FRESH and beliefs.source == "mtime":
        yield Problem(
            "unverified",
            "Fresh by file time alone, which is unverified: a restamp looks the same.",
            "The daemon compares the content.",
        )
    if beliefs.damaged_at is not None:
        when = day(beliefs.damaged_at, rules.zone)
        text = f"The beliefs lost over half their text, or a file was emptied, on {when}."
        yield Problem("damaged", text, "The earlier version is kept.")
    if missing := beliefs.missing:
        names = ", ".join(list(missing)[:_FILES_NAMED])
        more = f" and {len(missing) - _FILES_NAMED} more" if len(missing) > _FILES_NAMED else ""
        yield Problem(
            "missing_file",
            f"Missing since {day(min(missing.values()), rules.zone)}: {names}{more}.",
            "Put it back, or use `beliefwatch beliefs restore`.",
        )
    if beliefs.tokens > rules.token_budget:
        yield Problem(
            "token_budget",
            f"The beliefs take about {beliefs.tokens:,} tokens, of a budget of "
            f"{rules.token_budget:,}.",
        )
    yield from (found := list(faults(view, beliefs)))
    if not found and IDLE in verdict.kinds:
        yield from (habit for habit in [diagnose(view, beliefs)] if habit.kind != Cause.FORGOT)
