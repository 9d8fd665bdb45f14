"""What a step remembers. It is bounded, and stored as JSON."""
