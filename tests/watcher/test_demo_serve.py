"""`demo --serve`: a real daemon on the demo's history."""

import contextlib
import re
import socket

import httpx
import pytest

from tests.support.processes import COMMAND, Process, free_port, scratch_env, wait_for
from watcher.cli import main


@pytest.mark.slow
def test_it_serves_the_history_hears_a_nudge_and_leaves_nothing(tmp_path):
    port, scratch = free_port(), tmp_path / "tmp"
    scratch.mkdir()
    command = [*COMMAND, "demo", "--serve", "--listen", port]
    with (
        Process(command, tmp_path / "log", scratch_env(tmp_path, TMPDIR=str(scratch))) as demo,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=30) as http,
    ):

        def is_up():
            assert demo.popen.poll() is None
            with contextlib.suppress(httpx.TransportError):
                return http.get("/healthz").is_success

        wait_for(is_up, "the daemon", timeout=120)
        assert http.get("/").status_code == 401
        link = re.search(r"Open (\S+)", demo.output())[1]
        assert "mira" in http.get(link, follow_redirects=True).text
        assert "are not in the beliefs" in http.get("/agent?id=mira-alone").text
        nudge = http.post("/api/v1/agents/mira/nudge").json()["id"]
        wait_for(lambda: http.get(f"/api/v1/nudges/{nudge}").json()["reply"], "the reply")
        assert demo.stop() == 0
    assert not list(scratch.iterdir())


def test_a_bad_or_busy_address_is_refused_before_the_play(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for words, advice in (
            (["--serve", "--listen", "nowhere"], "not an address"),
            (["--serve", "--listen", str(taken.getsockname()[1])], "choose another with --listen"),
            (["--listen", "8080"], "goes with --serve"),
        ):
            assert main(["demo", *words]) == 2
            assert advice in capsys.readouterr().err
