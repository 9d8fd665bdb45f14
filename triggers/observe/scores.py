"""Takes the owner's instructions and the scores of replies, and what they say of a nudge."""

from collections.abc import Sequence

from msgspec.structs import replace

from triggers import audit, quality
from triggers.domain.events import Event, Kind, nudge_ids
from triggers.instructions import intake, phrasings
from triggers.instructions.state import SCENARIO_PREFIX, Instructions
from triggers.state.messages import Nudge, Outcome
from triggers.state.view import SubjectView
from triggers.text import sampling
from triggers.text.masking import is_excluded
from triggers.text.words import digest

_FEWEST_READ = 32  # turns, however many owners share a step
_MOST_READ = 200  # of a batch too large to read whole
_MOST_SEARCHED = 1500  # of the turns before those
_FINAL = (Outcome.RECOVERED, Outcome.UNRECOVERED, Outcome.DAMAGED)


def observe(
    view: SubjectView, events: Sequence[Event], said: Sequence[Event] = (), share: int = 0
) -> None:
    """`said` are the owner turns among `events`. Instructions apply to the newest `share`."""
    state, rule, nudge = view.subject.quality, view.rules.quality, view.subject.nudge
    excluded = view.rules.nudge.excluded
    _follow_beliefs(view)
    if nudge:
        _await_scores(view, nudge, events)
    share = share if view.agent.catching_up else max(share, _FEWEST_READ)
    if rule.instructions and len(said) > share:
        older = said[: len(said) - min(share, _MOST_READ)][-_MOST_SEARCHED:]
        for place in sampling.holding([turn.text for turn in older], phrasings.CUES, share):
            if older[place].kind is Kind.OWNER:
                intake.take_turn(state.instructions, older[place], excluded)
        cut = next(n for n in reversed(range(len(events))) if events[n] is older[-1]) + 1
        quality.take_scores(state, events[:cut], replace(rule, instructions=False))
        # The reply to the last of them is not judged either.
        if talk := state.conversations.get(older[-1].session):
            talk.excused = tuple(each.slot for each in state.instructions.kept)
        events = events[cut:]
    quality.take_scores(state, events, rule, excluded)
    if nudge:
        _take_outcome(view, nudge)
    in_force = {each.scenario for each in state.instructions.kept}
    state.drops = [
        drop
        for drop in state.drops
        if drop.found.scenario in in_force or not drop.found.scenario.startswith(SCENARIO_PREFIX)
    ]


def _follow_beliefs(view: SubjectView) -> None:
    beliefs, rules, state = view.beliefs, view.rules, view.subject.quality
    if not rules.quality.instructions:
        state.instructions = Instructions()
        return
    instructions, excluded = state.instructions, rules.nudge.excluded
    untrusted = audit.untrusted_keys(view.subject.audit)
    basis = beliefs and beliefs.digest, view.shares_beliefs, sorted(untrusted)
    read = f"{digest(repr((basis, rules.ignore, rules.nudge.exclude))):x}"
    if beliefs is None or read == instructions.beliefs_read:
        return
    instructions.kept = [i for i in instructions.kept if not is_excluded(i.words, excluded)]
    # An entry in shared beliefs may be another owner's wish.
    entries = [e for e in view.entries if e.key not in untrusted] if not view.shares_beliefs else []
    since = beliefs.changed_at if instructions.beliefs_read else 0.0
    intake.take_entries(instructions, entries, beliefs.changed_at, since, excluded)
    instructions.beliefs_read = read


def _await_scores(view: SubjectView, nudge: Nudge, events: Sequence[Event]) -> None:
    """Once the agent has the nudge, only the replies after it count."""
    drops = [drop for drop in view.drops_of(nudge) if drop.nudge != nudge.id and not drop.recovered]
    unseen = view.policy.route is not None and not view.policy.route.confirm
    if drops and nudge.sent_at is not None and (unseen or nudge.seen_at is not None):
        turns = (e for e in events if e.kind is Kind.NUDGE and nudge.id in nudge_ids(e.text))
        at = next((turn.at for turn in turns), nudge.sent_at)
        for drop in drops:
            drop.nudge, drop.nudged_at, drop.later = nudge.id, at, {}


def _take_outcome(view: SubjectView, nudge: Nudge) -> None:
    drops = [drop for drop in view.drops_of(nudge) if drop.nudge == nudge.id]
    if not drops or nudge.outcome in _FINAL or any(drop.nudged_at is not None for drop in drops):
        return
    recovered, backoff = all(drop.recovered for drop in drops), view.subject.backoff
    nudge.close(Outcome.RECOVERED if recovered else Outcome.UNRECOVERED)
    if recovered and not backoff.awaits_facts:
        backoff.unheeded = max(0, backoff.unheeded - 1 - max(drop.failures for drop in drops))
