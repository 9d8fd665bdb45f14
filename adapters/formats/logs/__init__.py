"""Reads event logs and transcripts."""
