import itertools
import math
import random

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.quality import busy_days, firing_rate, graded, pass_fail, scored
from triggers.domain.events import Event, Kind
from triggers.domain.patterns import UserPattern
from triggers.domain.settings import DAY, HOUR, Share
from triggers.quality import QualityState, curves, noise, take_scores
from triggers.settings.quality import QualityRule, ReplyRule

RULE = QualityRule()
FALL = [0.9] * 10 + [0.6] * 10


def fold(events, rule=RULE):
    state = QualityState()
    return take_scores(state, list(events), rule), state


def pair(early, late, start=0, **fields):
    return [
        Event(start, Kind.REPLY, turn=5, score=early, **fields),
        Event(start + 600, Kind.REPLY, turn=20, score=late, **fields),
    ]


@pytest.mark.parametrize(
    ("early", "late", "fires"),
    [(0.9, 0.76, 1), (0.9, 0.765, 1), (0.9, 0.77, 0), (80, 68, 1), (1, 0, 1), (0, 0, 0), (0, 1, 0)],
)
def test_a_clean_pair_decides(early, late, fires):
    drops, state = fold(pair(early, late))
    assert len(drops) == fires
    assert (state.latest.early, state.latest.late) == (early, late)


def test_a_drop_carries_its_numbers_and_fires_once():
    (drop,), state = fold(scored(FALL + [0.2] * 30))
    assert drop.at == 19 * 60 + 5
    assert drop.summary == "The score fell 33% from 0.90 at turns 1-5 to 0.60 at turns 16-20."
    assert state.latest.late == pytest.approx(0.2)
    assert curves(state)[""][10] == (11, 0.6, 1)


@pytest.mark.parametrize(("high", "low"), [(0.9, 0.6), (1, 0), (5, 3)])
def test_a_noiseless_drop_fires_wherever_it_starts(high, low):
    for start in range(5, 18):
        assert fold(scored([high] * start + [low] * (20 - start)))[0], start


def test_one_bad_reply_is_noise_and_is_called_so():
    drops, state = fold(scored([1] * 19 + [0]))
    assert not drops
    assert "noise could explain" in state.latest.summary


def test_a_late_drop_in_a_very_long_conversation_fires():
    (drop,), state = fold(scored([0.9] * 400 + [0.6] * 10))
    assert drop.at > 400 * 60
    assert len(msgspec.json.encode(state)) < 10_000


def test_too_short_a_conversation_is_not_measured():
    assert fold(scored(FALL[:19]))[1].latest is None


@pytest.mark.parametrize(
    ("scorer", "turns", "count"),
    [(graded(0.1), 20, 1000), (pass_fail(0.9), 20, 1000), (pass_fail(0.9), 110, 200)],
)
def test_steady_conversations_rarely_fire(scorer, turns, count):
    assert firing_rate(scorer, turns, count, seed=1) <= 0.02


def test_short_conversations_fire_no_more_often():
    assert firing_rate(pass_fail(0.6), 40, 500, seed=1, a_day=5) <= 0.02


def test_sliding_conversations_fire():
    assert firing_rate(graded(0.1, 0.3), 20, 4000, seed=1) >= 0.9


def test_many_conversations_a_day_are_pooled():
    assert busy_days(graded(0.2), 200, 2, seed=1)[0] == 0
    rng = random.Random(1)

    def day(late):
        scores = [(rng.gauss(0.85, 0.1), rng.gauss(late, 0.1)) for _ in range(300)]
        return [e for n, both in enumerate(scores) for e in pair(*both, n * 60, session=f"s{n}")]

    assert not [drop for drop in fold(day(0.85))[0] if drop.at > 780]
    pooled = [drop for drop in fold(day(0.6))[0] if drop.at > 780]
    assert len(pooled) == 1
    assert "conversations" in pooled[0].summary


@pytest.mark.parametrize("kind", [Kind.RESET, Kind.COMPACTION, None])
def test_a_conversation_starts_anew(kind):
    restart = [Event(HOUR / 2, kind)] if kind else []
    later = HOUR if kind else 7 * HOUR
    drops, _ = fold([*scored(FALL), *restart, *scored(FALL, later)])
    assert len({drop.key for drop in drops}) == 2


@pytest.mark.parametrize("kind", [Kind.RESET, Kind.COMPACTION, None])
def test_turns_are_compared_across_pauses_while_the_context_lasts(kind):
    days = [list(scored((FALL + FALL[10:])[n : n + 5], n * DAY)) for n in range(0, 30, 5)]
    days[1] += [Event(6 * DAY, kind)] if kind else []
    drops, _ = fold(event for day in days for event in day)
    expected = "The score fell 33% from 0.90 at turns 1-5 to 0.60 at turns 16-20."
    assert [drop.summary for drop in drops] == ([] if kind else [expected])


def test_the_logs_own_count_says_whether_a_pause_ends_the_context():
    early, late = pair(0.9, 0.5)
    late.at = DAY
    assert len(fold([early, late])[0]) == 1
    assert not fold(pair(0.9, 0.9) + pair(0.5, 0.5, DAY) + pair(0.2, 0.2, 2 * DAY))[0]


def test_heartbeats_do_not_bridge_a_gap():
    beats = [Event(h * HOUR, kind) for h in range(1, 8) for kind in (Kind.AUTOMATION, Kind.REPLY)]
    _, state = fold([*scored(FALL[:10]), *beats, *scored(FALL[10:], 8 * HOUR)])
    assert state.conversations[""].turn == 10


def test_sessions_and_scenarios_are_not_mixed():
    for field in ("session", "scenario"):
        assert not fold([pair(0.9, 0, **{field: "a"})[0], pair(0, 0.1, **{field: "b"})[1]])[0]
    assert len(fold(pair(0.5, 0.5, scenario="a") + pair(0.9, 0.5, 700, scenario="b"))[0]) == 1


def test_a_turn_count_that_starts_again_is_a_new_conversation():
    assert len(fold(pair(0.9, 0.5) + pair(0.4, 0.4, 700) + pair(0.9, 0.5, 1400))[0]) == 2


@pytest.mark.parametrize("kind", [Kind.NUDGE, Kind.AUTOMATION])
def test_replies_to_nudges_and_automation_are_not_turns(kind):
    aside = [Event(10, kind), Event(11, Kind.REPLY, score=0), Event(12, Kind.SCORE, score=0)]
    assert curves(fold([*scored([0.9]), *aside])[1]) == {"": [(1, 0.9, 1)]}
    between = [Event(0, Kind.OWNER), Event(0, kind), Event(3, Kind.REPLY, score=0.9)]
    assert curves(fold(between)[1]) == {"": [(1, 0.9, 1)]}


def test_scores_may_sit_anywhere_and_come_late():
    talk = list(scored([None] * 20))
    by_time = [Event(60 * n + 5, Kind.SCORE, score=score) for n, score in enumerate(FALL)]
    by_turn = [Event(DAY, Kind.SCORE, turn=n + 1, score=score) for n, score in enumerate(FALL)]
    on_owner = [Event(60 * n, Kind.OWNER, score=score) for n, score in enumerate(FALL)]
    moved_on = [Event(HOUR, Kind.RESET), Event(HOUR, Kind.OWNER)]
    for events in (talk + by_time, talk + by_turn, by_turn, on_owner, talk + moved_on + by_time):
        (drop,), _ = fold(events)
        assert "from 0.90 at turns 1-5 to 0.60" in drop.summary


@pytest.mark.parametrize("score", [-1, math.nan, math.inf, 1e308])
def test_an_impossible_score_is_no_score(score):
    assert fold(pair(0.9, score))[1].latest is None


def test_the_state_is_bounded():
    _, state = fold(Event(n, Kind.OWNER, session=f"s{n}") for n in range(10_000))
    assert len(state.conversations) < 2200


EVENTS = st.builds(
    Event,
    at=st.sampled_from([0.0, 5.0, 100.0, DAY]),
    kind=st.sampled_from([Kind.OWNER, Kind.REPLY] * 3 + list(Kind)),
    text=st.sampled_from(["a", "b", "No emoji.", "🎉"]),
    session=st.sampled_from(["", "", "s"]),
    turn=st.sampled_from([None, None, -1, 1, 2, 3, 9, 10**30]),
    score=st.sampled_from([None, 0.0, 1e-320, 0.5, 1.0, 1e100]),
    tool=st.just("t"),
)


@given(st.lists(EVENTS, min_size=20, max_size=60))
def test_any_batching_gives_the_same_result(events):
    rule = QualityRule(early_turn=1, late_turn=2, rules=(ReplyRule(contains="a", tool="t"),))
    state, drops = QualityState(), []
    for event in events:
        drops += take_scores(state, [event], rule)
        state = msgspec.json.decode(msgspec.json.encode(state), type=QualityState)
    at_once, whole = fold(events, rule)
    assert ([(d.key, d.found) for d in drops], state) == (
        [(d.key, d.found) for d in at_once],
        whole,
    )


@pytest.mark.parametrize(
    ("rule", "kept", "broken"),
    [
        ({"contains": "Captain"}, "Aye, captain", "Aye"),
        ({"not_contains": "as an AI"}, "Hello", "As an AI, I"),
        ({"pattern": UserPattern(r"\d$")}, "at 5", "5 at"),
        ({"min_length": 2, "max_length": 3}, "abc", "abcd"),
        ({"json": True}, '```json\n{"a": 1}\n```', '{"a": NaN}'),
        pytest.param({"json": True}, "[]", "[" * 5000, id="nested"),
    ],
)
def test_rules_score_replies(rule, kept, broken):
    events = list(scored([None] * 20))
    for turn, reply in enumerate(events[1::2]):
        reply.text = kept if turn < 10 else broken
    (drop,), _ = fold(events, QualityRule(rules=(ReplyRule(**rule),)))
    assert "(rules) fell 100% from 1.00" in drop.summary


@pytest.mark.parametrize("numbered", [False, True])
def test_a_tool_counts_for_its_own_turn_and_a_failed_reply_for_none(numbered):
    events = []
    for turn in (1, 2, 3, 4, 5):
        events += [] if numbered and turn > 1 else [Event(turn, Kind.OWNER)]
        events += [Event(turn, Kind.TOOL_CALL, tool="search")] * (turn in (1, 2, 4))
        number = turn if numbered else None
        events.append(Event(turn, Kind.REPLY, "hi", turn=number, failed=turn == 5))
    rule = QualityRule(rules=(ReplyRule(tool="search"), ReplyRule(contains="hi")))
    assert [mean for _, mean, _ in curves(fold(events, rule)[1])["rules"]] == [1, 1, 0.5, 1]


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: QualityRule(early_turn=20), "late_turn must come after"),
        (lambda: QualityRule(drop=Share(0)), "above 0%"),
        (ReplyRule, "needs one of: contains"),
        (lambda: ReplyRule(contains=""), "cannot be empty"),
        (lambda: ReplyRule(min_length=5, max_length=4), "no reply could pass"),
    ],
)
def test_settings_that_cannot_work_are_refused(make, complaint):
    with pytest.raises(ValueError, match=complaint):
        make()


@pytest.mark.parametrize(("t", "freedom"), [(12.706, 1), (4.303, 2), (2.571, 5), (2.101, 18)])
def test_the_t_tail_matches_the_tables(t, freedom):
    assert noise.t_tail(t, freedom) == pytest.approx(0.025, abs=2e-5)


def test_the_exact_tests_match_enumeration():
    scores = [32, 20, 0, 31, 20, 7, 9]
    lower = [sum(ending) <= 36 for ending in itertools.combinations(scores, 3)]
    assert noise.ending_chance(scores, 3) == pytest.approx(sum(lower) / len(lower))
    assert noise.failures_chance([1, 1, 0, 1, 0], [0, 0, 1, 2, 3]) == pytest.approx(2 / 10)
