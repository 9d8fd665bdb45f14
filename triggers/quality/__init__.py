"""Whether replies get worse as a conversation goes on, by more than their scores' own noise."""

from triggers.quality.state import Comparison, QualityState, curves
from triggers.quality.turns import take_scores

__all__ = ["Comparison", "QualityState", "curves", "take_scores"]
