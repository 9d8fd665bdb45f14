"""Creates a message of either kind, and keeps its text current while it waits."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import TypeVar

from triggers.beliefs.echoes import SentText
from triggers.decide.requests import facts_to_ask
from triggers.decide.wording import word
from triggers.domain.reasons import Reason
from triggers.domain.settings import HOUR
from triggers.judge.facts import leaves_nothing_to_save
from triggers.settings.policy import Transport
from triggers.state.messages import CONSTRAINTS, IDLE, AnyMessage, Delivery, Nudge, Reminder
from triggers.state.view import SubjectView

M = TypeVar("M", Nudge, Reminder)

REWORD_AFTER = HOUR  # a message that waits should not arrive with old numbers
_ADDRESSEES_KEPT = 200


def create(view: SubjectView, kind: type[M], reasons: Sequence[Reason]) -> M:
    subject, activity = view.subject, view.subject.activity
    assert view.beliefs is not None
    kinds = tuple(dict.fromkeys(reason.kind for reason in reasons))
    seed = repr((view.policy.agent, subject.owner, view.now, view.agent.nudge_counts))
    message = kind(
        id=blake2b(seed.encode(), digest_size=6).hexdigest(),
        agent=view.policy.agent,
        owner=subject.owner,
        session=view.conversation(kinds),
        reasons=kinds,
        created_at=view.now,
        snapshot=view.beliefs.digest,
        at_turn=activity.turns,
    )
    write_text(view, message, reasons)
    if CONSTRAINTS in kinds:
        activity.anchored_at_turn, activity.compacted_since_anchor = activity.turns, False
    counts = view.agent.nudge_counts
    counts[message.reason] = counts.get(message.reason, 0) + 1
    addressees = [*view.agent.addressees.items(), (message.id, subject.owner)]
    view.agent.addressees = dict(addressees[-_ADDRESSEES_KEPT:])
    return message


def review(
    view: SubjectView, message: AnyMessage | None, reasons: Sequence[Reason], wanted: bool
) -> None:
    """Withdraws a message that the agent has not got yet, or words it anew from `reasons`."""
    if message is None or message.stage not in (Delivery.QUEUED, Delivery.LEFT) or view.blind:
        return
    uncollectable = message.stage is Delivery.LEFT and not view.policy.uses(Transport.MAILBOX)
    if not wanted or uncollectable or view.policy.route is None:
        message.withdraw()
    elif isinstance(message, Nudge) and message.previewed:
        if message.stage is Delivery.QUEUED and message.worded_for != _limits_on_quoting(
            view, message
        ):
            message.withdraw()
    elif message.stage is Delivery.QUEUED and (
        view.now - message.worded_at > REWORD_AFTER
        or message.worded_for != _limits_on_quoting(view, message)
    ):
        write_text(view, message, reasons)


def _limits_on_quoting(view: SubjectView, message: AnyMessage) -> str:
    limits = view.rules.nudge.exclude, view.audience(message.reasons)
    is_fixed = isinstance(message, Nudge) and message.previewed
    facts = [] if is_fixed else [fact.id for fact in facts_to_ask(view, message.reasons)]
    return blake2b(repr((limits, facts)).encode(), digest_size=4).hexdigest()


def write_text(view: SubjectView, message: AnyMessage, reasons: Sequence[Reason]) -> None:
    assert view.beliefs is not None
    wording = word(view, view.beliefs, message.id, reasons)
    earlier = [sent for sent in view.agent.sent if sent.reason != message.reason]
    view.agent.sent = [*earlier, SentText(wording.text, wording.own_words, message.reason)]
    message.text, message.worded_at = wording.text, view.now
    message.session = view.conversation(message.reasons)  # the one that the quotes were chosen for
    message.worded_for = _limits_on_quoting(view, message)
    if isinstance(message, Nudge):
        message.consolidate, message.facts = wording.consolidate, wording.facts
        message.is_backstop = IDLE in message.reasons and leaves_nothing_to_save(view, view.beliefs)
        message.keys = tuple(reason.key for reason in wording.reasons if reason.key)
        message.quoted = tuple(quote.at for quote in wording.quotes)
