"""The real daemon, with a disk that is full or a state file that is corrupt."""

import contextlib
import errno
import os
import resource
import shutil
import sqlite3
import subprocess

import pytest

from tests.support.faults import HeedingAgent
from tests.support.processes import Daemon, wait_for, write_config
from tests.support.stale import AgentFiles
from watcher.store.rows import DATABASE_NAME

pytestmark = pytest.mark.slow

_PAGE = 4096


@pytest.fixture
def fill_disk(tmp_path):
    """A small tmpfs as the state folder, or a limit on file size where we may not mount."""
    state = tmp_path / "state"
    state.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", state]
    mounted = subprocess.run(mount, capture_output=True).returncode == 0

    @contextlib.contextmanager
    def fill(_):
        with (
            (state / "ballast").open("wb", buffering=0) as ballast,
            pytest.raises(OSError, match=os.strerror(errno.ENOSPC)),
        ):
            ballast.writelines(iter(lambda: bytes(_PAGE), None))
        yield
        (state / "ballast").unlink()

    @contextlib.contextmanager
    def limit(daemon):
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        size = 8 * _PAGE  # room for the daemon's output, and not for the database
        resource.prlimit(daemon.popen.pid, resource.RLIMIT_FSIZE, (size, usual[1]))
        yield
        resource.prlimit(daemon.popen.pid, resource.RLIMIT_FSIZE, usual)

    yield fill if mounted else limit
    if mounted:
        subprocess.run(["umount", "--lazy", state], check=True)


def test_a_full_disk_shows_sends_nothing_unrecorded_and_loses_nothing(tmp_path, fill_disk):
    with (
        HeedingAgent(tmp_path, turns=2, days=4) as mira,
        Daemon(write_config(tmp_path, [mira.block()], interval="200ms")) as daemon,
    ):
        with fill_disk(daemon):
            wait_for(lambda: "cannot be written" in daemon.output(), "the fault to be logged")
            mira.say(10)
            wait_for(lambda: daemon.http.get("/healthz").status_code == 503, "ill health")
            assert mira.posts == []
            assert daemon.agent("mira")["owner_turns"] == 2
            assert daemon.metric("agent_state", agent="mira", state="quiet") == 1

        wait_for(lambda: daemon.outcomes() == ["updated"], "the nudge, once there is room")
        assert daemon.http.get("/healthz").status_code == 200
        assert daemon.agent("mira")["owner_turns"] == 12
        assert len(mira.posts) == 1
        assert daemon.output().count("cannot be written") < 5
        assert "Traceback" not in daemon.output()


def _overwrite_header(path):
    with path.open("r+b") as file:
        file.write(b"not a database, sorry")


def _cut_in_half(path):
    os.truncate(path, path.stat().st_size // 2)


def _overwrite_pages(path):
    with path.open("r+b") as file:
        file.seek(3 * _PAGE)
        file.write(b"\xff" * (path.stat().st_size - 3 * _PAGE))


@pytest.fixture(scope="module")
def used_state(tmp_path_factory):
    """The state of a daemon that watched mira and ada, and stopped cleanly; and ada's files."""
    folder = tmp_path_factory.mktemp("used")
    agents = [AgentFiles(folder, name) for name in ("mira", "ada")]
    with Daemon(write_config(folder, [agent.block() for agent in agents])) as daemon:
        wait_for(lambda: daemon.agent("ada") and daemon.agent("mira"), "both to be read")
    return folder / "state", agents[1]


@pytest.mark.parametrize("damage", [_overwrite_header, _cut_in_half, _overwrite_pages])
def test_a_corrupt_state_file_is_kept_aside_and_the_watch_goes_on(tmp_path, used_state, damage):
    state = shutil.copytree(used_state[0], tmp_path / "state")
    damage(state / DATABASE_NAME)
    damaged = (state / DATABASE_NAME).read_bytes()
    earlier = state / f"{DATABASE_NAME}.corrupt-1"
    earlier.write_bytes(b"from an earlier time")

    with HeedingAgent(tmp_path) as mira, Daemon(write_config(tmp_path, [mira.block()])) as daemon:
        wait_for(lambda: mira.posts, "a nudge")
        assert daemon.agent("mira")["owner_turns"] == 12

    (aside,) = set(state.glob(f"{DATABASE_NAME}.corrupt-*[0-9]")) - {earlier}
    assert aside.read_bytes() == damaged
    assert earlier.read_bytes() == b"from an earlier time"
    assert aside.name in daemon.output()
    assert "Traceback" not in daemon.output()


def test_a_damaged_row_in_a_sound_file_has_only_its_agent_read_anew(tmp_path, used_state):
    state = shutil.copytree(used_state[0], tmp_path / "state")
    with contextlib.closing(sqlite3.connect(state / DATABASE_NAME)) as database, database:
        database.execute("UPDATE agent SET state = ? WHERE id = 'mira'", [b'{"track": \0'])
    mira = AgentFiles(tmp_path, turns=13)

    with Daemon(write_config(tmp_path, [mira.block(), used_state[1].block()])) as daemon:
        wait_for(lambda: daemon.agent("mira").get("owner_turns") == 13, "mira to be read anew")
        assert daemon.agent("ada")["owner_turns"] == 12
    assert "Traceback" not in daemon.output()
    with contextlib.closing(sqlite3.connect(state / DATABASE_NAME)) as database:
        kept = database.execute("SELECT agent FROM note WHERE topic = 'damaged'").fetchall()
    assert set(kept) == {("mira",)}
