"""Says whether a text holds a statement, conflicts with it, or does neither."""
