"""Which of an owner's turns a nudge quotes."""

from triggers.evidence.candidates import Candidates, erase, forget_until, offer
from triggers.evidence.choice import choose

__all__ = ["Candidates", "choose", "erase", "forget_until", "offer"]
