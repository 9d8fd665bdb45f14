"""After `purge` the text is nowhere, or the command says where it is and fails."""

import os
import sqlite3
import time
from contextlib import closing

import msgspec
import pytest

from adapters.formats.beliefs import cutting
from adapters.formats.beliefs.documents import parse_entries
from tests.support.processes import write_config
from tests.support.stale import AgentFiles, contents
from tests.support.world import BELIEFS, World, large_beliefs
from tests.watcher.test_ledger import stored_bytes
from triggers.domain.beliefs import SHARED, BeliefFile
from triggers.domain.events import Quote
from triggers.domain.readings import Reading
from triggers.domain.settings import DAY
from triggers.facts.state import Fact, FactStatus
from triggers.text.phrases import Phrases, is_purged
from watcher.config import config_from
from watcher.config.model import DaemonSettings
from watcher.engine.runner import Runner
from watcher.ledger.purge import Purge
from watcher.ledger.scrubbing import Scrubber
from watcher.store.database import Database
from watcher.store.history import History
from watcher.store.sql import SqlStore
from watcher.store.tables import SUBJECT

NAME = "Dr Quillfeather"
SPELLINGS = [
    "Dr **Quillfeather**",
    "_Dr_ `QUILLFEATHER`",
    "Dr. Quillfeather",
    "[Dr](https://example.org/a) Quillfeather",
    "[her](https://example.org/dr-quillfeather)",
    "Dr&nbsp;<b>Quillfeather</b>",
    "Dr\n  Quillfeather",
    "Dr\u00a0Quill\u00adfeather",
]


@pytest.fixture
def mira(tmp_path):
    agent = AgentFiles(tmp_path, turns=0)
    write_config(tmp_path, [agent.block(channel={"type": "command", "command": "true"})])
    return agent


def purge(cli, text=NAME):
    return cli("beliefs", "purge", "mira", text, "--yes")


def test_formatted_text_goes_from_the_file_and_the_store(mira, cli, tmp_path):
    mira.beliefs.write_text(BELIEFS + "".join(f"- Sees {each} weekly\n" for each in SPELLINGS))
    os.utime(mira.beliefs, (time.time() - 21 * DAY,) * 2)
    mira.log("user", "My doctor is Dr *Quillfeather* now.", ago=3600)
    assert "Quillfeather" in cli("nudge", "mira", "--wait", "0", "--json").json()["text"]
    assert purge(cli).status == 0
    assert (mira.beliefs.read_text(), b"feather" in stored_bytes(tmp_path)) == (BELIEFS, False)
    assert (
        cli("beliefs", "show", "mira", "--version", "1", "--json").json()["files"][0]["text"]
        == BELIEFS
    )


def test_a_heading_fails_the_purge_until_it_is_removed_and_then_is_nowhere(mira, cli, tmp_path):
    mira.beliefs.write_text(f"{BELIEFS}\n## {NAME}\n\n- Appointments on Tuesdays\n")
    ran = purge(cli)
    assert (ran.status, "beliefs.md, line 10" in ran.err, "Done" in ran.out) == (2, True, False)
    mira.beliefs.write_text(f"{BELIEFS}- Appointments on Tuesdays\n")
    assert (purge(cli).status, b"feather" in stored_bytes(tmp_path)) == (0, False)
    assert "Tuesdays" in cli("beliefs", "show", "mira", "--version", "1").out


def test_a_broken_file_or_a_files_name_that_holds_it_fails_the_purge(mira, cli, tmp_path):
    write_config(tmp_path, [mira.block(beliefs=mira.folder / "*.json")])
    named, other = mira.folder / "dr_quillfeather.json", mira.folder / "b.json"
    named.write_text('{"day": "Tuesday"}')
    other.write_text('{"city": "Porto"}')
    assert "dr_quillfeather.json" in purge(cli).err
    named.rename(mira.folder / "doctor.json")
    assert (purge(cli).status, b"feather" in stored_bytes(tmp_path)) == (0, False)
    other.write_text(f'{{"city": "Porto", "doctor": "{NAME}')
    assert "b.json, line 1" in purge(cli).err


def test_a_reader_that_keeps_the_old_pages_fails_the_purge(mira, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("watcher.store.retention._CHECKPOINTS", 1)
    mira.learn(f"Sees {NAME}")
    cli("beliefs", "log", "mira")
    with closing(sqlite3.connect(tmp_path / "state" / "beliefwatch.db")) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM agent").fetchall()
        assert "another program is reading" in purge(cli).err
        reader.rollback()
        assert (purge(cli).status, b"feather" in stored_bytes(tmp_path)) == (0, False)


def test_a_turn_that_is_read_again_is_counted_and_not_stored(mira, cli, tmp_path):
    mira.log("user", f"My doctor is {NAME}, and I see her every week.", ago=3600)
    mira.log("user", "I bought a cello in Braga today.", ago=3500)
    assert (purge(cli).status, cli("forget", "mira", "--yes").status) == (0, 0)
    text = cli("nudge", "mira", "--wait", "0", "--json").json()["text"]
    assert ("cello" in text, b"feather" in stored_bytes(tmp_path)) == (True, False)
    assert cli("check", "--json").json()["agents"][0]["owner_turns"] == 2


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_record_knows_the_text_until_it_is_news_again(spelling):
    records, turn = Phrases(NAME).records(DAY, b"salt"), f"Did I say {spelling} is ill?"
    assert [is_purged(turn, at, records) for at in (0, 2 * DAY)] == [True, False]
    assert not is_purged("Dr Quill is ill", 0, records)


def test_state_that_the_scrubber_has_never_heard_of_is_scrubbed():
    class Claim(msgspec.Struct):
        said: Quote
        entry: str = ""

    class Novel(msgspec.Struct):
        owner: str
        title: str
        facts: dict[str, list[Claim]]
        last: Claim | None = None

    bad, good = Quote(0, f"I see {NAME}"), Quote(0, "I swim")
    state = Novel(
        NAME, bad.text, {"a": [Claim(bad), Claim(good, bad.text)], bad.text: []}, Claim(bad)
    )
    scrubber = Scrubber(Phrases(NAME), Phrases(NAME), names={NAME})
    assert scrubber.state(state) == Novel(NAME, "", {"a": [Claim(good)]})


def test_versions_are_parsed_once_and_under_no_lock_while_steps_go_on(tmp_path, monkeypatch):
    secret = "".join(f"- Told {NAME} of worry {number}\n" for number in range(13))
    texts = [large_beliefs(changes)[:1500] + f"\n- Day {changes}\n" for changes in range(40)]
    with closing(Database.open(DaemonSettings(state_dir=tmp_path / "state"))) as database:
        world = World(tmp_path, SqlStore(database), texts[0] + secret)
        world.sweep()
        for text in texts[1:]:
            world.edit(text + secret)
        job, parse, parsed = Purge(world.runner, database, NAME), cutting.parse_entries, []

        def parse_beside_a_step(text, name):
            parsed.append(text)
            with closing(sqlite3.connect(database.path, timeout=0)) as other:
                other.execute("BEGIN IMMEDIATE")  # raises if the purge is writing
            if len(parsed) == 34:  # in the newest run, which this then changes
                world.edit(texts[0])
            return parse(text, name)

        monkeypatch.setattr(cutting, "parse_entries", parse_beside_a_step)
        job.carry_out()
        history = History(database)
        left = [history.files(version)[0].text for version in history.versions("mira")]
        assert (left, job.remains()) == ([*texts, texts[-1], texts[0]], [])
        assert len(parsed) == 40 + 8
    assert not any(b"feather" in data for data in contents(tmp_path / "state").values())


def test_pushed_beliefs_are_not_lost_with_a_word_of_their_name(tmp_path):
    text, settings = "- Has firm beliefs\n- Swims\n", {"agents": [{"id": "p", "adapter": "push"}]}
    file = BeliefFile("beliefs.md", parse_entries(text, "beliefs.md"), 0, text)
    with closing(Database.open(DaemonSettings(state_dir=tmp_path))) as database:
        runner = Runner(config_from(settings, "", tmp_path).agents["p"], SqlStore(database))
        runner.push(Reading(b"", beliefs={SHARED: (file,)}))
        Purge(runner, database, "beliefs").carry_out()
        history = History(database)
        assert history.files(history.versions("p")[-1])[0].text == "- Swims\n"
        assert [entry.text for entry in runner.view().entries] == ["Swims"]


def test_a_fact_that_a_purged_entry_held_goes_with_it_and_its_correction_stays(tmp_path):
    with closing(Database.open(DaemonSettings(state_dir=tmp_path / "state"))) as database:
        world = World(tmp_path, SqlStore(database), f"{BELIEFS}- Sees {NAME}\n")
        world.chat(1)
        subject = world.runner.view().subject
        held = {"I am in therapy now": f"Sees {NAME}", "I never eat meat": "Vegetarian"}
        subject.facts.kept = [
            Fact(said, world.now, said, status=FactStatus.HELD, entry=entry)
            for said, entry in held.items()
        ]
        correction = Fact("c", world.now, "I have changed doctors", entry=f"Sees {NAME}")
        correction.status = FactStatus.OUTDATED
        subject.facts.kept.append(correction)
        with database.write() as connection:
            connection.execute(SUBJECT.update().values(state=msgspec.json.encode(subject)))
        Purge(world.runner, database, NAME).carry_out()
        kept = {fact.text: fact.entry for fact in world.runner.view().subject.facts.kept}
        assert kept == {"I never eat meat": "Vegetarian", "I have changed doctors": ""}
