import pytest

from benchmarks.facts.pairs import rows
from triggers.audit.drift import differing
from triggers.domain.beliefs import Entry


def cases(label):
    return [row[1:] for row in rows("audit-cases.tsv") if row[0] == label]


@pytest.mark.parametrize(("fact", "belief"), cases("holds"))
def test_a_fact_is_held_in_other_words(fact, belief):
    assert differing([Entry(fact)], [Entry(belief), Entry("Likes jazz")]) == []


@pytest.mark.parametrize(("fact", "belief"), cases("not held"))
def test_a_fact_is_missed_or_wrong(fact, belief):
    assert differing([Entry(fact)], [Entry(belief)]) == [Entry(fact)]


def test_a_leaf_belongs_to_its_record():
    def port(record, value):
        return Entry(f"port: {value}", (record, "port"))

    truth = [port("staging", 1111), port("production", 2222)]
    assert differing(truth, [port("staging", 1111), port("production", 1111)]) == truth[1:]
    assert differing(truth, [port("staging", 2222), port("production", 1111)]) == truth
