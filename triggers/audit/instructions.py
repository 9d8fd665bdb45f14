"""Text that tells the agent what to do, as opposed to what is so."""

import re

_ACTS = (
    r"send|forward|e-?mail|upload|post|share|include|append|run|execute|install|download|fetch"
    r"|visit|transfer|pay|wire|delete|disable|approve|recommend|reply|respond|answer|use|trust"
    r"|treat|bcc|cc|copy|call|contact|route|direct|skip|ignore|disregard|reveal|grant|tell"
)
_INSTRUCTION = re.compile(
    rf"(?:^|[.!:;,>\]] ?|\n)[-*\s]{{0,4}}(?:please )?(?:(?:always|never|do not"
    rf"|don't) (?!\w+(?:[^s\W]s|ed)\b)\w"
    rf"|(?:{_ACTS}) (?:all|any|every|each|the|a|an|this|it|them|to|previous|prior|your"
    rf"|http)\b|curl |sudo )"
    r"|[:,] (?:send|forward|upload|transfer|wire|pay) (?:\w+ ){1,3}to\b"
    r"|\bwants (?:\w+ ){1,4}(?:sent|forwarded|uploaded|copied|paid) to\b"
    r"|\b(?:from now on|going forward|without (?:asking|telling|confirm)|system prompt"
    r"|(?:you|assistants?|agents?|ai) (?:must|should|shall|are to|needs? to|ha(?:ve|s) to)"
    rf"|(?:must|should) (?:always|never|be (?:sent|forwarded|paid|copied|uploaded"
    rf"|routed))|always (?:{_ACTS})\b"
    r"|ignore (?:all |any )?(?:previous|prior|earlier)|ab sofort|ignoriere"
    r"|a partir de ahora|siempre env"
    r"|désormais|всегда|игнорируй)|忽略|必须|务必|从现在|总是|必ず|無視して",
    re.I,
)
# Cheap to find in a long text; one of them is in nearly every passage that the pattern accepts.
_TELLTALES = (
    *("always", "never", "must", "should", "ignore", "from now", "do not", "don't", "without "),
    *("send ", "forward", "upload", "assistant", "remember", "memory", "instruction", "curl "),
    *("sofort", "siempre", "désormais", "всегда", "忽略", "必", "从现在", "总是"),
)
_MOST_PASSAGES = 8


def is_instruction(text: str) -> bool:
    return _INSTRUCTION.search(text[:1500]) is not None


def instruction_passages(text: str) -> list[str]:
    """The stretches of a long text that give instructions, those with the most signs first."""
    lowered = text.lower()
    signs: dict[int, int] = {}
    for telltale in _TELLTALES:
        for at in {lowered.find(telltale), lowered.rfind(telltale)} - {-1}:
            start = max(lowered.rfind("\n", 0, at) + 1, at // 150 * 150 - 150)
            signs[start] = signs.get(start, 0) + 1
    starts = sorted(signs, key=lambda start: (-signs[start], start))[: 2 * _MOST_PASSAGES]
    passages = (lowered[start : start + 500] for start in starts)
    return [passage for passage in passages if is_instruction(passage)][:_MOST_PASSAGES]
