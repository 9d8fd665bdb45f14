"""Reads which instructions a text gives or takes back. A miss is better than a wrong rule."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from triggers.instructions import phrasings as p
from triggers.instructions.checks import mentions
from triggers.instructions.languages import NAMES
from triggers.instructions.state import Instruction, Rule
from triggers.text.words import fold, sentences, words

LONGEST = 1200  # characters that are read
_MOST_NAMED = 12  # things in a sentence, since each is read against all the rest
_QUOTES = str.maketrans("“”„«»‘’", '"""""\'\'')
_OFTEN_FOR_ONE_REPLY = (Rule.SHORT, Rule.LANGUAGE, Rule.NO_BULLETS, Rule.NO_MARKDOWN)
_LESS_OF_IT = (
    r"\b(?:(?:don'?t|do not|no longer) (?:have|need) to|no need (?:to|for)|stop|quit|no more|enough"
    r"|don'?t|do not|drop|give up|nicht mehr)\b"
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
_LEAD = r"^(?:i .*|(?:please |always )*(?:(?:replies|answers|responses) .*)?)$"
_IN_FIRST_PERSON = (
    (r"[*_`]+|^\W*\d{4}-\d\d-\d\d\W*|\([^)]*\)", ""),
    (r"^[\w /]{0,20}(?:style|preferences?|tone|format\w*|rules?|notes?|instructions?): ", ""),
    (_SUBJECT, ""),
    (r"^(?:has )?(?:ask|request)(?:s|ed)(?: me)? (?:(not )?to (?!be called|be addr)|for )", r"\1"),
    (r"^(?:strongly |really )?(prefer|like|want|hate|dislike)s?\b", r"i \1"),
    (r"^asked to\b", "i want to"),
    (r"^does(?: not|n't)\b", "i don't"),
    (r"^(?:never \w+[^s]s|stopped)\b", r"they \g<0>"),  # a habit of the owner's, and no wish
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
    found: dict[tuple[Rule, str], Given] = {}
    for place, sentence in enumerate(lowered):
        following = " ".join(lowered[place + 1 : place + 3])
        for rule, value, start in _orders(sentence, following):
            is_standing = _has(p.STANDING, sentence)
            is_one_off = not is_standing and _has(p.ONE_OFF, turn)
            if is_one_off or _is_limited(sentence) or _has(p.TAKES_BACK, following):
                break
            is_standing = is_standing or _has(p.STANDING, following)
            sets_a_task = _has(p.TASK, turn) or _has(p.OTHER_TEXT, turn)
            leads = place == 0 and rule not in _OFTEN_FOR_ONE_REPLY and not _has(p.TASK, sentence)
            is_for_the_task = sets_a_task and not (is_standing or leads or rule is Rule.CALL_ME)
            is_courtesy = rule is Rule.NO_APOLOGIES and _has(p.COURTESY, sentence)
            is_courtesy = is_courtesy and not _has(p.STANDING, turn)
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
        lead = sentence[: min((start for *_, start in orders), default=0)]
        if _has(_LEAD, lead):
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
    if asks_for_it and _has(rf"(?:{topic}).{{0,20}} (?:off|not (?:needed|required))\b", turn):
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
        return (r"short|bri?e[fv]|concise|terse|kurz|(?:word|length|sentence) (?:limit|cap)", True)
    if rule is Rule.LANGUAGE:
        return "|".join(name for name, language in NAMES.items() if language == value), True
    if value:
        other_name = "|(?:real|normal|first|actual) name|nickname" * (rule is Rule.CALL_ME)
        return rf"{re.escape(fold(value))}\b{other_name}", rule is Rule.CALL_ME
    loosely = {Rule.NO_CLOSING_QUESTION: "|questions", Rule.NO_MARKDOWN: "|plain.?text"}
    return p.TOPICS[rule] + "|bullet" * (rule is Rule.NO_BULLETS) + loosely.get(rule, ""), False


def _is_limited(sentence: str) -> bool:
    """Whether it is about one reply, some occasions, or another text, or ends a rule."""
    about_a_text = _has(p.OTHER_TEXT, sentence) and not _has(p.NO_OTHER_TEXT, sentence)
    return about_a_text or any(
        _has(cue, sentence) for cue in (p.ONE_OFF, p.CONDITION, p.TAKES_BACK)
    )


def _orders(sentence: str, following: str) -> Iterator[tuple[Rule, str, int]]:
    """Each rule with its value, and where its words start."""
    named = [
        (rule, found)
        for rule, topic in p.TOPICS.items()
        for found in _compiled(rf"(?<!\w)(?:{topic})(?!\w)").finditer(sentence)
    ]
    if not named:
        phrases = _compiled(f"{p.QUOTED}|{p.THE_WORD}").finditer(sentence)
        named = [(Rule.NEVER_SAY, found) for found in phrases]
    for rule, found in named[:_MOST_NAMED]:
        value = found[found.lastgroup] if rule is Rule.NEVER_SAY and found.lastgroup else ""
        if (start := _forbidden(found, following)) is not None and "masked" not in value:
            is_question = value.endswith("?")
            yield (Rule.NO_CLOSING_QUESTION, "", start) if is_question else (rule, value, start)
    signs = {rule for rule, sign in p.SIGNS.items() if _has(sign, sentence)}
    for rule, pattern in (*p.ASKS, *p.WANTED.items()) if signs else ():
        for found in _compiled(pattern).finditer(sentence) if rule in signs else ():
            asked = _value(rule, found)
            if asked is None or _compiled(p.OTHER_PLACE).match(sentence, found.end()):
                continue
            if pattern is not p.WANTED.get(rule) or _is_wanted(found):
                yield rule, asked, found.start()


def _forbidden(named: re.Match[str], following: str) -> int | None:
    """Where the order starts, if a cue before or after the thing named forbids it."""
    sentence = named.string
    before, after = sentence[: named.start()], sentence[named.end() :]
    if _compiled(p.OTHER_PLACE).match(after) or _has(p.NOT_MEANT, after):
        return None
    context = f"{sentence} {following}"
    is_vague = named.lastgroup or _has(p.AMBIGUOUS, named[0])
    if is_vague and not _has(f"{p.ABOUT_REPLIES}|{p.ABOUT_WORDING}", context):
        return None
    # "End on a statement, not a question" has its cue inside.
    inside = _compiled(r"\b(?:not|never|without)\b").search(sentence, named.start(), named.end())
    cues = list(_compiled(p.AGAINST).finditer(before))
    if cue := cues[-1] if cues else None:
        between = before[cue.end() :]
        is_near = len(between.split()) <= 9 and not _has(p.TURNS_IT, between)
        is_near = is_near and not _has(p.PART_OF_A_NAME, after)
        is_undone = _has(p.NEGATION, _clause(before[: cue.start()]))
        if is_near and not is_undone and _is_request(sentence, cue.start(), named.start()):
            return cue.start()
    if _has(p.TELLING, _clause(before)) and not _has(r"\b(?:you|u)\b", before):
        return None
    is_left_out = _has(r"\b(?:leave|keep|cut) (?:the )?$", before) and _has(r"^ out\b", after)
    if is_left_out or (inside and not named.lastgroup) or _has(p.UNWANTED, after):
        return named.start()
    if _has(r"^(?:please )?(?:always|use) ", _clause(before).lstrip()):
        return None
    rest = f"{after} {following}"
    for stop in _compiled(p.STOP_IT).finditer(rest):
        if _has(rf"(?:{p.OPENING}|[.?!] )$", f"x{rest[: stop.start()]}") and not _has(
            p.NOT_THE_OWNER, before + rest[: stop.start()]
        ):
            return named.start()
    return None


def _is_request(sentence: str, cue: int, end: int) -> bool:
    """Whether the clause with a cue at `cue` asks for something, or only tells of it."""
    clause = _clause(sentence[:cue])
    is_wish = _has(p.WISH, clause + sentence[cue:end]) and _has(r"^\W*$|\b(?:i|im)\b", clause)
    is_order = _is_bare(clause) or _has(rf"{p.OPENING}$", sentence[:cue]) or _has(p.ASKING, clause)
    is_release = _has(r"^(?:don'?t|do not) (?:have|need) to", sentence[cue:])
    is_telling = _has(p.INQUIRY, clause) or (_has(p.TELLING, clause) and not is_release)
    return (is_wish or is_order) and not is_telling


def _is_wanted(named: re.Match[str]) -> bool:
    sentence, start = named.string, named.start()
    # "So" ends a clause, but not in "always so brief".
    clause = _clause(sentence[:start].removesuffix("so "))
    return (
        _has(p.STANDING, sentence)
        and (_is_bare(clause) or _has(p.ABOUT_REPLIES, clause + sentence[start:]))
        and not _has(rf"{p.AGAINST}|{p.TELLING}|{p.AS_IT_IS}", clause)
        and not _has(p.INQUIRY, sentence)
    )


def _is_bare(clause: str) -> bool:
    return p.BARE_ORDER.issuperset(words(_compiled(p.STANDING).sub("", clause)))


def _clause(text: str) -> str:
    """The last one."""
    return str(_compiled(r"[,;:—–]| - |\b(?:so(?! kind)|but|and|please|pls)\b").split(text)[-1])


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
        is_no_phrase = _compiled(p.NO_PHRASE).match(value) or value.startswith(("'", "to "))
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
