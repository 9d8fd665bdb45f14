"""The audit's check: which findings about single entries may nudge, and which only warn."""

from triggers import audit
from triggers.beliefs.tracking import BeliefState
from triggers.domain.reasons import Reason
from triggers.due import ANY_EVENT, Due
from triggers.effects import Confirm
from triggers.facts.state import FactStatus
from triggers.judge.check import CheckResult
from triggers.state.view import SubjectView


def check(view: SubjectView, beliefs: BeliefState) -> CheckResult:
    subject, rules = view.subject, view.rules
    reasons: list[Reason] = []
    findings: list[Reason] = []
    jobs = []
    outdated = [
        (fact.entry, fact.quote)
        for fact in subject.facts.kept
        if fact.status is FactStatus.OUTDATED and not fact.dismissed
    ]
    excluded = rules.nudge.excluded
    for found in audit.list_findings(
        subject.audit, view.entries, rules.audit, excluded, view.now, rules.zone, outdated
    ):
        confirmed = subject.confirmations.get(found.key) if view.policy.confirming else True
        if confirmed is None and found.kind != "untrusted":  # it could talk a model round
            jobs.append(Confirm(subject.owner, found.key))
        if confirmed is not False:
            # In shared beliefs the entry may be about someone else, and cannot be quoted.
            doubtful_whose = view.shares_beliefs and bool(found.entries)
            may_nudge = confirmed and found.kind in rules.audit.nudge and not doubtful_whose
            (reasons if may_nudge else findings).append(found)
    due = [Due(audit.next_due(subject.audit, rules.audit, view.now))]
    if rules.audit.nudge:
        due.append(Due(on=ANY_EVENT))  # any remark may bring a finding
    return CheckResult(reasons=reasons, findings=findings, model_jobs=jobs, due=due)
