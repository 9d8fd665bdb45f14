"""How far the beliefs are from facts that the user supplies as true."""

from hashlib import blake2b

from triggers.audit.drift import differing
from triggers.clock import span
from triggers.domain.reasons import Reason
from triggers.state.messages import STATE_DRIFT
from triggers.state.subject import Drift
from triggers.state.view import SubjectView
from triggers.text.masking import quotable

_FACTS_KEPT = 10


def measure(view: SubjectView, new_reading: bool) -> None:
    """The sum grows once for each reading of the truth, not when the beliefs change."""
    truth = view.agent.truth
    if truth is None or view.track is None:
        return
    drift = view.subject.drift = view.subject.drift or Drift()
    wrong = differing(truth, view.entries)
    drift.share = len(wrong) / len(truth) if truth else 0.0
    drift.total += drift.share * new_reading
    drift.since = min(drift.since or view.now, view.now) if wrong else None
    texts = (".".join((*fact.section[:-1], fact.text)) for fact in wrong[:_FACTS_KEPT])
    drift.facts = tuple(filter(None, (quotable(t, view.rules.nudge.excluded) for t in texts)))


def fires_at(view: SubjectView) -> float | None:
    drift = view.subject.drift
    if drift is None or drift.since is None or view.agent.truth_problem:
        return None
    return drift.since + view.rules.drift.after


def drift_reason(view: SubjectView) -> Reason | None:
    drift, at = view.subject.drift, fires_at(view)
    if drift is None or drift.since is None or at is None or view.now < at:
        return None
    summary = (
        f"The beliefs miss or contradict {drift.share:.0%} of the facts supplied as true, "
        f"and have differed for {span(view.now - drift.since)}."
    )
    key = blake2b(repr((drift.since, drift.facts)).encode(), digest_size=8).hexdigest()
    return Reason(STATE_DRIFT, summary, at, key=key, facts=drift.facts)
