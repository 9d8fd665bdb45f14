"""Reads and edits belief files."""
