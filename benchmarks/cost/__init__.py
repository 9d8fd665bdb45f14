"""What beliefwatch costs to run, beside Monit, rsyslog and syslog-ng. See docs/performance.md."""
