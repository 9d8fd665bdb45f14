"""The text of a chat message, in the shapes that model APIs give it."""

_TEXT_TYPES = ("text", "input_text", "output_text", None)


def text_of(content: object) -> str:
    """A string as it is; of OpenAI or Anthropic parts, the text parts, one a line."""
    if isinstance(content, str):
        return content
    parts = content if isinstance(content, list | tuple) else [content]
    return "\n".join(filter(None, map(_text_of_part, parts)))


def _text_of_part(part: object) -> str:
    if isinstance(part, dict) and part.get("type") in _TEXT_TYPES and not part.get("thought"):
        part = part.get("text")
        if isinstance(part, dict):  # the Assistants API: {"text": {"value": "..."}}
            part = part.get("value")
    return part if isinstance(part, str) else ""
