# `page` is for what the watcher cannot mend by itself. Each alert has an entry in docs/runbook.md.
# Replicas report the same agents, so alerts about agents are grouped by `host`, not by instance.
groups:
  - name: beliefwatch-watcher
    rules:
      - alert: BeliefwatchDown
        expr: up{job="beliefwatch"} == 0 or absent(up{job="beliefwatch"})
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "The daemon does not answer, so no agent is watched."
          runbook: docs/runbook.md#beliefwatchdown

      - alert: BeliefwatchSweepsStalled
        expr: >-
          time() - beliefwatch_last_sweep_timestamp_seconds > 3 * beliefwatch_sweep_interval_seconds + 60
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "The daemon answers, but no sweep finishes."
          runbook: docs/runbook.md#beliefwatchsweepsstalled

      - alert: BeliefwatchDrillsFailing
        expr: max by (host) (beliefwatch_meta_alarm) == 1
        for: 3m
        labels: {severity: page}
        annotations:
          summary: "The meta-watcher cannot prove that the watcher fires."
          runbook: docs/runbook.md#beliefwatchdrillsfailing

      - alert: BeliefwatchMetaWatcherDown
        expr: >-
          count by (host) (
            up{job="beliefwatch-meta"} == 0
            or time() - beliefwatch_meta_last_check_timestamp_seconds{job="beliefwatch"} > 120
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "No meta-watcher is checking the daemon."
          runbook: docs/runbook.md#beliefwatchmetawatcherdown

      - alert: BeliefwatchConfigRefused
        expr: min by (host) (beliefwatch_config_ok or beliefwatch_meta_config_ok) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "An edit to the config was refused, and the next start will fail."
          runbook: docs/runbook.md#beliefwatchconfigrefused

      - alert: BeliefwatchNoticesStuck
        expr: max by (host) (beliefwatch_notices_waiting) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Notices do not reach a destination under `notify`."
          runbook: docs/runbook.md#beliefwatchnoticesstuck

      - alert: BeliefwatchDeadmanFailing
        expr: min by (host) (beliefwatch_meta_deadman_ok) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The dead-man URL cannot be pinged."
          runbook: docs/runbook.md#beliefwatchdeadmanfailing

  - name: beliefwatch-agents
    rules:
      - alert: BeliefwatchAgentStale
        expr: max by (host, agent) (beliefwatch_agent_state{state="stale"}) == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The beliefs of {{ $labels.agent }} are stale."
          runbook: docs/runbook.md#beliefwatchagentstale

      - alert: BeliefwatchCoverageLow
        expr: >-
          max by (host, agent) (beliefwatch_fact_coverage_ratio) < 0.5
          and max by (host, agent) (beliefwatch_agent_alarm{kind="low_coverage"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.agent }} holds {{ $value | humanizePercentage }} of what it was told, and nudges did not help."
          runbook: docs/runbook.md#beliefwatchcoveragelow

      - alert: BeliefwatchQualityUnrecovered
        expr: max by (host, agent) (beliefwatch_agent_alarm{kind="unrecovered"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The replies of {{ $labels.agent }} got worse, and two nudges did not help."
          runbook: docs/runbook.md#beliefwatchqualityunrecovered

      - alert: BeliefwatchAgentBlind
        expr: max by (host, agent) (beliefwatch_agent_state{state="blind"}) == 1
        for: 10m
        labels: {severity: page}
        annotations:
          summary: "The files of {{ $labels.agent }} cannot be read."
          runbook: docs/runbook.md#beliefwatchagentblind

      - alert: BeliefwatchNudgeUndelivered
        expr: max by (host, agent) (beliefwatch_agent_alarm{kind="undelivered"})
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "A nudge has not reached {{ $labels.agent }}."
          runbook: docs/runbook.md#beliefwatchnudgeundelivered

      - alert: BeliefwatchNudgesIgnored
        expr: max by (host, agent) (beliefwatch_agent_alarm{kind="ignored"})
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "Three nudges in a row have changed nothing in {{ $labels.agent }}."
          runbook: docs/runbook.md#beliefwatchnudgesignored

      - alert: BeliefwatchBeliefsDamaged
        expr: max by (host, agent) (beliefwatch_agent_alarm{kind="damaged"})
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "The beliefs of {{ $labels.agent }} lost over half their text."
          runbook: docs/runbook.md#beliefwatchbeliefsdamaged

      - alert: BeliefwatchAgentNeedsOperator
        expr: >-
          max by (host, agent, kind) (
            beliefwatch_agent_alarm{kind!~"blind|undelivered|ignored|damaged|low_coverage|unrecovered"}
          )
        for: 10m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.agent }} has a fault that no nudge can mend ({{ $labels.kind }})."
          runbook: docs/runbook.md#beliefwatchagentneedsoperator

      - alert: BeliefwatchAgentMissed
        expr: >-
          max by (host, agent, kind) (beliefwatch_meta_agent_alarm{kind=~"unhandled|false_fresh"})
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "The watcher is failing {{ $labels.agent }} ({{ $labels.kind }})."
          runbook: docs/runbook.md#beliefwatchagentmissed

      - alert: BeliefwatchAgentNeedsALook
        expr: >-
          max by (host, agent, kind) (
            beliefwatch_meta_agent_alarm{kind!~"unhandled|false_fresh|blind"}
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The meta-watcher has doubts about {{ $labels.agent }} ({{ $labels.kind }})."
          runbook: docs/runbook.md#beliefwatchagentneedsalook
