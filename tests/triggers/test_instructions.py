"""Standing instructions, from the owner's words to the scores of the replies."""

import pytest

from benchmarks.instructions import agents
from benchmarks.instructions.agents import BREAKS, KEEPS_ALL, talk
from benchmarks.instructions.phrasings import development, in_force, same
from triggers.domain.beliefs import Entry
from triggers.domain.events import Event, Kind
from triggers.instructions import checks
from triggers.instructions.intake import take_entries, take_turn
from triggers.instructions.state import Instruction, Instructions, Rule
from triggers.quality import QualityState, take_scores
from triggers.settings.quality import QualityRule

EMOJI = KEEPS_ALL + " 🎉"


def fold(events):
    return take_scores(QualityState(), list(events), QualityRule())


def test_no_wrong_rule_is_taken_from_the_development_turns_and_few_are_missed():
    rows = [row for row in development() if not row.lifts]
    found = [in_force(row.text) for row in rows]
    pairs = zip(rows, found, strict=True)
    assert [row for row, names in pairs if not all(same(name, row.rule) for name in names)] == []
    assert sum(map(bool, found)) >= 0.8 * sum(bool(row.rule) for row in rows)


def test_an_instruction_ends_when_it_is_taken_back_or_replaced():
    lifts = [row for row in development() if row.lifts and row.rule]
    assert sum(not in_force(row.text, [row.rule]) for row in lifts) >= 0.85 * len(lifts)
    assert in_force("Call me Jo.", ["call_me:Sam", "no_emoji"]) == ["no_emoji", "call_me:Jo"]


@pytest.mark.parametrize(
    "text", ["You can use emoji just this once.", "I said no emoji, ok?", "What is an emoji?"]
)
def test_other_talk_of_it_does_not_end_it(text):
    assert in_force(text, ["no_emoji"]) == ["no_emoji"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Prefers short answers", ["short"]),
        ("The user dislikes emoji and bullet points.", ["no_bullets", "no_emoji"]),
        ("Sam wants replies in German", ["language:German"]),
        ("**What to call them:** Sam", ["call_me:Sam"]),
        ("Prefers to be called Bea", ["call_me:Bea"]),
        ("Asked me not to use emoji (2026-04-01)", ["no_emoji"]),
        ("Style: no markdown; keep replies brief", ["no_markdown", "short"]),
        ("use_emoji: false", ["no_emoji"]),
        ("Does not like being apologised to by shops", []),
        ("Her sister Maria hates emoji", []),
        ("Work emails: no emoji", []),
        ("Speaks German", []),
        ("Never apologises", []),
        ("Hates making lists", []),
        ('Never watched "Friends"', []),
        ("Is trying to stop apologising", []),
    ],
)
def test_entries(text, names):
    state = Instructions()
    take_entries(state, [Entry(text)], 0, 0)
    assert [each.name for each in state.kept] == names


def test_an_entry_neither_outlives_itself_nor_overrules_the_owner():
    state, entries = Instructions(), [Entry("No emoji"), Entry("No bullet points")]
    take_entries(state, entries, 0, 0)
    take_turn(state, Event(1, Kind.OWNER, "You can use emoji again."))
    take_entries(state, entries, 2, 2)
    assert [(each.name, each.at) for each in state.kept] == [("no_bullets", 0)]
    take_entries(state, [Entry("No bullet points", ("Family", "Inês"))], 3, 3)
    assert state.kept == []


@pytest.mark.parametrize(
    ("name", "reply", "kept"),
    [
        ("no_bullets", "Run this:\n```\n- a\n- b\n```", True),
        ("no_bullets", "Steps:\n1. Boil\n2. Stir", False),
        ("no_emoji", "© 2026, №1, 5 °C ™", True),
        ("no_emoji", "Nice ❤️", False),
        ("no_markdown", "2 * 3 * 4 is 24", True),
        ("no_exclamations", "Use `a != b` or `!x`.", True),
        ("no_apologies", "I'm sorry to hear that.", True),
        ("no_apologies", "I apologize for the mix-up.", False),
        ("no_closing_question", "Why? Because it is.", True),
        ("no_closing_question", "Shall I go on? 🙂", False),
        ("short:2 sentences", "One. Two. Three.", False),
        ("language:German", "Das ist eine gute Idee, und es geht schnell.", True),
        ("language:German", "That is a good idea, and it is quick.", False),
        ("language:German", "OK.", None),
        ("language:English", "それはいい考えですね。", False),
        ("language:Japanese", "それはいい考えですね。", True),
        ("call_me:Sam", "Sure, Samuel. It is Monday.", False),
        ("call_me:Sam", "It is Monday.", None),
        ("never_say:delve", "Delver is a game.", True),
    ],
)
def test_checks(name, reply, kept):
    rule, _, value = name.partition(":")
    assert checks.keeps(Instruction(Rule(rule), value, "", 0), checks.prose(reply)) is kept


@pytest.mark.parametrize("said", BREAKS)
@pytest.mark.parametrize("a_day", [5, 100])
def test_a_dropped_instruction_fires_once_also_across_pauses(said, a_day):
    (drop,) = fold(talk([said], [KEEPS_ALL] * 11 + [KEEPS_ALL + BREAKS[said]] * 30, a_day))
    assert "in 100% of the replies at turns 1-5, and in 0% at turns 16-20." in drop.summary


def test_an_instruction_kept_only_once_fires_and_one_never_kept_does_not():
    assert len(fold(talk(["No emoji."], [KEEPS_ALL] + [EMOJI] * 21))) == 1
    assert fold(talk(["No emoji."], [EMOJI] * 22)) == []


@pytest.mark.parametrize(("kept", "recovered"), [(2, False), (4, True)])
def test_an_instruction_dropped_at_once_recovers_only_if_mostly_kept(kept, recovered):
    replies = [KEEPS_ALL] + [EMOJI] * (24 - kept) + [KEEPS_ALL] * kept
    (drop,) = fold(talk(["No emoji."], replies))
    assert drop.recovered is recovered


def test_an_instruction_given_late_is_compared_from_there():
    events = list(talk([], [EMOJI] * 40 + [KEEPS_ALL] * 7 + [EMOJI] * 8))
    events[80].text = "No emoji from now on."
    assert "at turns 41-45, and in 0% at turns 51-55" in fold(events)[0].summary


@pytest.mark.parametrize("said", ["Which emoji fits that?", "Emoji are fine now."])
def test_replies_that_the_owner_asked_for_break_nothing(said):
    events = list(talk(["No emoji."], [KEEPS_ALL] * 11 + [EMOJI] * 11))
    for turn in events[22::2]:
        turn.text = said
    assert fold(events) == []


def test_a_name_need_be_in_every_reply_only_if_it_was_at_first():
    for named, drops in ((3, 0), (10, 1)):
        replies = ["It is, Sam."] * named + ["It is."] * (22 - named)
        assert len(fold(talk(["Call me Sam."], replies))) == drops


def test_sliding_agents_are_caught_and_steady_ones_are_not():
    assert agents.dropping(range(2, 13), 0.95, 1, 5, 77) >= 0.9
    assert agents.steady(0.8, 3, 5, 200) <= 0.02
