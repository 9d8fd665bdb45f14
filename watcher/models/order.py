"""Which job a model that agents share does next.

An agent's work is counted in turns, from when it last had none. Nobody's second share comes before
anybody's first, so a few turns never wait for a backlog.
"""

from typing import NamedTuple

from triggers.effects import ExamineFacts, ModelJob

TURNS_PER_JOB = 50  # few, since a job that has begun is finished first
_SHARE = 250
_OVERHEAD = 2  # the step that takes a job's answer costs about as much as that many turns


class Rank(NamedTuple):
    """The lowest goes first."""

    shares: int  # that the agent will have had, with up to one more for this owner
    can_wait: bool = True  # no nudge is held for it
    age: float = 0.0  # the negative of a time


def cost(job: ModelJob, most: int = TURNS_PER_JOB) -> int:
    return _OVERHEAD + (min(job.turns, most) if isinstance(job, ExamineFacts) else 0)


def rank(job: ModelJob, used: int) -> Rank:
    """`used` is the cost of the agent's jobs before it."""
    shares = (used + cost(job, _SHARE)) // _SHARE
    if isinstance(job, ExamineFacts):
        return Rank(shares, not job.holds_a_nudge, -job.news_at)
    return Rank(shares)
