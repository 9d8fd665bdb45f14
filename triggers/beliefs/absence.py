"""Files that go missing. Their entries stay as last read, so going and returning change nothing."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import msgspec

from triggers.beliefs.changes import identity
from triggers.domain.beliefs import BeliefFile, Entry
from triggers.domain.settings import DAY
from triggers.text.words import digest

_GIVEN_UP_KEPT = 20


class Absence(msgspec.Struct, frozen=True, omit_defaults=True):
    missing: dict[str, float] = {}  # since when, by name
    given_up: dict[str, list[int]] = {}  # hashes of what each held, in case it returns after all

    def updated(
        self,
        vanished: Collection[str],
        files: Sequence[BeliefFile],
        old: Sequence[Entry],
        new: Sequence[Entry],
        now: float,
    ) -> "Absence":
        """A file most of whose entries have turned up in others was renamed or merged."""
        present = {file.name for file in files}
        missing = dict.fromkeys(vanished, now) | self.missing
        if not missing:
            return self
        placed = {(entry.file, identity(entry)) for entry in old}
        arrived = {key for e in new if (e.file, key := identity(e)) not in placed}
        moved: dict[str, int] = defaultdict(int)
        for name, key in placed:
            moved[name] += 1 if key in arrived else -1
        missing = {n: since for n, since in missing.items() if n not in present and moved[n] <= 0}
        return Absence(missing, self.given_up)

    def overdue(self, now: float) -> set[str]:
        return {name for name, since in self.missing.items() if now >= since + DAY}

    def giving_up(self, names: Collection[str], entries: Sequence[Entry]) -> "Absence":
        held = {name: [digest(identity(e)) for e in entries if e.file == name] for name in names}
        return Absence(
            {name: since for name, since in self.missing.items() if name not in names},
            dict([*self.given_up.items(), *held.items()][-_GIVEN_UP_KEPT:]),
        )

    def returned(self, added: Sequence[Entry]) -> set[str]:
        """Those that a file which was given up has brought back."""
        held = {(name, each) for name, hashes in self.given_up.items() for each in hashes}
        return {identity(e) for e in added if held and (e.file, digest(identity(e))) in held}

    def beside(self, files: Sequence[BeliefFile]) -> "Absence | None":
        present = {file.name for file in files} if self.given_up else ()
        given_up = {name: held for name, held in self.given_up.items() if name not in present}
        return Absence(self.missing, given_up) if self.missing or given_up else None
