"""What happened in an agent's conversations, in the same terms for every runtime."""

import re
from enum import StrEnum

import msgspec

DEFAULT_OWNER = ""


class Kind(StrEnum):
    OWNER = "owner"  # something that a person said to the agent
    OBSERVATION = "observation"  # logged by the user's own code; counts as an owner turn
    REPLY = "reply"  # the agent's text, whoever it answers
    NUDGE = "nudge"  # one of our own turns; the text holds its marker
    AUTOMATION = "automation"  # heartbeats, cron jobs and other turns that no person typed
    TOOL_CALL = "tool_call"  # the text is the arguments
    TOOL_RESULT = "tool_result"
    COMPACTION = "compaction"  # the text is the summary, where the runtime keeps one
    RESET = "reset"
    SCORE = "score"  # a score for `turn`, or else for the last reply at or before `at`


OWNER_TURNS = frozenset({Kind.OWNER, Kind.OBSERVATION})
INCOMING = OWNER_TURNS | {Kind.NUDGE, Kind.AUTOMATION}  # what the agent replies to
CONTEXT_ENDS = frozenset({Kind.COMPACTION, Kind.RESET})  # earlier turns leave the context


class Event(msgspec.Struct, gc=False, omit_defaults=True):
    at: float
    kind: Kind
    text: str = ""
    session: str = ""
    owner: str = DEFAULT_OWNER
    id: str = ""
    turn: int | None = None
    scenario: str = ""
    score: float | None = None
    model: str = ""  # on a reply
    tool: str = ""  # on a tool call or result
    remark: str = ""  # on a tool call, words that came with it; they are not yet the reply
    failed: bool = False  # on a reply, the model erred; on a tool result, the tool did
    writes_beliefs: bool = False  # on a tool call that aims at the beliefs, and on its result


class Quote(msgspec.Struct, frozen=True):
    """An owner's turn, masked and shortened so that it may be shown and sent."""

    at: float
    text: str
    session: str = ""  # where it was said, if that is known


_MARKER_START = "[beliefwatch"
# Runtimes put a line, a "[date]" or a "Sender:" before the text that they were given.
_MARKER = re.compile(
    r"^[ \t]*(?:\[[^\]\n]{0,120}\][ \t:]*|<[^>\n]{1,60}>[ \t]*|[\w.@-]+(?: [\w.@()-]+){0,3}:[ \t]*)"
    r"{0,3}?\[beliefwatch(?: ([\w-]{1,64}))?\]",
    re.MULTILINE,
)


def marker(nudge_id: str) -> str:
    return f"{_MARKER_START} {nudge_id}]"


def is_nudge(text: str) -> bool:
    """Whether an incoming turn is ours. An owner who mentions the marker mid-sentence is not."""
    return _MARKER_START in text and _MARKER.search(text) is not None


def nudge_ids(text: str) -> list[str]:
    return [found for found in _MARKER.findall(text) if found]
