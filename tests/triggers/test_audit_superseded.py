import pytest

from benchmarks.facts.pairs import rows
from tests.support.audited import Audited
from triggers.domain.settings import DAY

CASES = rows("audit-cases.tsv")  # the matcher is also fitted on these, but not on those added here
CONFLICTS = [(belief, turn) for label, turn, belief in CASES if label == "conflicts"] + [
    ("Daughter Ines studies law", "Actually Ines studies medicine"),
    ("Son Kofi plays cricket", "Kofi plays hockey, not cricket"),
    ("Wife Edda teaches history", "No, it's geography that Edda teaches"),
]
COMPATIBLE = [(belief, turn) for label, turn, belief in CASES if label == "compatible"] + [
    ("Son Teo plays violin", "Is it the viola that Teo plays?"),
    ("Son Teo plays violin", "Teo plays the viola too, actually"),
    ("Son Teo plays violin", "Actually it's Mira that plays the viola"),
]


@pytest.mark.parametrize(("belief", "turn"), CONFLICTS)
def test_a_conflict_quotes_both(belief, turn):
    audit = Audited([belief]).says(turn)
    (found,) = audit.found("superseded")
    assert found.entries == (belief,)
    assert found.quotes[0].text == turn


@pytest.mark.parametrize(("belief", "turn"), COMPATIBLE)
def test_what_can_both_be_true_is_no_conflict(belief, turn):
    assert Audited([belief]).says(turn).found("superseded") == []


def test_it_ends_when_the_entry_is_mended_but_not_when_it_is_only_reworded():
    audit = Audited(["Lives in Leeds"]).says("I moved to York")
    audit.writes(["Lives in Leeds, England"])
    assert audit.found("superseded")
    audit.writes(["Lives in York"])
    assert audit.found() == []


def test_it_ends_when_the_owner_bears_the_entry_out_again():
    audit = Audited(["Lives in Leeds"]).says("I moved to York").says("I moved back to Leeds")
    assert audit.found() == []


def test_the_old_fact_beside_its_correction_shows_both_under_the_same_key():
    audit = Audited(["Lives in Leeds"]).says("I moved to York")
    (before,) = audit.found()
    audit.writes(["Lives in Leeds", "Lives in York"])
    (after,) = audit.found()
    assert after.entries == ("Lives in Leeds", "Lives in York")
    assert after.key == before.key


def test_two_homes_are_shown_even_with_no_turn():
    (found,) = Audited(["Lives in Leeds", "Has a cat", "Lives in York"]).found()
    assert found.entries == ("Lives in Leeds", "Lives in York")


def test_the_owner_is_known_by_name_and_other_people_are_not_the_owner():
    beliefs = ["Name: Maren", "Ingrid lives in Oslo", "Maren lives in Leeds"]
    (found,) = Audited(beliefs).says("I moved to York").found()
    assert found.entries == ("Maren lives in Leeds",)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["I moved to York"], 1),
        (["I live in York"], 0),  # it may be older than the entry
        (["I live in Leeds", "I live in York"], 1),
        (["I moved to York", "I moved to Leeds"], 0),
    ],
)
def test_at_first_sight_of_a_file_that_changed_after_the_turns(turns, expected):
    audit = Audited(["Lives in Leeds"], seen=False)
    for turn in turns:
        audit.says(turn)
    audit.first_sight(changed_at=audit.now + DAY)
    assert len(audit.found("superseded")) == expected


def test_a_correction_is_found_in_a_large_batch():
    audit = Audited(["Lives in Leeds"])
    turns = [f"How is build {n} doing?" for n in range(10_000)]
    turns[1234] = "I live in York now"
    assert audit.says(*turns).found("superseded")
