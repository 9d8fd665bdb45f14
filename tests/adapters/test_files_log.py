"""Nothing lost and nothing counted twice, whatever happens to the log."""

import bz2
import gzip
import json
import lzma
import os
import shutil
from datetime import UTC

import pytest
import zstandard
from hypothesis import example, given
from hypothesis import strategies as st

from adapters.files import FilesSource, log
from adapters.formats.logs.fields import FieldMap
from adapters.protocols import Context, Paths


def record(number, **more):
    return {"ts": 1_775_000_000 + number, "role": "user", "text": str(number), **more}


def lines(numbers, **more):
    return "".join(json.dumps(record(number, **more)) + "\n" for number in numbers).encode()


class Agent:
    """Each read is by a new reader, as after a restart."""

    def __init__(self, folder, events="events.jsonl"):
        self.folder, self.path = folder, folder / "events.jsonl"
        self.events, self.fields = folder / events, FieldMap()
        self.cursor, self.skipped = None, 0
        (folder / "beliefs.md").write_text("- Likes tea")
        self.path.touch()

    def reader(self):
        beliefs = Paths([self.folder / "beliefs.md"])
        source = FilesSource(beliefs=beliefs, events=Paths([self.events]), fields=self.fields)
        return source.open(Context("mira", UTC))

    def read(self):
        texts = []
        while True:
            self.reading = self.reader().read(self.cursor)
            self.cursor = self.reading.cursor
            self.skipped += self.reading.skipped
            texts += [int(event.text) for event in self.reading.events]
            if not self.reading.more:
                return texts

    def sibling(self, suffix):
        return self.folder / f"events.jsonl{suffix}"

    def append(self, data, suffix=""):
        with self.sibling(suffix).open("ab") as file:
            file.write(data)

    def replace(self, data):
        self.sibling(".tmp").write_bytes(data)
        self.sibling(".tmp").replace(self.path)

    def rotate(self, copy=False):
        for number in range(40, 0, -1):
            for packed in ("", ".gz"):
                if (old := self.sibling(f".{number}{packed}")).exists():
                    old.rename(self.sibling(f".{number + 1}{packed}"))
        (shutil.copy if copy else os.rename)(self.path, self.sibling(".1"))
        self.path.write_bytes(b"")

    def compress(self):
        for path in list(self.folder.glob("events.jsonl.*[0-9]")):
            path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
            path.unlink()


@pytest.fixture
def agent(tmp_path):
    return Agent(tmp_path)


class Story:
    """What happens to a log. A step that destroys lines first lets the watcher read them."""

    def __init__(self, agent):
        self.agent, self.written, self.counted = agent, 0, []

    def fresh(self, count):
        self.written += count
        return lines(range(self.written - count, self.written))

    def read(self, _=0):
        self.counted += self.agent.read()

    def append(self, size):
        self.agent.append(self.fresh(size))

    def half_write(self, size):
        data = self.fresh(1)
        self.agent.append(data[: size % len(data)])
        self.read()
        self.agent.append(data[size % len(data) :])

    def rename(self, _):
        self.agent.rotate()

    def copy_and_truncate(self, _):
        self.agent.rotate(copy=True)

    def compress(self, _):
        self.agent.compress()

    def write_late(self, size):
        if self.agent.sibling(".1").exists():
            self.agent.append(self.fresh(size), ".1")

    def truncate(self, size):
        self.read()
        self.agent.path.write_bytes(self.fresh(size))

    def recreate(self, size):
        self.read()
        self.agent.path.unlink()
        self.append(size)

    def replace_with_more(self, size):
        self.agent.replace(self.agent.path.read_bytes() + self.fresh(size))

    def trim_head(self, size):
        self.read()
        kept = self.agent.path.read_bytes().splitlines(keepends=True)[-size:]
        self.agent.replace(b"".join(kept) + self.fresh(size % 3))

    def trim_tail(self, size):
        self.read()
        kept = self.agent.path.read_bytes().splitlines(keepends=True)[:size]
        self.agent.path.write_bytes(b"".join(kept) + self.fresh(size % 3))


STEPS = [name for name in vars(Story) if not name.startswith("_") and name != "fresh"]


@given(st.lists(st.tuples(st.sampled_from(STEPS), st.sampled_from([1, 2, 7, 300])), max_size=14))
@example([("append", 7), ("read", 1), ("append", 1), ("rename", 1), ("compress", 1), ("append", 1)])
@example([("truncate", 300), ("trim_tail", 3), ("trim_head", 2)])
@example([("append", 300), ("trim_tail", 7), ("rename", 1)])
@example([("append", 300), ("trim_tail", 7), ("read", 1), ("append", 2), ("rename", 1)])
def test_every_turn_counts_once(tmp_path_factory, steps):
    story = Story(Agent(tmp_path_factory.mktemp("log")))
    story.append(2)
    for name, size in steps:
        getattr(story, name)(size)
    story.read()
    assert sorted(story.counted) == list(range(story.written))
    assert (story.agent.skipped, story.agent.reading.blind) == (0, ())


def test_a_first_read_takes_the_archives_oldest_first(agent):
    agent.append(lines([5]))
    agent.append(lines([4]), ".1")
    agent.append(gzip.compress(lines([3])), ".2.gz")
    agent.append(bz2.compress(lines([2])), ".3.bz2")
    agent.append(lzma.compress(lines([1])), ".9.xz")
    agent.append(zstandard.compress(lines([0])), ".10.zst")
    agent.append(lines([99]), ".bak")
    assert agent.read() == [0, 1, 2, 3, 4, 5]
    assert agent.read() == []


@pytest.mark.parametrize(
    "name", ["events.jsonl-20260407", "events.jsonl.moved", "events.2026-04-07.jsonl"]
)
def test_a_renamed_log_is_found_by_its_content(agent, name):
    agent.append(lines([0]))
    agent.read()
    agent.append(lines([1]))
    agent.path.rename(agent.folder / name)
    agent.append(lines([2]))
    assert agent.read() == [1, 2]


def test_a_late_write_to_the_renamed_file_changes_the_stamp(agent):
    agent.append(lines([0]))
    agent.rotate()
    reader = agent.reader()
    cursor, before = reader.read(None).cursor, reader.stamp()
    agent.append(lines([1]), ".1")
    assert reader.stamp() != before
    assert [event.text for event in reader.read(cursor).events] == ["1"]


def test_a_copy_or_a_compression_under_way_is_not_counted(agent):
    agent.append(data := lines(range(600)))
    assert len(agent.read()) == 600
    for suffix, whole in ((".1", data), (".1.gz", gzip.compress(data))):
        for size in (1, 20, 70, len(whole) // 2, len(whole)):
            agent.sibling(suffix).write_bytes(whole[:size])
            assert agent.read() == []
    assert agent.skipped == 0


def test_a_rewrite_in_place_may_be_seen_half_done(agent):
    agent.append(lines(range(2000)))
    agent.read()
    for end in (500, 900, 1800, 2000):
        agent.path.write_bytes(lines(range(500, end)))
        assert agent.read() == []
    agent.append(lines([2000]))
    assert agent.read() == [2000]


def test_a_log_written_anew_in_another_style_is_not_counted_again(agent):
    agent.append(lines(range(600)))
    agent.read()
    agent.replace(lines(range(601), note="migrated"))
    assert agent.read() == [600]


def test_a_new_log_may_start_in_the_past(agent):
    agent.append(lines(range(1000, 1600)))
    agent.read()
    agent.path.write_bytes(lines([1, 2]))
    assert agent.read() == [1, 2]


def test_logs_that_share_a_header_are_told_apart(agent):
    for number in range(3):
        agent.append(b"# log v1\n" + lines(range(number * 10, number * 10 + 3 - number)))
        agent.rotate()
    assert agent.read() == [0, 1, 2, 10, 11, 20]


def test_an_id_counts_once_and_a_line_said_twice_counts_twice(agent):
    agent.append(lines([0, 0]) + lines([1, 2], id="a"))
    assert agent.read() == [0, 0, 1]
    agent.append(lines([0]) + lines([3], id="a") + lines([4], id="a", session="other"))
    assert agent.read() == [0, 4]


def test_a_long_log_comes_in_batches_under_a_small_cursor(agent):
    agent.append(lines(range(5000), padding="x" * 1000))
    first = agent.reader().read(None)
    assert first.more
    assert 0 < len(first.events) < 2500
    assert agent.reader().read(None) == first
    assert agent.read() == list(range(5000))
    assert len(agent.cursor) < 3000
    agent.replace(lines(range(100, 5001), padding="x" * 1000))
    assert agent.read() == [5000]


def test_a_glob_follows_many_logs_and_their_archives(tmp_path):
    agent = Agent(tmp_path, events="*.jsonl*")
    agent.append(lines([0]))
    (tmp_path / "other.jsonl").write_bytes(lines([1]))
    assert agent.read() == [0, 1]
    agent.append(lines([2]))
    agent.rotate()
    agent.append(lines([3]))
    (tmp_path / "other.jsonl").rename(tmp_path / "renamed.jsonl")
    assert agent.read() == [2, 3]


def as_lines(records):
    return "".join(json.dumps(each) + "\n" for each in records)


@pytest.mark.parametrize(
    "save",
    [
        lambda records: as_lines(records).encode("utf-8-sig"),
        lambda records: as_lines(records).replace("\n", "\r\n\r\n").encode("utf-16"),
        lambda records: as_lines(records).encode("utf-16-be"),
        lambda records: as_lines(records).replace("\n", "\r").encode(),
        lambda records: as_lines(records).rstrip().encode(),
        lambda records: json.dumps(records).encode(),
        lambda records: json.dumps(records, indent=2).encode("utf-16"),
        lambda records: f"```json\n{json.dumps(records, indent=2)}\n```".encode(),
        lambda records: json.dumps({"v": 1, "messages": records, "count": 2}).encode(),
        lambda records: "\n".join(json.dumps(each, indent=2) for each in records).encode(),
    ],
)
def test_a_log_as_people_save_it_is_followed_like_a_clean_one(agent, save):
    read = []
    for count in (1, 2, 300):
        data = save([record(number) for number in range(count)])
        for size in (len(data) * 2 // 3, len(data)):
            agent.path.write_bytes(data[:size])
            read += agent.read()
    assert (read, agent.skipped, agent.reading.blind) == (list(range(300)), 0, ())


def test_a_bad_line_is_skipped_counted_and_placed(agent):
    agent.append(lines([0]) + b"a secret\n" + lines([1]))
    assert agent.read() == [0, 1]
    assert (agent.skipped, agent.reading.blind) == (1, ())
    assert agent.reading.skipped_example == f"{agent.path}, line 2: not valid JSON at column 1"


@pytest.mark.parametrize("content", [b"", b"\n\n", b"[]", b'{"ts": 17'])
def test_an_empty_log_is_not_blind(agent, content):
    agent.append(content)
    assert (agent.read(), agent.reading.blind) == ([], ())


@pytest.mark.parametrize(
    "content", [b'{"a": 1}', b"ts,role,text\n1,user,hi", b"[1, 2]", b"\x89PNG"]
)
def test_a_log_of_only_unknown_records_is_blind(agent, content):
    agent.append(content)
    agent.read()
    assert [f"{agent.path}, line" in cause for cause in agent.reading.blind] == [True]


def test_a_log_reshaped_by_an_upgrade_is_blind_until_it_is_understood(agent):
    agent.append(lines([0]))
    for number in range(1, log.UNKNOWN_RUN + 1):
        agent.read()
        assert agent.reading.blind == ()
        agent.append(lines([number]).replace(b'"ts"', b'"when"'))
    for _ in range(2):
        agent.read()
        assert "no time" in agent.reading.blind[0]
    agent.fields = FieldMap(ts="when")
    assert (agent.read(), agent.reading.blind) == (list(range(1, log.UNKNOWN_RUN + 1)), ())


def test_a_log_may_be_missing_only_for_a_moment_after_a_rotation(agent, monkeypatch):
    agent.append(lines([0]))
    agent.read()
    agent.append(lines([1]))
    agent.path.rename(agent.sibling(".1"))
    reader = agent.reader()
    reading = reader.read(agent.cursor)
    assert (len(reading.events), reading.blind, reader.stamp()) == (1, (), None)
    monkeypatch.setattr(log, "_ROTATION_SECONDS", 0)
    assert reader.read(reading.cursor).blind == (f"{agent.path}: is missing",)


def test_a_damaged_archive_is_a_warning(agent):
    agent.append(lines([0]))
    agent.append(gzip.compress(lines(range(50)))[:12] + b"\xff" * 200, ".1.gz")
    assert (agent.read(), agent.reading.blind) == ([0], ())
    assert [caution.kind for caution in agent.reading.cautions] == ["unreadable_archive"]


NOISE = [b"\n", b"\r", b"\0", b"\xff\xfe", b"\x1f\x8b", b"BZh", b"\\ud800", b"1e999", b"null"]
NOISE += [bytes([byte]) for byte in b'{}[]",:\\\xe9']


@given(st.lists(st.tuples(st.floats(0, 1), st.sampled_from(NOISE)), max_size=6), st.booleans())
def test_a_mangled_log_never_raises_and_is_read_once(tmp_path_factory, damage, as_array):
    agent = Agent(tmp_path_factory.mktemp("fuzz"))
    data = json.dumps([record(0), record(1)]).encode() if as_array else lines(range(3))
    for where, noise in damage:
        data = data[: int(len(data) * where)] + noise + data[int(len(data) * where) :]
    agent.append(data)
    first = agent.reader().read(None)
    second = agent.reader().read(first.cursor)
    assert len("".join(event.text for event in first.events).encode()) < len(data)
    assert (second.events, second.skipped, second.blind) == ([], 0, first.blind)
