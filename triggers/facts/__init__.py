"""What the owner said that should last, and whether the beliefs hold it."""
