"""The second stage: runs every check on a subject's state, and changes nothing."""

import msgspec

from triggers.beliefs.tracking import BeliefState
from triggers.due import Due
from triggers.effects import ModelJob
from triggers.judge import facts, findings, idle, quality, truth
from triggers.judge.check import CheckResult
from triggers.state.subject import Verdict
from triggers.state.summary import State
from triggers.state.view import SubjectView


class Judgement(msgspec.Struct, frozen=True):
    verdict: Verdict
    due: list[Due]
    model_jobs: list[ModelJob]


def _waits_on_beliefs(view: SubjectView, beliefs: BeliefState) -> CheckResult:
    unsettled = beliefs.unsettled
    return CheckResult(
        due=[
            Due(max(unsettled.ready_at, view.now + 0.1) if unsettled else None),
            Due(beliefs.damage_ends(view.now)),
        ]
    )


CHECKS = (facts.check, idle.check, quality.check, truth.check, findings.check, _waits_on_beliefs)


def judge(view: SubjectView) -> Judgement:
    beliefs, old = view.beliefs, view.subject.verdict
    results = [check(view, beliefs) for check in CHECKS] if beliefs else []
    due = [due for result in results for due in result.due]
    if view.blind or view.is_placeholder:
        results = []
    reasons = tuple(reason for result in results for reason in result.reasons)
    state = _state(view, bool(reasons))
    verdict = Verdict(
        state,
        old.since if old and old.state is state else view.now,
        reasons,
        tuple(finding for result in results for finding in result.findings),
    )
    return Judgement(verdict, due, [job for result in results for job in result.model_jobs])


def _state(view: SubjectView, has_reasons: bool) -> State:
    if view.beliefs is None or view.blind:
        return State.BLIND
    if has_reasons:
        return State.STALE
    is_old = view.now >= view.beliefs.changed_at + view.rules.idle.after
    return State.QUIET if is_old else State.FRESH
