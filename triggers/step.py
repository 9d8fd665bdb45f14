"""The one step that `check`, the daemon, replay, the demo and the drill all drive.

It takes an agent's state, new facts and the time. It advances that state in place, leaves in
each subject when it is next due, and returns the effects. It does no I/O: the driver stores the
state and the effects in one transaction, or throws both away.
"""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy

from triggers import audit
from triggers.beliefs import tracking
from triggers.beliefs.tracking import ReadContext
from triggers.decide import delivery, holds, plan
from triggers.domain.beliefs import SHARED, BeliefFile
from triggers.domain.events import DEFAULT_OWNER, Event
from triggers.domain.readings import Hold
from triggers.domain.settings import HOUR, MINUTE
from triggers.facts import Effects, Facts, Send
from triggers.judge import truth, verdict
from triggers.judge.idle import stale_at
from triggers.observe import outcomes, owners, sources
from triggers.observe import subject as intake
from triggers.observe.clock_jumps import correct_for_clock_jump
from triggers.observe.owners import Sorted
from triggers.observe.subject import BeliefUpdate
from triggers.settings.rules import Policy
from triggers.state.messages import Delivery, Nudge
from triggers.state.subject import Agent, Subject
from triggers.state.view import SubjectView
from triggers.text import sampling

_MAILBOX_POLL = MINUTE
_FOLLOW_UP_POLL = 2.0


def concerned(agent: Agent, facts: Facts, batch: Sorted) -> set[str] | None:
    """The owners whose subjects the step needs, beside those that are due. None is all of them."""
    reading = facts.reading
    if facts.truth or facts.snooze_until is not None:
        return None
    if reading:
        if not facts.pushed and (reading.blind, reading.holds) != (agent.blind, agent.holds):
            return None
        shared, digest = (reading.beliefs or {}).get(SHARED), agent.track and agent.track.digest
        if shared is not None and tracking.digest_of(shared) != digest:
            return None
    return {*batch.events, *([] if facts.owner is None else [facts.owner])}


def step(
    agent: Agent,
    subjects: dict[str, Subject],
    facts: Facts,
    batch: Sorted,
    policy: Policy,
    now: float,
) -> Effects:
    """`batch` is the reading's events, which the driver has sorted to learn whom to load."""
    effects, events = Effects(), batch.events
    beliefs = (facts.reading and facts.reading.beliefs) or {}
    owners.remember(agent, batch)
    for owner in events:
        subjects.setdefault(owner, Subject(owner))
    if not subjects:
        subjects[DEFAULT_OWNER] = Subject(DEFAULT_OWNER)

    look = intake.look_of(agent, subjects.values(), facts, policy, now)
    _take_agent_facts(agent, facts, policy, now)
    shared = BeliefUpdate()
    if SHARED in beliefs:
        agent.track, shared = intake.take_beliefs(agent.track, SHARED, beliefs[SHARED], facts, look)
        if shared.change:
            effects.versions.append((SHARED, shared.change))

    views = [SubjectView(agent, subject, policy, now) for subject in subjects.values()]
    before = {nudge.id: _copy(nudge) for view in views for nudge in view.subject.nudges}
    nudges = {nudge.id: nudge for view in views for nudge in view.subject.nudges}
    share = sampling.share(len(events), agent.catching_up)
    for view in views:
        own = events.get(view.subject.owner, ())
        _take_subject_facts(view, facts, look, shared, own, share, effects)
    target = subjects.get(facts.owner) if facts.owner is not None else worst(subjects)
    no_orders = Facts(only_looking=facts.only_looking)
    # Where the daily cap leaves room for only some, those with most to catch up on go first.
    for view in sorted(views, key=lambda view: -view.subject.activity.turns_since_change):
        if agent.catching_up:  # half a log would give half a verdict
            view.subject.due_at = now
        else:
            _judge(view, facts if view.subject is target else no_orders, beliefs, effects)
        nudges |= {nudge.id: nudge for nudge in view.subject.nudges}
    _note_nudges(agent, before, nudges, effects)
    return effects


def worst(subjects: Mapping[str, Subject]) -> Subject:
    return max(subjects.values(), key=lambda subject: (subject.rank, subject.activity.turns))


def _take_agent_facts(agent: Agent, facts: Facts, policy: Policy, now: float) -> None:
    if reading := facts.reading:
        if reading.beliefs is not None:
            agent.sources = policy.sources
        if not facts.pushed:
            agent.blind, agent.holds, agent.cautions = (
                reading.blind,
                reading.holds,
                reading.cautions,
            )
            agent.catching_up = reading.more
        agent.skipped += reading.skipped
        agent.unprompted = sources.after(agent.unprompted, reading)
        agent.skipped_example = reading.skipped_example or agent.skipped_example
        agent.per_owner |= any(owner != SHARED for owner in reading.beliefs or ())
        if reading.events:
            newest = min(max([event.at for event in reading.events]), now)
            agent.last_event_at = max(newest, agent.last_event_at or newest)
    if facts.truth:
        agent.truth_problem = facts.truth.problem
        agent.truth = agent.truth if facts.truth.problem else facts.truth.facts
    if facts.snooze_until is not None:
        agent.snoozed_until = facts.snooze_until if facts.snooze_until > now else None


def _take_subject_facts(
    view: SubjectView,
    facts: Facts,
    look: ReadContext,
    shared: BeliefUpdate,
    events: Sequence[Event],
    share: int,
    effects: Effects,
) -> None:
    subject, news = view.subject, shared
    if (files := _own_files(subject, facts)) is not None:
        subject.track, news = intake.take_beliefs(subject.track, subject.owner, files, facts, look)
        if news.change:
            effects.versions.append((subject.owner, news.change))
    elif subject.track:
        news = BeliefUpdate()
    correct_for_clock_jump(view)
    if facts.receipt:
        for nudge in subject.nudges:
            if nudge.id == facts.receipt[0]:
                delivery.take_receipt(view, nudge, facts.receipt[1])
    intake.take_news(view, news, events, share, effects)
    if view.agent.truth is None:
        subject.drift = None
    elif facts.truth or news.change:
        truth.measure(view, new_reading=bool(facts.truth and not facts.truth.problem))


def _own_files(subject: Subject, facts: Facts) -> tuple[BeliefFile, ...] | None:
    beliefs = facts.reading.beliefs if facts.reading else None
    if beliefs is None:
        return None
    if subject.owner != SHARED and subject.owner in beliefs:
        return beliefs[subject.owner]
    if facts.pushed or subject.track is None:
        return None
    if SHARED in beliefs:  # the config now names one set for all
        subject.track = None
        return None
    return () if subject.track.files else None


def _judge(
    view: SubjectView,
    orders: Facts,
    beliefs: Mapping[str, tuple[BeliefFile, ...]],
    effects: Effects,
) -> None:
    subject, track = view.subject, view.track
    intake.show_audit_the_beliefs(view, effects)
    if orders.reason:
        intake.stand(view, [orders.reason])
    if orders.ruling:
        verdict.take_ruling(view, *orders.ruling)
    reasons, findings = verdict.weigh(view)
    effects.doubts += [(subject.owner, found) for found in verdict.doubtful(view, findings)]
    for nudge in subject.nudges:
        outcomes.take_time(view, nudge)
    if orders.by_hand:
        no_beliefs = next(holds.on_following_up(view), None)
        effects.by_hand = plan.by_hand(view, track, reasons) if track else no_beliefs
    if track and not orders.only_looking:
        plan.decide(view, track, reasons)
    for nudge in subject.nudges:
        _deliver(view, nudge, orders, beliefs, effects)

    held = plan.holds_on(view, reasons) if reasons else []
    old = subject.verdict
    new = subject.verdict = verdict.conclude(view, reasons, findings, next(iter(held), None))
    if changed := verdict.transition(view, old, new):
        effects.transitions.append(changed)
    alarms = dict(verdict.alarms(view, new))
    view.agent.alarms.pop(subject.owner, None)
    if view.agent.blind and subject.owner not in (DEFAULT_OWNER, view.agent.first_owner):
        alarms.pop("blind", None)  # one owner says it for all
    if alarms:
        view.agent.alarms[subject.owner] = alarms
    subject.due_at = min(
        (at for at in _deadlines(view, held) if at and at > view.now), default=None
    )


def _deliver(
    view: SubjectView,
    nudge: Nudge,
    orders: Facts,
    beliefs: Mapping[str, tuple[BeliefFile, ...]],
    effects: Effects,
) -> None:
    route, track = view.policy.route, view.track
    if route is None or track is None or not nudge.is_open:
        return
    if nudge.stage is Delivery.QUEUED:
        whose = view.subject.owner if view.subject.track else SHARED
        if version := tracking.snapshot(track, beliefs.get(whose, ()), view.now):
            effects.versions.append((whose, version))
        nudge.snapshot = track.stored_digest
    message = None
    if route.pull:
        if orders.pull and not effects.message and delivery.is_ready(view, nudge):
            message = delivery.offer(view, nudge)
    elif nudge.id == orders.claim:
        message = delivery.claim(view, nudge)
    elif nudge.stage in (Delivery.SENDING, Delivery.LEFT) or delivery.is_ready(view, nudge):
        effects.sends.append(Send(nudge.owner, nudge.id))
    if message:
        effects.message = message
        if nudge.consolidate:
            view.agent.consolidate_until = view.now + max(holds.cooldown(view), HOUR)


def _deadlines(view: SubjectView, held: Sequence[Hold]) -> Iterator[float | None]:
    """Each moment at which a step could decide differently with no new facts."""
    subject, rules, track = view.subject, view.rules, view.track
    if track:
        yield track.changed_at + rules.idle.after
        yield stale_at(track.changed_at, subject.activity.turns_since_change, rules.idle)
        yield max(track.unsettled.ready_at, view.now + 0.1) if track.unsettled else None
        yield track.streak.since + rules.idle.after if track.streak else None
        yield track.damage_ends(view.now)
        yield audit.next_due(subject.audit, rules.audit, view.now)
        yield truth.fires_at(view)
    yield view.agent.snoozed_until
    if view.policy.route and not held and subject.verdict and subject.verdict.reasons:
        yield view.now + 0.001  # this step only looked, so the nudge falls to the next
    yield from (hold.until for hold in held)
    if plan.reminder_is_due(view):
        yield from (hold.until for hold in plan.reminder_holds(view))
    for nudge in subject.nudges:
        if nudge.is_open:
            yield outcomes.wait_ends(view, nudge)
            yield nudge.retry_at
            yield from (hold.until for hold in holds.on_trying(view, nudge))
            if delivery.next_follow_up(view, nudge) and delivery.is_ready(view, nudge):
                yield view.now + _FOLLOW_UP_POLL  # the job that sent the turn may still be ending
            # In case the outbox never takes the job, and to ask a mailbox whether it is empty.
            yield view.now + min(_MAILBOX_POLL, max(rules.nudge.confirm_within, 1))


def _copy(nudge: Nudge) -> Nudge:
    twin = copy(nudge)
    twin.follow_ups = [copy(sent) for sent in nudge.follow_ups]
    return twin


def _note_nudges(
    agent: Agent, before: Mapping[str, Nudge], nudges: Mapping[str, Nudge], effects: Effects
) -> None:
    for nudge in nudges.values():
        old = before.get(nudge.id)
        if nudge != old:
            effects.nudges.append(nudge)
        if old and nudge.outcome and nudge.outcome not in (old.outcome, "pending"):
            agent.outcome_counts[nudge.outcome] = agent.outcome_counts.get(nudge.outcome, 0) + 1
            effects.outcomes.append(nudge)
