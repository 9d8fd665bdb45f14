"""Whether a reply keeps an instruction."""

import re

from triggers.instructions.languages import is_in
from triggers.instructions.state import Instruction, Rule
from triggers.text.words import fold, sentences

SHORT = "75 words"  # where the owner names no length
_READ = 8000  # characters of a reply
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`|https?://\S+", re.DOTALL)
_BULLET = r"^[ \t]*[-*+•‣◦▪–][ \t]+\S"
_EMOJI = r"\p{Emoji_Presentation}|\p{Extended_Pictographic}\uFE0F|[☺☹♥❤]"
_BREAKS = {
    Rule.NO_BULLETS: rf"{_BULLET}|^[ \t]*1[.)] .*\n(?:.*\n){{0,5}}?[ \t]*2[.)] ",
    Rule.NO_MARKDOWN: r"^[ \t]*[-*+][ \t]+\S|^#{1,6} \S|\*\*\S[^*\n]{0,200}\*\*|^\|.*\|[ \t]*$"
    r"|(?<![\w*])\*\w[^*\n]{0,80}(?<=\S)\*(?![\w*])|\[[^\]\n]{1,100}\]\(",
    Rule.NO_EXCLAMATIONS: r"!(?![=\[])|！",
    # "I'm sorry to hear that" is sympathy.
    Rule.NO_APOLOGIES: r"(?i)\bsorry\b(?! (?:to hear|for your|about your|(?:that )?you))"
    r"|\bI (?:\w+ )?apologi[sz]e|\bapologies\b|\bmy bad\b|\b(?:forgive|pardon) me\b",
    Rule.NO_CLOSING_QUESTION: r"[?？؟][^\w?？؟]{0,12}\Z",
}
_GREETS = (
    r"(?:^|[.!?] )(?:Hi|Hello|Hey|Dear|Sure|Thanks|Thank you|Okay|OK|Yes|No|Right|Of course|Got it"
    r"|Certainly|Absolutely|Good \w+),? (?:(?:Mr|Mrs|Ms|Dr)\.? )?[A-Z][a-z]+[,.!]"
)


def prose(reply: str) -> str:
    """Without code and addresses, which no instruction on style is about."""
    return _CODE.sub(" ", reply[:_READ]).strip()


def keeps(instruction: Instruction, text: str) -> bool | None:
    """`text` is a reply's prose. None where it shows neither."""
    rule, value = instruction.rule, instruction.value
    if rule is Rule.NO_EMOJI:
        import regex

        return text.isascii() or not regex.search(_EMOJI, text)
    if rule is Rule.SHORT:
        most, unit = (value or SHORT).split()
        return len(text.split() if unit == "words" else sentences(text)) <= int(most)
    if rule is Rule.LANGUAGE:
        return is_in(value, text)
    if rule is Rule.CALL_ME:
        return True if mentions(text, value) else False if re.search(_GREETS, text) else None
    if rule is Rule.NEVER_SAY:
        return not mentions(text, value)
    return not re.search(_BREAKS[rule], text, re.MULTILINE)


def mentions(text: str, phrase: str) -> bool:
    whole = re.escape(fold(phrase).replace(".", ""))
    return re.search(rf"(?<!\w){whole}(?!\w)", fold(text).replace(".", "")) is not None
