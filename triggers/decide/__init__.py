"""The third stage: given a verdict, whether to speak, what to say, and what to send now."""

import msgspec

from triggers.decide import holds, nudges, reminders, sending, timeouts
from triggers.domain.delivery import Message
from triggers.domain.readings import Hold
from triggers.due import Due
from triggers.effects import Send
from triggers.inputs import Mode
from triggers.settings.policy import Transport
from triggers.state.messages import AnyMessage, Delivery, Nudge, Previewed
from triggers.state.subject import Verdict
from triggers.state.view import SubjectView


class Request(msgspec.Struct, frozen=True):
    """What a command asks of this stage."""

    by_hand: bool = False
    previewed: Previewed | None = None
    claim: str = ""  # the id of the message
    pull: bool = False


class Decision(msgspec.Struct):
    holds: list[Hold] = []  # on the next nudge, the most telling first
    due: list[Due] = []
    sends: list[Send] = []
    message: Message | None = None  # for the channel, or for the agent that asked
    claimed: str = ""  # its id, unless it is a follow-up
    by_hand: Nudge | Hold | None = None


def decide(view: SubjectView, verdict: Verdict, request: Request, mode: Mode) -> Decision:
    subject, reasons, decision = view.subject, verdict.reasons, Decision()
    for message in subject.messages:
        timeouts.apply(view, message)
    if request.by_hand:
        decision.by_hand = nudges.by_hand(view, reasons, request.previewed)
    if view.beliefs and mode is Mode.ACT:
        nudges.plan(view, reasons)
        reminders.plan(view)
    for message in subject.messages:
        if message.is_open and view.beliefs and view.policy.route:
            _dispatch(view, message, request, decision)
        if message.is_open:
            decision.due += [Due(timeouts.ends(view, message)), *sending.due(view, message)]

    decision.holds = holds.on_next_nudge(view, reasons) if reasons else []
    decision.due += [holds.due(view, hold) for hold in decision.holds]
    decision.due += [Due(view.agent.snoozed_until), *reminders.due(view)]
    if reasons and not decision.holds:  # this step only looked, so the nudge falls to the next
        decision.due.append(Due(view.now + 0.001))
    return decision


def _dispatch(view: SubjectView, message: AnyMessage, request: Request, decision: Decision) -> None:
    was_queued, handed = message.stage is Delivery.QUEUED, None
    if view.policy.uses(Transport.PULL):
        if request.pull and not decision.message and sending.is_ready(view, message):
            handed = sending.offer(view, message)
    elif message.id == request.claim:
        handed = sending.claim(view, message)
    elif message.stage in (Delivery.SENDING, Delivery.LEFT) or sending.is_ready(view, message):
        decision.sends.append(Send(message.owner, message.id))
    if handed:
        decision.message, decision.claimed = handed, message.id if was_queued else ""
