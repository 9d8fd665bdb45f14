"""Logs the state changes and nudge outcomes of each step."""

import structlog

from triggers.state.messages import Outcome
from triggers.state.summary import State
from watcher.engine.transaction import Stepped

log = structlog.get_logger()

_OUTCOMES = {
    Outcome.UPDATED: "worked: the beliefs changed",
    Outcome.MISSED: "was followed by a change that holds none of its facts",
    Outcome.RECOVERED: "worked: the scores recovered",
    Outcome.UNRECOVERED: "was followed by scores that stayed low",
    Outcome.UNDELIVERED: "has not reached the conversation",
    Outcome.FAILED: "arrived, but the model erred",
    Outcome.IGNORED: "arrived, and got no reply",
    Outcome.REVIEWED: "was answered, and nothing changed",
    Outcome.ECHOED: "was pasted into the beliefs, which is no change",
    Outcome.DAMAGED: "was followed by damage to the beliefs",
    Outcome.UNCONFIRMED: "was sent, and nothing changed",
    Outcome.WITHDRAWN: "was withdrawn, as its reason has gone",
}


def log_step(stepped: Stepped) -> None:
    for change in stepped.effects.transitions:
        fields = {"state": change.new.value, "owner": change.owner, "hold": change.hold}
        say = log.warning if change.new is State.BLIND else log.info
        say(change.sentence, agent=stepped.agent, **{k: v for k, v in fields.items() if v})
    for nudge in stepped.effects.outcomes:
        if nudge.outcome:
            saved = f" It saved {len(nudge.saved)} of {len(nudge.facts)}." if nudge.saved else ""
            sentence = f"Nudge {nudge.id} to {nudge.agent} {_OUTCOMES[nudge.outcome]}.{saved}"
            log.info(sentence, agent=nudge.agent, outcome=nudge.outcome.value)
