"""Follows a set of beliefs from version to version, and says which changes mean something."""
