"""Finds calendar dates in prose. Forms that read two ways, such as 3/4, are left alone."""

import calendar
import re
from datetime import date
from typing import NamedTuple

from triggers.text.words import fold

_MONTH_NAMES = (
    "january jan januar janvier enero janeiro gennaio januari января",
    "february feb februar février febrero fevereiro febbraio februari февраля",
    "march mar märz mars marzo março maart марта",
    "april apr avril abril aprile апреля",
    "may mai mayo maio maggio mei мая",
    "june jun juni juin junio junho giugno июня",
    "july jul juli juillet julio julho luglio июля",
    "august aug août agosto augustus августа",
    "september sep sept septembre septiembre setembro settembre сентября",
    "october oct oktober octobre octubre outubro ottobre октября",
    "november nov novembre noviembre novembro ноября",
    "december dec dezember décembre diciembre dezembro dicembre декабря",
)
_WEEKDAY_NAMES = (
    "monday mondays montag montags lundi lunes понедельник",
    "tuesday tuesdays tues dienstag dienstags mardi martes вторник",
    "wednesday wednesdays mittwoch mittwochs mercredi miércoles среду",
    "thursday thursdays thurs donnerstag donnerstags jeudi jueves четверг",
    "friday fridays freitag freitags vendredi viernes пятницу",
    "saturday saturdays samstag samstags samedi sábado субботу",
    "sunday sundays sonntag sonntags dimanche domingo воскресенье",
)
MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
WEEKDAYS = {name: n for n, names in enumerate(_WEEKDAY_NAMES) for name in names.split()}

_MONTH = rf"(?P<month>{'|'.join(sorted(MONTHS, key=len, reverse=True))})\b\.?"
_ORDINAL = r"(?:st|nd|rd|th|er|\.)?"
_DAYS = rf"(?:\d\d?{_ORDINAL} ?(?:[-–]|to|and) ?)?(?P<day>\d\d?){_ORDINAL}"  # a range's last
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_FORMS = [
    re.compile(form)
    for form in (
        rf"(?<!\d){_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)",
        rf"(?<![\d.])(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}",
        rf"(?<![\d/])(?P<day>1[3-9]|[23]\d)/(?P<month>\d\d?)/{_YEAR}",
        rf"(?<![\d/])(?P<month>\d\d?)/(?P<day>1[3-9]|[23]\d)/{_YEAR}",
        rf"(?:{_YEAR} ?[年년] ?)?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日号號일]",
        rf"(?<![\d:])\b{_DAYS} (?:of |de )?{_MONTH}(?:,? (?:de )?{_YEAR})?",
        rf"\b{_MONTH} (?:the )?{_DAYS}(?![\d:]|\w)(?:,? {_YEAR})?",
        rf"\b{_MONTH},? (?:of |de )?{_YEAR}",
        rf"(?<=\b[ib][ny] ){_MONTH}",
    )
]
_MIGHT_HOLD_ONE = re.compile(r"\d|\b(?:in|by) [adfjmnos]")


class Mention(NamedTuple):
    start: int  # in the folded text
    end: int
    year: int | None
    month: int
    day: int | None

    def last_day(self, year: int) -> date:
        year = self.year or year
        length = calendar.monthrange(year, self.month)[1]
        return date(year, self.month, min(self.day or length, length))


def mentions(text: str) -> list[Mention]:
    folded = fold(text)
    if not _MIGHT_HOLD_ONE.search(folded):
        return []
    found: list[Mention] = []
    for form in _FORMS:
        for match in form.finditer(folded):
            parts = match.groupdict()
            month = MONTHS.get(parts["month"]) or int(parts["month"])
            year, day = (int(parts[name]) if parts.get(name) else None for name in ("year", "day"))
            taken = any(m.start < match.end() and match.start() < m.end for m in found)
            if not taken and 1 <= month <= 12 and (day is None or 1 <= day <= 31):
                found.append(Mention(match.start(), match.end(), year, month, day))
    return sorted(found, key=lambda mention: mention.start)
