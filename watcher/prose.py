"""Fits our own messages, which are written for terminals and logs, to a page."""

import re

from markupsafe import Markup, escape

_COLON_BEFORE_A_VERB = re.compile(r": (?=(?:is|has|holds|cannot) )")
_CODE = re.compile(r"`([^`\n]+)`")


def fluent(message: str) -> str:
    """A place and its cause, as in "beliefs.md: is missing", become one sentence."""
    return _COLON_BEFORE_A_VERB.sub(" ", message)


def prose(message: str) -> Markup:
    """Escaped, with what stands between backticks set as code. Not for what a person wrote."""
    return Markup(_CODE.sub(r"<code>\1</code>", escape(fluent(message))))
