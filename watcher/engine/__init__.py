"""Drives the step: reads an agent, stores what came of it, and sends what it asked for."""
