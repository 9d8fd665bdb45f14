"""Parses a thread's messages into events: LangChain's form, or plain role and content."""

import json
import re
from collections.abc import Collection
from typing import Any

from adapters.formats.logs.content import text_of
from adapters.formats.logs.transcripts import text_at
from triggers.domain.events import Event, Kind, is_nudge

Message = dict[str, Any]

_MAX_TOOL_TEXT = 4000
_ABOUT_MEMORY = re.compile("memor|remember|belief|profile", re.IGNORECASE)
_ONLY_READS = re.compile("(?:^|_)(?:search|get|read|load|recall|list|fetch|retrieve|query)", re.I)
_SUMMARY = ("Here is a summary of the conversation to date", "Summary of the conversation so far")


class MessageParser:
    def __init__(self, memory_tools: Collection[str], automation: Collection[str]) -> None:
        self._memory_tools = memory_tools
        self._automation = automation

    def events(self, message: Message, at: float) -> list[Event] | None:
        """None if it is not understood. The caller fills in the session and the owner."""
        role = (text_at(message, "role") or text_at(message, "type")).lower()
        role = role.removesuffix("messagechunk")
        text, name = text_of(message.get("content")), text_at(message, "name")
        if role in ("human", "user", "system", "developer"):
            kind = self._incoming(message, text, is_human=role in ("human", "user"))
            return [Event(at, kind, text, id=text_at(message, "id"))] if kind else []
        if role in ("tool", "function"):
            result = self._tool(Kind.TOOL_RESULT, name, text, at, text_at(message, "tool_call_id"))
            result.failed = message.get("status") == "error"
            return [result]
        if role not in ("ai", "assistant"):
            return [] if role == "remove" else None
        about = message.get("response_metadata")
        model = text_at(about, "model_name") or text_at(about, "model")
        reply = Event(at, Kind.REPLY, text, id=text_at(message, "id"), model=model)
        events = [reply] if text.strip() else []
        for call in calls if isinstance(calls := message.get("tool_calls"), list) else ():
            if isinstance(call, dict):
                arguments = json.dumps(call.get("args"), ensure_ascii=False)
                tool, call_id = text_at(call, "name"), text_at(call, "id")
                events.append(self._tool(Kind.TOOL_CALL, tool, arguments, at, call_id))
        return events

    def _incoming(self, message: Message, text: str, is_human: bool) -> Kind | None:
        source = text_at(message.get("additional_kwargs"), "lc_source")
        if source == "summarization" or text.startswith(_SUMMARY):
            return Kind.COMPACTION
        if not is_human:
            return None
        if is_nudge(text):
            return Kind.NUDGE
        return Kind.AUTOMATION if text_at(message, "name") in self._automation else Kind.OWNER

    def _tool(self, kind: Kind, tool: str, text: str, at: float, call_id: str) -> Event:
        if self._memory_tools:
            writes = tool in self._memory_tools
        else:
            writes = bool(_ABOUT_MEMORY.search(tool)) and not _ONLY_READS.search(tool)
        return Event(at, kind, text[:_MAX_TOOL_TEXT], id=call_id, tool=tool, writes_beliefs=writes)
