"""The meta-watcher: a small process that proves that the daemon still fires.

It imports no web framework, database library or structlog, to stay small and to fail apart.
"""
