"""One drill: logs turns of a new owner for the canary, and waits for the nudge to that owner."""

import contextlib
import secrets
import time

import msgspec

from triggers.clock import iso
from triggers.domain.events import marker
from triggers.domain.settings import MINUTE
from triggers.settings.rules import IdleRule
from triggers.state.messages import IDLE
from watcher.meta.shared_files import SharedFiles, write_atomically


class DrillResult(msgspec.Struct, frozen=True):
    passed: bool
    seconds: float
    problem: str = ""


class _Nudge(msgspec.Struct):
    id: str
    owner: str
    reason: str
    text: str


class Drill:
    def __init__(self, files: SharedFiles, timeout: float) -> None:
        self._files = files
        self._timeout = timeout
        self._started = time.monotonic()
        self._owner = secrets.token_hex(8)
        self._log = files.drills / f"{self._owner}.jsonl"
        self.problem = f"no nudge came within {timeout:g} s"
        try:
            files.make(files.drills)
            write_atomically(self._log, self._turns())
        except OSError as error:
            self.problem = f"{files.drills} cannot be written: {error.strerror}"

    def result(self) -> DrillResult | None:
        """None while it is under way."""
        seconds = time.monotonic() - self._started
        if self._received():
            self.close()
            with contextlib.suppress(OSError):
                self._files.passed.touch(0o600)
            return DrillResult(True, seconds)
        if seconds < self._timeout:
            return None
        self.close()
        return DrillResult(False, seconds, self.problem)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._log.unlink()

    def _turns(self) -> bytes:
        """Just enough for the built-in idle rule."""
        owner, last = self._owner, time.time() - MINUTE
        turns = [
            {
                "ts": iso(last - left),
                "role": "user",
                "owner": owner,
                "session": owner,
                "text": f"Drill {owner}, with {left} turns to go.",
            }
            for left in reversed(range(IdleRule().min_turns))
        ]
        return msgspec.json.Encoder().encode_lines(turns)

    def _received(self) -> bool:
        try:
            lines = self._files.inbox.read_bytes().splitlines()
        except OSError:
            return False
        for line in lines:
            with contextlib.suppress(msgspec.DecodeError, ValueError):  # it may be half written
                nudge = msgspec.json.decode(line, type=_Nudge)
                if (nudge.owner, nudge.reason) == (self._owner, IDLE):
                    return nudge.text.startswith(marker(nudge.id))
        return False
