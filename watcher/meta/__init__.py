"""The meta-watcher: a small process that proves that the daemon still fires.

It imports no web framework or database library: FastAPI would add 21 MiB, and would share the
daemon's failures.
"""
