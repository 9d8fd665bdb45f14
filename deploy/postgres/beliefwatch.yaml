# One config for every replica of the `postgres` profile. The password comes from PGPASSWORD.
database: postgresql://beliefwatch@127.0.0.1:9790/beliefwatch
state_dir: /var/lib/beliefwatch/${REPLICA}
listen: 127.0.0.1:${PORT}
agents:
  - id: hosted
    adapter: push
    channel: {type: pull}
