"""Reads the facts that the user supplies as true: from a file, a command or a URL."""

import subprocess
from pathlib import Path
from typing import Annotated

from adapters.addresses import check_url, origin
from adapters.channels.command import Argv
from adapters.protocols import SourceError
from triggers.domain.beliefs import Entry
from triggers.domain.settings import MINUTE, Duration, Settings, about

_TIMEOUT = 20.0
_LARGEST = 1 << 20


class TruthSource(Settings, frozen=True, kw_only=True):
    file: Annotated[Path | None, about("A file in any format that beliefs may have.")] = None
    command: Annotated[Argv | None, about("A program that prints the facts.")] = None
    url: Annotated[str, about("A URL that answers a GET with the facts.")] = ""
    headers: Annotated[dict[str, str], about("Request headers for `url`.")] = {}
    every: Annotated[Duration, about("How often the facts are read.")] = Duration(5 * MINUTE)

    def __post_init__(self) -> None:
        if [bool(self.file), bool(self.command), bool(self.url)].count(True) != 1:
            raise ValueError("give one of `file`, `command` and `url`")
        if self.url:
            check_url(self.url)

    def read(self, folder: Path) -> tuple[Entry, ...]:
        """Raises SourceError."""
        from adapters.formats.beliefs.documents import parse_entries, read_belief_file
        from adapters.formats.text import decode

        if self.file:
            return read_belief_file(self.file, self.file.name).entries
        data = _output_of(self.command, folder) if self.command else self._fetch()
        if len(data) > _LARGEST:
            raise SourceError(f"the facts take more than {_LARGEST >> 20} MiB")
        text = decode(data, "the facts")
        return parse_entries(text, "truth.json" if text.lstrip()[:1] in ("{", "[") else "truth.txt")

    def _fetch(self) -> bytes:
        import httpx

        from adapters import http

        data = b""
        try:
            with (
                http.client(self.url, _TIMEOUT, self.headers) as client,
                client.stream("GET", self.url) as response,
            ):
                if not response.is_success:
                    raise SourceError(f"{origin(self.url)} answered {response.status_code}")
                for chunk in response.iter_bytes():
                    data += chunk
                    if len(data) > _LARGEST:
                        break
        except httpx.HTTPError as error:
            cause = type(error).__name__
            raise SourceError(f"{origin(self.url)} gave no answer ({cause})") from None
        return data


def _output_of(argv: Argv, folder: Path) -> bytes:
    try:
        finished = subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, cwd=folder, timeout=_TIMEOUT
        )
    except subprocess.TimeoutExpired:
        raise SourceError(f"{argv[0]} did not finish in {_TIMEOUT:.0f} s") from None
    except OSError as error:
        raise SourceError(f"cannot run {argv[0]}: {error.strerror}") from None
    if finished.returncode:
        raise SourceError(f"{argv[0]} exited with status {finished.returncode}")
    return finished.stdout
