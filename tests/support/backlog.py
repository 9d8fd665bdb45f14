"""Pushed agents whose turns wait for a fact model that records whose turns it is given."""

import time
from dataclasses import replace

from adapters.formats.beliefs.documents import parse_entries
from tests.support.world import BELIEFS
from triggers.domain.beliefs import BeliefFile
from triggers.domain.events import Event, Kind
from triggers.domain.readings import Reading
from triggers.domain.settings import DAY
from triggers.facts.model import TurnFacts
from watcher.config import config_from
from watcher.demo.word_model import WordModel


class RecordingModel(WordModel):
    """`served` has the speaker of each batch. Each speaker's first turn is a fact."""

    def __init__(self):
        self.served, self.turns = [], []

    def find(self, turns):
        self.served.append(turns[0].split()[3])
        self.turns += turns
        return [TurnFacts(True, (turn,) if turn.endswith(" 0.") else ()) for turn in turns]


def configured(folder, names, model, url="", **daemon):
    """The agent `mira` has a channel, and twelve turns make it stale."""
    agents = [{"id": name, "adapter": "push"} for name in names]
    if url:
        agents.append({"id": "mira", "adapter": "push", "channel": {"type": "webhook", "url": url}})
    defaults = {"idle": {"max_turns": 12}, "nudge": {"settle": 0}}
    config = config_from({"agents": agents, "defaults": defaults, **daemon}, "test", folder)
    return replace(config, fact_model=model)


def tell(runner, turns, ago, owners=("",)):
    now, entries = time.time(), parse_entries(BELIEFS, "beliefs.md")
    file = BeliefFile("beliefs.md", entries, now - 21 * DAY, BELIEFS, dated_by="pushed")
    events = [
        Event(now - ago + n / 100, Kind.OWNER, f"My sister knows {who} since day {n}.", owner=owner)
        for owner in owners
        for who in [runner.id + owner]
        for n in range(turns)
    ]
    runner.push(Reading(b"", beliefs={"": (file,)}))
    runner.push(Reading(b"", events))
