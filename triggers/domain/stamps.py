"""Tells a "last updated" stamp from a belief that has a date in it.

A text that is a label and a time, however spelled, is a stamp. Within a longer text only a label
with a whole date is dropped, so "Updated 2026-04-08: 72 kg" keeps its news.
"""

import re
from functools import lru_cache

from triggers.domain import lazy

_LABEL = (
    r"(?:(?:this |the )?(?:file|document|page|memory|beliefs?|profile|notes?)[ _](?:was |were )?)?"
    r"(?:(?:(?:date|time)[ _-]?)?(?:(?:last|auto)[ _-]?)?"
    r"(?:updated?|modified|edited|saved|synced|sync|generated|refreshed|refresh|written|revised"
    r"|reviewed|consolidated|touched)"
    r"|last[ _-]?(?:changed?|checked|review|edit|write|run|verified|confirmed|accessed)"
    r"|timestamp|ts|mtime|lastmod|as[ _]of|created[ _]?at"
    r"|zuletzt (?:aktualisiert|geändert)|dernière mise à jour|última (?:actualización|atualização)"
    r"|ultimo aggiornamento|laatst bijgewerkt|последнее обновление|마지막 업데이트"
    r"|最后更新|最後更新|最終更新|更新时间|更新日時?)"
)
_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:tember|t)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
_ZONE = r"(?-i:[A-Z][a-z]+/[A-Z]\w+|[A-Z]{1,3}T|MSK)|utc|gmt|z"
_DATE = (
    r"\d{4}[-/.年년] ?\d\d?[-/.月월] ?\d\d?[日일]?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    r"|\d\d?(?:st|nd|rd|th|\.)?[ -](?:de |of )?[^\W\d]+\.?,?[ -](?:de )?\d{4}"
    rf"|(?:{_MONTH})\.? (?:\d\d?(?:st|nd|rd|th)?,? )?\d{{4}}"
)
_CLOCK = r"(?:t| | at )\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?:[+-]\d\d:?\d\d)?"
_BY = r"(?: (?:by|via) [\w@.-]+(?: (?!on |at )[^\W\d]+){0,2})?"
_WITHIN = lazy.pattern(
    rf"(?:^|(?<=[.;|(\[—–])|(?<= -))[\W_]{{0,6}}?{_LABEL}{_BY}[\W_]{{0,6}}?(?:(?:on|at)\W{{1,3}})?"
    rf"(?:{_WEEKDAY},? )?(?:{_DATE})(?:{_CLOCK})?(?: ?(?:{_ZONE})\b)?",
    re.IGNORECASE,
)
_START = lazy.pattern(rf"(?:<\w+>|[\W_])*+{_LABEL}{_BY}", re.IGNORECASE)
_IS_A_TIME = lazy.pattern(
    rf"{_DATE}|\d[-/.]\d+[-/.]\d|\d:\d\d|\d{{8}}|(?:{_MONTH})\.? \d|\d\w* (?:{_MONTH})"
    rf"|\b(?:{_WEEKDAY}|today|yesterday|now|never|ago)\b|(?:day|turn|session) \d|^[*_ ]*:[\W_]*$",
    re.IGNORECASE,
)
_SAYS_NOTHING = lazy.pattern(
    rf"{_DATE}|</\w+>|\b(?:by|via) [\w@.-]+(?: [\w@.-]+){{0,2}}|do not edit"
    r"|[年月日时時分秒间년월일]"
    rf"|(?<![^\W\d_])(?:{_MONTH}|{_WEEKDAY}|{_ZONE}|[ap]\.m|[ap]m|st|nd|rd|th|t|at|on|of|the"
    r"|date|time|ts|ms|today|yesterday|just|now|never|ago|days?|hours?|minutes?|turn|session"
    r"|nightly|daily|weekly|auto\w*|cron|job|sync|heartbeat|run"
    r"|version|rev|revision|v)(?![^\W\d_])",
    re.IGNORECASE,
)
_YEAR = lazy.pattern(r"\d{4}")
_LONGEST_STAMP = 200
_LONGEST_SEARCHED = 2000


def is_stamp(text: str) -> bool:
    """Whether the text says when something was written, and nothing else."""
    label = _START.match(text) if len(text) <= _LONGEST_STAMP else None
    rest = text[label.end() :] if label else None
    if rest is None or not _IS_A_TIME.search(rest):
        return False
    return not any(map(str.isalpha, _SAYS_NOTHING.sub("", rest)))


def without_stamp(text: str) -> str:
    """As in "Lives in Lisbon (updated 2026-04-07)", which gives "Lives in Lisbon"."""
    return _without_stamp(text) if len(text) <= _LONGEST_SEARCHED and _YEAR.search(text) else text


@lru_cache(maxsize=2048)
def _without_stamp(text: str) -> str:
    rest = _WITHIN.sub("", text)
    return text if rest == text else re.sub(r"\(\W*\)|\[\W*\]", "", rest).strip(" .;|—–*_-")
