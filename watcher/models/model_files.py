"""Finds the embedding model's files, and downloads them on first use."""

import hashlib
import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from adapters.addresses import origin
from triggers.domain.settings import HOUR
from watcher.errors import ModelError

Show = Callable[[str, float], None]  # what is being done, and the share of it that is

NAME = "Xenova/all-MiniLM-L6-v2"
VARIABLE = "BELIEFWATCH_FACT_MODEL"  # a folder, or "off"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# The shipped weights fit exactly these files, so a folder that the user names is checked too.
_SHA256 = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
_BYTES = 23_684_031  # of both
_FAILURE = "last-failure"
_PAUSE = HOUR  # after a failed download
_CONNECT_TIMEOUT, _READ_TIMEOUT = 4.0, 60.0


class ModelFiles(NamedTuple):
    named: Path | None = None  # by the config
    state_dir: Path | None = None  # used where the home is read-only, as under systemd

    def folder(self, show: Show | None = None, *, retry: bool = False) -> Path:
        """The folder with the checked files, or ModelError. `retry` ignores a recent failure."""
        if self.is_off:
            raise ModelError(f"the model is turned off by {VARIABLE}")
        if named := self.named or os.environ.get(VARIABLE):
            folder = Path(named).expanduser()
            if flaw := _flaw(folder):
                raise ModelError(f"{flaw}; the folder must hold the files of {NAME}")
            return folder
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "beliefwatch"
        places = [place / "all-MiniLM-L6-v2" for place in (cache, self.state_dir) if place]
        if ready := next((place for place in places if not _flaw(place)), None):
            return ready
        if not (writable := next(filter(_can_write, places), None)):
            raise ModelError(f"the model cannot be saved in {' or '.join(map(str, places))}")
        download(writable, show, retry=retry)
        return writable

    @property
    def is_off(self) -> bool:
        return not self.named and os.environ.get(VARIABLE) == "off"


def download(folder: Path, show: Show | None = None, *, retry: bool = True) -> None:
    """A failure is noted in the folder, so that no other process waits for the same one."""
    if not _flaw(folder):
        return
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "true", "yes"):
        raise ModelError("the model is not downloaded, and HF_HUB_OFFLINE is set")
    failure = folder / _FAILURE
    with suppress(OSError):
        if not retry and 0 <= time.time() - failure.stat().st_mtime < _PAUSE:
            raise ModelError(failure.read_text(errors="replace"))
    try:
        done = 0
        for name in _SHA256:
            done += _fetch(name, folder / name, done, show)
    except ModelError as error:
        problem = f"the model could not be downloaded: {error}; `beliefwatch doctor` tries again"
        with suppress(OSError):
            failure.write_text(problem)
        raise ModelError(problem) from None
    failure.unlink(missing_ok=True)


def _fetch(name: str, path: Path, done: int, show: Show | None) -> int:
    """Gives the file's size. `done` is that of the files before it."""
    import httpx

    from adapters.http import client

    hub = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    url, content = f"{hub.rstrip('/')}/{NAME}/resolve/{_REVISION}/{name}", bytearray()
    timeout = httpx.Timeout(_READ_TIMEOUT, connect=_CONNECT_TIMEOUT)
    try:
        with (
            client(url, _READ_TIMEOUT) as http,
            http.stream("GET", url, follow_redirects=True, timeout=timeout) as response,
        ):
            if not response.is_success:
                raise ModelError(f"{origin(url)} answered HTTP {response.status_code}")
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > _BYTES:
                    break
                if show:
                    show(f"Downloading {NAME}", (done + len(content)) / _BYTES)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ModelError(f"{origin(url)} gave no answer ({type(error).__name__})") from None
    if hashlib.sha256(content).hexdigest() != _SHA256[name]:
        raise ModelError(f"{name} from {origin(url)} has the wrong checksum")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            Path(scratch, path.name).write_bytes(content)
            Path(scratch, path.name).replace(path)
    except OSError as error:
        raise ModelError(f"{path} cannot be written ({error.strerror})") from None
    return len(content)


def _flaw(folder: Path) -> str:
    for name, checksum in _SHA256.items():
        try:
            with (folder / name).open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != checksum:
                    return f"{folder / name} has the wrong checksum"
        except OSError as error:
            return f"{folder / name} cannot be read ({error.strerror})"
    return ""


def _can_write(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return os.access(folder, os.W_OK)


if __name__ == "__main__":  # for the image and for CI
    try:
        download(Path(sys.argv[1]))
    except ModelError as error:
        sys.exit(str(error))
