"""Describes an agent's worst subject from its stored outline, where it has one."""

from contextlib import suppress
from weakref import WeakKeyDictionary

import msgspec

from triggers import evidence
from triggers.report.outline import Outline, outline
from triggers.report.status import Status, describe
from triggers.state.view import SubjectView
from watcher.engine.runner import Runner
from watcher.store import outlines
from watcher.store.database import Database
from watcher.store.rows import UNDECODABLE

_OUTLINE = msgspec.json.Decoder(Outline)
# Which quotable turns the entries hold, with a hash of both. It takes every entry to find out.
_known: WeakKeyDictionary[Runner, tuple[int, tuple[int, ...]]] = WeakKeyDictionary()


def status_of(runner: Runner, database: Database) -> Status | None:
    """None if it was never judged."""
    whole, found = None, None
    if stored := outlines.read(database, runner.id):
        with suppress(*UNDECODABLE):
            found = _OUTLINE.decode(stored)
    if found is None:
        whole = runner.view()
        if whole is None or (found := outline(whole)) is None:
            return describe(whole) if whole else None
    return describe(found.view(runner.policy, runner.clock(), _known_turns(runner, found, whole)))


def _known_turns(runner: Runner, found: Outline, whole: SubjectView | None) -> tuple[int, ...]:
    turns, beliefs = found.subject.evidence.candidates, found.beliefs
    if not (turns and beliefs):
        return ()
    key = hash((beliefs.digest, beliefs.entry_count, *(turn.text for turn in turns)))
    if (last := _known.get(runner)) is None or last[0] != key:
        whole = whole or runner.view(found.subject.owner)
        last = _known[runner] = key, evidence.known(turns, whole.entries if whole else ())
    return last[1]
