import json
import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.formats.beliefs import parse_entries
from tests.support.world import BELIEFS, START, World
from triggers.beliefs.changes import compare, identity
from triggers.clock import iso
from triggers.domain.settings import DAY
from triggers.domain.stamps import is_stamp

LINES = BELIEFS.splitlines(keepends=True)


def changed(tmp_path, before, after, name="beliefs.md", **settings):
    world = World(tmp_path, text=before, name=name, **settings)
    world.sweep()
    world.now += DAY
    world.edit(after)
    return world.status().last_belief_change != iso(START)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (BELIEFS, BELIEFS),
        (BELIEFS, BELIEFS.replace("\n", "\r\n")),
        (BELIEFS, BELIEFS.replace("- ", "*   ").replace(" in ", "  in ") + "\n\n"),
        (BELIEFS, "".join([*LINES[:2], *LINES[4:], "\n## Other\n\n", *LINES[2:4]])),
        (BELIEFS, BELIEFS + "- Vegetarian\n"),
        (BELIEFS, BELIEFS + "\n_Last updated: 2026-04-08 03:00 UTC_\n"),
        (BELIEFS + "Last updated: April 7\n", BELIEFS + "Last updated: April 8\n"),
        (
            "---\nmodified: 2026-04-07\n---\n" + BELIEFS,
            "---\nmodified: 2026-04-08\n---\n" + BELIEFS,
        ),
        ("- Vegan (updated 2026-04-07)\n", "- Vegan (updated 2026-04-08)\n"),
        (
            BELIEFS + "\n## Last updated\n\n2026-04-07\n",
            BELIEFS + "\n## Last updated\n\n2026-04-08\n",
        ),
    ],
)
def test_these_are_no_change(tmp_path, before, after):
    assert not changed(tmp_path, before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (BELIEFS, BELIEFS + "- Plays the cello\n"),
        (BELIEFS, BELIEFS.replace("Porto", "Lisbon")),
        (BELIEFS, BELIEFS.replace("- Vegetarian\n", "")),
        ("- Dentist on 2026-04-09\n", "- Dentist on 2026-04-10\n"),
        ("- Last checkup: 2026-03-01\n", "- Last checkup: 2026-04-01\n"),
        ("- Updated her will on 2026-03-01\n", "- Updated her will on 2026-04-01\n"),
    ],
)
def test_these_are_a_change(tmp_path, before, after):
    assert changed(tmp_path, before, after)


@pytest.mark.parametrize(
    "text",
    [
        "Last updated: 2026-04-07T09:30:00Z",
        "**Last Updated:** Tuesday, 7th April 2026 at 3:00 pm EDT (nightly job)",
        "last_updated: 1775554200",
        "lastModified: 2026-04-07",
        "updated_at: 2026-04-07 09:30:00+01:00",
        "This file was last reviewed on 2026-04-07 by Mira",
        "最后更新: 2026年4月7日",
    ],
)
def test_stamps(text):
    assert is_stamp(text)


@pytest.mark.parametrize(
    "text", ["Saved 300 euros in May", "Reviewed by Ana", "Edited a film in 2020"]
)
def test_beliefs_that_start_like_stamps(text):
    assert not is_stamp(text)


@pytest.mark.parametrize("ignore", ["mood", "Status.Mood", "stat*"])
def test_an_ignored_key_does_not_count(tmp_path, ignore):
    before, after = (json.dumps({"city": "Porto", "status": {"mood": m}}) for m in ("calm", "low"))
    assert not changed(tmp_path, before, after, "beliefs.json", ignore=[ignore])


def test_an_ignored_heading_does_not_count(tmp_path):
    before, after = (f"{BELIEFS}\n## Scratch pad\n\n- {note}\n" for note in ("one", "two"))
    assert not changed(tmp_path, before, after, ignore=["## Scratch pad"])


def test_editing_the_ignore_list_is_no_change(tmp_path):
    world = World(tmp_path, text=BELIEFS + "\n## Mood\n\n- Calm\n")
    world.sweep()
    world.restart(ignore=["Mood"])
    world.edit(BELIEFS + "\n## Mood\n\n- Calm\n\n")
    assert world.status().last_belief_change == iso(START)


def test_a_move_between_files_is_no_change_and_each_file_shows_its_age(tmp_path):
    world = World(tmp_path, name="a.md", beliefs="*.md")
    world.write("- Plays the cello\n", "b.md")
    world.sweep()
    world.now += DAY
    world.write(BELIEFS.replace("- Vegetarian\n", ""))
    world.edit("- Plays the cello\n- Vegetarian\n", "b.md")
    assert world.status().last_belief_change == iso(START)
    world.edit("- Plays the viola\n- Vegetarian\n", "b.md")
    ages = {file["name"]: file["last_change"] for file in world.status().files}
    assert ages == {"a.md": iso(START), "b.md": world.status().last_belief_change}


def test_a_half_written_version_is_never_judged(tmp_path):
    world = World(tmp_path)
    world.sweep()
    world.now += DAY
    for text in ("", BELIEFS[:30], BELIEFS):
        world.write(text)
        world.wait(1.5)
    world.wait(60)
    assert world.status().last_belief_change == iso(START)
    assert [c.kind for step in world.steps for _, c in step.effects.versions] == ["first"]


def test_a_file_that_never_stops_changing_is_judged_in_the_end(tmp_path):
    world = World(tmp_path)
    world.sweep()
    for count in range(130):
        world.now += 1
        world.write(f"{BELIEFS}- Fact {count}\n")
        world.sweep()
    assert world.status().last_belief_change != iso(START)


def test_a_nightly_restamp_hides_no_freeze(tmp_path):
    world = World(tmp_path)
    for night in range(4):
        world.live(1)
        world.edit(f"{BELIEFS}\nLast updated: 2026-04-{8 + night}\n")
    assert world.state == "stale"
    assert "3 days" in world.sent[0].text


def test_one_entry_that_is_all_that_changes_is_a_warning(tmp_path):
    world = World(tmp_path, text=BELIEFS + "- Mood: 0\n")
    for day in range(1, 4):
        assert "one_entry" not in (world.warnings if day > 1 else {})
        world.live(1)
        world.edit(f"{BELIEFS}- Mood: {day}\n")
    assert "Mood: 3" in world.warnings["one_entry"]
    world.edit(f"{BELIEFS}- Mood: 3\n- Plays the cello\n")
    assert "one_entry" not in world.warnings


def test_damage_is_no_change_and_holds_nudges_for_a_day(tmp_path):
    world = World(tmp_path)
    world.sweep()
    world.now += 21 * DAY
    world.edit("- All is well\n")
    world.chat(12)
    world.wait(DAY - 100)
    assert (world.state, world.hold, world.sent) == ("stale", "damaged", [])
    assert "damaged" in world.warnings.keys() & world.alarms.keys()
    world.wait(100)
    assert len(world.sent) == 1


def test_putting_back_what_damage_took_ends_the_hold_but_is_no_change(tmp_path):
    world = World(tmp_path)
    world.sweep()
    world.edit("- All is well\n")
    world.edit(BELIEFS)
    assert (world.alarms, world.status().last_belief_change) == ({}, iso(START))


def test_a_small_file_that_shrinks_is_changed_and_not_damaged(tmp_path):
    assert changed(tmp_path, "".join(LINES[:6]), "- Vegetarian\n")


def test_fresh_by_mtime_alone_is_unverified_until_a_change_is_seen(tmp_path):
    world = World(tmp_path)
    world.sweep()
    assert (world.status().last_belief_change_source, "unverified" in world.warnings) == (
        "mtime",
        True,
    )
    world.edit(BELIEFS + "- Plays the cello\n")
    assert (world.status().last_belief_change_source, world.warnings) == ("observed", {})


def test_at_first_sight_git_shows_through_restamps(tmp_path):
    world = World(tmp_path)
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    for days_ago, text in (
        (30, "- Old\n"),
        (21, BELIEFS),
        (1, BELIEFS + "\nUpdated: 2026-04-06\n"),
    ):
        world.write(text)
        date = iso(START - days_ago * DAY)
        env = {**os.environ, "GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        git = ["git", "-C", tmp_path, "-c", "user.name=t", "-c", "user.email=t@example.org"]
        subprocess.run([*git, "add", "beliefs.md"], check=True)
        subprocess.run([*git, "commit", "-qm", "x"], check=True, env=env)
    world.sweep()
    status = world.status()
    assert (status.last_belief_change, status.last_belief_change_source) == (
        iso(START - 21 * DAY),
        "git",
    )


beliefs = st.sets(st.from_regex(r"[a-z]{2,8}( [a-z]{2,8}){1,4}", fullmatch=True), max_size=8)


@given(beliefs, beliefs, st.randoms())
def test_a_diff_is_exactly_the_difference_of_the_sets_whatever_the_layout(old, new, random):
    def laid_out(texts):
        shuffled = random.sample(sorted(texts), len(texts))
        items = (
            f"{random.choice(['', '## Part'])}\n\n{random.choice('-*+')} {t}  \n" for t in shuffled
        )
        return (
            parse_entries(random.choice(["\n", "\n\n"]).join(items), "beliefs.md") if texts else ()
        )

    diff = compare(laid_out(old), laid_out(new))
    assert {identity(entry) for entry in diff.added} == new - old
    assert {identity(entry) for entry in diff.removed} == old - new
