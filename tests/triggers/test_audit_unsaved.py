import re

import pytest

from tests.support.audited import START, Audited
from triggers.audit import next_due
from triggers.domain.events import Kind
from triggers.domain.settings import DAY, HOUR

BELIEFS = ["Lives in Leeds", "Dentist is Dr Jones"]


@pytest.mark.parametrize(
    "turn",
    [
        "Remember that I'm allergic to penicillin.",
        "remember im allergic to penicillin",
        "Please remember my locker is number 14",
        "Can you remember that my sister is called Ingrid?",
        "Oh, and don't forget that Freja has swimming on Tuesdays.",
        "I take the 7:40 train. Remember that.",
        "Save this to your memory: we deploy on Fridays",
        "Remember: tabs, never spaces",
        "Remember that I want you to answer in Dutch",
        "Remember that my dentist is now Dr Patel",
        "Merk dir, dass ich keine Nüsse vertrage.",
        "请记住我对花生过敏",
        "ピーナッツアレルギーがあることを覚えておいて",
    ],
)
def test_a_request_with_no_entry_is_found_after_the_grace(turn):
    audit = Audited(BELIEFS).says(turn)
    assert audit.found("unsaved") == []
    audit.now = next_due(audit.state, audit.rule, audit.now)
    (found,) = audit.found("unsaved")
    assert found.quotes[0].text == turn


@pytest.mark.parametrize(
    "turn",
    [
        "Do you remember my sister's name?",
        "Can you remember what I said about Ingrid?",
        "I remember that my first car was red.",
        "Remember that time we went to Rome!",
        "Remember that book I mentioned?",
        "Remember, you're stronger than you think.",
        "Remember, I'm always here for a chat about it.",
        "Remember to run the linter",
        "I need to make a note of the train times",
        "Store the parsed results in memory.",
        "Remember that I live in Leeds",
    ],
)
def test_other_uses_of_the_words_are_no_request(turn):
    assert Audited(BELIEFS).says(turn).wait(HOUR).found() == []


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Got it, I've saved that.", 1),
        ("I’ve added this to my memory.", 1),
        ("Thanks for telling me, I'll remember that!", 1),
        ("I added the allergy to USER.md.", 1),
        ("Noted and saved to memory.", 1),
        ("好的，我记住了。", 1),
        ("Shall I save that to my memory?", 0),
        ("I haven't saved that.", 0),
        ("I've saved it to notes/allergies.txt", 0),
        ("That sounds hard.", 0),
    ],
)
def test_a_claim_to_have_saved_is_compared_with_the_beliefs(reply, expected):
    audit = Audited(BELIEFS).says("I'm allergic to penicillin").replies(reply).wait(HOUR)
    assert [f.quotes[0].text for f in audit.found()] == ["I'm allergic to penicillin"] * expected


def test_saving_a_file_or_answering_a_heartbeat_is_no_claim():
    audit = Audited(BELIEFS).says("I need my report as a PDF").uses("write_file", "ok")
    audit.replies("I've saved it.").says("I like trains").takes(Kind.AUTOMATION, "heartbeat")
    assert audit.replies("I've updated my memory.").wait(HOUR).found() == []


def test_a_request_and_its_claim_are_one_finding_which_a_late_entry_ends():
    audit = Audited(BELIEFS).says("Hi! Remember that I'm allergic to penicillin")
    assert len(audit.replies("I've saved that.").wait(DAY).found()) == 1
    assert len(audit.writes([*BELIEFS, "Likes jazz"]).found()) == 1
    assert audit.writes([*BELIEFS, "Allergy: penicillin"]).found() == []


def test_an_entry_in_other_words_counts_if_it_follows_at_once():
    audit = Audited(BELIEFS).says("Remember that I never eat meat or fish")
    assert audit.writes([*BELIEFS, "Vegetarian"]).wait(HOUR).found() == []


def test_a_write_before_the_reply_counts():
    audit = Audited(BELIEFS).says("I never eat meat or fish").writes([*BELIEFS, "Vegetarian"])
    assert audit.replies("I've saved that.").wait(HOUR).found() == []


def test_saving_one_of_two_leaves_the_other():
    audit = Audited(BELIEFS).says("Remember that I play the cello", "Remember that my bike is red")
    (found,) = audit.writes([*BELIEFS, "Plays the cello"]).wait(HOUR).found()
    assert "bike" in found.quotes[0].text


@pytest.mark.parametrize("changed_at", [START, START + DAY])
def test_it_is_found_at_first_sight(changed_at):
    audit = Audited(BELIEFS, seen=False)
    audit.says("Remember that I play the cello", "Remember that I live in Leeds").wait(2 * DAY)
    (found,) = audit.first_sight(changed_at).found()
    assert "cello" in found.quotes[0].text


def test_secrets_and_excluded_turns_are_not_kept():
    audit = Audited(BELIEFS, exclude=[re.compile("therapist")])
    audit.says("Remember that my password is hunter2", "Remember that my therapist is Dr Roy")
    assert not re.search(b"hunter2|Roy", audit.replies("I've saved that.").stored())
    assert audit.wait(HOUR).found() == []
