"""Replicas that share one PostgreSQL. Only a config with a `database` makes the daemon load this.

Procrastinate hands out the work. The store is what keeps it right: a job may run twice, or not at
all, because the step decides what is still to be done, and asks again for as long as it is.
"""
