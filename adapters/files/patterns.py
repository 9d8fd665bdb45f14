"""A path from the config, which may hold wildcards and a placeholder for the owner."""

import fnmatch
import os
import re
import time
from collections.abc import Hashable, Iterator

from adapters.formats.text import file_stamp, unreadable
from adapters.protocols import SourceError

OWNER = "{owner}"
MAX_MATCHES = 20_000
MAX_FOLDERS = 20_000

_WILD = re.compile(r"[*?]|\[.+\]|\{owner\}")
_LEFTOVER = re.compile(r"(?:~|\.(?:bak|orig|tmp|temp|swp|lock|part))$", re.IGNORECASE)
_CLOCK_TICK = 2.0  # the coarsest that file systems keep times in

Match = tuple[str, str]  # a path, and the owner that it names or ""


class Pattern:
    __slots__ = ("_folders", "_matches", "is_glob", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self.is_glob = _WILD.search(text) is not None
        self._folders: dict[str, Hashable] | None = None
        self._matches: tuple[Match, ...] = ()

    @property
    def base(self) -> str:
        """The deepest folder that holds every match."""
        wild = _WILD.search(self.text)
        return os.path.dirname(self.text[: wild.start()] if wild else self.text)

    def matches(self) -> tuple[Match, ...]:
        """Lists folders only if one has changed. Raises SourceError."""
        if not self.is_glob or os.path.lexists(self.text):  # brackets can be part of a name
            return ((self.text, ""),)
        folders = self._folders
        if folders is None or any(file_stamp(path) != old for path, old in folders.items()):
            self._folders = None
            walk = _Walk(self.text)
            steps = os.path.relpath(self.text, self.base or os.curdir).split(os.sep)
            self._matches = tuple(sorted(set(walk.under(self.base or os.curdir, steps, ""))))
            self._folders = walk.folders if walk.settled else None
        return self._matches

    def stamp(self) -> Hashable:
        try:
            matches = self.matches()
        except SourceError as error:
            return str(error)
        return hash((matches, *(file_stamp(path) for path, _ in matches))), os.path.isdir(self.base)


class _Walk:
    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._found = 0
        self.folders: dict[str, Hashable] = {}
        self.settled = True  # no folder can change again without its stamp changing

    def under(self, folder: str, steps: list[str], owner: str) -> Iterator[Match]:
        step, rest = steps[0], steps[1:]
        entries = self._list(folder)
        if step == "**":
            yield from self.under(folder, rest or ["*"], owner)
            for entry in entries:
                if not entry.name.startswith(".") and entry.is_dir(follow_symlinks=False):
                    yield from self.under(entry.path, steps, owner)
            return
        matcher = _matcher(step, owner)
        for entry in entries:
            found = matcher.match(entry.name)
            if entry.name != step and not (found and _is_meant(entry.name, step)):
                continue
            named = found.groupdict().get("owner", owner) if found else owner
            if os.path.isdir(entry.path):
                yield from self.under(entry.path, rest, named) if rest else ()
            elif not rest:
                self._found += 1
                if self._found > MAX_MATCHES:
                    raise SourceError(f"{self._pattern}: matches over {MAX_MATCHES:,} files")
                yield entry.path, named

    def _list(self, folder: str) -> list[os.DirEntry[str]]:
        if len(self.folders) >= MAX_FOLDERS:
            raise SourceError(f"{self._pattern}: spans over {MAX_FOLDERS:,} folders")
        self.folders.setdefault(folder, file_stamp(folder))
        try:
            self.settled &= abs(time.time() - os.stat(folder).st_mtime) > _CLOCK_TICK
            with os.scandir(folder) as entries:
                return list(entries)
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise unreadable(folder, error) from error


def _matcher(step: str, owner: str) -> re.Pattern[str]:
    regex = fnmatch.translate(step.replace(OWNER, "\ue000"))
    if not owner:
        regex = regex.replace("\ue000", "(?P<owner>.+)", 1)
    return re.compile(regex.replace("\ue000", re.escape(owner) or "(?P=owner)"))


def _is_meant(name: str, step: str) -> bool:
    """Wildcards pass over hidden files, and what editors and atomic writes leave behind."""
    if name.startswith(".") and not step.startswith("."):
        return False
    return not _LEFTOVER.search(name) or _LEFTOVER.search(step) is not None
