"""An owner's words reach a conversation only if everyone in it could have heard them."""

import pytest

from tests.support.world import World
from triggers.domain.delivery import Answer
from triggers.domain.settings import DAY, HOUR

PRIVATE = "I was diagnosed with epilepsy last year and I take lamotrigine."


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    world.sweep()
    world.now += 21 * DAY
    return world


def sent_to(world, session, owner):
    world.wait(HOUR)
    texts = [m.text for m in world.sent if (m.session, m.owner) == (session, owner)]
    assert texts
    return "\n".join(texts)


@pytest.mark.parametrize("one_batch", [True, False])
@pytest.mark.parametrize(
    ("ana", "said_in", "ben"),
    [("ana", "", "ben"), ("", "private", "ben"), ("", "", "ben"), ("ana", "", "")],
)
def test_a_group_hears_only_what_was_said_in_it(world, ana, said_in, ben, one_batch):
    world.log("user", "Hello all", session="group", owner=ben)
    if not one_batch:
        world.sweep()
    world.log("user", PRIVATE, session=said_in, owner=ana)
    world.chat(12, session="group", owner=ana)
    text = sent_to(world, "group", ana)
    assert "epilepsy" not in text
    assert "I bought a" in text


def test_a_group_does_not_hear_another_group(world):
    for session in ("family", "work"):
        world.log("user", "Hello all", session=session, owner="ben")
    world.log("user", PRIVATE, session="family", owner="ana")
    world.chat(12, session="work", owner="ana")
    assert "epilepsy" not in sent_to(world, "work", "ana")


def test_speakers_with_no_name_are_not_taken_for_one_person_among_named_ones(world):
    world.log("user", "Hello", session="bens", owner="ben")
    world.log("user", PRIVATE, session="first")
    world.chat(12, session="second")
    assert "epilepsy" not in sent_to(world, "second", "")


@pytest.mark.parametrize(
    ("owner", "said_in", "latest", "others"),
    [
        ("", "", "", False),
        ("", "monday", "tuesday", False),
        ("ana", "", "tuesday", False),
        ("ana", "monday", "tuesday", True),
        ("ana", "", "", True),
    ],
)
def test_an_owner_who_is_alone_is_quoted(world, owner, said_in, latest, others):
    if others:
        world.log("user", "Hello", session=latest and "bens", owner="ben")
    world.log("user", PRIVATE, session=said_in, owner=owner)
    world.chat(12, session=latest, owner=owner)
    assert "epilepsy" in sent_to(world, latest, owner)


def test_a_waiting_nudge_goes_where_its_quotes_may_be_heard(world):
    world.endpoint.answers = [Answer.REFUSED] * 99
    world.log("user", "Hello all", session="group", owner="ben")
    world.chat(12, session="group", owner="ana")
    while not any(message.owner == "ana" for message in world.sent):
        world.wait(10)
    world.endpoint.answers = []
    world.log("user", PRIVATE, session="private", owner="ana")
    world.log("assistant", "I see.", session="private")
    assert "epilepsy" in sent_to(world, "private", "ana")
    assert "epilepsy" not in sent_to(world, "group", "ana")
