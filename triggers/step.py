"""The one step that `check`, the daemon, replay, the demo and the drill all drive.

It takes an agent's state, new facts and the time. It advances that state in place, leaves in
each subject when it is next due, and returns the effects. It does no I/O: the driver stores the
state and the effects in one transaction, or throws both away.
"""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy

from triggers import audit, deafness, intake, owners, state_drift, verdict
from triggers.beliefs import tracking
from triggers.beliefs.tracking import Look
from triggers.clock_steps import follow_the_clock
from triggers.domain.beliefs import SHARED, BeliefFile
from triggers.domain.events import DEFAULT_OWNER, Event
from triggers.domain.readings import Hold
from triggers.domain.settings import HOUR, MINUTE
from triggers.facts import Effects, Facts, Send
from triggers.idle import stale_at
from triggers.intake import News
from triggers.nudges import decide, delivery, holds, outcomes
from triggers.nudges.record import Nudge, Stage
from triggers.owners import Sorted
from triggers.rules import Policy
from triggers.scene import Scene
from triggers.state import Agent, Subject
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
    shared = News()
    if SHARED in beliefs:
        agent.track, shared = intake.take_beliefs(agent.track, SHARED, beliefs[SHARED], facts, look)
        if shared.change:
            effects.versions.append((SHARED, shared.change))

    scenes = [Scene(agent, subject, policy, now) for subject in subjects.values()]
    before = {nudge.id: _copy(nudge) for scene in scenes for nudge in scene.subject.nudges}
    nudges = {nudge.id: nudge for scene in scenes for nudge in scene.subject.nudges}
    share = sampling.share(len(events), agent.catching_up)
    for scene in scenes:
        own = events.get(scene.subject.owner, ())
        _take_subject_facts(scene, facts, look, shared, own, share, effects)
    target = subjects.get(facts.owner) if facts.owner is not None else worst(subjects)
    no_orders = Facts(only_looking=facts.only_looking)
    # Where the daily cap leaves room for only some, those with most to catch up on go first.
    for scene in sorted(scenes, key=lambda scene: -scene.subject.activity.turns_since_change):
        if agent.catching_up:  # half a log would give half a verdict
            scene.subject.due_at = now
        else:
            _judge(scene, facts if scene.subject is target else no_orders, beliefs, effects)
        nudges |= {nudge.id: nudge for nudge in scene.subject.nudges}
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
        agent.unprompted = deafness.after(agent.unprompted, reading)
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
    scene: Scene,
    facts: Facts,
    look: Look,
    shared: News,
    events: Sequence[Event],
    share: int,
    effects: Effects,
) -> None:
    subject, news = scene.subject, shared
    if (files := _own_files(subject, facts)) is not None:
        subject.track, news = intake.take_beliefs(subject.track, subject.owner, files, facts, look)
        if news.change:
            effects.versions.append((subject.owner, news.change))
    elif subject.track:
        news = News()
    follow_the_clock(scene)
    if facts.receipt:
        for nudge in subject.nudges:
            if nudge.id == facts.receipt[0]:
                delivery.take_receipt(scene, nudge, facts.receipt[1])
    intake.take_news(scene, news, events, share, effects)
    if scene.agent.truth is None:
        subject.drift = None
    elif facts.truth or news.change:
        state_drift.measure(scene, new_reading=bool(facts.truth and not facts.truth.problem))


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
    scene: Scene, orders: Facts, beliefs: Mapping[str, tuple[BeliefFile, ...]], effects: Effects
) -> None:
    subject, track = scene.subject, scene.track
    intake.show_audit_the_beliefs(scene, effects)
    if orders.reason:
        intake.stand(scene, [orders.reason])
    if orders.ruling:
        verdict.take_ruling(scene, *orders.ruling)
    reasons, findings = verdict.weigh(scene)
    effects.doubts += [(subject.owner, found) for found in verdict.doubtful(scene, findings)]
    for nudge in subject.nudges:
        outcomes.take_time(scene, nudge)
    if orders.by_hand:
        no_beliefs = next(holds.on_following_up(scene), None)
        effects.by_hand = decide.by_hand(scene, track, reasons) if track else no_beliefs
    if track and not orders.only_looking:
        decide.decide(scene, track, reasons)
    for nudge in subject.nudges:
        _deliver(scene, nudge, orders, beliefs, effects)

    held = decide.holds_on(scene, reasons) if reasons else []
    old = subject.verdict
    new = subject.verdict = verdict.conclude(scene, reasons, findings, next(iter(held), None))
    if changed := verdict.transition(scene, old, new):
        effects.transitions.append(changed)
    alarms = dict(verdict.alarms(scene, new))
    scene.agent.alarms.pop(subject.owner, None)
    if scene.agent.blind and subject.owner not in (DEFAULT_OWNER, scene.agent.first_owner):
        alarms.pop("blind", None)  # one owner says it for all
    if alarms:
        scene.agent.alarms[subject.owner] = alarms
    subject.due_at = min(
        (at for at in _deadlines(scene, held) if at and at > scene.now), default=None
    )


def _deliver(
    scene: Scene,
    nudge: Nudge,
    orders: Facts,
    beliefs: Mapping[str, tuple[BeliefFile, ...]],
    effects: Effects,
) -> None:
    route, track = scene.policy.route, scene.track
    if route is None or track is None or not nudge.is_open:
        return
    if nudge.stage is Stage.QUEUED:
        whose = scene.subject.owner if scene.subject.track else SHARED
        if version := tracking.snapshot(track, beliefs.get(whose, ()), scene.now):
            effects.versions.append((whose, version))
        nudge.snapshot = track.stored_digest
    message = None
    if route.pull:
        if orders.pull and not effects.message and delivery.is_ready(scene, nudge):
            message = delivery.offer(scene, nudge)
    elif nudge.id == orders.claim:
        message = delivery.claim(scene, nudge)
    elif nudge.stage in (Stage.SENDING, Stage.LEFT) or delivery.is_ready(scene, nudge):
        effects.sends.append(Send(nudge.owner, nudge.id))
    if message:
        effects.message = message
        if nudge.consolidate:
            scene.agent.consolidate_until = scene.now + max(holds.cooldown(scene), HOUR)


def _deadlines(scene: Scene, held: Sequence[Hold]) -> Iterator[float | None]:
    """Each moment at which a step could decide differently with no new facts."""
    subject, rules, track = scene.subject, scene.rules, scene.track
    if track:
        yield track.changed_at + rules.idle.after
        yield stale_at(track.changed_at, subject.activity.turns_since_change, rules.idle)
        yield max(track.unsettled.ready_at, scene.now + 0.1) if track.unsettled else None
        yield track.streak.since + rules.idle.after if track.streak else None
        yield track.damage_ends(scene.now)
        yield audit.next_due(subject.audit, rules.audit, scene.now)
        yield state_drift.fires_at(scene)
    yield scene.agent.snoozed_until
    if scene.policy.route and not held and subject.verdict and subject.verdict.reasons:
        yield scene.now + 0.001  # this step only looked, so the nudge falls to the next
    yield from (hold.until for hold in held)
    if decide.reminder_is_due(scene):
        yield from (hold.until for hold in decide.reminder_holds(scene))
    for nudge in subject.nudges:
        if nudge.is_open:
            yield outcomes.wait_ends(scene, nudge)
            yield nudge.retry_at
            yield from (hold.until for hold in holds.on_trying(scene, nudge))
            if delivery.next_follow_up(scene, nudge) and delivery.is_ready(scene, nudge):
                yield scene.now + _FOLLOW_UP_POLL  # the job that sent the turn may still be ending
            # In case the outbox never takes the job, and to ask a mailbox whether it is empty.
            yield scene.now + min(_MAILBOX_POLL, max(rules.nudge.confirm_within, 1))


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
