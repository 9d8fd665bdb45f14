"""What is remembered of one owner's instructions."""

from enum import StrEnum

import msgspec

from triggers.text.words import digest


class Rule(StrEnum):
    NO_BULLETS = "no_bullets"
    NO_EMOJI = "no_emoji"
    NO_MARKDOWN = "no_markdown"
    NO_EXCLAMATIONS = "no_exclamations"
    NO_APOLOGIES = "no_apologies"
    NO_CLOSING_QUESTION = "no_closing_question"
    SHORT = "short"
    LANGUAGE = "language"
    CALL_ME = "call_me"
    NEVER_SAY = "never_say"


# For sentences that are logged, and so hold none of the owner's words.
LABELS: dict[str, str] = {
    Rule.NO_BULLETS: "to use no bullet points",
    Rule.NO_EMOJI: "to use no emoji",
    Rule.NO_MARKDOWN: "to use no Markdown",
    Rule.NO_EXCLAMATIONS: "to use no exclamation marks",
    Rule.NO_APOLOGIES: "not to apologise",
    Rule.NO_CLOSING_QUESTION: "not to end on a question",
    Rule.SHORT: "to keep replies short",
    Rule.LANGUAGE: "on the language of replies",
    Rule.CALL_ME: "on what to call the owner",
    Rule.NEVER_SAY: "to avoid a word",
}
SCENARIO_PREFIX = "instruction:"


class Instruction(msgspec.Struct, frozen=True, omit_defaults=True):
    rule: Rule
    value: str  # a language, a name, a phrase, or a length such as "50 words"
    words: str  # the owner's or the entry's, masked
    at: float
    session: str = ""
    from_beliefs: bool = False
    since: float = 0.0  # earlier replies are not held to it

    @property
    def name(self) -> str:
        return f"{self.rule}:{self.value}" if self.value else self.rule.value

    @property
    def slot(self) -> str:
        """A new instruction replaces the one in its slot."""
        return _with_digest(self.rule, self.value if self.rule is Rule.NEVER_SAY else "")

    @property
    def scenario(self) -> str:
        """The name of its scores."""
        return SCENARIO_PREFIX + _with_digest(self.rule, self.value)


class Instructions(msgspec.Struct, omit_defaults=True):
    kept: list[Instruction] = []
    lifted: list[str] = []  # slots that the owner emptied, which an old entry must not fill again
    beliefs_read: str = ""  # a digest


def _with_digest(rule: Rule, value: str) -> str:
    return f"{rule}:{digest(value.casefold()):x}" if value else rule.value
