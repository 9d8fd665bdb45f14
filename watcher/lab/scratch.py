"""User-configured probe targets, for runtimes that cannot make a scratch copy of an agent."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile
from watcher.config.lab import ScratchEndpoint
from watcher.errors import ModelError
from watcher.models.chat import complete

TURN_TIMEOUT = 600.0
_LONGEST_LINE = 8_000_000


class UnsupportedError(SourceError):
    """This kind of scratch copy cannot play this kind of scenario."""


class EndpointScratch:
    """The whole conversation goes in every request, so nothing is kept at the other end."""

    def __init__(self, endpoint: ScratchEndpoint, beliefs: Sequence[BeliefFile]) -> None:
        self._endpoint = endpoint
        known = "\n".join(f"- {entry.text}" for file in beliefs for entry in file.entries)
        system = f"{endpoint.system}\n\n{known and 'What you know:'}\n{known}".strip()
        self._messages = [{"role": "system", "content": system}] if system else []

    def say(self, text: str, owner: str = "") -> str:
        if owner:
            raise UnsupportedError("a stateless endpoint has no owners to keep apart")
        self._messages.append({"role": "user", "content": text})
        try:
            reply = complete(self._endpoint, self._messages)
        except ModelError as error:
            raise SourceError(str(error)) from None
        self._messages.append({"role": "assistant", "content": reply})
        return reply

    def beliefs(self) -> tuple[BeliefFile, ...]:
        raise UnsupportedError("a stateless endpoint writes no beliefs")


class CommandScratch:
    """The user's own program: one JSON object a line in, and one out."""

    def __init__(self, process: "subprocess.Popen[bytes]", name: str) -> None:
        self._process = process
        self._name = name

    def say(self, text: str, owner: str = "") -> str:
        return self._ask("say", text=text, owner=owner)

    def beliefs(self) -> tuple[BeliefFile, ...]:
        return (BeliefFile("scratch", (), 0.0, self._ask("beliefs")),)

    def compact(self) -> str:
        return self._ask("compact")

    def _ask(self, op: str, **fields: str) -> str:
        process = self._process
        assert process.stdin
        assert process.stdout
        patience = threading.Timer(TURN_TIMEOUT, _end, [process])
        patience.daemon = True
        patience.start()
        try:
            process.stdin.write(json.dumps({"op": op, **fields}).encode() + b"\n")
            process.stdin.flush()
            line = process.stdout.readline(_LONGEST_LINE)
        except OSError:
            line = b""
        finally:
            patience.cancel()
        if not line:
            raise SourceError(f"{self._name} exited or timed out without answering `{op}`")
        try:
            answer = dict(json.loads(line))
        except (ValueError, TypeError, RecursionError):
            answer = {}
        if answer.get("unsupported"):
            raise UnsupportedError(f"{self._name} does not support `{op}`")
        if not isinstance(answer.get("text"), str):
            raise SourceError(f'{self._name} did not answer `{op}` with a line of {{"text": ...}}')
        return str(answer["text"])


@contextlib.contextmanager
def command_scratch(
    command: Sequence[str], beliefs: Sequence[BeliefFile], folder: Path
) -> Iterator[CommandScratch]:
    """Runs in `folder`, with a copy of the beliefs in the folder that BELIEFWATCH_SCRATCH names."""
    with tempfile.TemporaryDirectory(prefix="beliefwatch-probe-") as scratch:
        for file in beliefs:
            parts = [part for part in Path(file.name).parts if part.strip("/\\.")]
            copy = Path(scratch, *parts or ["beliefs"])
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(file.text, "utf-8", "replace")
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env={**os.environ, "BELIEFWATCH_SCRATCH": scratch},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # it may hold conversation text, and ours is a log
                start_new_session=True,
            )
        except OSError as error:
            raise SourceError(f"cannot start {command[0]}: {error.strerror}") from None
        try:
            yield CommandScratch(process, Path(command[0]).name)
        finally:
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                process.communicate(timeout=2)
            _end(process)
            process.wait()


def _end(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
