"""All that there is to say about a subject: the JSON of `check` and of the API."""

from collections.abc import Iterator

import msgspec

from triggers import evidence
from triggers.beliefs.tracking import BeliefState, estimate_tokens
from triggers.clock import iso, span
from triggers.decide import holds, nudges
from triggers.decide.wording import evidence_for, word
from triggers.domain.beliefs import Diff
from triggers.domain.readings import Caution, Hold
from triggers.facts.dropping import overdue_at
from triggers.judge.diagnosis import diagnose
from triggers.judge.quality import open_drops
from triggers.report.facts import ShownFact, coverage_text, shown, shown_facts
from triggers.report.problems import as_problem, problems
from triggers.report.summary import explain
from triggers.state.messages import IDLE, MISSING_FACTS, QUALITY_DROP, AnyMessage, Nudge, Previewed
from triggers.state.subject import Verdict
from triggers.state.summary import State
from triggers.state.view import SubjectView

NOT_MEASURED = "not measured"


class Signal(msgspec.Struct, frozen=True):
    name: str
    value: str
    threshold: str
    crossed: bool


class ShownInstruction(msgspec.Struct, frozen=True):
    words: str
    rule: str  # such as "no_emoji" or "language:German"
    source: str  # "owner" or "beliefs"
    at: str


class Status(msgspec.Struct, kw_only=True):
    id: str
    adapter: str
    owner: str
    state: State
    summary: str
    coverage: float | None
    coverage_text: str
    facts: list[ShownFact]
    facts_sampled: bool
    lost_entries: list[ShownFact]  # those with no fact behind them
    instructions: list[ShownInstruction]
    reasons: list[str]
    reason_details: list[dict[str, str]]
    warnings: list[Caution]
    last_belief_change: str | None = None
    last_belief_change_source: str | None = None
    owner_turns: int
    owner_turns_since_change: int
    files: list[dict[str, str]] = []
    signals: list[Signal] = []
    diagnosis: dict[str, str] | None = None
    hold: dict[str, str | None] | None = None
    holds: list[dict[str, str | None]] = []  # `hold` and all the others
    next_nudge: str | None = None  # the earliest time, where every hold has a known end
    evidence: list[dict[str, str]] = []
    evidence_sampled: bool = False
    nudge_preview: str | None = None


def describe(view: SubjectView) -> Status:
    subject, beliefs = view.subject, view.beliefs
    verdict = subject.verdict or Verdict(State.BLIND, view.now)
    status = Status(
        id=view.policy.agent,
        adapter=view.agent.adapter,
        owner=subject.owner,
        state=verdict.state,
        summary=explain(view),
        coverage=subject.facts.coverage,
        coverage_text=coverage_text(view),
        facts=shown_facts(view),
        facts_sampled=subject.facts.sampled,
        lost_entries=shown(view, [f for f in subject.facts.kept if f.from_entry and f.is_unheld]),
        instructions=[
            ShownInstruction(i.words, i.name, "beliefs" if i.from_beliefs else "owner", iso(i.at))
            for i in subject.quality.instructions.kept
        ],
        reasons=list(verdict.kinds),
        reason_details=[
            {"kind": r.kind, "text": as_problem(view, r).warning.text} for r in verdict.reasons
        ],
        warnings=[problem.warning for problem in problems(view)],
        owner_turns=subject.activity.turns,
        owner_turns_since_change=subject.activity.turns_since_change,
    )
    if beliefs:
        _add_beliefs(status, view, beliefs)
    if beliefs and verdict.reasons:
        _add_nudge(status, view, beliefs, verdict)
    return status


def preview_by_hand(view: SubjectView) -> tuple[str, Previewed] | tuple[None, None]:
    """What the operator's own nudge would say now."""
    reasons = view.subject.verdict.reasons if view.subject.verdict else ()
    return nudges.preview(view, reasons) if view.beliefs else (None, None)


def describe_nudge(message: AnyMessage, in_detail: bool = False) -> dict[str, object]:
    """The API lists reminders among the nudges, with no outcome."""
    nudge = message if isinstance(message, Nudge) else None
    follow_ups, diff = (nudge.follow_ups, nudge.own_diff) if nudge else ([], Diff())
    described: dict[str, object] = {
        "id": message.id,
        "agent": message.agent,
        "reason": message.reason,
        "outcome": nudge.outcome if nudge else None,
        "asked": len(nudge.facts) if nudge else 0,
        "saved": len(nudge.saved) if nudge else 0,
        "owner": message.owner,
        "session": message.session,
        "reasons": message.reasons,
        "at": iso(message.created_at),
        "sent_at": None if message.sent_at is None else iso(message.sent_at),
        "attempts": message.attempts,
        "detail": message.detail,
        "tokens": estimate_tokens(message.text) + estimate_tokens(message.reply),
        "follow_ups": [{"text": sent.text, "at": iso(sent.at)} for sent in follow_ups],
    }
    if in_detail:
        described |= {
            "text": message.text,
            "reply": message.reply,
            "added": [entry.text for entry in diff.added],
            "removed": [entry.text for entry in diff.removed],
            "entries_left_out": nudge.diff_left_out if nudge and diff else 0,
        }
    return described


def _add_beliefs(status: Status, view: SubjectView, beliefs: BeliefState) -> None:
    facts, rule = view.subject.facts, view.rules.nudge
    kept = view.subject.evidence
    if facts.is_measured:
        unheld = [fact.quote for fact in facts.counted if fact.is_unheld]
        quotes = [*unheld[::-1], *evidence_for(view)][: rule.events]
        quotes.sort(key=lambda quote: quote.at)
    else:
        quotes = evidence.choose(kept, rule.events, view.entries, (), rule.excluded)
    status.last_belief_change = iso(beliefs.changed_at)
    status.last_belief_change_source = beliefs.source
    status.files = [{"name": n, "last_change": iso(f.changed_at)} for n, f in beliefs.files.items()]
    status.signals = list(_signals(view, beliefs))
    status.evidence = [{"at": iso(quote.at), "text": quote.text} for quote in quotes]
    status.evidence_sampled = facts.sampled if facts.is_measured else kept.sampled


def _add_nudge(status: Status, view: SubjectView, beliefs: BeliefState, verdict: Verdict) -> None:
    if IDLE in status.reasons or MISSING_FACTS in status.reasons:
        found = diagnose(view, beliefs)
        status.diagnosis = {
            "cause": found.kind,
            "evidence": found.text,
            "remedy": found.remedy,
        }
    if hold := view.subject.hold:
        status.hold = _shown_hold(hold)
    status.holds = list(map(_shown_hold, holds.on_next_nudge(view, verdict.reasons)))
    if (earliest := holds.earliest(view, verdict.reasons)) is not None:
        status.next_nudge = iso(earliest)
    status.nudge_preview = word(view, beliefs, "preview", nudges.to_say(view, verdict.reasons)).text


def _shown_hold(hold: Hold) -> dict[str, str | None]:
    until = None if hold.until is None else iso(hold.until)
    return {"cause": hold.cause, "detail": hold.detail, "until": until}


def _signals(view: SubjectView, beliefs: BeliefState) -> Iterator[Signal]:
    subject, rules, idle = view.subject, view.rules, view.rules.idle
    age, turns = view.now - beliefs.changed_at, subject.activity.turns_since_change
    yield Signal(
        "Time since the last change",
        span(age),
        f"{span(idle.after)}; {span(idle.longest)} with even one turn",
        age >= idle.after,
    )
    yield Signal(
        "Owner turns since",
        NOT_MEASURED if view.blind and view.agent.last_event_at is None else f"{turns:,}",
        f"{idle.min_turns:,}; {idle.max_turns:,} however soon",
        turns >= idle.min_turns,
    )
    if subject.facts.is_measured:
        after = rules.facts.after
        overdue = sum(f.is_unheld and overdue_at(f, after) <= view.now for f in subject.facts.kept)
        yield Signal(
            f"Facts not held after {span(after)}",
            f"{overdue:,}",
            "about 3, and most of the latest",
            subject.verdict is not None and MISSING_FACTS in subject.verdict.kinds,
        )
    yield _quality_signal(view)
    if drift := subject.drift:
        threshold = f"above 0% for {span(rules.drift.after)}"
        yield Signal("State drift", f"{drift.share:.0%}", threshold, drift.share > 0)
    size, budget = beliefs.tokens, rules.token_budget
    yield Signal("Size of the beliefs", f"about {size:,} tokens", f"{budget:,}", size > budget)


def _quality_signal(view: SubjectView) -> Signal:
    """The comparison that fired, for as long as it is a reason, and otherwise the latest."""
    rule, verdict = view.rules.quality, view.subject.verdict
    threshold = f"{rule.drop}, and beyond noise"
    fired = [drop.found for drop in open_drops(view)]
    if not fired and verdict and (kept := [r for r in verdict.reasons if r.kind == QUALITY_DROP]):
        return Signal("Quality drop", kept[0].summary, threshold, True)  # as a probe found it
    found = max(fired, key=lambda each: each.ratio, default=view.subject.quality.latest)
    early, late = (found and found.windows) or ((rule.early_turn,) * 2, (rule.late_turn,) * 2)
    turns = " to ".join(str(a) if a == b else f"{a}-{b}" for a, b in (early, late))
    return Signal(
        f"Quality drop, turn {turns}",
        f"{found.ratio:.0%} ({found.early:.2f} to {found.late:.2f})" if found else NOT_MEASURED,
        threshold,
        bool(fired),
    )
