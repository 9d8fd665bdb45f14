"""Finds credentials in text. Every pattern is bounded or anchored, so the time is linear."""

import re

from triggers.text.access import MASK, PASSWORD_NAME, POSSIBLE_SECRET, names_a_credential
from triggers.text.lexicon import FUNCTION_WORDS, PLEASANTRIES

_PRIVATE_KEY = re.compile(
    r"-----? ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
    r".*?(?:-{4,5} ?END [A-Z0-9 ]{0,40}-{4,5}|\Z)",
    re.DOTALL,
)
_KNOWN_TOKEN = re.compile(
    r"(?<![A-Za-z0-9_-])(?:"
    r"(?:sk|pk|rk)[-_](?=[\w-]{0,60}[\dA-Z]|[a-z]{16})[\w-]{12,}"
    r"|(?:gh[pousr]|github_pat|hf|npm|gsk|whsec)_\w{16,}"
    r"|(?:glpat|xox[a-z]|xapp|xai|pypi)-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{12,}|AIza[\w-]{20,}"
    r"|(?:ya29|SG)\.[\w.-]{20,}|eyJ[\w-]{8,}\.[\w.-]{8,}|(?:bot)?\d{6,12}:[\w-]{30,})",
    re.ASCII,
)
_URL_CREDENTIALS = re.compile(r"(?<=://)[^\s/@:]{0,200}:[^\s/]{1,200}(?=@)")
_WEBHOOK_PATH = re.compile(r"(hooks\.slack\.com/services/|/api/webhooks/)[\w/-]+")
_URL_PARAMETER = re.compile(
    r"([?&][\w-]{0,30}(?:token|key|secret|sig|signature|password|pwd|auth|code)=)[^\s&#]+", re.I
)
_HEADER = re.compile(
    r"(\bauthorization[\"']?: ?[\"']?(?:\w{3,10} )?|\bbearer (?=[\w.~+/=-]{0,40}[\d_]))"
    r"[\w.~+/=-]{8,}",
    re.I,
)
_COMMAND_LINE = re.compile(
    r"(\b(?:curl\b[^\n]{0,200}? (?:-u|--user) ?|mysql\w{0,6} [^\n]{0,200}?(?<= )-p|sshpass -p ?)"
    r"|--(?:password|token|secret|api-key)[ =])[^\s-]\S*"
)
_RECOVERY_PHRASE = re.compile(
    r"(\b(?:seed|recovery|mnemonic|pass) ?(?:phrase|words)\b[^\n:=.]{0,30}?(?: is| are|[:=]):? ?)"
    r"[^\n.]{3,300}",
    re.I,
)
_OTHER_NAME = (
    r"(?<![a-z])(?:pw|pass|pin|cvv|cvc|otp|ssn|token|secret|credentials?|clave)|密钥|令牌"
    r"|(?:api|access|secret|private|license|licence|ssh|encryption|signing|auth)[ _-]?(?:key|token)"
    r"|(?<=_)key|(?:door|gate|alarm|access|security|verification|recovery|backup|2fa|safe|lock"
    r"|garage|pin|wi-?fi) (?:code|key|number|combination)"
)
_SECRET_NAME = re.compile(rf"(?P<password>{PASSWORD_NAME})|{_OTHER_NAME}")
_LINK = (
    r"[:=：]>?|\b(?:is|was|to|be|ist|lautet|est|es|é|è|är|это)\b(?: (?:now|still|just))?:?"
    r"|'s\b|[是为は는은]:?|改成|改为"
)
_VALUE = (
    r"(?P<value>\"[^\"\n]{1,200}\"|'[^'\n]{1,200}'|`[^`\n]{1,200}`|“[^”\n]{1,200}”"
    r"|\d{2,6}(?:[ -]\d{2,6}){1,4}\b|[^\s，。、\u3040-\u9fff]+)"
)
_STATED_VALUE = re.compile(
    rf"(?![a-z])[\"'*`]{{0,3}}(?P<between>[^\n.,;!?:=]{{0,50}}?)\s{{0,3}}(?P<link>{_LINK})"
    rf"\*{{0,2}}\s{{0,8}}{_VALUE}",
    re.I,
)
_NEXT_WORD = re.compile(rf"[ ,-]{{1,3}}(?:it's |its |it is )?{_VALUE}|(?=\d)(?P<joined>\w+)")
_OF_SOMETHING = re.compile(
    r"[_-]\w+ ?$| (?:for|from|to|of|on|at|für|de|du|del|do|da|от|для)\b", re.I
)
_NO_PASSWORD = re.compile(
    r"(?:not?|too|an?|the|my|in|on|at|so|very|still|being|also|only|same|wrong|weak|strong|long"
    r"|short|correct|incorrect|invalid|valid|expired|required|missing|empty|stored|saved|changed"
    r"|reset|fine|ok|okay|something|what|that|this|it|be|true|false|none|null|str|string)\W*",
    re.I,
)
_VALUE_FIRST = re.compile(
    r"(?<!\S)\S{4,80}(?= is (?:my|the|our) (?:\w{1,12} )?(?:password|passcode|pin|api key)\b)", re.I
)
_PLAIN_WORD = re.compile(r" ([^\W\d]{1,30})\b")
_LONG_RUN = re.compile(r"[A-Za-z0-9+/_=-]{24,}")
_ALPHANUMERIC = re.compile(r"[A-Za-z0-9+]{20,}")
_CLASS_CHANGE = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])")
_CARD = re.compile(r"(?<![\d.])(?:[2-6]\d{12,18}|[2-6]\d{3}(?:[ .-]\d{3,6}){2,4})(?!\d)")
_ACCOUNT = re.compile(
    r"\b\d{3}-\d\d-\d{4}\b"
    r"|\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}) ?\d{4}(?: ?[A-Z0-9]{4}){1,5}(?: ?\d{1,3})?\b"
)
_DIGIT = re.compile(r"\d")
# Looking for these first spares most turns the slow patterns.
_LABEL_PARTS = (
    *("pas", "pw", "pin", "cv", "otp", "ssn", "token", "secret", "credential", "key", "code"),
    *("number", "combination", "kennwort", "senha", "clave", "wachtwoord", "authorization"),
    *("bearer", "curl", "mysql", "phrase", "words"),
)
_ACCENTED = re.compile("[\x80-\u1fff\u3040-\ud7ff]")
_LAST_WORDS = re.compile(r"(?:\b(?:is|with|using)|:) ((?:[^\s:]{1,40} ){0,3}[^\s:]{1,40}?)\W{0,3}$")


def conceal(text: str) -> str:
    """For text that is shown whatever it is about: also hides a secret said in plain words."""
    lines = hide(text).split("\n")
    return "\n".join(_hide_any_value(line) if names_a_credential(line) else line for line in lines)


def _hide_any_value(line: str) -> str:
    line = POSSIBLE_SECRET.sub(MASK, line)
    last = None if MASK in line else _LAST_WORDS.search(line)
    if last is None or _NO_PASSWORD.fullmatch(last[1].partition(" ")[0]):
        return line
    return line[: last.start(1)] + MASK + line[last.end(1) :]


def hide(text: str) -> str:
    text = _PRIVATE_KEY.sub(MASK, text)
    text = _KNOWN_TOKEN.sub(MASK, text)
    if "/" in text or "=" in text:
        text = _URL_CREDENTIALS.sub(MASK, text)
        text = _URL_PARAMETER.sub(rf"\1{MASK}", _WEBHOOK_PATH.sub(rf"\1{MASK}", text))
    lowered = text.lower()
    if any(map(lowered.__contains__, _LABEL_PARTS)) or _ACCENTED.search(text):
        for labelled in (_HEADER, _COMMAND_LINE, _RECOVERY_PHRASE):
            text = labelled.sub(rf"\1{MASK}", text)
        text = _VALUE_FIRST.sub(lambda v: MASK if _looks_secret(v[0]) else v[0], _hide_named(text))
    if _DIGIT.search(text):
        text = _LONG_RUN.sub(_hide_if_random, text)
        text = _CARD.sub(_hide_if_card, _ACCOUNT.sub(MASK, text))
    return text


def _hide_named(text: str) -> str:
    """Hides the value in "my password is x", "API_KEY=x" and "pin 1234"."""
    kept, done = [], 0
    # Ten times as fast as ignoring case. With these letters replaced, it keeps its length.
    lowered = text.replace("İ", "i").replace("ı", "i").replace("ſ", "s").lower()
    for name in _SECRET_NAME.finditer(lowered):
        if name.start() >= done and (span := _value_after(name, text)):
            kept += [text[done : span[0]], MASK]
            done = span[1]
    return "".join(kept) + text[done:]


def _value_after(name: re.Match[str], text: str) -> tuple[int, int] | None:
    end = name.end() + 500
    following = _NEXT_WORD.match(text, name.end(), end)
    if following and _looks_secret(following[following.lastgroup or 0]):
        return _span(following, following.lastgroup or "value")
    stated = _STATED_VALUE.match(text, name.end(), end)
    if not stated or stated["value"].startswith(MASK):
        return None
    value, between = stated["value"], stated["between"]
    about_it = not between or _OF_SOMETHING.match(between)
    if not (about_it or name["password"] or len(name[0]) > 6):
        return None  # "the token limit is 4096"
    start, end = _span(stated, "value")
    if _looks_secret(value):
        changed_from = between.startswith(" from ") and _looks_secret(between)
        return (stated.start("between") + len(" from ") if changed_from else start), end
    assigned = about_it and " " not in between.strip() and stated["link"][0] in ":=："
    if name["password"] and about_it:
        end = _end_of_phrase(text, end)
    elif not assigned:
        return None
    is_remark = _NO_PASSWORD.fullmatch(value) and text.count(" ", start, end) < 3
    return None if is_remark else (start, end)


def _end_of_phrase(text: str, end: int) -> int:
    """A password may be several words."""
    for _ in range(7):
        word = _PLAIN_WORD.match(text, end)
        if not word or word[1].lower() in FUNCTION_WORDS or word[1].lower() in PLEASANTRIES:
            break
        end = word.end()
    return end


def _span(found: re.Match[str], group: str) -> tuple[int, int]:
    start = found.start(group)
    return start, start + len(found[group].rstrip(".,;") or found[group])


def _looks_secret(value: str) -> bool:
    core = value.rstrip(".,;:!?)")
    if len(core) < 3 or MASK in value:
        return False
    return core[0] in "\"'`“" or any(c.isdigit() or c in "!@#$%^&*" for c in core)


def _hide_if_random(found: re.Match[str]) -> str:
    """Paths and identifiers are long too, but seldom switch between cases and digits."""
    run = found[0]
    if not _DIGIT.search(run):
        return run
    if sum(name.isalpha() and name.islower() and len(name) > 3 for name in run.split("/")) >= 2:
        return "/".join(_LONG_RUN.sub(_hide_if_random, name) for name in run.split("/"))  # a path
    parts = [run] if run.count("/") + run.count("-") + run.count("_") < 4 else []
    for part in parts + _ALPHANUMERIC.findall(run):
        if len(_CLASS_CHANGE.findall(part)) >= len(part) / 4:
            return MASK
    return run


def _hide_if_card(found: re.Match[str]) -> str:
    digits = [int(c) for c in found[0] if c.isdigit()]
    # What follows a card number, such as its security code, may have joined the match.
    for length in {len(digits), 15, 16}:
        number = digits[:length][::-1]
        luhn = sum(number[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in number[1::2])
        if 13 <= len(number) <= 19 and luhn % 10 == 0:
            return MASK
    return MASK if len(digits) == 16 and not found[0].isdigit() else found[0]
