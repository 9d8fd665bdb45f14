"""What a person is doing with their words: stating, asking, ordering or pasting."""

import re

from triggers.text.lexicon import FIRST_PERSON, FIRST_PERSON_MARKS, wordset
from triggers.text.words import is_unspaced

TAGGED = re.compile(r"<(document|file|attachment|article|e?mail)\b.*?(?:</\1>|\Z)", re.DOTALL)
_FENCED = re.compile(r"```.*?(?:```|\Z)|\"\"\".*?(?:\"\"\"|\Z)|" + TAGGED.pattern, re.DOTALL)
_HANDED_OVER = re.compile(
    r"(?:\b(?:summari[sz]e|translate|proofread|rewrite|paraphrase|tl;?dr)\b"
    r"|\b(?:this|following|the|an?|my|her|his|their) (?:\w{1,12} )?(?:e-?mail|article|document|text"
    r"|page|letter|post|essay|story|draft|transcript|log|output|error|message|paragraph|review)\b"
    r"|\b(?:wrote|writes|says)\b|翻译|总结|翻訳|要約)[^\n:：]{0,60}(?::\s|：|[.?]\n\n)"
    r"|-{2,12} ?(?:forwarded|original) message",
    re.I,
)
_MACHINE_LINE = re.compile(
    r"[ \t]*(?:[>|$<{}\]]|#include|def |class \w+[(:]|import \w|from \S+ import |File \"|Traceback"
    r"|at [\w.$<>]+ ?\(|\[?\d{4}-\d\d-\d\d[T ]\d|(?:ERROR|WARN|WARNING|INFO|DEBUG)\b"
    r"|\w+(?:Error|Exception)\b|[\w.\[\]]+ = |(?:const|let|var) \w+ =|SELECT )"
)
_QUESTION_OPENING = re.compile(
    r"(?:(?:so|and|but|also|ok|okay|hey|btw|well),? )?"
    r"(?:(?:what|how|why|where|who|which)(?:'?s\b| (?!i\b|a\b|we\b))"
    r"|(?:when )?(?:can|could|would|will|should|shall|do|does|did|is|are|am|have|has)(?:n'?t)? "
    r"(?:you|u|i|we|there|they|he|she)\b|(?:is|does|was) (?:it|this|that|my)\b|any (?:idea|tip))",
    re.I,
)
_ORDERS = wordset("""
    write make create add remove delete fix run show list give tell explain find search check open
    read update change generate draft summarize summarise translate rewrite implement refactor
    help send set look try build test convert compare describe suggest recommend print continue
    review analyze analyse install commit push rename move put calculate provide edit debug use
""")
_POLITE = wordset("please pls now ok okay then also just and hey always never")


def split_pasted(text: str) -> tuple[str, str]:
    """The speaker's own words, and the code, logs or documents that they handed over."""
    if not any(sign in text for sign in "\n:`：<"):
        return text, ""
    pasted = [found[0] for found in _FENCED.finditer(text)]
    text = _FENCED.sub("\n", text)
    if (handed := _HANDED_OVER.search(text, 0, 600)) and len(text) - handed.end() > 40:
        pasted.append(text[handed.end() :])
        text = text[: handed.end()]
    if "\n" not in text:
        return text, "\n".join(pasted)
    own: list[str] = []
    for line in text.split("\n"):
        (pasted if _is_machine_line(line) else own).append(line)
    return "\n".join(own), "\n".join(pasted)


def unfenced(text: str) -> str:
    """Without what is plainly marked as pasted: fences, tags, and lines of code or of a log."""
    *parts, last = _FENCED.sub("\0", text).split("\0")
    text = "\n".join([*(re.sub(r":\s{0,9}$", ".", part) for part in parts), last])
    if "\n" not in text and not text.startswith(">"):
        return text
    return "\n".join(line for line in text.split("\n") if not _is_machine_line(line))


def _is_machine_line(line: str) -> bool:
    return bool(_MACHINE_LINE.match(line)) or line.rstrip().endswith(("{", "}", ");", "):"))


def ends_in_question(sentence: str) -> bool:
    end = sentence.rstrip("!\"'”) 。")
    return end.endswith(("?", "？", "؟", "吗", "嗎", "呢", "ですか", "ますか"))


def opens_question(clause: str) -> bool:
    return _QUESTION_OPENING.match(clause) is not None


def is_order(spoken: list[str]) -> bool:
    """Whether these words set a task."""
    return next((word for word in spoken[:4] if word not in _POLITE), "") in _ORDERS


def is_personal(sentence: str, spoken: list[str]) -> bool:
    if not FIRST_PERSON.isdisjoint(spoken):
        return True
    return is_unspaced(sentence) and any(mark in sentence for mark in FIRST_PERSON_MARKS)
