"""A belief file's earlier versions, from the git repository that holds it."""

import os
import subprocess
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from adapters.formats.beliefs.documents import parse_entries
from adapters.formats.repositories import checkout_of
from adapters.formats.text import MAX_TEXT_BYTES, decode
from adapters.protocols import SourceError
from triggers.domain.beliefs import BeliefFile, Entry

MAX_VERSIONS = 1000
_TIMEOUT = 10.0

# An agent can write its repository's config, so nothing that the config names may run.
_GIT = ("git", "--no-pager", "--literal-pathspecs", "-c", "core.fsmonitor=false")
RAW_LOG = (
    *("log", "--first-parent", "-m", "--root", "--raw", "--no-abbrev", "--no-color"),
    *("--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-notes"),
)
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_TERMINAL_PROMPT": "0",
}


def git_versions(
    path: Path, name: str, parse: Callable[[str, str], Iterable[Entry]] = parse_entries
) -> Iterator[BeliefFile]:
    """The committed versions, newest first, each read when it is asked for.

    Empty where there is no git or no repository. A version that does not parse is passed over.
    """
    real = Path(os.path.realpath(path))
    for committed_at, blob in _history(real) if checkout_of(real.parent) else ():
        size = _git(real.parent, "cat-file", "-s", blob)
        if not size or int(size) > MAX_TEXT_BYTES:
            return
        data = _git(real.parent, "cat-file", "blob", blob)
        if len(data) != int(size):
            return
        try:
            text = decode(data, name)
            entries = tuple(parse(text, name))
        except (SourceError, ValueError):
            continue
        yield BeliefFile(name, entries, committed_at, text, str(path), dated_by="git")


def run_git(*arguments: str, timeout: float) -> "subprocess.CompletedProcess[bytes]":
    """Takes no lock and uses no network. Raises OSError and subprocess.TimeoutExpired."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    return subprocess.run(
        [*_GIT, *arguments],
        env=inherited | _ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=timeout,
    )


def _history(path: Path) -> Iterator[tuple[float, str]]:
    options = "--follow", "--format=%at", f"--max-count={MAX_VERSIONS}"
    log = _git(path.parent, *RAW_LOG, *options, "--", path.name)
    committed_at = 0.0
    for line in log.decode("ascii", "replace").split("\n")[:-1]:
        if line.isdigit():
            committed_at = float(line)
        elif line.startswith(":") and (blob := line.split()[3]).strip("0"):
            yield committed_at, blob


def _git(folder: Path, *arguments: str) -> bytes:
    """What git printed before it ended, failed or ran out of time."""
    try:
        return run_git("-C", str(folder), *arguments, timeout=_TIMEOUT).stdout
    except subprocess.TimeoutExpired as error:
        return error.stdout or b""
    except OSError:
        return b""
