"""Plays recorded history through the real step, on a simulated clock. It sends nothing."""
