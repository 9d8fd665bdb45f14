# As shipped, alerts show at http://127.0.0.1:9093 and go nowhere else. Give each receiver a
# destination, such as `webhook_configs` or `email_configs`.
route:
  receiver: warning
  group_by: [alertname, host]
  repeat_interval: 1d
  routes:
    - matchers: ['severity="page"']
      receiver: page
      repeat_interval: 4h

receivers:
  - name: page
  - name: warning

inhibit_rules:
  # A watcher that does not work explains the rest, and its verdicts are old.
  - source_matchers: ['alertname=~"BeliefwatchDown|BeliefwatchSweepsStalled"']
    target_matchers:
      - 'alertname=~"Beliefwatch.+"'
      - 'alertname!~"BeliefwatchDown|BeliefwatchSweepsStalled"'
    equal: [host]
  # A page about an agent says more than "stale".
  - source_matchers: ['severity="page"', 'agent=~".+"']
    target_matchers: ['alertname="BeliefwatchAgentStale"']
    equal: [host, agent]
