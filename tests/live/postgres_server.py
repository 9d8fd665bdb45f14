"""A real PostgreSQL on loopback, in a folder of its own, for tests and benchmarks."""

import contextlib
import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support import needs
from tests.support.processes import free_port, wait_for

_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "jit": "off",
}


class Postgres:
    def __init__(self, **settings):
        self._home = needs.program("postgres", "postgres").parents[1]
        self._settings = {**_SETTINGS, "port": free_port(), **settings}
        self._names = (f"test{number}" for number in itertools.count())
        self._user = {}
        self.popen = None

    def __enter__(self):
        with contextlib.ExitStack() as undo:
            self._folder = Path(undo.enter_context(tempfile.TemporaryDirectory(prefix="postgres")))
            self.log = self._folder / "server.log"
            if os.geteuid() == 0:
                self._hand_to_nobody()
            self._data = self._folder / "data"
            options = ["--username=watcher", "--auth=trust", "--encoding=UTF8", "--no-locale"]
            made = self._run("initdb", *options, "--no-sync").wait()
            assert made == 0, self.log.read_text()
            undo.callback(self.stop)
            self.start()
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *_):
        self._undo.close()

    def start(self):
        self.popen = self._run("postgres", *(f"--{k}={v}" for k, v in self._settings.items()))
        wait_for(self._answers, "PostgreSQL to start")

    def stop(self):
        """As in a crash: no checkpoint, and every connection is cut."""
        if self.popen and self.popen.poll() is None:
            self.popen.send_signal(signal.SIGQUIT)
            self.popen.wait(60)

    def url(self, name):
        return f"postgresql://watcher@127.0.0.1:{self._settings['port']}/{name}"

    def new_database(self, options=""):
        name = next(self._names)
        query(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def _hand_to_nobody(self):
        """PostgreSQL refuses to run as root, and no other user can reach into root's home."""
        nobody, copy = pwd.getpwnam("nobody"), self._folder / "programs"
        skipped = shutil.ignore_patterns("locale", "man", "doc")
        shutil.copytree(self._home, copy, symlinks=True, ignore=skipped)
        os.chown(self._folder, nobody.pw_uid, nobody.pw_gid)
        self._home = copy
        self._user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def _run(self, program, *arguments):
        with self.log.open("ab") as log:
            return subprocess.Popen(
                [self._home / "bin" / program, "-D", self._data, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                cwd=self._folder,
                env={"PATH": os.defpath, "LC_ALL": "C", "TZ": "GMT"},
                start_new_session=True,
                **self._user,
            )

    def _answers(self):
        assert self.popen.poll() is None, self.log.read_text()
        with contextlib.suppress(psycopg.OperationalError):
            return query(self.url("postgres"), "SELECT 1")
        return False


def query(url, sql, *values):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql, values or None)
        return cursor.fetchall() if cursor.description else []
