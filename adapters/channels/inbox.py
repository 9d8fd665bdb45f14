"""Appends the nudge, as one JSON line, to a file that the agent's own loop empties."""

import fcntl
import os
import stat
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

import msgspec

from adapters.channels.body import body_of
from adapters.protocols import Channel, Context, Destination, Source
from triggers.domain.delivery import Answer, Message, Receipt
from triggers.domain.events import marker
from triggers.domain.settings import about

_TAIL = 4 << 20  # an inbox that is never emptied need not be read whole


class Inbox(Destination, frozen=True, kw_only=True):
    path: Annotated[Path, about("The inbox. Its folder is made if need be.")]

    def open(self, source: Source, context: Context) -> Channel:
        watched = (path for key in ("beliefs", "events") for path in getattr(source, key, ()) or ())
        if any(_would_match(self.path, pattern) for pattern in watched):
            raise ValueError(
                "the inbox must not be the agent's beliefs or its event log, or match them"
            )
        return self

    def send(self, message: Message) -> Receipt:
        try:
            if not self.waiting(message.id):  # a crash may have come just after the write
                self._append(msgspec.json.encode(body_of(message)) + b"\n")
        except OSError as error:
            return Receipt(Answer.REFUSED, f"cannot append to {self.path}: {error.strerror}")
        return Receipt(Answer.LEFT if self.confirm else Answer.ACCEPTED)

    def waiting(self, nudge_id: str) -> bool:
        if not self.path.is_file():
            return False
        try:
            with self.path.open("rb") as inbox:
                inbox.seek(max(0, os.fstat(inbox.fileno()).st_size - _TAIL))
                return marker(nudge_id).encode() in inbox.read()
        except FileNotFoundError:
            return False

    def obstacle(self, session: str) -> str | None:
        if self.path.exists() and not self.path.is_file():
            return f"{self.path} is not a regular file"
        nearest = next(path for path in (self.path, *self.path.parents) if path.exists())
        return None if os.access(nearest, os.W_OK) else f"{nearest} cannot be written"

    def _append(self, line: bytes) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        flags = os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK
        with open(os.open(self.path, flags, 0o660), "ab", buffering=0) as inbox:
            fcntl.flock(inbox, fcntl.LOCK_EX)  # a reader that takes this lock misses no line
            status = os.fstat(inbox.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise OSError(0, "not a regular file")
            if status.st_size and os.pread(inbox.fileno(), 1, status.st_size - 1) != b"\n":
                line = b"\n" + line
            if inbox.write(line) != len(line):
                inbox.truncate(status.st_size)  # half a line would break the agent's reader
                raise OSError(0, "the disk is full")
            os.fsync(inbox.fileno())


def _would_match(path: Path, pattern: Path) -> bool:
    inbox, watched = Path(os.path.realpath(path)), os.path.realpath(pattern)
    if "**" in watched:
        return fnmatchcase(str(inbox), watched.replace("**/", "*").replace("{owner}", "*"))
    return str(inbox) == watched or inbox.match(watched.replace("{owner}", "*"))
