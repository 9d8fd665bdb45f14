"""Tells a "last updated" stamp from a belief that has a date in it.

A stamp is a label with a time right after it, at the start of a text or of a sentence. Only that
much is dropped, so "Updated 2026-04-08: moved to Lisbon" keeps its news.
"""

import re
from functools import lru_cache

_LABEL = (
    r"(?:(?:this |the )?(?:file|document|page|memory|beliefs?|profile|notes?)[ _](?:was |were )?)?"
    r"(?:(?:(?:date|time)[ _-]?)?(?:(?:last|auto)[ _-]?)?"
    r"(?:updated?|modified|edited|saved|synced|sync|generated|refreshed|refresh|written|revised"
    r"|reviewed|consolidated|touched)"
    r"|last[ _-]?(?:changed?|checked|review|edit|write|run|verified|confirmed|accessed)"
    r"|timestamp|mtime|lastmod|as[ _]of|created[ _]?at"
    r"|zuletzt (?:aktualisiert|geändert)|dernière mise à jour|última (?:actualización|atualização)"
    r"|ultimo aggiornamento|laatst bijgewerkt|последнее обновление|마지막 업데이트"
    r"|最后更新|最後更新|最終更新|更新时间|更新日時?)"
)
_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:tember|t)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_TIME_PART = (
    r"\d{1,2}\.? (?:de )?[^\W\d]+\.? (?:de )?\d{4}|\d++|[年月日时時分秒间년월일]"
    rf"|(?:{_MONTH}|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
    r"|(?-i:[A-Z][a-z]+/[A-Z]\w+|[A-Z]{1,3}T|MSK)|utc|gmt|[ap]\.m|[ap]m|st|nd|rd|th|[tz]"
    r"|at|on|of|the|date|time|ts|ms|today|yesterday|just|now|never|ago|days?|hours?|minutes?"
    r"|turn|session)(?![^\W\d_])"
)
_GAP = r"(?:[\s:：/.,+=|*_`\"'@]|(?<! )-)*+"
_BY = r"(?: (?:by|via) [\w@.-]+(?: (?!on |at )[^\W\d]+){0,2})?"
_STAMP = re.compile(
    rf"(?:^|(?<=[.;|(\[—–]))[\W_]{{0,6}}?{_LABEL}{_BY}(?P<when>(?:{_GAP}(?:{_TIME_PART}))++)",
    re.IGNORECASE,
)
_IS_A_TIME = re.compile(
    rf"\d[-/.:年년] ?\d+\D|\d[-/:]\d|\d{{8}}|[^\W\d] \d{{4}}|(?:{_MONTH})\.? \d|\d\w* (?:{_MONTH})"
    r"|today|yesterday|now|never|ago|(?:day|turn|session) \d",
    re.IGNORECASE,
)
_SIGNATURE = re.compile(
    r"\b(?:by|via) [\w@.-]+(?: [\w@.-]+){0,2}|do not edit"
    r"|\b(?:nightly|daily|weekly|auto\w*|cron|job|sync|heartbeat|run|version|rev|revision|v)\b|v?\d+",
    re.IGNORECASE,
)
_LONGEST = 2000


def is_stamp(text: str) -> bool:
    """Whether the text says when something was written, and nothing else."""
    rest = without_stamp(text)
    return rest != text and not any(map(str.isalpha, _SIGNATURE.sub("", rest)))


def without_stamp(text: str) -> str:
    """As in "Lives in Lisbon (updated 2026-04-07)", which gives "Lives in Lisbon"."""
    return _without_stamp(text) if len(text) <= _LONGEST else text


@lru_cache(maxsize=2048)
def _without_stamp(text: str) -> str:
    rest = _STAMP.sub(lambda found: "" if _IS_A_TIME.search(found["when"]) else found[0], text)
    return text if rest == text else re.sub(r"\(\W*\)|\[\W*\]", "", rest).strip(" .;|—–*_")
