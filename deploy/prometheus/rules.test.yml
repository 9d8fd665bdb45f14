# promtool test rules deploy/prometheus/rules.test.yml
# Most cases list every alert that fires at a given time, so they also show what stays silent.
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: a calm fleet raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="beliefwatch", host="a"}', values: 1x60}
      - {series: 'up{job="beliefwatch-meta", host="a"}', values: 1x60}
      - {series: 'beliefwatch_last_sweep_timestamp_seconds{job="beliefwatch", host="a"}', values: 0+60x60}
      - {series: 'beliefwatch_sweep_interval_seconds{job="beliefwatch", host="a"}', values: 30x60}
      - {series: 'beliefwatch_meta_last_check_timestamp_seconds{job="beliefwatch", host="a"}', values: 0+60x60}
      - {series: 'beliefwatch_meta_alarm{host="a", kind="drill_failed"}', values: 0x60}
      - {series: 'beliefwatch_config_ok{host="a"}', values: 1x60}
      - {series: 'beliefwatch_notices_waiting{host="a"}', values: 0x60}
      - {series: 'beliefwatch_meta_deadman_ok{host="a"}', values: 1x60}
      - {series: 'beliefwatch_agent_state{host="a", agent="mira", state="quiet"}', values: 1x60}
      - {series: 'beliefwatch_agent_state{host="a", agent="mira", state="stale"}', values: 0x60}
      - {series: 'beliefwatch_agent_state{host="a", agent="mira", state="blind"}', values: 0x60}
    promql_expr_test:
      - {eval_time: 60m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}

  - name: a restart is no alarm, and a dead daemon is
    interval: 1m
    input_series:
      - {series: 'up{job="beliefwatch", host="a"}', values: 1 0 0 1 0x10}
    promql_expr_test:
      - {eval_time: 2m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - {eval_time: 5m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 6m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchDown", alertstate="firing", severity="page", job="beliefwatch", host="a"}'}

  - name: a daemon that is not scraped at all is down
    interval: 1m
    input_series:
      - {series: 'up{job="other"}', values: 1x10}
    promql_expr_test:
      - eval_time: 2m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchDown", alertstate="firing", severity="page", job="beliefwatch"}'}

  - name: sweeps stop while HTTP answers
    interval: 1m
    input_series:
      - {series: 'up{job="beliefwatch", host="a"}', values: 1x60}
      - {series: 'beliefwatch_last_sweep_timestamp_seconds{job="beliefwatch", host="a"}', values: 0 60 120x20}
      - {series: 'beliefwatch_sweep_interval_seconds{job="beliefwatch", host="a"}', values: 30x60}
    promql_expr_test:
      - {eval_time: 6m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 7m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchSweepsStalled", alertstate="firing", severity="page", job="beliefwatch", host="a"}'}

  - name: a long interval is no stall
    interval: 1m
    input_series:
      - {series: 'up{job="beliefwatch", host="a"}', values: 1x60}
      - {series: 'beliefwatch_last_sweep_timestamp_seconds{job="beliefwatch", host="a"}', values: 0x14 900x14 1800x14}
      - {series: 'beliefwatch_sweep_interval_seconds{job="beliefwatch", host="a"}', values: 900x60}
    promql_expr_test:
      - {eval_time: 14m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - {eval_time: 29m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}

  - name: drills fail
    interval: 1m
    input_series:
      - {series: 'up{job="beliefwatch", host="a"}', values: 1x60}
      - {series: 'beliefwatch_meta_alarm{host="a", kind="drill_failed"}', values: 0 1x10}
      - {series: 'beliefwatch_meta_alarm{host="a", kind="daemon_down"}', values: 0x11}
    promql_expr_test:
      - {eval_time: 3m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 4m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchDrillsFailing", alertstate="firing", severity="page", host="a"}'}

  - name: the meta-watcher dies, and is reported once
    interval: 1m
    input_series:
      - {series: 'up{job="beliefwatch", host="a"}', values: 1x60}
      - {series: 'up{job="beliefwatch-meta", host="a"}', values: 1 0x20}
      - {series: 'beliefwatch_meta_last_check_timestamp_seconds{job="beliefwatch", host="a"}', values: 1x21}
    promql_expr_test:
      - {eval_time: 5m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 6m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchMetaWatcherDown", alertstate="firing", severity="warning", host="a"}'}
      - eval_time: 20m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchMetaWatcherDown", alertstate="firing", severity="warning", host="a"}'}

  - name: no meta-watcher was ever started
    interval: 1m
    input_series:
      - {series: 'up{job="beliefwatch", host="a"}', values: 1x60}
      - {series: 'beliefwatch_meta_last_check_timestamp_seconds{job="beliefwatch", host="a"}', values: 0x20}
    promql_expr_test:
      - eval_time: 8m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchMetaWatcherDown", alertstate="firing", severity="warning", host="a"}'}

  - name: either process refuses the config
    interval: 1m
    input_series:
      - {series: 'up{job="beliefwatch", host="a"}', values: 1x60}
      - {series: 'beliefwatch_config_ok{job="beliefwatch", host="a"}', values: 0x9 1x20}
      - {series: 'beliefwatch_meta_config_ok{job="beliefwatch-meta", host="a"}', values: 1x14 0x15}
    promql_expr_test:
      - {eval_time: 4m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 5m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchConfigRefused", alertstate="firing", severity="warning", host="a"}'}
      - {eval_time: 12m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 20m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchConfigRefused", alertstate="firing", severity="warning", host="a"}'}

  - name: notices and pings do not get out
    interval: 1m
    input_series:
      - {series: 'up{job="beliefwatch", host="a"}', values: 1x60}
      - {series: 'beliefwatch_notices_waiting{host="a"}', values: 2x20}
      - {series: 'beliefwatch_meta_deadman_ok{host="a"}', values: 0x20}
    promql_expr_test:
      - {eval_time: 9m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 14m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchDeadmanFailing", alertstate="firing", severity="warning", host="a"}'}
      - eval_time: 15m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchDeadmanFailing", alertstate="firing", severity="warning", host="a"}'}
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchNoticesStuck", alertstate="firing", severity="warning", host="a"}'}

  - name: stale is a warning, one for all replicas, and none if a nudge mends it
    interval: 1m
    input_series:
      - {series: 'up{job="beliefwatch", host="a"}', values: 1x60}
      - {series: 'beliefwatch_agent_state{host="a", agent="mira", state="stale"}', values: 1x20 0x40}
      - {series: 'beliefwatch_agent_state{host="a", agent="otto", state="stale", instance="1"}', values: 1x60}
      - {series: 'beliefwatch_agent_state{host="a", agent="otto", state="stale", instance="2"}', values: 1x60}
    promql_expr_test:
      - {eval_time: 29m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 30m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchAgentStale", alertstate="firing", severity="warning", host="a", agent="otto"}'}

  - name: low coverage is a warning and no page, and only once nudges have failed
    interval: 1m
    input_series:
      - {series: 'up{job="beliefwatch", host="a"}', values: 1x60}
      - {series: 'beliefwatch_fact_coverage_ratio{host="a", agent="mira"}', values: 0.2x60}
      - {series: 'beliefwatch_fact_coverage_ratio{host="a", agent="otto"}', values: 0.2x20 0.9x40}
      - {series: 'beliefwatch_agent_alarm{host="a", agent="otto", kind="low_coverage"}', values: 1x20 stale}
    promql_expr_test:
      - {eval_time: 9m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 15m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchCoverageLow", alertstate="firing", severity="warning", host="a", agent="otto"}'}
      - {eval_time: 25m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}

  - name: a drop that two nudges did not end is a warning and no page, until it recovers
    interval: 1m
    input_series:
      - {series: 'up{job="beliefwatch", host="a"}', values: 1x60}
      - {series: 'beliefwatch_agent_alarm{host="a", agent="mira", kind="unrecovered"}', values: 1x20 stale}
    promql_expr_test:
      - {eval_time: 9m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 15m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchQualityUnrecovered", alertstate="firing", severity="warning", host="a", agent="mira"}'}
      - {eval_time: 25m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}

  - name: a blind agent pages once, though both processes report it
    interval: 1m
    input_series:
      - {series: 'up{job="beliefwatch", host="a"}', values: 1x60}
      - {series: 'beliefwatch_agent_state{host="a", agent="mira", state="blind"}', values: 1x30}
      - {series: 'beliefwatch_agent_alarm{host="a", agent="mira", kind="blind"}', values: 1x30}
      - {series: 'beliefwatch_meta_agent_alarm{host="a", agent="mira", kind="blind"}', values: 1x30}
    promql_expr_test:
      - {eval_time: 9m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 30m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchAgentBlind", alertstate="firing", severity="page", host="a", agent="mira"}'}

  - name: each alarm of the daemon has one alert, which ends with it
    interval: 1m
    input_series:
      - {series: 'up{job="beliefwatch", host="a"}', values: 1x60}
      - {series: 'beliefwatch_agent_alarm{host="a", agent="mira", kind="undelivered"}', values: 1x15 stale}
      - {series: 'beliefwatch_agent_alarm{host="a", agent="mira", kind="ignored"}', values: 1x15 stale}
      - {series: 'beliefwatch_agent_alarm{host="a", agent="mira", kind="damaged"}', values: 1x15 stale}
      - {series: 'beliefwatch_agent_alarm{host="a", agent="mira", kind="writes_fail"}', values: 1x15 stale}
    promql_expr_test:
      - {eval_time: 0m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 15m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchNudgeUndelivered", alertstate="firing", severity="page", host="a", agent="mira"}'}
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchNudgesIgnored", alertstate="firing", severity="page", host="a", agent="mira"}'}
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchBeliefsDamaged", alertstate="firing", severity="page", host="a", agent="mira"}'}
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchAgentNeedsOperator", alertstate="firing", severity="page", host="a", agent="mira", kind="writes_fail"}'}
      - {eval_time: 16m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}

  - name: the meta-watcher pages for a miss, and warns of a doubt
    interval: 1m
    input_series:
      - {series: 'up{job="beliefwatch", host="a"}', values: 1x60}
      - {series: 'beliefwatch_meta_agent_alarm{host="a", agent="mira", kind="false_fresh"}', values: 1x20}
      - {series: 'beliefwatch_meta_agent_alarm{host="a", agent="mira", kind="log_silent"}', values: 1x20}
    promql_expr_test:
      - {eval_time: 4m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 15m
        expr: ALERTS{alertstate="firing"}
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchAgentMissed", alertstate="firing", severity="page", host="a", agent="mira", kind="false_fresh"}'}
          - {value: 1, labels: 'ALERTS{alertname="BeliefwatchAgentNeedsALook", alertstate="firing", severity="warning", host="a", agent="mira", kind="log_silent"}'}
