"""How far the beliefs are from facts that the user supplies as true."""

from hashlib import blake2b

from triggers.audit.drift import differing
from triggers.clock import span
from triggers.domain.reasons import Reason
from triggers.nudges.record import STATE_DRIFT
from triggers.scene import Scene
from triggers.state import Drift
from triggers.text.masking import quotable

_FACTS_KEPT = 10


def measure(scene: Scene, new_reading: bool) -> None:
    """The sum grows once for each reading of the truth, not when the beliefs change."""
    truth = scene.agent.truth
    if truth is None or scene.track is None:
        return
    drift = scene.subject.drift = scene.subject.drift or Drift()
    wrong = differing(truth, scene.entries)
    drift.share = len(wrong) / len(truth) if truth else 0.0
    drift.total += drift.share * new_reading
    drift.since = min(drift.since or scene.now, scene.now) if wrong else None
    texts = (".".join((*fact.section[:-1], fact.text)) for fact in wrong[:_FACTS_KEPT])
    drift.facts = tuple(filter(None, (quotable(t, scene.rules.nudge.excluded) for t in texts)))


def fires_at(scene: Scene) -> float | None:
    drift = scene.subject.drift
    if drift is None or drift.since is None or scene.agent.truth_problem:
        return None
    return drift.since + scene.rules.drift.after


def drift_reason(scene: Scene) -> Reason | None:
    drift, at = scene.subject.drift, fires_at(scene)
    if drift is None or drift.since is None or at is None or scene.now < at:
        return None
    summary = (
        f"The beliefs miss or contradict {drift.share:.0%} of the facts supplied as true, "
        f"and have differed for {span(scene.now - drift.since)}."
    )
    key = blake2b(repr((drift.since, drift.facts)).encode(), digest_size=8).hexdigest()
    return Reason(STATE_DRIFT, summary, at, key=key, facts=drift.facts)
