"""Runs a runtime's chat server on loopback and in a temporary home, for a probe."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import httpx

from adapters.http import TURN_TIMEOUT, client
from adapters.protocols import SourceError

HOST = "127.0.0.1"
_START_TIMEOUT = 300.0
_STOP_TIMEOUT = 2.0  # nothing of it is kept


class ChatServer:
    def __init__(self, name: str, ready: str = "/health", advice: str = "") -> None:
        """`ready` is the route that says so. `advice` goes with a turn that is refused."""
        self.name, self._ready, self._advice = name, ready, advice
        self.key = secrets.token_hex(24)
        self.port = free_port()
        self._url = f"http://{HOST}:{self.port}"

    @contextmanager
    def running(self, argv: Sequence[str], home: Path, env: Mapping[str, str]) -> Iterator[None]:
        log = home / "server.log"
        try:
            with log.open("wb") as output:
                process = subprocess.Popen(
                    argv,
                    cwd=home,
                    env={**env, "HOME": str(home), "USERPROFILE": str(home), "COLUMNS": "300"},
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,
                )
        except OSError as error:
            raise SourceError(f"cannot start {argv[0]}: {error.strerror}") from error
        try:
            self._await(process, log)
            yield
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_TIMEOUT)
            if hasattr(os, "killpg"):
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def ask(
        self, text: str, fields: Mapping[str, Any], headers: Mapping[str, str] | None = None
    ) -> str:
        body = {"messages": [{"role": "user", "content": text}], **fields}
        headers = {"authorization": f"Bearer {self.key}", **(headers or {})}
        try:
            with client(self._url, TURN_TIMEOUT, headers) as http:
                response = http.post(f"{self._url}/v1/chat/completions", json=body)
            if not response.is_success:
                problem = f"the scratch {self.name} answered HTTP {response.status_code}"
                raise SourceError(". ".join(filter(None, (problem, self._advice))))
            choice = response.json()["choices"][0]
        except (httpx.HTTPError, ValueError, LookupError) as error:
            cause = type(error).__name__
            raise SourceError(f"the scratch {self.name} gave no answer ({cause})") from error
        if choice.get("finish_reason") == "error":
            raise SourceError(f"the model of the scratch {self.name} erred")
        return str(choice["message"].get("content") or "")

    def _await(self, process: subprocess.Popen[bytes], log: Path) -> None:
        deadline = time.monotonic() + _START_TIMEOUT
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.HTTPError), client(self._url, 5) as http:
                if http.get(f"{self._url}{self._ready}").is_success:
                    return
            time.sleep(0.2)
        last_words = log.read_text(errors="replace").strip()[-400:]
        raise SourceError(f"the scratch {self.name} did not start: {last_words}")


@contextmanager
def scratch_home(real: Path, copy: str, names: Iterable[str]) -> Iterator[Path]:
    """A temporary home, whose folder `copy` has those of the named files that `real` has."""
    with tempfile.TemporaryDirectory(prefix="beliefwatch-", ignore_cleanup_errors=True) as home:
        for name in names:
            target = Path(home, copy, name)
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                if (real / name).is_file():
                    shutil.copyfile(real / name, target)  # the content, never a link
            except OSError as error:
                raise SourceError(f"cannot copy {error.filename}: {error.strerror}") from error
        yield Path(home)


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def conversation_id(owner: str) -> str:
    return f"probe-{sha256(owner.encode(errors='replace')).hexdigest()[:16]}"
