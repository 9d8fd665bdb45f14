"""The one shape of a fault. Each is shown as a warning, and some are also sent as alarms."""

import msgspec

from triggers.domain.readings import Caution

ALARMS = frozenset(
    {"blind", "damaged", "ignored", "not_loaded", "undelivered", "untrusted", "would_harm"}
    | {"low_coverage", "unrecovered", "writes_fail"}
)


class Problem(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: str
    text: str  # like the remedy it may be logged or sent, so it quotes nothing
    remedy: str = ""
    quoted: tuple[str, ...] = ()  # beliefs and turns, masked and labelled; only a warning has them

    @property
    def sentence(self) -> str:
        return f"{self.text} {self.remedy}".rstrip()

    @property
    def warning(self) -> Caution:
        return Caution(self.kind, " ".join((self.text, *self.quoted, self.remedy)).rstrip())
