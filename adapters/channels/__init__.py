"""Channels that work with any runtime."""
