"""Replicas that share one PostgreSQL. Only a config with a `database` makes the daemon load this.

Procrastinate distributes the jobs. Correctness rests on the store: a job may run twice or not at
all, because each step works out what is still to be done and queues it again.
"""
