"""Whether we may speak, what to say, and what came of it."""
