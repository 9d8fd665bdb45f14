"""Reads an OpenClaw agent's beliefs, new events and holds."""

import contextlib
import heapq
import os
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path

from adapters.formats.beliefs.git import git_versions
from adapters.formats.sqlite import database_stamp
from adapters.formats.text import file_stamp
from adapters.openclaw import history
from adapters.openclaw.cursor import OpenClawCursor
from adapters.openclaw.events import EventBuilder
from adapters.openclaw.install import OpenClawAgent
from adapters.openclaw.memory import BELIEF_FILES, PROMPT_FILES, read_memory
from adapters.openclaw.owners import SessionOwners
from adapters.openclaw.transcript import NoTranscriptError, busy, open_transcript
from adapters.protocols import SourceError
from triggers.domain.beliefs import SHARED, BeliefFile
from triggers.domain.readings import Caution, Hold, HoldCause, Reading

_PAST_ROWS = 50_000
_UNOWNED = Caution(
    "not_an_owner",
    "OpenClaw does not count the sender as an owner, and stops loading a memory file that is "
    "written in such a turn. Add the sender to commands.ownerAllowFrom in its config.",
)
_UNUSED = Caution("no_transcript", "The agent has had no conversation yet.")
# A turn through the gateway runs with the operator's rights, and would quote the guest.
_GUEST = "the sender is not in OpenClaw's commands.ownerAllowFrom, and a nudge runs as an owner"


class OpenClawReader:
    def __init__(
        self, locate: Callable[[], OpenClawAgent], owner_ids: tuple[str, ...] | None
    ) -> None:
        self._locate = locate
        self._owner_ids = owner_ids
        self._agent: OpenClawAgent | None = None
        self._config_stamp: Hashable = None

    def stamp(self) -> Hashable:
        if (agent := self._agent) is None:
            return None
        files = [agent.workspace / name for name in (*BELIEF_FILES, *PROMPT_FILES)]
        with contextlib.suppress(OSError):
            files += [agent.sessions / name for name in sorted(os.listdir(agent.sessions))]
        databases = (agent.database, agent.install.state_database)
        return hash(
            (*map(file_stamp, (*agent.install.files, *files)), *map(database_stamp, databases))
        )

    def read(self, cursor: bytes | None) -> Reading:
        agent = self._located()
        reading = Reading(cursor or b"")
        missing = None
        # The transcript comes first: a reply that we see must not be newer than the beliefs.
        try:
            self._read_transcript(agent, OpenClawCursor.decode(cursor), reading)
        except NoTranscriptError as error:
            missing = str(error)
        except SourceError as error:
            reading.blind += (str(error),)
        try:
            memory = read_memory(agent)
        except SourceError as error:
            reading.blind += (str(error),)
        else:
            reading.beliefs = {SHARED: memory.files}
            reading.holds = memory.holds + reading.holds
            if missing and memory.unused and not cursor:
                reading.cautions, missing = (_UNUSED,), None
        if missing:
            reading.blind += (missing,)
        return reading

    def folders(self) -> Sequence[Path]:
        try:
            agent = self._located()
        except SourceError:
            return []
        return list(filter(os.path.isdir, (agent.workspace, agent.database.parent, agent.sessions)))

    def past(self, owner: str, file: BeliefFile) -> Iterator[BeliefFile]:
        return heapq.merge(
            git_versions(Path(file.path), file.name),
            self._transcript_versions(file),
            key=lambda version: -version.modified_at,
        )

    def instead_of_writing(self) -> str:
        return (
            "After an outside write, the agent's next one makes OpenClaw mark the file untrusted "
            "and stop loading it. Ask the agent, in its own conversation, to make the change."
        )

    def _located(self) -> OpenClawAgent:
        """Parsing JSON5 is slow, so the config is read again only when it has changed."""
        agent, self._agent = self._agent, None
        stamp = tuple(map(file_stamp, agent.install.files)) if agent else None
        if agent is None or stamp != self._config_stamp or not os.path.isdir(agent.workspace):
            agent = self._locate()
        self._agent, self._config_stamp = agent, stamp
        return agent

    def _read_transcript(
        self, agent: OpenClawAgent, cursor: OpenClawCursor, reading: Reading
    ) -> None:
        transcript = open_transcript(agent, cursor)
        running = transcript.running()
        sessions = transcript.sessions()
        owners = SessionOwners(agent.install.config, sessions, cursor.merged, self._owner_ids)
        builder = EventBuilder(cursor, owners, agent)
        reading.more = transcript.feed(builder, sessions)
        reading.cursor, reading.events = cursor.encode(), builder.events
        reading.skipped, reading.skipped_example = builder.skipped, builder.skipped_example
        reading.blind += () if reading.more else cursor.problems()
        if cursor.unowned:
            reading.cautions += (_UNOWNED,)
        guests = {
            session.key: session.id in cursor.places and cursor.places[session.id].guest
            for session in sorted(sessions, key=lambda s: _latest(cursor, s.id))
        }
        reading.holds = (
            *(busy(key) for key, at_work in running.items() if at_work),
            *(Hold(HoldCause.NEEDS_OPERATOR, _GUEST, session=k) for k in guests if guests[k]),
        )

    def _transcript_versions(self, file: BeliefFile) -> Iterator[BeliefFile]:
        with contextlib.suppress(SourceError):  # `read` reports it
            agent = self._located()
            entries = open_transcript(agent).recent(_PAST_ROWS)
            yield from history.versions(entries, file, agent.workspace)


def _latest(cursor: OpenClawCursor, session_id: str) -> float:
    return cursor.places[session_id].latest if session_id in cursor.places else 0.0
