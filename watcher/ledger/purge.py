"""One `purge`: what it looks for, and the check that nothing is left."""

import os
import re
import time
from collections.abc import Iterator

from msgspec.json import decode

from triggers.domain.settings import DAY
from triggers.facts.state import FactStatus
from triggers.state.subject import Agent, Subject
from triggers.text.phrases import Phrases
from watcher.engine.runner import Runner
from watcher.errors import UserError
from watcher.ledger import edits, erasure
from watcher.ledger.scrubbing import Scrubber
from watcher.store.database import Database
from watcher.store.history import History
from watcher.store.retention import release_space

_SHORTEST = 3
_SHORTEST_TURN = 12  # a shorter one, such as "Yes, I do", is in many others
_CUT_OR_MASKED = re.compile(r"…|\[[^\]]*\]")
_PASSES = 3


class Purge:
    def __init__(self, runner: Runner, database: Database, text: str) -> None:
        self._runner, self._database, self._history = runner, database, History(database)
        self._text = Phrases(text)
        if len(self._text.plain[0].strip()) < _SHORTEST:
            raise UserError(f"give at least {_SHORTEST} characters of the text to purge")
        self._with_turns = Phrases(text, *self._supporting_turns())
        self.plan = edits.plan_purge(runner, self._text)
        self._names = set(self._identifiers())
        scrubber = Scrubber(self._text, self._with_turns, self._names)
        self.erasure = erasure.Erasure(database, runner.id, scrubber)

    def carry_out(self) -> int:
        """Returns how many stored records held the text."""
        edits.carry_out(self._runner, self.plan)
        self.keep_out()
        records = self.erasure.carry_out()
        for _ in range(_PASSES):  # a step may have stored it again meanwhile
            if not self.erasure.carry_out():
                break
        return records

    def keep_out(self) -> None:
        # A logger's clock or zone may be ahead of ours.
        records = self._with_turns.records(time.time() + DAY, os.urandom(16))
        erasure.keep_out(self._database, self._runner.id, records)

    def remains(self) -> list[str]:
        """Where the text still is."""
        places = list(edits.places_of(self._text, edits.present_files(self._runner, self._history)))
        if names := sorted(filter(self._text.found_in, self._names))[:3]:
            places.append(f"the name of a file, an owner or a conversation ({', '.join(names)})")
        if not places and self.erasure.count():
            places.append("the store, to which the agent keeps adding it")
        if not release_space(self._database):
            places.append(f"the log of {self._database.name}, which another program is reading")
        if path := self._database.path:
            for copy in sorted(path.parent.glob(f"{path.name}.*")):
                places.append(f"possibly {copy}, a copy of the store that cannot be searched")
        return places

    def _supporting_turns(self) -> list[str]:
        """Of each turn that such an entry rested on, the longest part that is quoted as it was."""
        holds = self._text.found_in
        lines = self._history.ledger(self._runner.id)
        quotes = {line.quote.text for line in lines if line.quote and holds(line.text)}
        for state in self._runner.store.subjects(self._runner.id, None, 0).values():
            # Left behind, such a fact would count as lost, and we would ask to have it saved again.
            quotes |= {
                fact.text
                for fact in decode(state, type=Subject).facts.kept
                if holds(fact.entry) and fact.status is not FactStatus.OUTDATED
            }
        parts = (max(_CUT_OR_MASKED.split(quote), key=len) for quote in quotes)
        return sorted(part for part in parts if len(part) >= _SHORTEST_TURN and not holds(part))

    def _identifiers(self) -> Iterator[str]:
        """Without one of these, a record would be lost, or taken for someone else's."""
        runner, history = self._runner, self._history
        agent = decode(runner.store.agent(runner.id).state, type=Agent)
        yield from (runner.id, agent.adapter, *agent.sessions, *agent.groups)
        yield from history.owners(runner.id)
        for message in history.nudges(runner.id):
            yield from (message.id, message.owner, message.session, *message.reasons)
        for file in edits.present_files(runner, history):
            yield from (file.name, file.path)
