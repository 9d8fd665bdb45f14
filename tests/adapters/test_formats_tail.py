import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.formats.logs import tail
from adapters.formats.logs.dedupe import WINDOW, Seen
from adapters.formats.logs.records import decode_line
from adapters.formats.logs.tail import Position, read_batch
from adapters.protocols import SourceError
from triggers.domain.events import Event, Kind


def drain(path, position, limit):
    records, problems = [], []
    while True:
        batch = read_batch(path, position, limit)
        found, bad = batch.records()
        records, problems = records + found, problems + bad
        position = msgspec.json.decode(msgspec.json.encode(batch.position), type=Position)
        if not batch.more:
            return records, problems, position


@given(
    padding=st.lists(st.integers(0, 5000), max_size=12),
    cuts=st.lists(st.floats(0, 1), max_size=8),
    limit=st.integers(1, 6000),
    line_end=st.sampled_from([b"\n", b"\r\n"]),
)
def test_each_record_comes_once_wherever_writes_and_batches_end(
    tmp_path_factory, padding, cuts, limit, line_end
):
    path = tmp_path_factory.mktemp("tail") / "log"
    written = [{"in": {"n": n}, "text": "é}" * size} for n, size in enumerate(padding)]
    data = line_end.join(map(msgspec.json.encode, written))
    read, position = [], None
    for cut in [*sorted(cuts), 1]:
        path.write_bytes(data[: round(len(data) * cut)])
        records, problems, position = drain(path, position, limit)
        read += records
        assert problems == []
    assert read == list(enumerate(written, 1))


def test_a_log_written_byte_by_byte(tmp_path):
    path, read, position = tmp_path / "log", [], None
    data = '\ufeff{"a": {"b": "é}"}}\r\n\n{"a": 2}\n'.encode()
    for size in range(len(data) + 1):
        path.write_bytes(data[:size])
        records, problems, position = drain(path, position, 100)
        read += records + problems
    assert read == [(1, {"a": {"b": "é}"}}), (3, {"a": 2})]


def test_a_line_past_the_limit_is_reported_once_and_costs_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(tail, "MAX_LINE_BYTES", 1000)
    path = tmp_path / "log"
    path.write_bytes(b'{"n": 1}\n{"n": "' + b"x" * 5000)
    first, problems, position = drain(path, None, 100)
    with path.open("ab") as file:
        file.write(b'x"}\n{"n": 3}\n')
    second, later_problems, _ = drain(path, position, 100)
    assert first + second == [(1, {"n": 1}), (3, {"n": 3})]
    assert ["line 2: longer than the limit" in each for each in problems + later_problems] == [True]


def test_the_hole_that_truncation_leaves_under_a_writer_is_passed(tmp_path, monkeypatch):
    monkeypatch.setattr(tail, "MAX_LINE_BYTES", 1000)
    path = tmp_path / "log"
    path.write_bytes(bytes(5050) + b'{"n": 1}\n')
    assert drain(path, None, 100)[:2] == ([(1, {"n": 1})], [])


def test_a_missing_file_is_an_error(tmp_path):
    with pytest.raises(SourceError, match="log: is missing"):
        read_batch(tmp_path / "log")


@pytest.mark.parametrize(
    ("line", "records", "problem"),
    [
        (b'{"a": "caf\xe9"}', [{"a": "café"}], ""),
        (b'{"a": "\\ud83d"}', [{"a": "\ufffd"}], ""),
        (b'{"a": 1}{"a": 2},', [{"a": 1}, {"a": 2}], ""),
        (b'{"a": "cut sh{"a": 2}', [{"a": 2}], "not valid JSON at column 16"),
        (b'{"a": "cut sh', [], "not valid JSON at column 7"),
        (b"[1]", [], "not a JSON object"),
        (b'{"a":' * 100_000, [], "nested too deeply"),
    ],
    ids=range(7),
)
def test_odd_lines(line, records, problem):
    assert decode_line(line) == (records, problem)


def events(numbers):
    return [Event(1e9 + number, Kind.OWNER, str(number)) for number in numbers]


@given(st.integers(1, 3 * WINDOW), st.floats(0, 1), st.integers(1, 300))
def test_a_rewritten_source_gives_only_its_new_events(count, trimmed, size):
    _, seen = Seen().admit(events(range(count)))
    again, fresh, seen = events(range(int(count * trimmed), count + 5)), [], seen.rewind()
    for start in range(0, len(again), size):
        admitted, seen = seen.admit(again[start : start + size])
        seen = msgspec.msgpack.decode(msgspec.msgpack.encode(seen), type=Seen)
        fresh += admitted
    assert fresh == events(range(count, count + 5))
    assert len(msgspec.msgpack.encode(seen)) < 3000


def test_equal_events_count_as_often_as_they_stand():
    first, seen = Seen().admit(events([1, 1]))
    second, _ = seen.rewind().admit(events([1, 1, 1]))
    assert first + second == events([1, 1, 1])


def test_a_new_event_with_an_old_time_survives_a_rewrite():
    _, seen = Seen().admit(events(range(1000)))
    assert seen.rewind().admit(events([*range(1000), -5]))[0] == events([-5])
