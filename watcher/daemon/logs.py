"""Log lines: one plain sentence each, with no belief or conversation text and no token."""

import contextlib
import logging
import sys

import structlog
from structlog.typing import EventDict, WrappedLogger

from triggers.state.messages import Outcome
from triggers.state.subject import State
from watcher.engine.transaction import Stepped
from watcher.sanitize import one_line

log = structlog.get_logger()

_OUTCOMES = {
    Outcome.UPDATED: "worked: the beliefs changed",
    Outcome.UNDELIVERED: "has not reached the conversation",
    Outcome.FAILED: "arrived, but the model erred",
    Outcome.IGNORED: "arrived, and got no reply",
    Outcome.REVIEWED: "was answered, and nothing changed",
    Outcome.ECHOED: "was pasted into the beliefs, which is no change",
    Outcome.DAMAGED: "was followed by damage to the beliefs",
    Outcome.UNCONFIRMED: "was sent, and nothing changed",
    Outcome.WITHDRAWN: "was withdrawn, as its reason has gone",
}


class _Stderr:
    """A full disk or a closed pipe must not stop the sweeps."""

    def msg(self, line: str) -> None:
        with contextlib.suppress(OSError, ValueError):
            sys.stderr.write(line + "\n")
            sys.stderr.flush()

    debug = info = warning = error = critical = msg


def configure(log_format: str) -> None:
    text = structlog.dev.ConsoleRenderer(colors=sys.stderr.isatty(), pad_level=False)
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("%Y-%m-%dT%H:%M:%SZ"),
            _on_one_line,
            structlog.processors.JSONRenderer() if log_format == "json" else text,
        ],
        logger_factory=lambda *_: _Stderr(),
    )
    logging.getLogger("apscheduler").setLevel(logging.ERROR)


def narrate(stepped: Stepped) -> None:
    for change in stepped.effects.transitions:
        fields = {"state": change.new.value, "owner": change.owner, "hold": change.hold}
        say = log.warning if change.new is State.BLIND else log.info
        say(change.sentence, agent=stepped.agent, **{k: v for k, v in fields.items() if v})
    for nudge in stepped.effects.outcomes:
        if nudge.outcome:
            sentence = f"Nudge {nudge.id} to {nudge.agent} {_OUTCOMES[nudge.outcome]}."
            log.info(sentence, agent=nudge.agent, outcome=nudge.outcome.value)


def _on_one_line(_: WrappedLogger, __: str, event: EventDict) -> EventDict:
    return {k: one_line(v) if isinstance(v, str) else v for k, v in event.items()}
