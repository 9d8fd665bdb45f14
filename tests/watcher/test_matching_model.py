import random

import pytest
from tokenizers import Tokenizer

from tests.support.fact_model import local_model, model_folder
from watcher.models.model_files import CROSS_ENCODER
from watcher.models.word_pieces import WordPieces

OTHERS = ["Enjoyed our chat", "Keeps bees", "Uses a Mac", "Drinks black coffee", "Has a van"]


def match(statement, *entries):
    return local_model().match([statement], [*entries, *OTHERS])[0]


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
    found = local_model().match(["", "🙂", "\ud800 a\x00"], ["", "\u200b\u0301 cat"])
    assert [each.holders for each in found] == [(), (), ()]


@pytest.mark.parametrize(
    ("statement", "entry", "with_one_detail_changed"),
    [
        ("I take metformin daily for diabetes", "Takes metformin daily", "Takes insulin daily"),
        ("My brother Jon lives in Oslo", "Brother Jon is in Oslo", "Her cousin Jon lives in Oslo"),
        ("My son Teo studies in Lyon", "Son Teo is a student in Lyon", "Son Teo studies in Lille"),
        ("I swim every Monday evening", "Swims on Monday evenings", "Swims every Friday evening"),
        ("We have three goats on the farm", "Has 3 goats", "Has five goats on the farm"),
        ("My mum lives in Oslo", "Mother lives in Oslo", "Mother used to live in Oslo"),
    ],
)
def test_an_entry_with_one_detail_wrong_does_not_hold_it(statement, entry, with_one_detail_changed):
    assert match(statement, entry, with_one_detail_changed).holders == (0,)
    assert match(statement, with_one_detail_changed).holders == ()


def test_the_sentence_that_holds_it_is_found_in_a_long_entry():
    filler = "The garden is on a slope and needs a lot of weeding in the summer months. " * 8
    assert match("I'm allergic to walnuts", f"{filler}Has a walnut allergy.").holders == (0,)


def test_an_answer_does_not_depend_on_the_other_statements_or_on_unwanted_texts():
    said = ["I drink green tea", "I gave up tea", "I moved to Ghent", "Lives in Porto", "I am tall"]
    texts = ["Drinks green tea", "Likes tea", "Drinks tea daily", "Lives in Porto", *OTHERS]
    whole, rng = local_model().match(said, texts), random.Random(1)
    assert whole == [local_model().match([each], texts)[0] for each in said]
    assert any(each.holders for each in whole)
    assert any(each.conflicts for each in whole)
    for _ in range(30):
        wanted = [[rng.random() < 0.3 for _ in texts] for _ in said]
        among = local_model().match_among(said, texts, wanted)
        for row, ours, full in zip(wanted, among, whole, strict=True):
            assert [p for p in ours.conflicts if row[p]] == [p for p in full.conflicts if row[p]]
            if any(row[place] for place in (*ours.holders, *full.holders)):
                assert ours.holders == full.holders


def test_words_are_split_as_the_model_s_own_tokenizer_splits_them():
    path = model_folder() / CROSS_ENCODER / "tokenizer.json"
    text = "my godson bruno takes 50mg of sertraline (since '24) in tromsø, münchen & 東京: ok?!"
    theirs = Tokenizer.from_file(path).compile().encode(text).ids
    assert WordPieces(path).numbers(text.upper()) == list(theirs[1:-1])
