"""Which of an owner's turns a nudge quotes."""

from triggers.evidence.candidates import Candidates, forget_until, offer
from triggers.evidence.choice import choose, discounted, known

__all__ = ["Candidates", "choose", "discounted", "forget_until", "known", "offer"]
