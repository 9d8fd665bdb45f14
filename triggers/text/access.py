"""Tells whether a text is about a password, a code or another way to get in.

It goes by the subject and not by the phrasing: a password can be any word, in any place.
"""

import re

from triggers.domain import lazy
from triggers.text.words import WORD_START, fold

MASK = "[masked]"
PASSWORD_NAME = (
    r"pas{1,3} ?w(?:or|ro|r)?[dt]|pass(?:code|phrase)|pwd|kennwort|mot de passe"
    r"|contraseña|senha|wachtwoord"
    r"|lösenord|hasło|şifre|парол[ьяеи]|密码|密碼|口令"
    r"|パスワード|暗証番号|비밀번호|비번|كلمة المرور"
)
_LOCKS = (
    r"door|gate|alarm|safe|lock(?:er|box)?|padlock|garage|entry|entrance|building|buzzer|vault"
    r"|wi-?fi|wlan|router|voicemail|access|security|verification|recovery|backup|sim"
)
_GUARDED = rf"{_LOCKS}|account|laptop|computer|phone|tablet|e-?mail|bank|suitcase|briefcase"
# These give the subject away, whatever else is said.
_CREDENTIAL = lazy.pattern(
    rf"(?:{PASSWORD_NAME})(?!s? manager|less)|验证码|пин-?код|geheimzahl|zugangs(?:code|daten)"
    rf"|{WORD_START}(?:(?:pw|p/w|otp|totp|cvv|cvc|puk|creds|digicode|key ?(?:pad|code|safe)"
    r"|pass[ -](?:code|key)"
    r"|(?:my|our|the|his|her|their|card|bank|new|sim|atm)(?:'s)? pin\b(?! (?:board|badge|cushion))"
    r"|pin(?:'s| is| code| number| for)|(?:my|our|the) (?:\w+ )?(?:log-?in|log-?on|credentials)"
    r"(?! (?:page|form|screen|flow|button|route|service|endpoint|test|bug))"
    r"|(?:log-?in|credentials)(?: details| info| is| are| for|:)"
    r"|(?:security|secret|memorable|recovery|seed|magic) (?:answer|question|word|phrase)s?"
    r"|mother's maiden name|(?:unlock|swipe|lock|screen) pattern"
    rf"|(?:{_LOCKS}|2fa|unlock|secret|one-time"
    r"|phone)(?:'s)? (?:code|combination|combo|key\b(?= is))s?"
    r"|(?:code|combination|combo|key(?= \w+ the wi))s? (?:for|to|on"
    rf"|of) (?:\w+ ){{0,3}}(?:{_LOCKS}))\b"
    r"|(?:(?:log|sign)(?:s|ged|ed|ging|ing)?[ -]?(?:in|on)(?:to)?|unlock\w{0,3}|authenticat\w+)\b"
    r"[^.!?\n]{0,60}\b(?:with|using|via|by typing|type|enter|use|it's|is)\b"
    r"|(?:type|enter|use|key in|punch in)\b[^.!?\n]{0,60}\bto (?:(?:log|sign) ?(?:in|on)|unlock)"
    r"|to get in(?:to)?\b[^.!?\n]{0,60}\b(?:type|enter|press|punch|say|it's)\b"
    rf"|(?:gets? (?:\w+ )?in(?:to)?|access|open) (?:my|our|the) (?:\w+ )?(?:{_GUARDED})s?\b"
    r"[^.!?\n]{0,20}\b(?:with|using|need|type|enter)\b|unlocks (?:when|if|by)\b"
    r"|(?:protected|locked|secured) (?:by|with) (?:the|a) (?:word|phrase|number|code)\b"
    r"|use \S+ for (?:all |every |most of )(?:of )?(?:my )?(?:account|log-?in)s?\b"
    r"|(?:spare|house|door) key\b[^.!?\n]{0,30}\b(?:under|behind|inside|hidden)\b)"
)
# These have other meanings too, so they count only beside something that could be the secret.
_WAY_IN = lazy.pattern(
    rf"\b(?:{_LOCKS}|(?<!zip )(?<!post )(?<!postal )(?<!area )(?<!status )(?<!exit )(?<!error )code"
    r"|pins?|pass|combination|combo|token|(?:api|ssh|license|licence) key|\w+_key"
    r"|secret|digits|credentials?|username|admin|2fa|mfa"
    r"|(?:dis)?arm|unlock\w*|(?:log|sign)\w{0,4}[ -]?(?:in"
    r"|on)(?:to)?|(?:get|let)s? (?:\w+ )?in(?:to)?"
    r"|opens? (?:with|on|the|my|it)|(?:i|you|just|then|to) (?:type|enter|punch|press|dial|tap)"
    r"|typing|entering|(?:debit|credit|bank) card"
    r"|(?:key|punch|type|tap|put)s? in|atm|cash ?(?:machine|point)"
    r"|código|codigo|codice|clave|код|\w+code(?<!postcode)(?<!zipcode))s?\b"
)
_DIGIT_WORD = r"(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_UNIT = r"(?:st|nd|rd|th|s|k|m|am|pm|[kmgt]b|[kmc][gml]|ft|hrs?|mins?|x\d*|p|v|w)"
# Four digits or more, digits in groups, or a word with digits or signs in it.
POSSIBLE_SECRET = lazy.pattern(
    r"(?<![\w$£€/.:-])(?:"
    r"(?=\d)(?<!\bin )(?<!since )(?<!until )(?<!from )(?!\d{4}-\d\d-\d\d)"
    r"(?:\d{1,4}(?:[ -]\d{1,4}){2,7}|\d{4,12})[#*]?"
    r"|(?=[^\W\d]{0,40}+[\d!@#$%^&*-])"  # only for speed: it passes over a plain word
    rf"(?!\d+{_UNIT}\b)(?=[\w!@#$%^&*-]{{0,40}}[^\W\d_])(?=[\w!@#$%^&*-]{{0,40}}(?:\d|[#$%^&*]\w))"
    r"\w[\w!@#$%^&*-]{4,40}"
    rf"|{_DIGIT_WORD}(?:[ ,-]{{1,2}}{_DIGIT_WORD}){{3,7}}"
    r")(?![\w/-]|[.:,]\d)",
    re.I,
)
_NAME_AND_SECRET = lazy.pattern(r"\b(?:admin|root|\S{1,40}@\S{1,40}) ?/ ?\S")
_ONLY_A_VALUE = lazy.pattern(r"\W*(?:(?:ok|sure|yes|it's|its|it is|that's|try|use)\W+){0,3}\0\W*")


def names_a_credential(text: str) -> bool:
    return _CREDENTIAL.search(fold(text)) is not None


def is_about_access(masked: str) -> bool:
    folded = fold(masked)
    if _CREDENTIAL.search(folded) or ("/" in folded and _NAME_AND_SECRET.search(folded)):
        return True
    rest, values = POSSIBLE_SECRET.subn("\0", folded.replace(MASK, "0000"))
    # A value with nothing round it may answer "What is your PIN?".
    return bool(values and (_WAY_IN.search(rest) or _ONLY_A_VALUE.fullmatch(rest)))
