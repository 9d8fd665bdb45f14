"""The local fact model in a child process, which takes its memory with it when it ends.

The parent writes a line of JSON with a method and its arguments, and reads one with the answer.
The child ends when its input does, so it never outlives the parent.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from triggers.domain.settings import MINUTE
from triggers.facts.model import Match, TurnFacts
from triggers.matching.claims import claims
from watcher.errors import ModelError, fault_of
from watcher.models.local import LocalFactModel
from watcher.models.model_files import ModelFiles

# Else glibc keeps the 25 MiB that loading the model needs for a moment, and the small blocks that
# it holds in reserve split the heap.
_ALLOCATOR = {
    "MALLOC_MMAP_THRESHOLD_": str(2**19),
    "MALLOC_TRIM_THRESHOLD_": str(2**22),
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0",
}


class ChildFactModel:
    def __init__(
        self, files: ModelFiles, idle: float = MINUTE, timeout: float = 15 * MINUTE
    ) -> None:
        """`timeout` bounds one answer, the download included."""
        self._files, self._idle, self._timeout = files, idle, timeout
        self._asking = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._deadline = 0.0  # on the monotonic clock

    def find(self, turns: Sequence[str]) -> list[TurnFacts]:
        return msgspec.convert(self._ask("find", turns), list[TurnFacts])

    def match(self, statements: Sequence[str], texts: Sequence[str]) -> list[Match]:
        return msgspec.convert(self._ask("match", statements, texts), list[Match])

    def match_among(
        self, statements: Sequence[str], texts: Sequence[str], wanted: Sequence[Sequence[bool]]
    ) -> list[Match]:
        return msgspec.convert(self._ask("match_among", statements, texts, wanted), list[Match])

    def stop(self) -> None:
        """Ends the child, with all that it has cached. A question in progress is asked again."""
        if child := self._child:
            child.kill()
            child.wait()

    def _ask(self, method: str, *arguments: Sequence[object]) -> Any:
        if self._files.is_off:
            self._files.folder()  # raises, at less cost than a child
        # The standard library's JSON, unlike msgspec's, carries lone surrogates.
        question = json.dumps([method, *map(list, arguments)]).encode() + b"\n"
        with self._asking:
            line = self._exchange(question) or self._exchange(question)
        if not line:
            raise ModelError("the model's process ended, or took too long, twice in a row")
        problem, answer = json.loads(line)
        if problem:
            raise ModelError(problem)
        return answer

    def _exchange(self, question: bytes) -> bytes:
        """Gives nothing if the child died."""
        self._deadline = time.monotonic() + self._timeout
        if self._child is None or self._child.poll() is not None:
            self._child = self._start()
            threading.Thread(target=self._stop_when_due, args=[self._child], daemon=True).start()
        child, line = self._child, b""
        assert child.stdin
        assert child.stdout
        with suppress(BrokenPipeError):
            child.stdin.write(question)
            child.stdin.flush()
            line = child.stdout.readline()
        self._deadline = time.monotonic() + self._idle
        if line.endswith(b"\n"):
            return line
        self.stop()
        return b""

    def _start(self) -> "subprocess.Popen[bytes]":
        if self._child:
            with suppress(BrokenPipeError), self._child:  # closes its pipes
                pass
        try:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *(str(path or "") for path in self._files)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                env=_ALLOCATOR | os.environ,
            )
        except OSError as error:
            raise ModelError(f"Python cannot be started: {error.strerror}") from None

    def _stop_when_due(self, child: "subprocess.Popen[bytes]") -> None:
        """A deadline that is set while it sleeps is never nearer than the shorter limit."""
        while child.returncode is None and (left := self._deadline - time.monotonic()) > 0:
            time.sleep(min(left, self._idle, self._timeout))
        child.kill()
        child.wait()


def _serve(model: LocalFactModel) -> None:
    os.nice(5)  # the sweep comes first
    for line in sys.stdin.buffer:
        method, *arguments = json.loads(line)
        problem, answer = "", []
        try:
            answer = [msgspec.structs.asdict(one) for one in getattr(model, method)(*arguments)]
        except ModelError as error:
            problem = str(error)
        except Exception as error:
            problem = f"the model failed ({fault_of(error)})"
        print(json.dumps([problem, answer]), flush=True)
        claims.cache_clear()  # it would take 3 MiB, and save little beside the model


if __name__ == "__main__":
    _serve(LocalFactModel(ModelFiles(*(Path(path) if path else None for path in sys.argv[1:]))))
