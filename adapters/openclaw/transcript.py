"""Opens an agent's transcript, as a database or as JSONL files."""

import os

from adapters.local.format_check import databases_in
from adapters.openclaw.cursor import OpenClawCursor
from adapters.openclaw.database import SqliteTranscript, holds_transcripts
from adapters.openclaw.install import OpenClawAgent
from adapters.openclaw.jsonl import JsonlTranscript, transcript_files
from adapters.protocols import SourceError
from triggers.domain.readings import Hold, HoldCause

Transcript = SqliteTranscript | JsonlTranscript


class NoTranscriptError(SourceError):
    """OpenClaw creates one at the agent's first turn."""


def open_transcript(agent: OpenClawAgent, cursor: OpenClawCursor | None = None) -> Transcript:
    if os.path.lexists(agent.database) and holds_transcripts(agent.database):
        return SqliteTranscript(agent.database, agent.main_session)
    if transcript_files(agent.sessions):
        return JsonlTranscript(agent.sessions, agent.main_session, cursor)
    others = databases_in(agent.database.parent, agent.sessions).keys() - {agent.database}
    if signs := sorted([*others, *agent.sessions.glob("*.jsonl*")]):
        raise SourceError(f"{signs[0]}: is not understood, and {agent.database} has no transcript")
    raise NoTranscriptError(
        f"{agent.database}: is missing, and {agent.sessions} has no JSONL transcripts"
    )


def busy(session: str) -> Hold:
    return Hold(HoldCause.BUSY, "OpenClaw is in the middle of a run", session=session)
