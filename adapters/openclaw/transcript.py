"""An agent's transcript, in whichever form its release keeps."""

import os

from adapters.openclaw.cursor import Cursor
from adapters.openclaw.database import Database, holds_transcripts
from adapters.openclaw.install import Agent
from adapters.openclaw.jsonl import Files, transcript_files
from adapters.protocols import SourceError
from triggers.domain.readings import Hold, HoldCause

Transcript = Database | Files


class NoTranscriptError(SourceError):
    """OpenClaw creates one at the agent's first turn."""


def open_transcript(agent: Agent, cursor: Cursor | None = None) -> Transcript:
    if os.path.lexists(agent.database) and holds_transcripts(agent.database):
        return Database(agent.database, agent.main_session)
    if transcript_files(agent.sessions):
        return Files(agent.sessions, agent.main_session, cursor)
    raise NoTranscriptError(
        f"{agent.database}: is missing, and {agent.sessions} has no JSONL transcripts"
    )


def busy(session: str) -> Hold:
    return Hold(HoldCause.BUSY, "OpenClaw is in the middle of a run", session=session)
