global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

alerting:
  alertmanagers:
    - static_configs: [{targets: ["127.0.0.1:9093"]}]

# The rules rely on these job names, and on one `host` for a daemon and its meta-watcher.
scrape_configs:
  - job_name: beliefwatch
    static_configs: [{targets: ["127.0.0.1:9787"], labels: {host: local}}]
  - job_name: beliefwatch-meta
    static_configs: [{targets: ["127.0.0.1:9788"], labels: {host: local}}]
