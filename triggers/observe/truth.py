"""Measures how far the beliefs are from the facts that the user supplies as true."""

from triggers.audit.drift import differing
from triggers.inputs import Truth
from triggers.state.subject import Drift
from triggers.state.view import SubjectView
from triggers.text.masking import quotable

_FACTS_KEPT = 10


def observe(view: SubjectView, reading: Truth | None, beliefs_changed: bool) -> None:
    truth = view.agent.truth
    if truth is None:
        view.subject.drift = None
    if truth is None or view.beliefs is None or not (reading or beliefs_changed):
        return
    drift = view.subject.drift = view.subject.drift or Drift()
    wrong = differing(truth, view.entries)
    drift.share = len(wrong) / len(truth) if truth else 0.0
    if reading and not reading.problem:  # the sum grows once for each reading of the truth
        drift.total += drift.share
    drift.since = min(drift.since or view.now, view.now) if wrong else None
    texts = (".".join((*fact.section[:-1], fact.text)) for fact in wrong[:_FACTS_KEPT])
    drift.facts = tuple(filter(None, (quotable(t, view.rules.nudge.excluded) for t in texts)))
