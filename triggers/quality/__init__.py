"""Whether replies get worse as a conversation goes on, by more than their scores' own noise."""

from triggers.quality.state import Comparison, Drop, QualityState, curve
from triggers.quality.turns import take_scores

__all__ = ["Comparison", "Drop", "QualityState", "curve", "take_scores"]
