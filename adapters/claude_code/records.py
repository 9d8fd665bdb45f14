"""The events in Claude Code's transcript records."""

import re
from collections.abc import Callable

from adapters.formats.logs.content import text_of
from adapters.formats.logs.records import Record
from adapters.formats.logs.transcripts import Notes, text_at, written_paths
from triggers.domain.events import Event, Kind, is_nudge

_BOOKKEEPING = re.compile(
    "system|summary|progress|queue-operation|file-history-.*|.*-title|(?:permission-)?mode|"
    "agent-.*|last-prompt|.*-link|started|result|relocated|worktree-state|bridge-session|"
    "atis-latch|tag"
)
# What Claude Code or an editor puts in a user record, beside or instead of the owner's words.
_INSERTED = re.compile(
    r"<(system-reminder|user-prompt-submit-hook|task-notification|teammate-message|ide_\w+|"
    r"local-command-\w+|bash-\w+)\b[^>]*>(.*?)(?:</\1>|\Z)",
    re.DOTALL,
)
_HOOK_HEADER = re.compile(r"\A\s*\w+ hook (?:additional context|success): ")
_COMMAND = re.compile(r"<command-(name|args)>(.*?)</command-\1>", re.DOTALL)
_LOCAL_COMMAND = re.compile(
    "/(?:add-dir|agents|clear|compact|config|context|cost|effort|exit|export|hooks|login|mcp|"
    "memory|model|permissions|plugin|rename|resume|status|theme|usage)"
)
_INTERRUPTED = "[Request interrupted by user"


class Records:
    def __init__(self, is_belief_file: Callable[[str], bool]) -> None:
        self._is_belief_file = is_belief_file

    def __call__(self, record: Record, notes: Notes) -> list[Event] | None:
        notes.version = text_at(record, "version") or notes.version
        kind, message = text_at(record, "type"), record.get("message")
        if record.get("isSidechain") or _BOOKKEEPING.fullmatch(kind):
            return []
        notes.date(record.get("timestamp"))
        if kind == "attachment":
            return _attachment(record, notes)
        if not isinstance(message, dict) or not isinstance(message.get("content"), str | list):
            return None
        if kind == "user":
            return _user(record, message["content"], notes)
        return self._assistant(record, message, notes) if kind == "assistant" else None

    def _assistant(self, record: Record, message: Record, notes: Notes) -> list[Event]:
        text, model = text_of(message["content"]), text_at(message, "model")
        if record.get("isApiErrorMessage"):
            notes.working = False
            return [notes.reply(text, text_at(record, "uuid"), failed=True)]
        if model == "<synthetic>":  # Claude Code's own words, such as "No response requested."
            return []
        notes.model = model or notes.model
        events = [notes.reply(text, text_at(record, "uuid"))] if text.strip() else []
        for block in _blocks(message["content"], "tool_use"):
            tool, arguments = text_at(block, "name"), block.get("input")
            writes = any(map(self._is_belief_file, written_paths(tool, arguments)))
            events.append(notes.call(text_at(block, "id"), tool, arguments, writes))
        if events:
            notes.working = bool(notes.calls) or message.get("stop_reason") == "tool_use"
        return events


def _user(record: Record, content: object, notes: Notes) -> list[Event]:
    if results := _blocks(content, "tool_result"):
        return [
            notes.result(
                text_at(block, "tool_use_id"),
                text_of(block.get("content")),
                bool(block.get("is_error")),
            )
            for block in results
        ]
    uuid = text_at(record, "uuid")
    if record.get("isCompactSummary"):
        return [notes.event(Kind.COMPACTION, text_of(content), uuid)]
    return _prompt(record, content, uuid, notes)


def _attachment(record: Record, notes: Notes) -> list[Event] | None:
    attachment, uuid = record.get("attachment"), text_at(record, "uuid")
    if not isinstance(attachment, dict):
        return None
    if attachment.get("type") == "queued_command":
        return _prompt(attachment, attachment.get("prompt"), uuid, notes)
    if attachment.get("type") != "hook_additional_context":
        return []
    content = attachment.get("content")
    texts = map(text_of, content if isinstance(content, list) else [content])
    return [notes.event(Kind.NUDGE, text, uuid) for text in texts if is_nudge(text)]


def _prompt(envelope: Record, content: object, uuid: str, notes: Notes) -> list[Event]:
    whole = text_of(content)
    inserted = [(tag, _HOOK_HEADER.sub("", text)) for tag, text in _INSERTED.findall(whole)]
    # A reminder may show a memory file into which a nudge was pasted, so only its start counts.
    nudges = [
        notes.event(Kind.NUDGE, text.strip(), uuid)
        for _, text in inserted
        if is_nudge(text.lstrip().partition("\n")[0])
    ]
    text = _INSERTED.sub("", whole).strip()
    if is_nudge(text):
        return [notes.event(Kind.NUDGE, text, uuid)]
    if text.startswith(_INTERRUPTED):
        notes.working, notes.calls = False, {}
        return []
    if (
        text_at(envelope.get("origin"), "kind") not in ("", "human")
        or text_at(envelope, "commandMode") not in ("", "prompt")
        or (not text and any(tag.startswith(("task-", "teammate-")) for tag, _ in inserted))
    ):
        return [notes.event(Kind.AUTOMATION, text, uuid), *nudges]
    if envelope.get("isMeta") or not (text or _blocks(content, "image")):
        return nudges
    if text.startswith("<command-"):
        parts = dict(_COMMAND.findall(text))
        name, arguments = parts.get("name", ""), parts.get("args", "")
        # A command that expands to a prompt is recorded with its message first.
        if _LOCAL_COMMAND.fullmatch(name) or (text.startswith("<command-name>") and not arguments):
            return [notes.event(Kind.RESET, "", uuid)] if name == "/clear" else []
        text = f"{name} {arguments}".strip()
    if "prompt" not in envelope:  # a queued prompt arrives while tools still run
        notes.calls = {}
    notes.working = True
    return [notes.event(Kind.OWNER, text, uuid), *nudges]


def _blocks(content: object, kind: str) -> list[Record]:
    blocks = content if isinstance(content, list) else []
    return [block for block in blocks if text_at(block, "type") == kind]
