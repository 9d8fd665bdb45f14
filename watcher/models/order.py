"""Which job a model that agents share does next.

An agent's work is counted in turns, from when it last had none. Nobody's second batch comes before
anybody's first, so a few turns never wait for a backlog.
"""

from typing import NamedTuple

from triggers.effects import ExamineFacts, ModelJob
from watcher.engine.facts import TURNS_PER_JOB

_OVERHEAD = 2  # the step that takes a job's answer costs about as much as that many turns


class Rank(NamedTuple):
    """The lowest goes first."""

    batches: int  # that the agent will have had, with this job
    can_wait: bool = True  # no nudge is held for it
    age: float = 0.0  # the negative of a time


def cost(job: ModelJob) -> int:
    return _OVERHEAD + (min(job.turns, TURNS_PER_JOB) if isinstance(job, ExamineFacts) else 0)


def rank(job: ModelJob, used: int) -> Rank:
    """`used` is the cost of the agent's jobs before it."""
    batches = (used + cost(job)) // TURNS_PER_JOB
    if isinstance(job, ExamineFacts):
        return Rank(batches, not job.holds_a_nudge, -job.news_at)
    return Rank(batches)
