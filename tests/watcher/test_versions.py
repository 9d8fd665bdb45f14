"""Stored versions: what they cost, how they are numbered, and that the newest is the file."""

import json
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.processes import write_config
from tests.support.stale import AgentFiles
from tests.support.world import BELIEFS, World, large_beliefs
from watcher.config.model import DaemonSettings
from watcher.store import packing
from watcher.store.database import Database
from watcher.store.history import History
from watcher.store.retention import prune, release_space
from watcher.store.sql import SqlStore

RETIRED = BELIEFS.replace("- Vegetarian\n", "") + "\n## No longer true\n\n- Vegetarian\n"


@pytest.fixture
def database(tmp_path):
    with closing(Database.open(DaemonSettings(state_dir=tmp_path / "state"))) as opened:
        yield opened


def texts(database):
    history = History(database)
    return [history.files(version)[0].text for version in history.versions("mira")]


@pytest.mark.parametrize(
    ("name", "spelled"),
    [("b.md", str), ("b.json", lambda text: json.dumps({"notes": text.split("\n")}))],
)
def test_a_change_of_one_line_costs_little_and_every_version_reads_back(
    tmp_path, database, name, spelled
):
    written = [spelled(large_beliefs(changes)) for changes in range(41)]
    world = World(tmp_path, SqlStore(database), written[0], name)
    world.sweep()
    release_space(database)
    before = database.path.stat().st_size
    for text in written[1:]:
        world.now += 60
        world.write(text)
        world.now += 10
        world.sweep()
    release_space(database)
    assert (database.path.stat().st_size - before) / 40 < 3500
    assert texts(database) == written
    history = History(database)
    [newest] = history.files(history.versions("mira")[-1])
    assert newest.entries == world.runner.view().beliefs.entries
    prune(database, history.versions("mira")[20].at + 1)
    assert texts(database) == written[20:]


@given(st.lists(st.sampled_from([b"a" * 20, b"\\n", b"}", b", ", b"b" * 500, b"c"])), st.data())
def test_any_difference_gives_the_version_back(pieces, data):
    flat, following = b"".join(pieces), b"".join(data.draw(st.permutations(pieces))[1:])
    assert packing.unpack(packing.pack(flat, following), following) == flat


def test_the_newest_version_is_the_file_and_restamps_do_not_pile_up(tmp_path, database):
    world = World(tmp_path, SqlStore(database))
    world.sweep()
    stamped = [f"{RETIRED}\nLast updated: 2026-04-0{day}\n" for day in range(1, 6)]
    for text in (RETIRED, *stamped[:3]):
        world.edit(text)
        assert texts(database)[-1] == text
    world.freeze()  # the version that a nudge was sent on stays
    for text in stamped[3:]:
        world.edit(text)
    assert texts(database) == [BELIEFS, RETIRED, stamped[2], stamped[4]]
    versions = History(database).versions("mira")
    assert [(v.id, v.kind) for v in versions] == list(
        enumerate(["first", "moved", "snapshot", "snapshot"], 1)
    )
    assert world.state == "stale"


def test_show_gives_the_file_as_it_stands_and_agents_do_not_share_numbers(tmp_path, cli):
    agents = [AgentFiles(tmp_path, name, turns=0) for name in ("mira", "otto")]
    write_config(tmp_path, [agent.block() for agent in agents])
    for number, text in enumerate((BELIEFS, RETIRED), 1):
        for agent in agents:
            agent.beliefs.write_text(text)
            shown = cli("beliefs", "show", agent.name, "--json").json()
            assert (shown["version"], shown["files"][0]["text"]) == (number, text)
    agents[0].learn("Plays the cello")
    assert "cello" in cli("beliefs", "show", "mira").out


def test_a_number_that_two_owners_have_needs_the_owner(tmp_path, cli):
    agent = AgentFiles(tmp_path, turns=0)
    for owner in ("ana", "ben"):
        (agent.folder / f"{owner}.txt").write_text(f"Is called {owner}\n")
        agent.log("user", "Hello", owner=owner, session=owner)
    write_config(tmp_path, [agent.block(beliefs=agent.folder / "{owner}.txt")])
    assert "--owner" in cli("beliefs", "show", "mira", "--version", "1").err
    assert "called ben" in cli("beliefs", "show", "mira", "--version", "1", "--owner", "ben").out
