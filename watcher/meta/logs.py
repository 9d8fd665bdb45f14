"""Log lines like the daemon's. structlog would take a quarter of this process's memory."""

import contextlib
import json
import sys
import time

from watcher.sanitize import one_line


class Lines:
    def __init__(self, log_format: str) -> None:
        self.log_format = log_format

    def info(self, sentence: str) -> None:
        self._write("info", sentence)

    def warning(self, sentence: str) -> None:
        self._write("warning", sentence)

    def error(self, sentence: str) -> None:
        self._write("error", sentence)

    def _write(self, level: str, sentence: str) -> None:
        at, event = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), one_line(sentence)
        line = f"{at} [{level}] {event}"
        if self.log_format == "json":
            line = json.dumps({"event": event, "level": level, "timestamp": at})
        with contextlib.suppress(OSError, ValueError):  # a full disk must not stop the checks
            sys.stderr.write(line + "\n")
            sys.stderr.flush()
