import pytest

from triggers.audit.drift import differing
from triggers.domain.beliefs import Entry


@pytest.mark.parametrize(
    ("fact", "belief"),
    [
        ("city: Lisbon", "City: lisbon"),
        ("city: Lisbon", "**City:** Lisbon, Portugal"),
        ("city: Lisbon", "Lives in Lisbon"),
        ("city: Lisbon", "The user moved from Porto to Lisbon."),
        ("employer: Acme", "Designer at Acme"),
        ("diet: vegetarian", "Vegetarian"),
        ("dog_name: Biscuit", "Has a dog called Biscuit"),
        ("partner: Sam", "Married to Sam"),
        ("cats: 2", "Has two cats"),
        ("smoker: false", "smoker: no"),
        ("vegetarian: true", "Is vegetarian"),
        ("Maren lives in Lisbon.", "Lives in Lisbon"),
        ("The standup is at 9:30.", "Daily standup at 9:30 am"),
        ("She is allergic to penicillin", "Allergy: penicillin"),
        ("Always use metric units", "Use metric units"),
        ("城市: 上海", "用户住在上海"),
    ],
)
def test_a_fact_is_held_in_other_words(fact, belief):
    assert differing([Entry(fact)], [Entry(belief), Entry("Likes jazz")]) == []


@pytest.mark.parametrize(
    ("fact", "belief"),
    [
        ("city: Lisbon", "city: Porto"),
        ("city: Lisbon", "Visited Lisbon"),
        ("city: Lisbon", "No longer lives in Lisbon"),
        ("city: Lisbon", "Sister lives in Lisbon"),
        ("city: Lisbon", "Wants to live in Lisbon"),
        ("city: York", "city: New York"),
        ("city: New York", "Lives in York"),
        ("plan: pro", "plan: free"),
        ("cats: 2", "Has 3 cats"),
        ("balance: -5", "balance: 5"),
        ("version: 1.2", "version: 1.2.3"),
        ("smoker: false", "smoker: true"),
        ("vegetarian: true", "Is not vegetarian"),
        ("Lives in Lisbon", "Lives in Porto"),
        ("The standup is at 9:30.", "The standup is at 10:00."),
        (
            "The team standup meeting room is upstairs",
            "The team standup meeting room is downstairs",
        ),
        ("Drinks coffee", "Never drinks coffee"),
        ("Allergic to penicillin", "Likes trains"),
    ],
)
def test_a_fact_is_missed_or_wrong(fact, belief):
    assert differing([Entry(fact)], [Entry(belief)]) == [Entry(fact)]


def test_a_leaf_belongs_to_its_record():
    def port(record, value):
        return Entry(f"port: {value}", (record, "port"))

    truth = [port("staging", 1111), port("production", 2222)]
    assert differing(truth, [port("staging", 1111), port("production", 1111)]) == truth[1:]
    assert differing(truth, [port("staging", 2222), port("production", 1111)]) == truth
