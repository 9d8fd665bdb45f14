import random
import re

import msgspec
import pytest

from triggers.domain.beliefs import Entry
from triggers.domain.events import Event, Kind
from triggers.domain.settings import DAY
from triggers.evidence import Candidates, choose, forget_until, offer
from triggers.evidence.candidates import CAPACITY

FACTS = [
    "I moved to Lisbon last week.",
    "My daughter Freja starts school on Monday.",
    "I'm allergic to penicillin.",
]


def pool_of(texts, step=60, exclude=(), batch=10_000):
    turns = [Event(step * n, Kind.OWNER, text) for n, text in enumerate(texts, 1)]
    pool = Candidates()
    for first in range(0, len(turns), batch):
        offer(pool, turns[first : first + batch], exclude)
    return msgspec.json.decode(msgspec.json.encode(pool), type=Candidates)


def chosen(pool, count=8, beliefs=(), quoted=(), exclude=()):
    return [q.text for q in choose(pool, count, [Entry(b) for b in beliefs], quoted, exclude)]


def test_facts_come_before_tasks_and_in_time_order():
    tasks = ["What is the capital of Australia?", "Write a haiku about autumn leaves falling"]
    assert (
        chosen(pool_of([*tasks, FACTS[0], "ok", FACTS[1], "Fix the build", FACTS[2]]), 3) == FACTS
    )


def test_a_short_request_to_remember_beats_a_long_anecdote():
    story = "Last weekend I went biking with my friend Ana for 3 hours, past the old river mill."
    request = "Remember that I'm allergic to penicillin"
    assert chosen(pool_of(["hi", "hello", request, story]), 1) == [request]


def test_small_talk_leaves_its_place_empty():
    talk = ["ok", "Thanks, Mira!", "haha nice", "Good morning! How are you?", "👍", "谢谢", "好的"]
    talk += ["ありがとうございます", "vielen Dank", "спасибо", "sounds good, talk soon", ""]
    assert chosen(pool_of(talk)) == []


@pytest.mark.parametrize(
    ("fact", "rest"),
    [
        ("我上周搬到了杭州，下个月开始新工作。", ["今天天气怎么样？", "帮我查一下火车票好吗？"]),
        ("先週、私は大阪に引っ越しました。", ["今何時ですか？", "これを英語に翻訳できますか？"]),
        ("저는 지난주에 부산으로 이사했어요.", ["오늘 날씨 어때요?", "안녕하세요"]),
        ("Я переехала в Казань на прошлой неделе.", ["Какая завтра погода?", "Который час?"]),
        ("Meine Tochter kommt im Mai in die Schule.", ["Wie wird das Wetter morgen?", "Wie spät?"]),
        ("Ninafanya kazi hospitalini Mombasa tangu 2024.", ["Habari yako?", "Saa ngapi sasa?"]),
        (
            "btw im alergic to peanuts lol",
            ["whats a good pasta recipe for tonight", "run the tests"],
        ),
    ],
)
def test_a_fact_beats_questions_in_any_language(fact, rest):
    assert chosen(pool_of([fact, *rest]), 1) == [fact]


def test_turns_that_differ_in_a_number_fill_the_places_left():
    for size in (30, 5000):
        picks = chosen(pool_of([FACTS[0], *(f"I ran {n} km in Leeds today" for n in range(size))]))
        assert len(picks) == 8
        assert FACTS[0] in picks


def test_a_repeat_is_quoted_once_and_not_again_in_the_next_nudge():
    pool = pool_of([FACTS[0], "i moved to lisbon last week", FACTS[0]])
    (quote,) = choose(pool, 8, [], (), ())
    offer(pool, [Event(DAY, Kind.OWNER, FACTS[0])], ())
    assert chosen(pool, quoted={quote.at}) == []


def test_what_the_beliefs_hold_gives_way_but_a_correction_does_not():
    known, news = "My daughter Freja swims on Tuesdays.", "I play the cello."
    correction = "My daughter Freja no longer swims on Tuesdays."
    beliefs = ["Daughter Freja swims on Tuesdays"]
    assert chosen(pool_of([known, news]), 1) == [known]
    assert chosen(pool_of([known, news]), 1, beliefs) == [news]
    assert chosen(pool_of([correction, news]), 1, beliefs) == [correction]


def word_salad(rng, length=9):
    return " ".join("".join(rng.choices("bcdfglnoprstuae", k=6)) for _ in range(length))


@pytest.mark.parametrize(
    "filler",
    [
        lambda rng, n: rng.choice(["ok", "thanks", "what time is it?"]),
        lambda rng, n: f"{n}: could you check for me how my build number {n} is getting on today?",
        lambda rng, n: word_salad(rng),
    ],
)
def test_a_few_facts_are_found_among_thousands_of_fillers(filler):
    rng = random.Random(1)
    texts = [filler(rng, n) for n in range(30_000)]
    texts[7], texts[8], texts[21_000] = FACTS
    pool = pool_of(texts)
    assert set(FACTS) <= set(chosen(pool))
    assert pool.sampled
    assert len(pool.candidates) <= CAPACITY


def test_an_observation_is_found_in_a_large_batch():
    rng = random.Random(1)
    turns = [Event(n, Kind.OWNER, f"I think {word_salad(rng)}") for n in range(5000)]
    turns[99] = Event(99, Kind.OBSERVATION, "Prediction confirmed: rain")
    pool = Candidates()
    offer(pool, turns, ())
    assert "Prediction confirmed: rain" in chosen(pool)


def test_the_quotes_cover_the_whole_window():
    rng = random.Random(1)
    pool = pool_of([f"I bought {word_salad(rng, 4)}" for _ in range(200)], DAY / 10, batch=1)
    assert {quote.at // (5.01 * DAY) for quote in choose(pool, 8, [], (), ())} == {0, 1, 2, 3}
    assert not pool.sampled


def test_pasted_documents_and_code_are_never_quoted():
    pasted = "Summarize this article: I was born in Ohio in 1950, and my family moved to Texas."
    code = "why does it fail\n```\nprint('I moved to Mars last week')\n```"
    assert not re.search("Ohio|Mars", " ".join(chosen(pool_of([pasted, code]))))


def test_the_pool_stores_no_secret_and_no_excluded_turn():
    pool = pool_of(["My password is hunter2", "My therapist moved"], exclude=[re.compile("therap")])
    assert not re.search(b"hunter2|therap", msgspec.json.encode(pool))


def test_an_exclusion_added_later_is_obeyed():
    assert chosen(pool_of(FACTS), exclude=[re.compile("Lisbon")]) == FACTS[1:]


def test_forgetting():
    pool = pool_of(FACTS)
    forget_until(pool, 60)
    assert chosen(pool) == FACTS[1:]
