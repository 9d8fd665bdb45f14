"""What the watcher remembers.

Only `rows`, `memory` and `read_only` load without a database library.
"""
