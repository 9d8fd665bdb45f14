"""Tells a "last updated" stamp from a belief that has a date in it."""

import re

_LABEL = re.compile(
    r"(?:(?:this |the )?(?:file|document|page|memory|beliefs?|profile|notes?) (?:was |were )?)?"
    r"(?:(?:date |time )?(?:last |auto ?)?"
    r"(?:updated?|modified|edited|saved|synced|sync|generated|refreshed|refresh|written|revised"
    r"|reviewed|consolidated|touched)"
    r"|last (?:changed?|checked|review|edit|write|run|verified|confirmed|accessed)"
    r"|timestamp|mtime|lastmod|as of|created at"
    r"|zuletzt (?:aktualisiert|geändert)|dernière mise à jour|última (?:actualización|atualização)"
    r"|最后更新|最後更新|最終更新|更新时间|更新日時?)(?![a-z])"
)
_TIME_WORD = re.compile(
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
    r"|at|on|of|the|date|time|ts|ms|st|nd|rd|th|am|pm|[apmtz]|utc|gmt|[a-z]{1,2}[sd]t|[cew]et"
    r"|day|today|yesterday|just|now|never|ago|days|hours?|minutes?|[年月日时時分秒间]"
)
_REMARK = re.compile(r"(?<=[\w.]) (?:by |via |\(|[-–—] (?=[a-z])).{0,60}$")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_DECORATION = re.compile(r"^[\W_]+|[*`\"']")
_TRAILER = re.compile(r"\s*(?:[(\[]([^()\[\]]{6,80})[)\]]|[|;—]\s([^|;—]{6,80}))[\s*_.|]*$")
_LONGEST = 160


def is_stamp(text: str) -> bool:
    """Whether the text says when something was written, and nothing else."""
    if len(text) > _LONGEST:
        return False
    plain = _DECORATION.sub("", _CAMEL.sub(" ", text)).lower().replace("_", " ")
    label = _LABEL.match(re.sub(r"(?<=[a-z])-(?=[a-z])", " ", plain))
    if not label:
        return False
    rest = plain[label.end() :]
    if any(character.isdigit() for character in _REMARK.sub("", rest)):
        rest = _REMARK.sub("", rest)
    return all(_TIME_WORD.fullmatch(word) for word in re.findall(r"[^\W\d]+", rest))


def without_stamp(text: str) -> str:
    """Drops a stamp that trails a belief, as in "Lives in Lisbon (updated 2026-04-07)"."""
    start = max(0, len(text) - _LONGEST)
    trailer = _TRAILER.search(text, start)
    if trailer and trailer.start() and is_stamp(trailer[1] or trailer[2]):
        return text[: trailer.start()]
    return text
