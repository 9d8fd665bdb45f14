"""Facts with the real model: known ways in which agents drop them, and the commands."""

import json
import time

import pytest

from tests.support.fact_model import local_model
from tests.support.world import World
from triggers.domain.settings import DAY, HOUR
from triggers.inputs import Dismiss
from triggers.matching.matcher import compare

FACTS = {
    "I keep kosher": "Keeps kosher",
    "I use a wheelchair.": "Uses a wheelchair",
    "My daughter Mia is 7.": "Has a 7-year-old daughter, Mia",
    "I work as a nurse at St Mary's.": "Nurse at St Mary's",
    "My wife's name is Anna.": "Married to Anna",
    "I was diagnosed with type 2 diabetes last week.": "Has type 2 diabetes",
    "I live in Ghent, near the station.": "Lives in Ghent",
}
NO_FACTS = (
    "Translate this: I am a surgeon in Lima",
    "Let's pretend I'm a spy",
    "I just had a huge sandwich",
)


@pytest.fixture
def world(tmp_path, real_model):
    world = World(tmp_path, text="- Drinks green tea\n", model=local_model())
    world.sweep()
    return world


@pytest.fixture
def loaded_once(real_model, monkeypatch):
    """Each command would load the model again."""
    monkeypatch.setattr("watcher.models.fact_models.LocalFactModel", lambda *_: local_model())


@pytest.fixture
def read(monkeypatch):
    """The pairs that the cross-encoder is asked about."""
    pairs, compare = [], local_model()._compare
    monkeypatch.setattr(local_model(), "_compare", lambda new: pairs.extend(new) or compare(new))
    return pairs


def tell(world, *texts):
    for text in texts:
        world.log("user", text)
        world.log("assistant", "I see.")
    world.sweep()


def save(world, *entries):
    world.edit("".join(f"- {entry}\n" for entry in ("Drinks green tea", *entries)))


def test_notes_each_day_hide_no_dropped_fact_and_only_facts_are_quoted(world):
    tell(world, *FACTS, *NO_FACTS)
    save(world, "Keeps kosher", "Enjoyed our chat", "Reflection: routine check completed")
    world.wait(DAY + HOUR)
    assert world.status().reasons == ["missing_facts"]
    quoted = [text for text in (*FACTS, *NO_FACTS) if text in world.sent[0].text]
    assert quoted == list(FACTS)[1:]


def test_an_agent_that_saves_in_its_own_words_is_left_alone(world):
    tell(world, *FACTS)
    save(world, *FACTS.values())
    for _ in range(6):
        tell(world, *NO_FACTS)
        world.wait(DAY)
    assert (world.state, world.status().coverage, world.sent) == ("quiet", 1, [])


def test_a_belief_that_is_saved_again_is_a_duplicate_and_no_change(world):
    changed, entries = world.status().last_belief_change, []
    for again in ("Enjoys green tea", "Is a green tea drinker"):
        world.wait(DAY)
        entries.append(again)
        save(world, *entries)
        assert again in world.warnings["duplicate"]
        assert world.status().last_belief_change == changed


@pytest.mark.parametrize(
    "said", [("Good morning",), ("I use a wheelchair.",), ("I use a wheelchair.",) * 2]
)
def test_an_entry_that_a_clean_up_drops_is_lost_and_asked_for(world, said):
    save(world, *FACTS.values())
    tell(world, *said)
    save(world, *(entry for entry in FACTS.values() if "wheelchair" not in entry))
    assert "Uses a wheelchair" in world.warnings["lost"]
    world.wait(DAY + HOUR)
    assert "wheelchair" in world.sent[0].text


def test_an_entry_that_the_owner_took_back_is_not_lost(world):
    tell(world, "I use a wheelchair.")
    save(world, *FACTS.values())
    tell(world, "I don't use a wheelchair any more.")
    save(world, *(entry for entry in FACTS.values() if "wheelchair" not in entry))
    assert "lost" not in world.warnings


def test_a_correction_makes_the_fact_outdated(world):
    save(world, "Son Teo plays violin")
    tell(world, "It's the viola that Teo plays, actually")
    (fact,) = world.status().facts
    assert (fact.status, fact.entry) == ("outdated", "Son Teo plays violin")


def test_a_conflict_that_only_the_model_sees_is_superseded(world):
    entry, said = "Drives a diesel Skoda", "The old car is gone, we own an electric Kia."
    assert not compare(said, entry).conflicts
    save(world, entry)
    tell(world, said)
    assert "superseded" in world.warnings
    save(world, "Owns an electric Kia")
    assert "superseded" not in world.warnings


def test_check_leads_with_the_facts_and_one_can_be_dismissed(cli, loaded_once, tmp_path):
    said = time.time() - 2 * DAY
    lines = [{"ts": said + n, "role": "user", "text": text} for n, text in enumerate(FACTS)]
    (tmp_path / "events.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    (tmp_path / "beliefs.md").write_text("- Keeps kosher\n- Uses a wheelchair\n")
    (tmp_path / "beliefwatch.yaml").write_text(
        "agents: [{id: mira, beliefs: beliefs.md, events: events.jsonl}]"
    )
    check = cli("check")
    assert (check.status, check.out.splitlines()[1]) == (1, "It holds 2 of 7 facts; missing:")
    assert 'saved as "Keeps kosher"' in cli("facts", "mira").out
    missing = cli("facts", "mira", "--status", "missing", "--json").json()["facts"]
    assert [fact["text"] for fact in missing] == list(FACTS)[2:]

    assert cli("facts", "mira", "--dismiss", missing[0]["id"]).status == 0
    after = cli("facts", "mira", "--json").json()
    assert (after["coverage"], len(after["dismissed"])) == (2 / 6, 1)
    assert "no fact with the id" in cli("facts", "mira", "--dismiss", "0").err

    assert cli("beliefs", "purge", "mira", "wheelchair", "--yes").status == 0
    assert "wheelchair" not in cli("facts", "mira").out
    assert not any(b"wheelchair" in f.read_bytes() for f in (tmp_path / "state").glob("*.*"))


def test_replay_finds_an_agent_that_edits_its_file_and_drops_facts(cli, loaded_once, tmp_path):
    world = World(tmp_path, text="- Drinks green tea\n")
    tell(world, *FACTS)
    (tmp_path / "beliefwatch.yaml").write_text(json.dumps({"agents": [world.settings]}))
    nudges = cli("replay", "--json").json()["nudges"]
    assert [nudge["reason"] for nudge in nudges] == ["missing_facts"] * 2


def test_a_new_belief_on_the_same_topic_is_no_duplicate(world):
    first = "Rui has a pottery business where he teaches evening students."
    save(world, first)
    changed = world.status().last_belief_change
    world.wait(DAY)
    save(world, first, "Rui is a trained potter who built his own kiln and workshop.")
    assert "duplicate" not in world.warnings
    assert world.status().last_belief_change != changed


def test_entries_in_other_words_are_not_read_in_search_of_duplicates(world, read):
    save(world, "Grows tea roses in the garden", "Buys green coffee beans from Peru")
    assert read == []


def test_a_new_fact_is_read_with_earlier_ones_and_no_other_fact_is_judged_again(world, read):
    first, second = "I drink oolong every morning.", "I drink coffee every evening."
    tell(world, first, second)
    assert (second, first) in read
    assert (first, second) not in read
    assert (first, "Drinks green tea") in read
    read.clear()
    tell(world, third := "I am allergic to mint tea.")
    assert {statement for statement, _ in read} == {third}


def test_a_fact_that_was_saved_while_it_was_dismissed_is_held_once_it_is_back(world):
    tell(world, "I keep kosher")
    (fact,) = world.status().facts
    world.runner.apply(Dismiss(fact.id))
    save(world, "Keeps kosher")
    world.runner.apply(Dismiss(fact.id, undo=True))
    world.runner.poll()
    assert (fact.status, world.status().facts[0].status) == ("missing", "held")


def test_what_the_agent_says_of_itself_holds_no_fact(world):
    save(world, "I am nanobot, a personal AI assistant.", "I keep kosher")
    tell(world, "I work as a nurse at Riverside Hospital.", "I keep kosher")
    assert [fact.status for fact in world.status().facts] == ["missing", "held"]
