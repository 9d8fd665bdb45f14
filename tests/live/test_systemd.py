import json
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support import needs
from tests.support.processes import beliefwatch, scratch_env

pytestmark = pytest.mark.live

UNITS = sorted((needs.ROOT / "systemd").rglob("*.service"))
each_unit = pytest.mark.parametrize("unit", UNITS, ids=lambda unit: unit.name)


def analyze(home, *args):
    return subprocess.run(
        [needs.program("systemd-analyze"), *args],
        env=scratch_env(home, XDG_RUNTIME_DIR=str(home)),
        capture_output=True,
        text=True,
    )


def verify(unit, home):
    """What systemd says of this unit. It only warns of a key that it does not know."""
    done = analyze(home, *["--user"] * (unit.parent.name == "user"), "verify", unit)
    lines = (done.stdout + done.stderr).splitlines()
    return done.returncode, [line for line in lines if "beliefwatch" in line]


def settings(unit):
    return dict(re.findall(r"^(\w+)=(.*)$", unit.read_text(), re.MULTILINE))


def test_both_processes_have_a_system_and_a_user_unit():
    assert len(UNITS) == 4


@each_unit
def test_systemd_has_nothing_to_say(unit, tmp_path):
    assert verify(unit, tmp_path) == (0, [])


def test_a_mistake_would_show(tmp_path):
    wrong = tmp_path / UNITS[0].name
    wrong.write_text(UNITS[0].read_text().replace("ProtectHome=", "ProtectHomes="))
    assert "ProtectHomes" in str(verify(wrong, tmp_path))


@each_unit
def test_it_is_watched_and_runs_a_real_command(unit, tmp_path):
    found = settings(unit)
    assert (found["Type"], found["Restart"], found["WatchdogSec"]) == ("notify", "always", "120")
    assert (found["ProtectSystem"], found["ProtectHome"]) == ("strict", "read-only")
    _, program, *args, _ = shlex.split(found["ExecStart"])
    assert program == "beliefwatch"
    assert "absent.yaml: is missing" in beliefwatch(*args, "absent.yaml", home=tmp_path).stderr


@pytest.mark.parametrize("unit", [unit for unit in UNITS if "@" in unit.name], ids=lambda u: u.name)
def test_the_system_units_are_hardened(unit, tmp_path):
    assert analyze(tmp_path, "security", "--offline=true", "--threshold=20", unit).returncode == 0


READER = """
import json, os, sys
from pathlib import Path
from adapters.formats.sqlite import read_only
with read_only(Path(sys.argv[1], "agent.db")) as database:
    turns = database.execute("SELECT text FROM turn").fetchall()
print(json.dumps([os.access(sys.argv[1], os.W_OK), turns]))
"""


def test_a_live_wal_database_can_be_read_in_a_read_only_home(tmp_path):
    """The mount that `ProtectHome=read-only` makes, in a user namespace as the user units have."""
    unshare = [shutil.which("unshare") or "false", "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("user namespaces are not available")
    script = 'mount --bind "$1" "$1" && mount -o remount,bind,ro "$1" && exec "$2" -c "$3" "$1"'
    with closing(sqlite3.connect(tmp_path / "agent.db")) as agent:
        agent.executescript(
            "PRAGMA journal_mode = WAL; CREATE TABLE turn (text); INSERT INTO turn VALUES ('hi');"
        )
        assert (tmp_path / "agent.db-wal").stat().st_size
        command = [*unshare, "sh", "-c", script, "sh", tmp_path, sys.executable, READER]
        assert json.loads(subprocess.check_output(command)) == [False, [["hi"]]]
