"""The state drift check: have the beliefs differed from the supplied facts for too long?"""

from hashlib import blake2b

from triggers.beliefs.tracking import BeliefState
from triggers.clock import span
from triggers.domain.reasons import Reason
from triggers.due import Due
from triggers.judge.check import CheckResult
from triggers.state.messages import STATE_DRIFT
from triggers.state.view import SubjectView


def check(view: SubjectView, beliefs: BeliefState) -> CheckResult:
    drift = view.subject.drift
    if drift is None or drift.since is None or view.agent.truth_problem:
        return CheckResult()
    at = drift.since + view.rules.drift.after
    if view.now < at:
        return CheckResult(due=[Due(at)])
    summary = (
        f"The beliefs miss or contradict {drift.share:.0%} of the facts supplied as true, "
        f"and have differed for {span(view.now - drift.since)}."
    )
    key = blake2b(repr((drift.since, drift.facts)).encode(), digest_size=8).hexdigest()
    return CheckResult(reasons=[Reason(STATE_DRIFT, summary, at, key=key, facts=drift.facts)])
