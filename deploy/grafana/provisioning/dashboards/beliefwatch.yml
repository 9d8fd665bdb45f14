apiVersion: 1
providers:
  - name: beliefwatch
    type: file
    options: {path: /etc/grafana/dashboards}
