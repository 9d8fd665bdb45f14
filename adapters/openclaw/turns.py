"""Extracts what a person typed from a message that OpenClaw stored with the role `user`."""

import re

from adapters.local.install import section
from adapters.openclaw.config import Json
from triggers.domain.events import Kind, is_nudge

# Today the text is stored bare. Older releases stored it as the model saw it.
_CONTEXT = re.compile(
    r"^[^\n]{0,120}(?:\(untrusted[^\n)]{0,60}\):|⟦openclaw:ctx⟧)[ \t]*\n```json\n.*?\n```\s*",
    re.DOTALL | re.MULTILINE,
)
_TRAILING_CONTEXT = re.compile(
    r"^(?:Untrusted context \(metadata|Context: ⟦openclaw:ctx⟧).*", re.DOTALL | re.MULTILINE
)
_SYSTEM_LINES = re.compile(r"\A(?:System(?: \(untrusted\))?: \[[^\n]*\n*)+")
_ENVELOPE = re.compile(r"\A\[[^\]\n]{0,120}\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,20}\] *")
_HINTS = re.compile(
    r"^(?:\[message_id: |\[media attached|To send an image back, prefer)[^\n]*\n?", re.MULTILINE
)
_DOCUMENT = re.compile(r"<file name=[^>\n]*>.*?(?:</file>|\Z)", re.DOTALL)
_COMMAND = re.compile(
    r"/(?:[a-z_-]+(?:@\w+)?\s*\Z|(?:approve|compact|config|debug|elevated|exec|model|queue|"
    r"reasoning|think|tts|usage|verbose)[\s:])"
)
_AUTOMATIC = (
    "[OpenClaw heartbeat",
    "Read HEARTBEAT.md",
    "[cron:",
    "[Subagent Context]",
    "[System Message]",
    "[Inter-session message]",
    "A new session was started via /new",
    "A scheduled reminder has been triggered",
    "An async command you ran earlier has completed",
    "Pre-compaction memory flush",
    "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>",
)


def spoken(text: str) -> str:
    """Without the envelopes, metadata and attached documents around it."""
    for wrapping in (_SYSTEM_LINES, _CONTEXT, _TRAILING_CONTEXT, _HINTS, _DOCUMENT, _ENVELOPE):
        text = wrapping.sub("", text).strip()
    return text


def is_marked_forwarded(stored: str) -> bool:
    return "Forwarded message context" in stored or "[Forwarded from " in stored


def kind_of(message: Json, stored: str, said: str) -> Kind:
    if section(message, "provenance").get("kind") not in (None, "external_user"):
        return Kind.AUTOMATION
    if said.startswith("[beliefwatch") or is_nudge(said):
        return Kind.NUDGE
    marks = section(message, "__openclaw")
    if marks.get("senderId"):  # a channel vouches that somebody sent it
        return Kind.AUTOMATION if _COMMAND.match(said) else Kind.OWNER
    automatic = (
        marks.get("senderIsOwner") is False
        or said.startswith(_AUTOMATIC)
        or _COMMAND.match(said)
        or (not said and _SYSTEM_LINES.match(stored))
    )
    return Kind.AUTOMATION if automatic else Kind.OWNER
