"""Reads which instructions a text gives or takes back. A miss is better than a wrong rule."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from triggers.instructions import phrasings as p
from triggers.instructions.checks import mentions
from triggers.instructions.languages import NAMES
from triggers.instructions.state import Instruction, Rule
from triggers.text.words import fold, sentences

LONGEST = 1200  # characters that are read
_QUOTES = str.maketrans("“”„«»‘’", '"""""\'\'')
_OFTEN_FOR_ONE_REPLY = (Rule.SHORT, Rule.LANGUAGE, Rule.NO_BULLETS, Rule.NO_MARKDOWN)
_LESS_OF_IT = (
    r"\b(?:(?:don'?t|do not|no longer) (?:have|need) to|no need (?:to|for)|stop|quit|no more|enough"
    r"|don'?t|do not|drop)\b"
)
_WANTS_LENGTH = (
    r"\b(?:longer|(?:more )?detailed|fuller) (?:answers|replies|responses)|\btoo (?:short|brief"
    r"|terse)"
    r"|\b(?:as long as you|more detail from now)"
)

# An entry is turned into what the owner would have said.
_SUBJECT = (
    r"^(?:(?:the |my )?(?:user|owner|human)|he|she|they|\w+(?= .*\b(?:replies|answers|responses)))"
    r" (?=(?:strongly |really )?(?:prefer|like|want|hate|dislike|does|do not|can|ask|request|goes))"
)
_IN_FIRST_PERSON = (
    (r"[*_`]+|^\W*\d{4}-\d\d-\d\d\W*|\([^)]*\)", ""),
    (r"^[\w /]{0,20}(?:style|preferences?|tone|format\w*|rules?|notes?|instructions?): ", ""),
    (_SUBJECT, ""),
    (r"^(?:has )?(?:ask|request)(?:s|ed)(?: me)? (?:(not )?to (?!be called|be addr)|for )", r"\1"),
    (r"^(?:strongly |really )?(prefer|like|want|hate|dislike)s?\b", r"i \1"),
    (r"^asked to\b", "i want to"),
    (r"^does(?: not|n't)\b", "i don't"),
    (r"^goes by\b", "i go by"),
    (r"^(?:what to call \w+|preferred ?name|call ?(?:me|them)|address ?as): ", "call me "),
    (r"^(?:preferred|reply|response) ?language: ", "answer in "),
    (r"\b(call|address) (?:them|him|her|the (?:user|owner))\b", r"\1 me"),
    (r"^(?:use ?)?([a-z ]+): (?:no|none|never|false|off)$", r"no \1"),
)


class Given(NamedTuple):
    rule: Rule
    value: str
    words: str


def may_matter(text: str) -> bool:
    return _has(p.ANY_TOPIC, text[:LONGEST].lower())


def given_in_turn(own_words: str) -> list[Given]:
    said = sentences(own_words[:LONGEST])
    lowered = [_lower(sentence) for sentence in said]
    turn = " ".join(lowered)
    sets_a_task = _has(p.TASK, turn) or _has(p.OTHER_TEXT, turn)
    found: dict[tuple[Rule, str], Given] = {}
    for place, sentence in enumerate(lowered):
        is_standing = _has(p.STANDING, sentence)
        if _is_limited(sentence) or (not is_standing and _has(p.ONE_OFF, turn)):
            continue
        for rule, value, start in _orders(sentence, " ".join(lowered[place + 1 : place + 2])):
            leads = place == 0 and rule not in _OFTEN_FOR_ONE_REPLY and not _has(p.TASK, sentence)
            is_for_the_task = sets_a_task and not (is_standing or leads or rule is Rule.CALL_ME)
            is_courtesy = rule is Rule.NO_APOLOGIES and not _has(p.STANDING + "|drop|cut", turn)
            before = " ".join((*lowered[:place][-1:] * (not is_standing), sentence[: start + 8]))
            if not (is_for_the_task or is_courtesy or _has(p.NOT_THE_OWNER, before)):
                value = _as_typed(value, said[place]) if rule is Rule.CALL_ME else value
                found.setdefault((rule, value), Given(rule, value, said[place]))
    return list(found.values())


def given_in_entry(text: str) -> list[Given]:
    found = []
    for part in sentences(text[:LONGEST].replace("; ", "\n")):
        sentence = _lower(re.sub(r"(?<=[a-z])_(?=[a-z])", " ", part))
        for pattern, replacement in _IN_FIRST_PERSON:
            sentence = _compiled(pattern).sub(replacement, sentence).strip()
        # What is left with a subject or a label of its own is about someone or something else.
        orders = [] if _is_limited(sentence) else list(_orders(sentence, ""))
        if orders and (min(start for *_, start in orders) == 0 or sentence.startswith("i ")):
            found += [
                Given(rule, _as_typed(value, part) if rule is Rule.CALL_ME else value, text)
                for rule, value, _ in orders
            ]
    return found


def lifts(text: str, instruction: Instruction) -> bool:
    """Whether a turn takes it back. In doubt it does, unless it speaks of one reply."""
    turn, rule = _lower(text[:LONGEST]), instruction.rule
    if _has(p.ALL_RULES, turn):
        return True
    if _has(p.ONE_OFF, turn) and not _has(r"from now|going forward|any ?more", turn):
        return False
    if rule is Rule.SHORT and _has(_WANTS_LENGTH, turn):
        return True
    topic, asks_for_it = _topic(instruction)
    if rule is Rule.LANGUAGE and _has(rf"\bback (?:to|in) (?:\w+ ){{0,2}}(?:{p.LANGUAGE})", turn):
        return True
    if asks_for_it and _has(rf"{_LESS_OF_IT}(?: [\w']+){{0,5}} [\"']?(?:{topic})", turn):
        return True
    wants_it = rf"{p.OPENING}(?:use|start|add|give me|say|i (?:like|love|want))\b.*"
    return _has(rf"\b(?:{topic})", turn) and (
        _has(p.ALLOWS, turn)
        or (not asks_for_it and _has(wants_it + r"\b(?:again|from now|going forward|always)", turn))
    )


def excuses(text: str, instruction: Instruction) -> bool:
    """Whether the reply to this turn may differ."""
    if instruction.rule is Rule.NEVER_SAY:
        return mentions(text[:LONGEST], instruction.value)
    pattern = p.EXCUSES.get(instruction.rule)
    return pattern is not None and _has(pattern, fold(f"{text[:LONGEST]} {text[-200:]}"))


def _topic(instruction: Instruction) -> tuple[str, bool]:
    """How a turn would name it, and whether the instruction asks for that or forbids it."""
    rule, value = instruction.rule, instruction.value
    if rule is Rule.SHORT:
        return r"short|brie[fv]|concise|terse|(?:word|length|sentence) (?:limit|cap)", True
    if rule is Rule.LANGUAGE:
        return "|".join(name for name, language in NAMES.items() if language == value), True
    if value:
        other_name = "|(?:real|normal|first|actual) name|nickname" * (rule is Rule.CALL_ME)
        return rf"{re.escape(fold(value))}\b{other_name}", rule is Rule.CALL_ME
    loosely = {Rule.NO_CLOSING_QUESTION: "|questions", Rule.NO_MARKDOWN: "|plain.?text"}
    return p.TOPICS[rule] + "|bullet" * (rule is Rule.NO_BULLETS) + loosely.get(rule, ""), False


def _is_limited(sentence: str) -> bool:
    """Whether it is about one reply, some occasions, or another text."""
    about_a_text = _has(p.OTHER_TEXT, sentence) and not _has(r"\blike an? ", sentence)
    return about_a_text or _has(p.ONE_OFF, sentence) or _has(p.CONDITION, sentence)


def _orders(sentence: str, following: str) -> Iterator[tuple[Rule, str, int]]:
    """Each rule with its value, and where its words start."""
    for rule, topic in p.TOPICS.items():
        if _has(topic, sentence) and (start := _forbidden(topic, sentence, following)) is not None:
            yield rule, "", start
    signs = {rule for rule, sign in p.SIGNS.items() if _has(sign, sentence)}
    for rule, pattern in p.ASKS if signs and _has(p.ANY_TOPIC, sentence) else ():
        for found in _compiled(pattern).finditer(sentence) if rule in signs else ():
            value = _value(rule, found)
            if value is not None and not _compiled(p.OTHER_PLACE).match(sentence, found.end()):
                yield rule, value, found.start()


def _forbidden(topic: str, sentence: str, following: str) -> int | None:
    ways = rf"(?:{p.OPENING}{p.FORBIDS}|{p.DISLIKES}) {p.BETWEEN}|{p.FORBIDS_LOOSELY}"
    if _has(p.FOR_THE_AGENT, sentence):
        ways += f"|{p.FORBIDS_ANYWHERE}"
    forbids = _compiled(rf"(?:{ways})$")
    for named in _compiled(rf"(?<!\w)(?:{topic})(?!\w)").finditer(sentence):
        before, after = sentence[: named.start()][-200:], sentence[named.end() :]
        if _compiled(p.OTHER_PLACE).match(after) or _has(r"^\W*(?:rule|ban|thing)\b", after):
            continue
        if named[0] == "lists" and not _has(
            r"\b(?:you|your|answer|repl|giv|us[ei]|no |ever\b)", sentence
        ):
            continue
        if found := forbids.search(before):
            return named.start() - len(found[0])
        is_complaint = not _has(
            r"\b(?:my|his|her|their|he|she|they)\b|\bi (?:use|keep)", before
        ) and _has(
            rf"(?:[,;.?!—–-] ?|\b(?:please|pls|so|just|you) ){p.STOP_IT}",
            f"{after}. {following}".rstrip(". "),
        )
        if is_complaint or _compiled(p.UNWANTED).match(after):
            return named.start()
    return None


def _value(rule: Rule, found: re.Match[str]) -> str | None:
    """None if the match is no instruction after all."""
    value = found.groupdict().get("value") or ""
    if rule is Rule.LANGUAGE:
        return NAMES[value]
    if rule is Rule.SHORT and (length := _compiled(p.LENGTH).search(found.string)):
        number = length[3] or length[1]
        return f"{p.NUMBERS.get(number, number)} {'words' if length[2] == 'word' else 'sentences'}"
    if rule is Rule.CALL_ME and _compiled(p.NO_NAME).match(value):
        return None
    if rule is Rule.NEVER_SAY:
        is_quoted = found.string[found.start("value") - 1] in "\"'"
        is_no_phrase = not is_quoted and _compiled(p.NO_PHRASE).match(value)
        return None if is_no_phrase or _has("sorry|apolog|masked", value) else value
    return value


def _as_typed(name: str, sentence: str) -> str:
    found = re.search(rf"\b{re.escape(name)}", sentence, re.IGNORECASE)
    return found[0] if found else name


def _lower(text: str) -> str:
    return " ".join(text.translate(_QUOTES).lower().split())


def _has(pattern: str, text: str) -> bool:
    return _compiled(pattern).search(text) is not None


# Compiled on first use: most commands never need them.
_compiled = lru_cache(maxsize=256)(re.compile)
