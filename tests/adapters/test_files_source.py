import os

import pytest

from adapters.files import FilesSource
from adapters.protocols import Context, KnowsPast, Paths, Watchable
from triggers.domain.beliefs import SHARED

TURN = '{"ts": "2026-04-07T09:30:00Z", "role": "user", "text": "Hi"}\n'


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(TURN if name.endswith(".jsonl") else f"- From {name}\n")


def reader(folder, *beliefs):
    write(folder, "events.jsonl")
    paths = Paths(folder / each for each in beliefs)
    return FilesSource(beliefs=paths, events=Paths([folder / "events.jsonl"])).open(Context("mira"))


def names(reading):
    return {owner: [file.name for file in files] for owner, files in reading.beliefs.items()}


def test_one_file_and_one_log(tmp_path):
    write(tmp_path, "beliefs.md")
    os.utime(tmp_path / "beliefs.md", (1e9, 1e9))
    opened = reader(tmp_path, "beliefs.md")
    reading = opened.read(None)
    [file] = reading.beliefs[SHARED]
    assert (file.name, file.path, file.modified_at) == ("beliefs.md", f"{tmp_path}/beliefs.md", 1e9)
    assert ([each.text for each in file.entries], len(reading.events)) == (["From beliefs.md"], 1)
    assert isinstance(opened, Watchable)
    assert isinstance(opened, KnowsPast)
    assert (opened.folders(), list(opened.past(SHARED, file))) == ([tmp_path], [])


def test_a_glob_leaves_out_daily_logs_and_leftovers(tmp_path):
    write(tmp_path, "MEMORY.md", "memory/pets.md", "memory/people/bo.md", "2026-01-01.md")
    write(tmp_path, "memory/2026-04-07.md", "memory/2026-04-07-trip.md", "memory/2026/04/08.md")
    write(tmp_path, "memory/.pets.md.swp", "memory/pets.md~", "memory/.git/config")
    reading = reader(tmp_path, "MEMORY.md", "memory/**", "M*.md", "2026-01-01.md").read(None)
    assert names(reading) == {
        SHARED: ["MEMORY.md", "memory/people/bo.md", "memory/pets.md", "2026-01-01.md"]
    }


def test_beliefs_per_owner(tmp_path):
    write(tmp_path, "users/ann/a.md", "users/ann/b.md", "users/bo/a.md", "user-20260407.txt")
    assert names(reader(tmp_path, "users/{owner}/*.md", "user-{owner}.txt").read(None)) == {
        "ann": ["users/ann/a.md", "users/ann/b.md"],
        "bo": ["users/bo/a.md"],
        "20260407": ["user-20260407.txt"],
    }
    with pytest.raises(ValueError, match="every path"):
        reader(tmp_path, "users/{owner}/*.md", "shared.md")


@pytest.mark.parametrize("pattern", ["beliefs.md", "*.md"])
def test_brackets_may_be_part_of_a_folders_name(tmp_path, pattern):
    write(tmp_path / "[work]", "beliefs.md")
    reading = reader(tmp_path / "[work]", pattern).read(None)
    assert (len(reading.beliefs[SHARED]), len(reading.events)) == (1, 1)


@pytest.mark.parametrize("name", ["beliefs.md", "events.jsonl"])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "is missing"),
        (os.mkfifo, "is a pipe (FIFO), not a file"),
        (os.mkdir, "is a folder, not a file"),
        (lambda path: path.symlink_to("gone"), "is a link to a file that is missing"),
    ],
)
def test_what_is_no_file_is_blind_until_it_is_one(tmp_path, name, make, cause):
    write(tmp_path, "beliefs.md")
    opened, path = reader(tmp_path, "beliefs.md"), tmp_path / name
    cursor, healthy = opened.read(None).cursor, opened.stamp()
    path.rename(tmp_path / "aside")
    make(path)
    reading = opened.read(cursor)
    assert reading.blind == (f"{path}: {cause}",)
    assert (reading.beliefs is None) == (name == "beliefs.md")
    assert opened.stamp() != healthy
    if path.is_dir():
        path.rmdir()
    (tmp_path / "aside").replace(path)
    recovered = opened.read(reading.cursor)
    assert (recovered.blind, recovered.events) == ((), [])


def test_one_broken_file_does_not_look_like_lost_beliefs(tmp_path):
    write(tmp_path, "a.md")
    (tmp_path / "b.json").write_text('{"city": ')
    reading = reader(tmp_path, "a.md", "b.json").read(None)
    assert (reading.beliefs, len(reading.events)) == (None, 1)
    assert reading.blind[0].startswith(f"{tmp_path}/b.json: line 1, column 10")


def test_a_glob_that_finds_nothing_is_blind(tmp_path):
    assert "matches no file" in reader(tmp_path, "*.md").read(None).blind[0]
    assert "memory is missing" in reader(tmp_path, "memory/*.md").read(None).blind[0]


def counted(monkeypatch, name):
    calls, real = [], getattr(os, name)
    monkeypatch.setattr(os, name, lambda *given, **how: calls.append(given) or real(*given, **how))
    return calls


def test_a_stamp_of_plain_paths_is_one_stat_a_file(tmp_path, monkeypatch):
    write(tmp_path, "beliefs.md")
    opened = reader(tmp_path, "beliefs.md")
    opened.read(None)
    stats = counted(monkeypatch, "stat")
    opened.stamp()
    assert stats == [(f"{tmp_path}/beliefs.md",), (f"{tmp_path}/events.jsonl",)]


def test_a_stamp_of_a_glob_lists_only_after_a_change(tmp_path, monkeypatch):
    write(tmp_path, "memory/a.md")
    os.utime(tmp_path / "memory", (1e9, 1e9))
    opened = reader(tmp_path, "memory/*.md")
    first, listings = opened.stamp(), counted(monkeypatch, "scandir")
    assert opened.stamp() == first
    (tmp_path / "memory/a.md").write_text("- Something else entirely")
    second = opened.stamp()
    assert listings == []
    write(tmp_path, "memory/b.md")
    assert len({first, second, opened.stamp()}) == 3
