"""Whether replies get worse as a conversation goes on, by more than their scores' own noise."""

from triggers.quality.state import Comparison, Drop, QualityState, curves
from triggers.quality.turns import take_scores

__all__ = ["Comparison", "Drop", "QualityState", "curves", "take_scores"]
