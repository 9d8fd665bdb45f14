"""The daemon's side of being watched: the canary, notices to the operator, and systemd."""
