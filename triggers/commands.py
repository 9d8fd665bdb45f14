"""Carries out a step's command. This is the one place that tells the commands apart."""

from collections.abc import Sequence

from triggers import inputs
from triggers.decide import Request
from triggers.effects import Effects
from triggers.observe import facts, scores
from triggers.state import delivery
from triggers.state.view import SubjectView

_CONFIRMATIONS_KEPT = 200


def carry_out(  # noqa: C901
    command: inputs.Command,
    view: SubjectView,
    views: Sequence[SubjectView],
    effects: Effects,
) -> Request:
    """News goes into the state at once. What needs a verdict is returned, for `decide`."""
    subject = view.subject
    match command:
        case inputs.NudgeNow(previewed):
            return Request(by_hand=True, previewed=previewed)
        case inputs.ClaimMessage(message_id):
            return Request(claim=message_id)
        case inputs.Pull():
            return Request(pull=True)
        case inputs.Snooze(until):
            view.agent.snoozed_until = until if until > view.now else None
        case inputs.Delivered(message_id, receipt):
            for message in subject.messages:
                if message.id == message_id:
                    delivery.take_receipt(view, message, receipt)
        case inputs.RaiseReason(reason):
            subject.keep_reasons([reason])
        case inputs.Confirmed(key, is_right):
            answers = [*subject.confirmations.items(), (key, is_right)]
            subject.confirmations = dict(answers[-_CONFIRMATIONS_KEPT:])
        case inputs.Scored(score, cause):
            subject.quality.cause = (score.at, cause) if cause else subject.quality.cause
            scores.observe(view, [score])
        case inputs.FactsFound():
            facts.take_found(view, command)
        case inputs.FactsMatched():
            facts.take_matches(view, command)
        case inputs.FactsFailed(problem):
            view.agent.model_problem = problem
            for each in views:
                facts.take_failure(each)
        case inputs.Dismiss(fact_id, undo):
            effects.fact_exists = any(facts.dismiss(each, fact_id, undo) for each in views)
    return Request()
