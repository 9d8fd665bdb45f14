import json
from datetime import UTC

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.files.lines import parse_batch
from adapters.formats.logs.events import EventParser, FieldMap
from adapters.formats.logs.tail import Batch, Position
from triggers.domain.events import Event, Kind

AT = 1_775_554_200.0
NUDGE = "[beliefwatch n1] It has been 21 days."
PARSER = EventParser(FieldMap(), UTC, ["beliefs.md"])


def parse(**record):
    return PARSER.parse({"ts": AT, **record})


@pytest.mark.parametrize(
    ("record", "kind"),
    [
        ({"role": "Human", "text": "Hi"}, Kind.OWNER),
        ({"role": "user", "text": "Hi", "origin": "telegram"}, Kind.OWNER),
        ({"role": "user", "text": "/remember I like tea"}, Kind.OWNER),
        ({"role": "user", "text": "/etc/hosts broke"}, Kind.OWNER),
        ({"role": "user", "text": "What does [beliefwatch n1] mean?"}, Kind.OWNER),
        ({"role": "user", "content": [{"type": "image_url"}]}, Kind.OWNER),
        ({"role": "observation", "text": "The forecast held"}, Kind.OBSERVATION),
        ({"role": "AI", "text": NUDGE}, Kind.REPLY),
        ({"role": "user", "text": "Check in", "origin": "heartbeat"}, Kind.AUTOMATION),
        ({"role": "user", "text": "Check in", "origin": "Cron"}, Kind.AUTOMATION),
        ({"role": "system", "text": "Be kind"}, Kind.AUTOMATION),
        ({"role": "user", "text": " /model gpt-5"}, Kind.AUTOMATION),
        ({"role": "user", "text": "/new"}, Kind.RESET),
        ({"role": "user", "text": "/reset@mira_bot"}, Kind.RESET),
        ({"role": "reset"}, Kind.RESET),
        ({"role": "compaction", "text": NUDGE}, Kind.COMPACTION),
        ({"role": "tool", "content": "42"}, Kind.TOOL_RESULT),
        ({"role": "user", "content": [{"type": "tool_result", "content": "4"}]}, Kind.TOOL_RESULT),
        ({"role": "user", "text": f"[Tue 09:30] {NUDGE}"}, Kind.NUDGE),
        ({"role": "system", "text": NUDGE, "origin": "system"}, Kind.NUDGE),
        ({"role": "watchdog", "text": NUDGE}, Kind.NUDGE),
        ({"score": 0.9}, Kind.SCORE),
        ({"role": "assistant", "turn": 5, "score": 0}, Kind.SCORE),
    ],
)
def test_what_a_record_is(record, kind):
    assert [event.kind for event in parse(**record)] == [kind]


@pytest.mark.parametrize(
    "record",
    [
        {"timestamp": "2026-04-07T09:30:00Z", "role": "user", "content": "Hi", "session_id": 7},
        {"Time": AT * 1000, "Role": "USER", "Text": "Hi", "Session": "7"},
        {"createdAt": AT, "type": "human", "content": [{"text": "Hi"}], "thread_id": "7"},
        {"ts": AT, "type": "message", "message": {"role": "user", "content": "Hi"}, "session": 7},
    ],
)
def test_usual_spellings_need_no_map(record):
    assert PARSER.parse(record) == [Event(AT, Kind.OWNER, "Hi", "7")]


def test_a_field_map_takes_dotted_paths_and_role_names():
    given_map = {"ts": "meta.when", "role": "who", "text": "said.0.words"}
    fields = msgspec.convert(given_map | {"roles": {"Ann": "user", "log": "ignore"}}, FieldMap)
    parser = EventParser(fields, UTC)
    record = {"meta": {"when": AT}, "who": "ann", "said": [{"words": "Hi"}]}
    assert parser.parse(record) == [Event(AT, Kind.OWNER, "Hi")]
    assert parser.parse({"who": "log"}) == []


def test_a_reply_carries_its_model_score_and_failure():
    assert parse(role="assistant", text="Hi", model="m", score="0.5", turn="5", scenario="a") == [
        Event(AT, Kind.REPLY, "Hi", turn=5, scenario="a", score=0.5, model="m")
    ]
    assert parse(role="assistant", error="overloaded") == [Event(AT, Kind.REPLY, failed=True)]


@pytest.mark.parametrize(
    ("score", "value"),
    [(True, 1), ("fail", 0), ("85%", 0.85), ("0,5", 0.5), (-1, None), (float("nan"), None)],
)
def test_scores(score, value):
    assert parse(role="assistant", text="Hi", score=score)[0].score == value


def test_tool_calls_are_events_of_their_own():
    calls = [
        {"function": {"name": name, "arguments": '{"path": "beliefs.md"}'}}
        for name in ("read_file", "write_file")
    ]
    events = parse(role="assistant", content=None, tool_calls=calls, id="m1")
    assert [(each.kind, each.tool, each.writes_beliefs, each.id) for each in events] == [
        (Kind.TOOL_CALL, "read_file", False, "m1/0"),
        (Kind.TOOL_CALL, "write_file", True, "m1/1"),
    ]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"ts": None, "role": "user", "text": "secret"}, "no time"),
        ({"ts": "a secret", "role": "user", "text": "Hi"}, "time is not understood"),
        ({"text": "secret"}, "no role"),
        ({"role": "narrator", "text": "secret"}, "unknown role 'narrator'"),
        ({"role": "a secret", "text": "Hi"}, "unknown role:"),
        ({"role": "user", "utterance": "secret"}, "no text"),
        ({"score": -1}, "from 0 up"),
    ],
)
def test_a_refusal_gives_the_cause_and_quotes_nothing(record, cause):
    with pytest.raises(ValueError, match=cause) as raised:
        parse(**record)
    assert "secret" not in str(raised.value)


ODD = st.sampled_from([None, True, -1, 0, 2.5, 10**30, "", "7", [], [None], {}, {"text": 1}])
TEXTS = st.sampled_from(
    ["Hi", "", " /new", "/status", "é", NUDGE, [{"type": "text", "text": "/new"}]]
)
TIMES = st.sampled_from([AT, AT * 1000, "2026-04-07T09:30:00Z", "2026-04-07 09:30", "0001-01-01"])
EXTRAS = "session owner id turn scenario score origin model error tool_calls content time type x"
RECORDS = st.builds(
    lambda *parts: {key: value for part in parts for key, value in part.items()},
    st.fixed_dictionaries(
        {"ts": TIMES, "role": st.sampled_from(["user", "assistant", "AI", "tool"]), "text": TEXTS}
    ),
    st.dictionaries(
        st.sampled_from([*EXTRAS.split(), "ts", "role", "text", "message", "session_id"]),
        ODD | st.sampled_from(["cron", "s1", 5]),
        max_size=3,
    ),
)


@given(st.lists(RECORDS, min_size=1, max_size=8), st.sampled_from([UTC, None]))
def test_the_short_cut_for_long_logs_agrees_with_the_parser(records, zone):
    parser, records = EventParser(None, zone), records * 50
    expected, refused = [], 0
    for record in records:
        try:
            expected += parser.parse(record)
        except ValueError:
            refused += 1
    lines = [json.dumps(record).encode() for record in records]
    parsed = parse_batch(Batch(Position(), "log", lines), parser)
    assert (parsed.events, parsed.skipped) == (expected, refused)


def test_a_score_in_full_width_digits_is_a_number():
    record = {"ts": AT, "role": "assistant", "text": "Hi", "score": "\uff10\uff0e\uff15"}
    assert EventParser(None, UTC).parse(record)[0].score == 0.5
