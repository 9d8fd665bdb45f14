"""What people are shown of a subject's state."""
