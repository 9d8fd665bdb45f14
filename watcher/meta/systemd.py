"""Reports readiness and liveness to systemd (sd_notify). Outside systemd it does nothing."""

import contextlib
import os
import socket


class Systemd:
    def __init__(self) -> None:
        # Taken out of the environment, so that no child process notifies systemd for us.
        address = os.environ.pop("NOTIFY_SOCKET", "")
        limit = os.environ.pop("WATCHDOG_USEC", "")
        os.environ.pop("WATCHDOG_PID", None)
        self._address = f"\0{address[1:]}" if address.startswith("@") else address
        self._unit_limit = self._limit = int(limit) if limit.isdecimal() else 0
        self._ready = False

    def alive(self, status: str, next_within: float) -> None:
        """The first call says that we are ready. The watchdog is stretched to fit `next_within`."""
        lines = ["WATCHDOG=1", f"STATUS={status}"]
        limit = max(self._unit_limit, int(next_within * 1e6)) if self._unit_limit else 0
        if limit != self._limit:
            lines.insert(0, f"WATCHDOG_USEC={limit}")
        if self._say(*(lines if self._ready else ["READY=1", *lines])):
            self._ready, self._limit = True, limit

    def stopping(self) -> None:
        self._say("STOPPING=1")

    def _say(self, *lines: str) -> bool:
        if self._address:
            with (
                contextlib.suppress(OSError),
                socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line,
            ):
                line.settimeout(1)
                line.sendto("\n".join(lines).encode(), self._address)
                return True
        return False
