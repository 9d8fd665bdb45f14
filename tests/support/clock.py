"""A wall clock that a test can step under a real process. The machine's own is never touched."""

import sys

from tests.support.needs import TOOLS, missing

# libfaketime 0.9.10 breaks the clock_nanosleep call behind time.sleep, so select sleeps instead.
_START = """
import runpy, select, time
time.sleep = lambda seconds: select.select([], [], [], seconds)
runpy.run_module("watcher", run_name="__main__")
"""


class SteppedClock:
    """As with a suspend or an NTP step, the monotonic clock and file times do not move."""

    command = (sys.executable, "-c", _START)

    def __init__(self, folder):
        library = next(TOOLS.glob("faketime/usr/lib/*/faketime/libfaketimeMT.so.1"), None)
        if library is None:
            missing("libfaketime is not installed; run .ci/install/faketime")
        self._file = folder / "clock-offset"
        self.env = {
            "LD_PRELOAD": str(library),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_CACHE_DURATION": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "NO_FAKE_STAT": "1",
        }
        self.set(0)

    def set(self, offset):
        """Seconds ahead of the true time."""
        self.offset = offset
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{offset:+.0f}\n")
        draft.replace(self._file)
