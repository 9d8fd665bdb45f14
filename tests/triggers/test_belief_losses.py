"""Emptied files are damage, and missing ones are named. Neither moves the clock."""

import pytest

from tests.support.world import BELIEFS, START, World
from triggers.clock import iso
from triggers.domain.settings import DAY

SMALL = "# Beliefs\n\n- Lives in Porto\n- Vegetarian\n- Has a dog\n"
OTHER = "- Plays the cello\n- Speaks Danish\n"


@pytest.mark.parametrize(
    ("name", "before", "after", "outcome"),
    [
        ("b.md", SMALL, "", "damaged"),
        ("b.md", SMALL, "# Beliefs\n", "damaged"),
        ("b.md", SMALL, "# Memory\n\n## People\n\n-\n", "damaged"),
        ("b.md", SMALL, "Beliefs\n=======\n", "damaged"),
        ("b.md", SMALL, "<!-- Write what you learn here -->\n", "damaged"),
        ("b.md", SMALL, "# Beliefs\n\nLast updated: 2026-04-28\n", "damaged"),
        ("b.md", "- Vegetarian\n", " \n", "damaged"),
        ("b.json", '{"city": "Porto"}', "{}", "damaged"),
        ("b.yaml", "likes: [tea]\n", "likes: []\n", "damaged"),
        ("b.md", SMALL, "# Beliefs\n\n- Lives in Porto\n- Has a dog\n", "updated"),
        ("b.md", "- Vegetarian\n", "- Vegan\n", "updated"),
        ("b.md", "# Vegetarian\n# Has a dog\n", "# Vegan\n# Has a dog\n", "updated"),
    ],
)
def test_an_emptied_file_is_damage_at_any_size(tmp_path, name, before, after, outcome):
    world = World(tmp_path, text=before, name=name)
    world.freeze()
    world.answer()
    world.edit(after)
    assert (world.nudge.outcome, "damaged" in world.warnings) == (outcome, outcome == "damaged")
    world.edit(before)
    assert (world.status().last_belief_change == iso(START)) == (outcome == "damaged")


def two_files(tmp_path, text=OTHER):
    world = World(tmp_path, text=SMALL, name="m/a.md", beliefs="m/*.md", channel=None)
    world.write(text, "m/b.md")
    world.freeze()
    return world


def move(world, old, new):
    (world.folder / old).rename(world.folder / new)
    world.wait(30)


def test_one_emptied_file_of_several_is_damage_unless_its_entries_moved(tmp_path):
    world = two_files(tmp_path)
    world.edit("", "m/b.md")
    assert (world.state, "damaged" in world.warnings) == ("stale", True)
    world.edit(SMALL + OTHER)
    assert (world.state, "damaged" in world.warnings) == ("stale", False)


@pytest.mark.parametrize("text", [OTHER, OTHER + BELIEFS * 2, ""])
def test_a_file_that_goes_missing_is_named_and_no_change(tmp_path, text):
    world = two_files(tmp_path, text)
    move(world, "m/b.md", "away")
    world.restart()
    world.wait(3 * DAY)
    assert "b.md" in world.warnings["missing_file"]
    assert (world.state, "damaged" in world.warnings) == ("stale", False)
    move(world, "away", "m/b.md")
    assert (world.status().last_belief_change, world.warnings) == (iso(START), {})


def test_an_owners_only_file_goes_missing_and_comes_back(tmp_path):
    world = World(tmp_path, text=SMALL, name="u/ana.md", beliefs="u/{owner}.md", channel=None)
    world.write(OTHER, "u/ben.md")
    world.sweep()
    world.now += 21 * DAY
    world.chat(12, owner="ana")
    for old, new, named in (("u/ana.md", "away", ["missing_file"]), ("away", "u/ana.md", [])):
        move(world, old, new)
        status = world.status("ana")
        assert (status.state, status.last_belief_change) == ("stale", iso(START))
        assert [warning.kind for warning in status.warnings] == named


def test_a_renamed_file_is_not_missing(tmp_path):
    world = two_files(tmp_path)
    move(world, "m/b.md", "m/c.md")
    assert (world.state, world.warnings) == ("stale", {})


def test_a_file_is_given_up_once_the_agent_goes_on_without_it_and_may_still_return(tmp_path):
    world = two_files(tmp_path)
    move(world, "m/b.md", "away")
    world.edit(SMALL + "- Keeps bees\n")
    assert (world.state, list(world.warnings)) == ("fresh", ["missing_file"])
    world.wait(DAY)
    world.edit(SMALL + "- Keeps bees\n- Owns a loom\n")
    changed = world.status().last_belief_change
    assert (world.warnings, len(world.runner.view().entries)) == ({}, 5)
    move(world, "away", "m/b.md")
    assert (world.status().last_belief_change, len(world.runner.view().entries)) == (changed, 7)
