import pytest

from tests.support.fact_model import embedder
from watcher.models.matching import match_all

OTHERS = ["Enjoyed our chat", "Keeps bees", "Uses a Mac", "Drinks black coffee", "Has a van"]


def match(statement, *entries):
    return match_all(embedder(), [statement], [*entries, *OTHERS])[0]


@pytest.mark.parametrize(
    ("statement", "entry"),
    [
        ("I keep kosher", "Keeps kosher"),
        ("I'm vegetarian", "Doesn't eat meat"),
        ("I'm terrified of spiders", "Has a fear of spiders"),
        ("We've got three kids", "Has 3 children"),
        ("Uses a wheelchair", "Has MS and uses a wheelchair"),
        ("It's the viola that Teo plays, actually", "Son Teo plays viola"),
    ],
)
def test_an_entry_holds_a_fact_in_its_own_words(statement, entry):
    assert match(statement, entry).holders == (0,)
    assert match(statement).holders == ()


@pytest.mark.parametrize(
    ("statement", "entry", "conflicts"),
    [
        ("I don't live in Porto any more", "Lives in Porto", True),
        ("I moved to Ghent last week", "Lives in Porto", True),
        ("I have two kids", "Has 3 kids", True),
        ("It's the viola that Teo plays, actually", "Son Teo plays violin", True),
        ("I live in York", "Sister lives in York", False),
        ("My sister lives in York", "Lives in York", False),
        ("I'm allergic to peanuts", "Allergic to shellfish", False),
        ("My dog Rex has diabetes", "Has a dog called Rex", False),
        ("My sister Ana lives in Cork", "Has a sister, Ana", False),
        ("I live in York", "Wants to live in York", False),
    ],
)
def test_a_similar_entry_does_not_hold_it(statement, entry, conflicts):
    found = match(statement, entry)
    assert (found.holders, found.conflicts) == ((), (0,) * conflicts)


def test_rewordings_surely_hold_each_other():
    wordings = {"Drinks green tea", "Enjoys green tea", "Is a green tea drinker"}
    for wording in wordings:
        found = match(wording, *sorted(wordings - {wording}))
        assert (set(found.holders), found.is_sure) == ({0, 1}, True)


def test_text_with_no_words_holds_nothing():
    found = match_all(embedder(), ["", "🙂", "\ud800 a\x00"], ["", "\u200b\u0301 cat"])
    assert [each.holders for each in found] == [(), (), ()]
