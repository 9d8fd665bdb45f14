"""Which of an owner's turns a nudge quotes."""

from triggers.evidence.choice import choose
from triggers.evidence.pool import Pool, erase, forget_until, offer

__all__ = ["Pool", "choose", "erase", "forget_until", "offer"]
