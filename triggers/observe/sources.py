"""Takes what a reading says of the sources themselves: what is unreadable, skipped or busy."""

from triggers.domain.beliefs import SHARED
from triggers.domain.events import INCOMING, Kind
from triggers.domain.readings import Reading
from triggers.inputs import Observation
from triggers.settings.policy import Policy
from triggers.state.subject import Agent, UnparsedTurns


def observe(agent: Agent, seen: Observation, policy: Policy, now: float) -> None:
    if truth := seen.truth:
        agent.truth_problem = truth.problem
        agent.truth = agent.truth if truth.problem else truth.facts
    reading = seen.reading
    if reading is None:
        return
    if reading.beliefs is not None:
        agent.sources = policy.sources
    if not seen.partial:
        agent.blind, agent.holds, agent.cautions = reading.blind, reading.holds, reading.cautions
        agent.catching_up = reading.more
    agent.skipped += reading.skipped
    agent.unparsed = _unparsed(agent.unparsed, reading)
    agent.skipped_example = reading.skipped_example or agent.skipped_example
    agent.per_owner |= any(owner != SHARED for owner in seen.files)
    if reading.events:
        newest = min(max([event.at for event in reading.events]), now)
        agent.last_event_at = max(newest, agent.last_event_at or newest)


def _unparsed(before: UnparsedTurns | None, reading: Reading) -> UnparsedTurns | None:
    """None while no record has been skipped, as is usual."""
    if before is None and not reading.skipped:
        return None
    times = []
    for event in reversed(reading.events):
        if event.kind in INCOMING:
            before = None
            break
        if event.kind is Kind.REPLY:
            times.append(event.at)
    run = before or UnparsedTurns()
    run.replies, run.skipped = run.replies + len(times), run.skipped + reading.skipped
    if times:
        run.first_at, run.last_at = run.first_at or times[-1], times[0]
    return run if run.skipped else None
