"""The settings of a Letta Code agent, its discovery and its reader."""

import os
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, NoReturn

from adapters.formats.beliefs.git import git_versions
from adapters.formats.logs.transcripts import busy, follow, lapsed, newest, stamp_of
from adapters.letta.backend import RECORD, TRANSCRIPT, BackendFolder, default_root
from adapters.letta.memory import MemoryRepository, work_tree
from adapters.letta.records import LettaRecords
from adapters.protocols import Context, Found, Source, SourceError
from triggers.domain.beliefs import SHARED, BeliefFile
from triggers.domain.readings import Caution, Hold, HoldCause, Reading
from triggers.domain.settings import about

DEFAULT_URL = "ws://127.0.0.1:4500"
OPEN_CALL = "a tool call awaits an approval, or is still running"
_LONGEST_REPLY = 600.0  # a model that fails leaves no record of it


class LettaSource(Source, frozen=True, kw_only=True):
    home: Annotated[
        Path | None,
        about("By default $LETTA_LOCAL_BACKEND_DIR, or ~/.letta/lc-local-backend."),
    ] = None
    agent: Annotated[str, about("Letta's id or name for it; not needed if there is only one.")] = ""

    def how_to_save(self) -> str:
        return "Use your memory tools."

    def open(self, context: Context) -> "LettaReader":
        return LettaReader(self)

    def backend(self) -> BackendFolder:
        return BackendFolder(self.home or default_root(Path.home(), os.environ))

    @classmethod
    def discover(cls, home: Path, env: Mapping[str, str]) -> Sequence[Found]:
        backend = BackendFolder(default_root(home, env))
        try:
            agents = backend.agents()
        except SourceError:
            return []
        agents = {key: name for key, name in agents.items() if os.path.isdir(backend.memory(key))}
        steps = (
            f"Run the agent under `letta --backend local server --listen {DEFAULT_URL}`, and talk "
            "to it through that server. Do not start one beside a `letta` terminal that has the "
            "same agent open: two processes would write one conversation.",
            "If the server has --ws-auth, add `token: ${LETTA_WS_TOKEN}` to the channel.",
        )
        found = []
        for key, name in agents.items():
            label = re.sub("[^a-z0-9]+", "-", name.lower())[:40].strip("-") or "agent"
            settings = {"home": str(backend.root), "agent": key}
            channel = {"type": "letta", "url": DEFAULT_URL}
            agent_id = f"letta-{label}" if len(agents) > 1 else "letta"
            found.append(Found(agent_id, settings, channel, steps))
        return found

    def scratch(self, context: Context) -> NoReturn:
        raise SourceError(
            "Letta Code offers no safe copy: a forked conversation shares the agent's memory, "
            "which reflection can write even when the fork has no tools"
        )


class LettaReader:
    def __init__(self, source: LettaSource) -> None:
        self._wanted = source.agent
        self._backend = source.backend()
        self._memory: MemoryRepository | None = None
        self._holds: tuple[Hold, ...] = ()

    def stamp(self) -> Hashable:
        with suppress(SourceError):
            if self._memory:
                git = self._memory.folder / ".git"
                paths = [git / "HEAD", git / "logs" / "HEAD", git / "packed-refs"]
                paths += [*git.glob("refs/heads/*"), *work_tree(self._memory.folder)]
                for folder in self._backend.folders():
                    paths += [folder / TRANSCRIPT, folder / RECORD]
                return stamp_of([*paths, self._backend.root / "agents"]), lapsed(self._holds)
        return None

    def folders(self) -> Sequence[Path]:
        with suppress(SourceError):
            agent_id = self._backend.agent_id(self._wanted)
            memory = self._backend.memory(agent_id)
            latest = newest(self._backend.conversations(agent_id).transcripts)[:2]
            folders = [memory, memory / ".git" / "logs", *(path.parent for *_, path in latest)]
            return [folder for folder in folders if folder.is_dir()]
        return []

    def read(self, cursor: bytes | None) -> Reading:
        agent_id = self._backend.agent_id(self._wanted)
        if not self._memory or self._memory.folder != self._backend.memory(agent_id):
            self._memory = MemoryRepository(self._backend.memory(agent_id))
        transcripts, problems, is_blind = self._backend.conversations(agent_id)
        reading, working, _ = follow(transcripts, cursor, LettaRecords(agent_id), "Letta Code")
        waiting = [
            Hold(HoldCause.APPROVAL, OPEN_CALL, session=n.session) for n in working if n.calls
        ]
        replying = busy((notes for notes in working if not notes.calls), _LONGEST_REPLY)
        reading.holds = self._holds = (*waiting, *replying)
        if is_blind:
            reading.blind += tuple(problems[:3])
        elif problems:
            text = f"{len(problems)} older conversations are not read; {problems[0]}"
            reading.cautions += (Caution("unread_conversations", text),)
        try:
            reading.beliefs = {SHARED: self._memory.committed()}
        except SourceError as error:
            reading.blind += (str(error),)
            return reading
        if edited := self._memory.uncommitted():
            names = ", ".join(edited[:5]) + (" and others" if edited[5:] else "")
            text = (
                f"Edited but not committed: {names}. Letta loads only committed memory; ask the "
                f"agent to commit, or see `git -C {self._memory.folder} status`."
            )
            reading.cautions += (Caution("uncommitted", text),)
        return reading

    def past(self, owner: str, file: BeliefFile) -> Iterator[BeliefFile]:
        return git_versions(Path(file.path), file.name)

    def instead_of_writing(self) -> str:
        return (
            "Letta loads only committed memory, so a rewritten file would not reach the agent. "
            "Use `git revert` in its memory folder, or ask the agent to make the change."
        )
