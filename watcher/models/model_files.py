"""Finds the files of the fact model's two parts, and downloads them on first use."""

import fcntl
import hashlib
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from adapters.addresses import origin
from triggers.domain.settings import HOUR
from watcher.errors import ModelError

Show = Callable[[str, float], None]  # what is being done, and the share of it that is

VARIABLE = "BELIEFWATCH_FACT_MODEL"  # a folder, or "off"
EMBEDDER, CROSS_ENCODER = "all-MiniLM-L6-v2", "nli-deberta-v3-xsmall"  # subfolders
_SOURCES = {
    EMBEDDER: ("Xenova", "751bff37182d3f1213fa05d7196b954e230abad9"),
    CROSS_ENCODER: ("cross-encoder", "a150876415327c80daeff35ca6f68f5ed8cf5c24"),
}
# The shipped weights fit exactly these files, so a folder that the user names is checked too.
_FILES = {
    f"{EMBEDDER}/tokenizer.json": (
        711_661,
        "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    ),
    f"{EMBEDDER}/onnx/model_quantized.onnx": (
        22_972_370,
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ),
    f"{CROSS_ENCODER}/tokenizer.json": (
        8_656_624,
        "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
    ),
    f"{CROSS_ENCODER}/model.safetensors": (
        283_353_172,
        "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
    ),
}
_BYTES = sum(size for size, _ in _FILES.values())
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
                raise ModelError(f"{flaw}; the folder must hold {' and '.join(_SOURCES)}")
            return folder
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "beliefwatch"
        places = [place / "fact-model" for place in (cache, self.state_dir) if place]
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
        for name, (size, _) in _FILES.items():
            if _flaw(folder, [name]):
                _fetch(name, folder / name, done, show)
            done += size
    except ModelError as error:
        problem = f"the model could not be downloaded: {error}; `beliefwatch doctor` tries again"
        with suppress(OSError):
            failure.write_text(problem)
        raise ModelError(problem) from None
    failure.unlink(missing_ok=True)


def _fetch(name: str, path: Path, done: int, show: Show | None) -> None:
    """Goes on where an earlier download stopped. `done` is the size of the files before it."""
    partial, (size, _) = path.with_name(f"{path.name}.part"), _FILES[name]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)  # a command and the daemon may both be here
            if path.exists() and _is_intact(path, name):
                partial.unlink(missing_ok=True)
                return
            start = file.seek(0, os.SEEK_END)
            for at, chunk in _chunks(name, start) if start < size else ():
                file.truncate(at)
                file.write(chunk)
                if at + len(chunk) > size:
                    break
                if show:
                    show("Downloading the fact model", (done + at + len(chunk)) / _BYTES)
            file.flush()
            if not _is_intact(partial, name):
                partial.unlink()
                raise ModelError(f"{name} from {origin(_hub())} has the wrong checksum")
            partial.replace(path)
    except OSError as error:
        raise ModelError(f"{path} cannot be written ({error.strerror})") from None


def _chunks(name: str, start: int) -> Iterator[tuple[int, bytes]]:
    """Each with its place in the file. A server may ignore `start`, and send all."""
    import httpx

    from adapters.http import client

    model, inside = name.split("/", 1)
    publisher, revision = _SOURCES[model]
    url = f"{_hub()}/{publisher}/{model}/resolve/{revision}/{inside}"
    timeout = httpx.Timeout(_READ_TIMEOUT, connect=_CONNECT_TIMEOUT)
    rest = {"Range": f"bytes={start}-", "Accept-Encoding": "identity"} if start else {}
    try:
        with (
            client(url, _READ_TIMEOUT) as http,
            http.stream("GET", url, headers=rest, follow_redirects=True, timeout=timeout) as answer,
        ):
            if not answer.is_success:
                raise ModelError(f"{origin(url)} answered HTTP {answer.status_code}")
            at = start if answer.status_code == httpx.codes.PARTIAL_CONTENT else 0
            for chunk in answer.iter_bytes():
                yield at, chunk
                at += len(chunk)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ModelError(f"{origin(url)} gave no answer ({type(error).__name__})") from None


def _hub() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def _flaw(folder: Path, names: Iterable[str] = _FILES) -> str:
    for name in names:
        try:
            if not _is_intact(folder / name, name):
                return f"{folder / name} has the wrong checksum"
        except OSError as error:
            return f"{folder / name} cannot be read ({error.strerror})"
    return ""


def _is_intact(path: Path, name: str) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == _FILES[name][1]


def _can_write(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return os.access(folder, os.W_OK)


if __name__ == "__main__":  # for the image and for CI
    try:
        download(Path(sys.argv[1]))
    except ModelError as error:
        sys.exit(str(error))
