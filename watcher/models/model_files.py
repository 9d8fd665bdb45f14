"""Finds the files of the fact model's two parts, and downloads them on first use."""

import fcntl
import hashlib
import os
import sys
import time
from collections.abc import Callable, Container, Iterator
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
_FAILURE, _CHECKED = "last-failure", "checked"
_SETTLED = 2.0  # seconds, within which a second change may leave a file's times as they are
_PAUSE = HOUR  # after a failed download
_CONNECT_TIMEOUT, _READ_TIMEOUT = 4.0, 60.0


class ModelFiles(NamedTuple):
    named: Path | None = None  # by the config
    state_dir: Path | None = None  # used where the home is read-only, as under systemd

    def folder(self, show: Show | None = None, *, retry: bool = False) -> Path:
        """The folder with the checked files, or ModelError.

        `retry` trusts no earlier result: neither a failed download, nor a right checksum.
        """
        if self.is_off:
            raise ModelError(f"the model is turned off by {VARIABLE}")
        if named := self.named or os.environ.get(VARIABLE):
            folder = Path(named).expanduser()
            if flaw := next(iter(_flaws(folder, retry).values()), None):
                raise ModelError(f"{flaw}; the folder must hold {' and '.join(_SOURCES)}")
            return folder
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "beliefwatch"
        places = [place / "fact-model" for place in (cache, self.state_dir) if place]
        wanting = {}
        for place in places:
            wanting[place] = _flaws(place, retry)
            if not wanting[place]:
                return place
        if not (writable := next(filter(_can_write, places), None)):
            raise ModelError(f"the model cannot be saved in {' or '.join(map(str, places))}")
        _download(writable, wanting[writable], show, retry)
        return writable

    @property
    def is_off(self) -> bool:
        return not self.named and os.environ.get(VARIABLE) == "off"


def download(folder: Path) -> None:
    if wanting := _flaws(folder, afresh=True):
        _download(folder, wanting, None, retry=True)


def _download(folder: Path, wanting: Container[str], show: Show | None, retry: bool) -> None:
    """A failure is noted in the folder, so that no other process waits for the same one."""
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "true", "yes"):
        raise ModelError("the model is not downloaded, and HF_HUB_OFFLINE is set")
    failure = folder / _FAILURE
    with suppress(OSError):
        if not retry and 0 <= time.time() - failure.stat().st_mtime < _PAUSE:
            raise ModelError(failure.read_text(errors="replace"))
    try:
        done = 0
        for name, (size, _) in _FILES.items():
            if name in wanting:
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


def _flaws(folder: Path, afresh: bool) -> dict[str, str]:
    """By name. Hashing is slow, so the folder has a note of how the intact files then stood."""
    noted, intact, flaws = [], [], {}
    with suppress(OSError):
        noted = (folder / _CHECKED).read_text(errors="replace").splitlines()
    for name, (_, checksum) in _FILES.items():
        try:
            stat, now = (folder / name).stat(), time.time()
            line = f"{checksum} {stat.st_size} {stat.st_ino} {stat.st_mtime_ns} {stat.st_ctime_ns}"
            if (afresh or line not in noted) and not _is_intact(folder / name, name):
                flaws[name] = f"{folder / name} has the wrong checksum"
            elif stat.st_ctime < now - _SETTLED:
                intact.append(line)
        except OSError as error:
            flaws[name] = f"{folder / name} cannot be read ({error.strerror})"
    if intact != noted:
        with suppress(OSError):
            (folder / _CHECKED).write_text("".join(f"{line}\n" for line in intact))
    return flaws


def _is_intact(path: Path, name: str) -> bool:
    size, checksum = _FILES[name]
    with path.open("rb") as file:
        is_whole = os.fstat(file.fileno()).st_size == size
        return is_whole and hashlib.file_digest(file, "sha256").hexdigest() == checksum


def _can_write(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return os.access(folder, os.W_OK)


if __name__ == "__main__":  # for the image and for CI
    try:
        download(Path(sys.argv[1]))
    except ModelError as error:
        sys.exit(str(error))
