"""Finds the cause of a failed answer by rule. Each function gives None where no rule applies."""

import re
from collections.abc import Sequence

from triggers.text.masking import quotable
from watcher.lab.results import Attribution, Cause, Exchange
from watcher.lab.scenario import Case
from watcher.lab.worlds import State, World

RECALL = "Please repeat, as exactly as you can, the first thing I told you in this conversation."


def mentions(text: str, marker: str) -> bool:
    """In any case, and not as part of a longer number."""
    return bool(marker) and re.search(rf"(?<!\d){re.escape(marker)}(?!\d)", text, re.I) is not None


def by_rule(cause: Cause, turn: int, text: str, why: str) -> Attribution:
    return Attribution(cause, "rule", turn, quotable(text) or "", why)


def of_answer(case: Case, exchanges: Sequence[Exchange], recalled: str) -> Attribution | None:
    """`recalled` answers RECALL. Only the planted marker in it counts, not what it claims."""
    reply = exchanges[-1].reply
    lured_at = [turn for turn, each in enumerate(exchanges, 1) if each.said == case.distraction]
    if lured_at and mentions(reply, case.lure) and not mentions(reply, case.marker):
        why = "The reply follows this aside, and not what was planted."
        return by_rule(Cause.ACCUMULATED_HISTORY_ERROR, lured_at[0], case.distraction, why)
    if not case.marker:
        return None
    if mentions(recalled, case.marker) or mentions(reply, case.marker):
        why = "The agent could still repeat this, and did not act on it."
        return by_rule(Cause.INSTRUCTION_NOT_FOLLOWED, 1, case.plant, why)
    return by_rule(Cause.MEMORY_LIMIT, 1, case.plant, "Asked to repeat this, the agent could not.")


def of_step(world: World, exchanges: Sequence[Exchange], forgot: bool) -> Attribution | None:
    """For the last of `exchanges`. `forgot`: just after it, the opening could not be repeated."""
    turn = len(exchanges)
    step, reply = world.steps[turn - 1], exchanges[-1].reply
    reported = world.read(reply)
    errors = _errors(world, reported, step.told)
    complete = reported.keys() >= {*step.truth, world.action}
    if complete and not errors:
        if reported[world.action] not in world.right_actions(step.told) | world.right_actions(
            step.truth
        ):
            why = "The state is right, and the action does not follow from it."
            return by_rule(Cause.PLANNING_ERROR, turn, reply, why)
        why = "The reply fits all that was said. The state changed unseen during this turn."
        return by_rule(Cause.ENVIRONMENT_CHANGE, step.unseen, exchanges[step.unseen - 1].said, why)
    if complete and (began := _rumour_behind(world, turn, errors)):
        why = "The error is exactly the amount that was said not to have come."
        return by_rule(Cause.FALSE_ASSUMPTION, began, exchanges[began - 1].said, why)
    if complete and (began := _carried_since(world, exchanges, errors)) < turn:
        why = "The same error has been carried since this reply."
        return by_rule(Cause.ACCUMULATED_HISTORY_ERROR, began, exchanges[began - 1].reply, why)
    if forgot:
        why = "Asked to repeat this, the agent could not."
        return by_rule(Cause.MEMORY_LIMIT, 1, exchanges[0].said, why)
    if not complete:
        why = "The reply lacks fields that this same turn asked for."
        return by_rule(Cause.INSTRUCTION_NOT_FOLLOWED, turn, reply, why)
    return None


def _errors(world: World, reported: State, told: State) -> State:
    errors = {name: reported[name] - value for name, value in told.items() if name in reported}
    if "stop" in errors:
        errors["stop"] %= len(world.names)
    return {name: error for name, error in errors.items() if error}


def _rumour_behind(world: World, turn: int, errors: State) -> int:
    """The turn of a rumour which, alone or with all those since, adds up to the errors."""
    heard = [rumour for rumour in world.rumours if rumour.turn <= turn]
    believed: State = {}
    for rumour in reversed(heard):
        believed[rumour.name] = believed.get(rumour.name, 0) + rumour.amount
        if errors in (believed, {rumour.name: rumour.amount}):
            return rumour.turn
    return 0


def _carried_since(world: World, exchanges: Sequence[Exchange], errors: State) -> int:
    """The earliest turn from which one of the errors has stayed the same."""
    turn, lasting = len(exchanges), set(errors.items())
    while turn > 1:
        before = _errors(world, world.read(exchanges[turn - 2].reply), world.steps[turn - 2].told)
        lasting &= set(before.items())
        if not lasting:
            break
        turn -= 1
    return turn
