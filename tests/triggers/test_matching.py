from triggers.matching.matches import match_by_words

ENTRIES = ["Name: Maren", "Maren lives in Leeds", "Sister lives in York", "Has 2 cats"]


def test_each_statement_gets_its_holders_and_conflicts():
    held, moved, absent = match_by_words(
        ["I live in Leeds", "We have three cats now", "I'm allergic to penicillin"], ENTRIES
    )
    assert (held.holders, held.conflicts) == ((1,), ())
    assert (moved.holders, moved.conflicts) == ((), (3,))
    assert (absent.understood, absent.holders, absent.conflicts) == (True, (), ())


def test_another_language_is_not_understood():
    assert not match_by_words(["Ich habe eine Katze"], ENTRIES)[0].understood
    assert not match_by_words(["I have a cat"], ["Hat eine Katze", "住在北京"])[0].understood


def test_no_texts_hold_nothing():
    (found,) = match_by_words(["I have a cat"], [])
    assert (found.understood, found.holders) == (True, ())
