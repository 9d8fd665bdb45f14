# The config of the `demo` profile. Days are cut to minutes, so that there is something to see.
state_dir: /var/lib/beliefwatch/state
listen: 127.0.0.1:9787
interval: 2s
defaults:
  facts: {after: 1m}
  idle: {after: 2m}
  quality: {gap: 1m}
  nudge: {settle: 0, cooldown: 1m, max_cooldown: 1h, max_per_day: 1000}
agents:
  - id: mira # saves what a nudge quotes
    beliefs: /srv/agent/mira/beliefs.md
    events: /srv/agent/mira/events.jsonl
    channel: {type: webhook, url: "http://127.0.0.1:9780/"}
  - id: otto # says that it has, and saves nothing
    beliefs: /srv/agent/otto/beliefs.md
    events: /srv/agent/otto/events.jsonl
    channel: {type: webhook, url: "http://127.0.0.1:9780/"}
