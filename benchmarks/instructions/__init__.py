"""Standing instructions: how well they are recognised, and how well a dropped one is caught."""
