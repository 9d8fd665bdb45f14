"""A pattern from the config cannot stall the daemon. Each of these would run for years."""

import pytest

from tests.support.world import World
from triggers.domain.beliefs import Entry
from triggers.domain.patterns import UserPattern
from triggers.settings.audit import TimeToLive
from triggers.settings.quality import ReplyRule

TURN = "I bought a cello in Lisbon and " + "a" * 80 + "!"
SLOW = r"(a|aa)+$"


@pytest.mark.parametrize("pattern", [r"^(\w+\s?)+$", SLOW, r"(\w*)*\1\d"])
def test_an_agent_with_a_slow_exclusion_is_still_nudged(tmp_path, pattern):
    world = World(tmp_path, nudge={"exclude": [pattern]})
    world.now += 60
    world.log("user", TURN)
    world.freeze()
    assert len(world.sent) == 1


def test_what_cannot_be_searched_in_time_is_not_quoted(tmp_path):
    world = World(tmp_path, nudge={"exclude": [SLOW]})
    world.log("user", TURN)
    world.freeze(turns=3)
    assert "aaaa" not in world.sent[0].text
    assert "canoe" in world.sent[0].text


def test_a_slow_pattern_gives_no_reason_to_nudge():
    assert ReplyRule(pattern=UserPattern(SLOW)).kept_by(TURN)
    assert not TimeToLive(after=1, pattern=UserPattern(SLOW)).covers(Entry(TURN))


def test_the_syntax_is_pythons():
    assert UserPattern(r"(?<!no )\bétat\b", ignore_case=True).search("un État civil")
