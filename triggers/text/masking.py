"""Makes a person's text safe to store, show and send."""

import re
from functools import lru_cache

from triggers.domain.patterns import Exclusions
from triggers.text.salience import weigh
from triggers.text.secrets import conceal, hide
from triggers.text.speech import TAGGED, split_pasted
from triggers.text.words import sentences

_HEAD, _TAIL, _TAIL_CONTEXT = 2400, 1000, 300
_TERMINAL_ESCAPE = re.compile(r"\x1b(?:\[[0-?]{0,40}[ -/]{0,4}[@-~]|\][^\x07\x1b]{0,500}\x07?)")
_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
# The joiners U+200C and U+200D stay between letters of the scripts and emoji that need them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufeff\ufff9-\ufffb\U000e0000-\U000e01ef]|(?<![^\x00-\u05ff])[\u200c\u200d]+"
)
_OUR_MARKER = re.compile(r"\[(beliefwatch)(?:([^\[\]\n]{0,70})\])?", re.I)


def mask(text: str) -> str:
    """Without secrets, invisible characters or our own marker. Lines are kept."""
    return _defuse(hide(_visible(text)))


_masked_turn = lru_cache(maxsize=16)(mask)  # quotes, instructions and the audit each ask in turn


def is_excluded(text: str, exclude: Exclusions) -> bool:
    if not exclude:
        return False
    as_shown = " ".join(_visible(text).split())
    return any(pattern.search(text) or pattern.search(as_shown) for pattern in exclude)


def quotable(text: str, exclude: Exclusions = (), limit: int = 280) -> str | None:
    """One masked line of at most `limit` characters, or None if any part of it is excluded."""
    if is_excluded(text, exclude):
        return None
    masked = conceal(masked_ends(TAGGED.sub(" ", text)))
    if len(masked) > limit or "```" in masked:
        masked = split_pasted(masked)[0].strip() or masked
    return shorten(masked, limit)


def quotable_lines(text: str, exclude: Exclusions = ()) -> str:
    """Masked, with its lines. Empty if any part of it is excluded."""
    return "" if is_excluded(text, exclude) else conceal(masked_ends(TAGGED.sub(" ", text))).strip()


def shorten(masked: str, limit: int = 280) -> str:
    """One line; of a long text, the sentences that tell the most."""
    line = " ".join(masked.split())
    return _defuse(line if len(line) <= limit else _most_telling(sentences(masked), limit))


def masked_ends(text: str) -> str:
    """Masked, less the middle of a very long text: what people add to a paste is at its ends."""
    if len(text) <= _HEAD + _TAIL:
        return _masked_turn(text)
    # A cut may part a secret from what gives it away, so the text beside each cut is dropped.
    head = mask(text[:_HEAD])[:-60]
    tail = mask(text[-_TAIL:])[_TAIL_CONTEXT:]
    if text.count("```", 0, len(text) - _TAIL + _TAIL_CONTEXT) % 2 != head.count("```") % 2:
        head += "\n```"
    return f"{head}…\n…{tail}"


def _visible(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    return _INVISIBLE.sub("", _LINE_BREAK.sub("\n", _TERMINAL_ESCAPE.sub("", text)))


def _defuse(text: str) -> str:
    return _OUR_MARKER.sub(r"(\1\2)", text) if "[" in text else text


def _most_telling(parts: list[str], limit: int) -> str:
    parts = [" ".join(part.split()) for part in parts[:30] + parts[30:][-10:]]
    weights = [weigh(part) for part in parts]
    best, *others = sorted(range(len(parts)), key=lambda i: -weights[i])
    kept, room = [best], limit - len(parts[best])
    for index in others:
        if weights[index] > 0 and len(parts[index]) + 3 <= room:
            kept.append(index)
            room -= len(parts[index]) + 3
    kept.sort()
    line = parts[kept[0]]
    for before, index in zip(kept, kept[1:], strict=False):  # noqa: RUF007
        line += (" " if index == before + 1 else " … ") + parts[index]
    return _cut(line, limit)


def _cut(line: str, limit: int) -> str:
    if len(line) <= limit:
        return line
    start = line[: max(0, limit - 1)]
    at_a_word = start.rpartition(" ")[0]
    return (at_a_word if len(at_a_word) > limit * 0.7 else start) + "…"
