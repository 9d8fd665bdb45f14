"""With no token configured, the daemon generates one, and its own clients find it."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from freezegun import freeze_time

from tests.support.processes import Daemon, beliefwatch, wait_for, write_config
from triggers.clock import iso
from triggers.domain.settings import DAY
from watcher.config import config_from, load_config
from watcher.config.token import ensure_token
from watcher.meta.client import StatusClient

PUSHED = {"id": "hosted", "adapter": "push", "channel": {"type": "pull"}}


def anonymous(http):
    del http.headers["authorization"]
    return http


@pytest.mark.parametrize(
    "settings", [{}, {"token": ""}, {"token": " "}, {"listen": "0.0.0.0:9787"}], ids=str
)
def test_all_but_metrics_and_health_needs_the_generated_token(serve, tmp_path, settings):
    http, file = anonymous(serve(PUSHED, **settings)), tmp_path / "state" / "token"
    token = file.read_text().strip()
    assert (len(token), file.stat().st_mode & 0o777) == (48, 0o600)
    for path in ("/", "/agent?id=hosted", "/api/v1/agents", "/api/v1/oversight", "/nowhere"):
        refused = http.get(path)
        assert (refused.status_code, str(file) in refused.json()["detail"]) == (401, True)
        assert token not in refused.text
    for wrong in ("Bearer ", "Bearer  ", "Basic Og==", "Basic !", f"Bearer {token[:-1]}"):
        assert http.get("/", headers={"authorization": wrong}).status_code == 401
    assert http.post("/api/v1/agents/hosted/snooze", json={"duration": "1d"}).status_code == 401
    assert [http.get(path).status_code for path in ("/metrics", "/healthz")] == [200, 503]
    assert http.get("/", headers={"authorization": f"Bearer {token}"}).status_code == 200


def test_a_configured_token_is_the_only_one(serve, tmp_path):
    earlier = serve(PUSHED).daemon.token
    http = serve(PUSHED, token="s3cret\n")
    assert http.get("/", headers={"authorization": "Bearer s3cret"}).status_code == 200
    refused = http.get("/", headers={"authorization": f"Bearer {earlier}"})
    assert (refused.status_code, "the config's `token`" in refused.text) == (401, True)


def test_a_link_gives_a_cookie_that_expires_and_serves_no_other_page(serve):
    http = anonymous(serve(PUSHED))
    token, snooze = http.daemon.token, "/api/v1/agents/hosted/snooze"
    assert [http.get(f"/?token={bad}").status_code for bad in ("", "é", token[1:])] == [401] * 3
    answer = http.get(f"/?token={token}", follow_redirects=False)
    assert (answer.headers["location"], token in str(answer.headers)) == ("./", False)
    assert "HttpOnly" in answer.headers["set-cookie"]
    assert http.post(snooze, json={"duration": "1d"}).status_code == 200
    other_port = {"origin": "http://127.0.0.1:8000"}
    assert http.post(snooze, json={"duration": "1d"}, headers=other_port).status_code == 403

    [(name, value)] = http.cookies.items()
    http.cookies.clear()
    assert http.get("/", headers={"cookie": f"{name}=9{value}"}).status_code == 401
    assert http.get("/", headers={"cookie": f"{name}={value}"}).status_code == 200
    with freeze_time(iso(time.time() + 31 * DAY), real_asyncio=True):
        assert http.get("/", headers={"cookie": f"{name}={value}"}).status_code == 401


def test_processes_that_start_together_agree_on_one_token(tmp_path):
    settings = config_from({}, "the test", tmp_path).daemon
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(ensure_token, [settings] * 8)) == {ensure_token(settings)}


def test_open_with_no_daemon_prints_the_link_and_says_what_to_do(tmp_path, cli):
    write_config(tmp_path, [PUSHED], token="a&b")
    ran = cli("open")
    assert (ran.status, ran.out.endswith("/?token=a%26b\n")) == (1, True)
    assert "beliefwatch run" in ran.err


@pytest.mark.slow
def test_commands_find_the_token_after_a_reload_that_empties_it(tmp_path, cli, monkeypatch):
    config = write_config(tmp_path, [PUSHED], token="s3cret", interval="0.2s")
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    with Daemon(config) as daemon, httpx.Client(trust_env=False, follow_redirects=True) as browser:
        assert cli("token").out == "s3cret\n"
        config.write_text(config.read_text().replace("s3cret", "'${UNSET:-}'"))
        wait_for(lambda: "was reloaded" in daemon.output(), "the reload")
        assert "`token` is now empty" in daemon.output()
        assert [http.get(daemon.url).status_code for http in (browser, daemon.http)] == [401, 401]

        token = cli("token").out.strip()
        assert StatusClient(load_config(config).daemon, 30).status().interval == 0.2
        hook = beliefwatch("hook", "hosted", home=tmp_path)
        assert (hook.stdout, hook.stderr) == ("", "")

        link = cli("open").out.strip()
        assert (token in link, token in opened[0]) == (True, False)
        for url, status in ((opened[0], 200), (opened[0], 401), (link, 200), (link, 200)):
            browser.cookies.clear()
            assert browser.get(url).status_code == status

        (tmp_path / "state" / "token").unlink()
        wait_for(lambda: browser.get(daemon.url).status_code == 401, "the session to end")
        new = cli("token").out.strip()
        assert browser.get(daemon.url, auth=("", new)).status_code == 200
    assert not {token, new, "s3cret"} & set(re.findall(r"\w+", daemon.output()))
