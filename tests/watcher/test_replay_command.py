"""`beliefwatch replay` on real files, a real git repository and a real store."""

import json
import os
import subprocess
from contextlib import closing

import pytest
import yaml

from tests.support.needs import program
from triggers.clock import iso
from triggers.domain.beliefs import BeliefFile, Entry
from triggers.domain.events import Event, Kind
from triggers.domain.readings import Reading
from triggers.domain.settings import DAY, HOUR
from watcher.cli import main
from watcher.config import load_config
from watcher.engine.runner import Runner
from watcher.store.database import Database
from watcher.store.sql import SqlStore

START = 1_767_225_600.0  # 2026-01-01


class Home:
    def __init__(self, folder, capfd):
        self.folder, self._capfd = folder, capfd
        self.config = self.configure("beliefwatch.yaml")
        (folder / "events.jsonl").touch()

    def configure(self, name, **settings):
        agent = {"id": "mira", "timezone": "UTC", **settings}
        if "adapter" not in settings:
            agent |= {"beliefs": "beliefs.md", "events": "events.jsonl"}
        (self.folder / name).write_text(yaml.safe_dump({"agents": [agent]}))
        return self.folder / name

    def talk(self, days, text="Hello"):
        with (self.folder / "events.jsonl").open("a") as log:
            for at in (START + day * DAY + 9 * HOUR + 60 * n for day in days for n in range(12)):
                log.write(json.dumps({"ts": iso(at), "role": "user", "text": text}) + "\n")

    def believe(self, day, text):
        (self.folder / "beliefs.md").write_text(text)
        os.utime(self.folder / "beliefs.md", (START + day * DAY,) * 2)

    def commit(self, day, text):
        self.believe(day, text)
        when = iso(START + day * DAY)
        env = {"HOME": str(self.folder), "GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
        git = [program("git"), "-c", "user.name=t", "-c", "user.email=t@example.org"]
        for words in (["init", "-q"], ["add", "beliefs.md"], ["commit", "-qm", "Save"]):
            subprocess.run([*git, *words], cwd=self.folder, env=env, check=True)

    def say(self, *words, status=0):
        assert main(["replay", "--config", str(self.config), *map(str, words)]) == status
        out, err = self._capfd.readouterr()
        return " ".join((out + err).split()) if "--json" not in words else json.loads(out)

    def days(self, *words):
        return [nudge["at"][5:10] for nudge in self.say("--json", *words)["nudges"]]

    def everything(self):
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.fixture
def home(tmp_path, capfd):
    return Home(tmp_path, capfd)


def test_git_shows_a_freeze_behind_restamps_and_nothing_is_sent_run_or_written(home):
    home.config = home.configure(
        "beliefwatch.yaml",
        channel={"type": "file", "path": "inbox.jsonl"},
        truth={"command": ["touch", "ran"]},
    )
    for day in (0, 2, 4):
        home.commit(day, f"Last updated: {iso(START + day * DAY)}\n\n- Lives in Porto\n")
    home.commit(5, "- Lives in Lisbon\n")
    home.talk(range(5))
    before = home.everything()
    found = home.say("--json")
    assert [(n["agent"], n["at"], n["reason"]) for n in found["nudges"]] == [
        ("mira", "2026-01-04T00:00:00Z", "idle"),
        ("mira", "2026-01-05T00:00:00Z", "idle"),
    ]
    assert found["agents"][0]["belief_history"] == ["git"]
    assert "cannot know how the agent would have answered" in home.say()
    assert home.days("--since", "2026-01-04T12:00Z") == ["01-05"]
    assert home.days("--until", "2026-01-04T12:00Z") == ["01-04"]
    assert home.everything() == before


def test_with_only_an_mtime_it_says_so_and_starts_there(home):
    home.believe(20, "- Lives in Porto\n")
    home.talk(range(23))
    assert home.days() == ["01-24"]
    said = home.say()
    assert "only history of the beliefs is their file time" in said
    assert "No freeze is assumed for the 240 owner turns before it" in said
    assert "only observed" in said


def test_the_store_gives_the_history_and_stays_as_it_was(home):
    config, now = load_config(home.config), START
    with closing(Database.open(config.daemon)) as database:
        runner = Runner(config.agents["mira"], SqlStore(database), lambda: now)
        for day in (0, 5):
            home.believe(day, f"- Lives at number {day}\n")
            now = START + day * DAY + HOUR
            runner.poll()
        home.talk(range(3))
        assert home.days() == ["01-04"]  # beside an open store
    home.believe(30, "- Lives at number 30\n")
    home.talk(range(30, 33))
    before = home.everything()
    assert home.days() == ["01-04", "02-03"]
    assert home.everything() == before


def test_pushed_turns_are_replayed_from_their_hourly_counts(home):
    config = load_config(home.configure("beliefwatch.yaml", adapter="push"))
    turns = [Event(START + DAY + minute * 60, Kind.OWNER, "Hi") for minute in range(12)]
    beliefs = {"": (BeliefFile("beliefs.md", (Entry("Lives in Porto"),), START),)}
    with closing(Database.open(config.daemon)) as database:
        runner = Runner(config.agents["mira"], SqlStore(database), lambda: START + 2 * DAY)
        runner.push(Reading(b"", turns, beliefs))
    assert home.days() == ["01-04"]
    assert "hourly counts" in home.say()


def test_a_broken_store_is_named_and_done_without(home):
    home.believe(0, "- Lives in Porto\n")
    home.talk(range(3))
    (home.folder / "state").mkdir()
    (home.folder / "state/beliefwatch.db").write_text("not a database, and long enough to tell" * 9)
    assert home.days() == ["01-04"]
    assert "without the daemon's history" in home.say()


def test_two_configs_stand_side_by_side(home):
    home.believe(0, "- Lives in Porto\n")
    home.talk(range(3))
    other = home.configure("slow.yaml", idle={"after": "9d"})
    found = home.say("--json", "--compare", other)
    assert [side["nudges"][0]["at"][5:10] for side in (found, found["compared"])] == [
        "01-04",
        "01-10",
    ]
    assert "2026-01-04 00:00 idle - 2026-01-10 - 00:00 idle" in home.say("--compare", other)


def test_findings_that_may_nudge_are_replayed_from_the_text(home):
    home.config = home.configure("beliefwatch.yaml", audit={"nudge": ["superseded"]})
    home.believe(0, "- Lives in Porto\n")
    home.talk([1], "I moved to Lisbon last week, I live in Lisbon now.")
    assert home.say("--json")["nudges"][0]["reason"] == "superseded"


def test_the_suggested_snippet_is_a_config_that_spares_the_rhythm(home):
    for day in range(0, 41, 5):
        home.commit(day, "".join(f"- Fact {n}\n" for n in range(0, day + 1, 5)))
    home.talk(range(40))
    assert home.days()
    snippet = home.say("--suggest", "--json")["agents"][0]["suggestion"]["yaml"]
    assert " ".join(snippet.split()) in home.say("--suggest")
    home.config = home.configure("beliefwatch.yaml", **yaml.safe_load(snippet)["agents"][0])
    assert home.days() == []


def test_bad_input_is_explained(home):
    assert "beliefs.md" in home.say(status=3)
    assert "too little history" in home.say("--suggest", status=3)
    assert "did you mean `mira`" in home.say("mura", status=2)
    assert "nowhere.yaml" in home.say("--compare", "nowhere.yaml", status=2)
    assert "--since must come before" in home.say(
        "--since", "2026-02-01", "--until", "2026-01-01", status=2
    )
