"""Parses Letta Code's transcript records into events."""

import html
import re

from adapters.formats.logs.content import text_of
from adapters.formats.logs.records import Record
from adapters.formats.logs.tool_calls import script_of, written_paths
from adapters.formats.logs.transcripts import SessionNotes, text_at
from triggers.domain.events import DEFAULT_OWNER, Event, Kind, is_nudge

_INSERTED = re.compile(
    r"<(system-reminder|system-alert|task-notification|local-command-\w+|bash-\w+)\b[^>]*>"
    r".*?(?:</\1>|\Z)",
    re.DOTALL,
)
_NO_PERSON = ('Scheduled task "', '{"type":"system_alert"')
_FROM_AN_AGENT = "<system-reminder>\nThis message is from agent "
_FROM_A_CHAT = re.compile(
    r'<channel-notification source="([^"]*)" chat_id="([^"]*)"[^>]*>(.*?)</channel-notification>',
    re.DOTALL,
)
# Other people's words and attachments. The sender's own text has its angle brackets escaped.
_CHAT_CONTEXT = re.compile(
    r"<(thread-context|reply-context|reaction|attachment)\b(?:[^>]*/>|.*?</\1>)", re.DOTALL
)
_MEMORY_TOOLS = ("memory", "memory_apply_patch", "memory_insert", "memory_replace")
_COMMAND_FAILED = re.compile(r"Exit code: (?!0\b)")  # a refused commit has no `isError`
_COMMIT = re.compile(r"\bgit\b[^\n;&|]* commit\b")


class LettaRecords:
    def __init__(self, agent_id: str) -> None:
        self._memory = re.compile(rf"\$\{{?(?:LETTA_)?MEMORY_DIR\b|/{re.escape(agent_id)}/memory\b")

    def __call__(self, record: Record, notes: SessionNotes) -> list[Event] | None:
        kind = record.get("type")
        notes.date(record.get("timestamp"))
        if kind == "session":
            notes.version = f"transcript version {record.get('version')}"
            notes.extra = {"began": repr(notes.at)}
            return []
        message = record if "role" in record else record.get("message")  # bare in schema 1
        if not isinstance(message, dict):
            return None
        if notes.at < float(notes.extra.get("began", 0)):  # a fork's copy of its parent
            return []
        # Ids are counted up by each process that runs the agent, so they can recur.
        created_at = text_at(message.get("metadata"), "created_at") or message.get("timestamp")
        key = f"{message.get('id')}@{created_at}"
        if kind == "compaction":
            return [notes.event(Kind.COMPACTION, text_at(record, "summary"), key)]
        if kind not in ("message", None) or not isinstance(message.get("content"), str | list):
            return None
        return self._message(message, key, notes)

    def _message(self, message: Record, key: str, notes: SessionNotes) -> list[Event] | None:
        role, text = message.get("role"), text_of(message["content"])
        if role == "toolResult":
            failed = bool(message.get("isError") or _COMMAND_FAILED.match(text))
            return [notes.result(text_at(message, "toolCallId"), text, failed)]
        if role == "user":
            if isinstance(metadata := message.get("metadata"), dict) and "compaction" in metadata:
                return [
                    notes.event(Kind.COMPACTION, text_at(metadata["compaction"], "summary"), key)
                ]
            notes.working, notes.calls = True, {}
            return _incoming(text, key, notes)
        if role != "assistant":
            return None
        notes.model = text_at(message, "model") or notes.model
        failed = message.get("stopReason") == "error"
        events = [notes.reply(text, key, failed)] if text.strip() or failed else []
        for call in tool_calls(message):
            tool, arguments = text_at(call, "name"), call.get("arguments")
            events.append(notes.call(text_at(call, "id"), tool, arguments, self._writes(call)))
        notes.working = bool(notes.calls)
        return events

    def _writes(self, call: Record) -> bool:
        tool, arguments = text_at(call, "name"), call.get("arguments")
        paths, script = written_paths(tool, arguments), script_of(arguments)
        if tool in _MEMORY_TOOLS or any(map(self._memory.search, paths)):
            return True
        changes = _COMMIT.search(script) or any(re.fullmatch(r"\w.*\.md", path) for path in paths)
        return bool(changes and self._memory.search(script))  # as in: cd "$MEMORY_DIR" && ...


def tool_calls(message: Record) -> list[Record]:
    """Those that wait for a result. The calls of a reply that was cut off never run."""
    content = message.get("content")
    if not isinstance(content, list) or message.get("stopReason") in ("error", "aborted"):
        return []
    return [block for block in content if text_at(block, "type") == "toolCall"]


def _incoming(whole: str, key: str, notes: SessionNotes) -> list[Event]:
    text = _INSERTED.sub("", whole).strip()
    events = []
    # Inputs that waited in the queue together are merged into one message.
    before, marker, after = text.partition("[beliefwatch ")
    nudge = marker + after if is_nudge(text) else ""
    said = before.strip() if nudge else text
    if chats := _FROM_A_CHAT.findall(said):
        for index, (channel, chat, body) in enumerate(chats):
            notes.owner = f"{channel}:{chat}"
            if words := html.unescape(re.sub("<[^>]*>", "", _CHAT_CONTEXT.sub("", body))).strip():
                events.append(notes.event(Kind.OWNER, words, f"{key}#{index}"))
    elif said.startswith(_NO_PERSON) or _FROM_AN_AGENT in whole or (whole and not text):
        events.append(notes.event(Kind.AUTOMATION, said, key))
    elif said or not nudge:
        notes.owner = DEFAULT_OWNER
        events.append(notes.event(Kind.OWNER, said, key))
    return [*events, notes.event(Kind.NUDGE, nudge, key)] if nudge else events
