"""The long-running process: its schedule, signals, logs and optional services."""
