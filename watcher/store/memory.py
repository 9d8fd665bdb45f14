"""A store that writes nothing, for `check`, replay and the demo."""

from collections.abc import Collection

from watcher.store.rows import AgentRow, Commit, ConflictError, SubjectRow


class MemoryStore:
    """Keeps state but no history. A driver that wants history listens to its runner."""

    def __init__(self) -> None:
        self._agents: dict[str, AgentRow] = {}
        self._subjects: dict[str, dict[str, SubjectRow]] = {}

    def adopt(self, agent: str, row: AgentRow, subjects: Collection[SubjectRow]) -> None:
        self._agents[agent] = row
        self._subjects[agent] = {subject.owner: subject for subject in subjects}

    def agent(self, agent: str) -> AgentRow:
        return self._agents.get(agent, AgentRow())

    def subjects(
        self, agent: str, owners: Collection[str] | None, due_by: float
    ) -> dict[str, bytes]:
        rows = self._subjects.get(agent, {}).values()
        wanted = {
            row.owner: row.state
            for row in rows
            if owners is None
            or row.owner in owners
            or (row.due_at is not None and row.due_at <= due_by)
        }
        rest = (row for row in rows if row.owner not in wanted)
        if worst := max(rest, key=lambda row: row.rank, default=None):
            wanted[worst.owner] = worst.state
        return wanted

    def digests(self, agent: str) -> dict[str, str]:
        return {
            row.owner: row.digest for row in self._subjects.get(agent, {}).values() if row.digest
        }

    def start_anew(self, agent: str, now: float) -> None:
        self.adopt(agent, AgentRow(), ())

    def commit(self, agent: str, commit: Commit) -> float | None:
        if self.agent(agent).revision != commit.revision:
            raise ConflictError
        subjects = self._subjects.setdefault(agent, {})
        subjects |= {row.owner: row for row in commit.subjects}
        due_at = min((r.due_at for r in subjects.values() if r.due_at is not None), default=None)
        self._agents[agent] = AgentRow(commit.revision + 1, commit.state, commit.cursor, due_at)
        return due_at
