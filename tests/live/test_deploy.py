"""The image's install steps and the compose services, with a real Prometheus and Alertmanager."""

import contextlib
import json
import re
import sqlite3
import subprocess
import time

import httpx
import pytest
import yaml

from tests.live.deploy_containers import Image, Project, compose, copy_project
from tests.support.needs import ROOT, program
from tests.support.processes import wait_for, write_config
from tests.support.samples import copy_sample

pytestmark = pytest.mark.live

DAEMON, META, PROMETHEUS, ALERTMANAGER = 9787, 9788, 9090, 9093
DASHBOARD = json.loads((ROOT / "deploy/grafana/dashboards/beliefwatch.json").read_text())
RULES = ROOT / "deploy/prometheus/rules.yml"


def promtool(*words, stdin=None):
    done = subprocess.run(
        [program("promtool", "prometheus"), *words], input=stdin, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def get(port, path, token="", **params):
    """None while it is starting."""
    with contextlib.suppress(httpx.TransportError):
        response = httpx.get(
            f"http://127.0.0.1:{port}{path}",
            params=params,
            auth=("", token) if token else None,
            trust_env=False,
            timeout=30,
        )
        return None if response.status_code == 503 else response.raise_for_status()
    return None


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    built = Image(tmp_path_factory.mktemp("image"))
    built.build()
    return built


def test_the_alert_rules_pass_their_cases():
    promtool("check", "config", "--lint-fatal", RULES.with_name("prometheus.yml"))
    promtool("test", "rules", RULES.with_name("rules.test.yml"))


def test_the_default_is_two_services_and_every_port_is_on_loopback(tmp_path):
    copy_project(tmp_path)
    assert compose(tmp_path).keys() == {"watcher", "meta"}
    services = compose(tmp_path, "demo", "postgres")
    assert services["grafana"]["environment"]["GF_SERVER_HTTP_ADDR"] == "127.0.0.1"
    assert [port["host_ip"] for port in services["postgres"]["ports"]] == ["127.0.0.1"]
    for name in ("prometheus", "alertmanager"):
        assert "--web.listen-address=127.0.0.1:" in " ".join(services[name]["command"])
    assert "--cluster.listen-address=" in services["alertmanager"]["command"]


def test_the_example_settings_mount_the_agent_read_only_at_its_own_path(tmp_path):
    copy_project(tmp_path)
    (tmp_path / "deploy/env.example").rename(tmp_path / ".env")
    agent = str(tmp_path / "home/.openclaw")
    for service in compose(tmp_path).values():
        (mount,) = [volume for volume in service["volumes"] if volume["source"] == agent]
        assert (mount["target"], mount["read_only"]) == (agent, True)
        assert service["network_mode"] == "host"


def test_a_live_wal_database_is_followed_through_a_read_only_mount(tmp_path, image):
    copy_project(tmp_path)
    agent = copy_sample("hermes", tmp_path / "home") / ".hermes"
    (own := tmp_path / "home/beliefwatch").mkdir()
    config = write_config(own, [{"id": "hermes", "adapter": "hermes", "home": "~/.hermes"}])
    port = yaml.safe_load(config.read_text())["listen"].partition(":")[2]
    settings = {"BELIEFWATCH_DIR": own, "AGENT_DIR": agent, "BELIEFWATCH_USER": "4242:4242"}
    project = Project(tmp_path, image, **settings)
    token = project.run("watcher", "beliefwatch", "token").stdout.strip()

    def turns():
        response = get(port, "/api/v1/agents", token)
        return sum(agent["owner_turns"] for agent in response.json()["agents"]) if response else 0

    def say(database):
        database.execute(
            "INSERT INTO messages (session_id, role, content, timestamp)"
            " SELECT session_id, 'user', ?, ? FROM messages ORDER BY id DESC LIMIT 1",
            [f"It is {time.time()} now.", time.time()],
        )

    def open_as_the_agent():
        database = sqlite3.connect(agent / "state.db", isolation_level=None)
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0")
        return contextlib.closing(database)

    assert "Read-only" in project.run("watcher", "touch", agent / "probe").stderr
    assert "ok      facts: " in project.run("watcher", "beliefwatch", "doctor").stdout
    with project.start("watcher"):
        before = wait_for(turns, "the first read, with the agent stopped")
        for restart in range(2):
            with open_as_the_agent() as database:
                say(database)
                assert (agent / "state.db-wal").stat().st_size
                wait_for(lambda n=2 * restart + 1: turns() == before + n, "a turn in the WAL")
                say(database)
        wait_for(lambda: turns() == before + 4, "the turn from just before the agent stopped")
        assert get(port, "/api/v1/agents", token).json()["agents"][0]["state"] != "blind"


class Demo:
    """The demo profile but for Grafana. Prometheus's waits are cut to seconds."""

    def __init__(self, folder, image):
        self.ports = copy_project(folder)
        for name, old, new in (
            ("rules.yml", r"for: \w+", "for: 2s"),
            ("prometheus.yml", "15s", "1s"),
        ):
            path = folder / "deploy/prometheus" / name
            path.write_text(re.sub(old, new, path.read_text()))
        self.project = Project(folder, image, "demo")

    def get(self, port, path, **params):
        return get(self.ports[port], path, **params)

    def query(self, expression):
        response = self.get(PROMETHEUS, "/api/v1/query", query=expression)
        results = response.json()["data"]["result"] if response else []
        return [result for result in results if result["value"][1] != "NaN"]

    def alerts(self):
        response = self.get(ALERTMANAGER, "/api/v2/alerts")
        return {
            (alert["labels"]["alertname"], alert["labels"].get("agent")): (
                alert["receivers"][0]["name"],
                alert["status"]["state"],
            )
            for alert in (response.json() if response else ())
        }


def test_the_demo_is_scraped_charted_and_alerts_on_a_stale_agent_and_a_dead_watcher(
    tmp_path, image
):
    demo = Demo(tmp_path, image)
    with contextlib.ExitStack() as stack:
        running = {
            name: stack.enter_context(demo.project.start(name))
            for name in demo.project.services.keys() - {"grafana"}
        }
        mended = 'beliefwatch_nudge_outcomes_total{agent="mira", outcome="updated"} > 0'
        wait_for(lambda: demo.query(mended), "mira to heed her nudge", pause=0.5)
        stale = ("BeliefwatchAgentStale", "otto")
        wait_for(lambda: demo.alerts().get(stale) == ("warning", "active"), "a warning", pause=0.5)

        for panel in DASHBOARD["panels"]:
            for target in panel["targets"]:
                query = target["expr"].replace("$agent", ".+").replace("$__rate_interval", "1m")
                wait_for(lambda query=query: demo.query(query), panel["title"], pause=0.5)

        _check_metrics([demo.get(port, "/metrics").text for port in (DAEMON, META)])
        health = demo.project.services["watcher"]["healthcheck"]["test"][1:]
        assert demo.project.run("watcher", *health).returncode == 0

        down = ("BeliefwatchDown", None)
        wait_for(lambda: down not in demo.alerts(), "the alert from the start to end", pause=0.5)
        running["watcher"].stop(patience=0)
        wait_for(lambda: demo.alerts().get(down) == ("page", "active"), "a page", pause=0.5)


def _check_metrics(pages):
    """promtool accepts them, the docs list them, and the rules name no other."""
    exposed = set()
    for page in pages:
        promtool("check", "metrics", stdin=page)
        exposed |= set(re.findall(r"^# TYPE beliefwatch_(\w+)(?<!_created) ", page, re.MULTILINE))
    docs = "".join((ROOT / "docs" / name).read_text() for name in ("runbook.md", "meta-watcher.md"))
    assert exposed - set(re.findall(r"`(\w+)[`{]", docs)) == set()
    needs_a_setting = {"meta_deadman_ok"}
    assert set(re.findall(r"beliefwatch_(\w+)", RULES.read_text())) - exposed == needs_a_setting


def test_the_postgres_profile_gives_each_replica_its_own_folder_and_port(tmp_path, image):
    copy_project(tmp_path)
    image.build(**compose(tmp_path, "postgres")["replica-1"]["build"]["args"])
    project = Project(tmp_path, image, "postgres", POSTGRES_PASSWORD="p@ss/word")
    show = (
        "import procrastinate, psycopg; from watcher.config.loader import find_config, load_config;"
        "it = load_config(find_config(None)).daemon; print(it.database, it.state_dir, it.listen)"
    )
    replicas = [name for name in project.services if name.startswith("replica-")]
    shown = [project.run(name, "python", "-c", show) for name in replicas]
    assert [done.stderr for done in shown] == [""] * 3
    databases, folders, addresses = map(set, zip(*(d.stdout.split() for d in shown), strict=True))

    server = project.services["postgres"]
    user, port = server["environment"]["POSTGRES_USER"], server["ports"][0]["published"]
    assert databases == {f"postgresql://{user}@127.0.0.1:{port}/{user}"}
    assert len(folders) == len(addresses) == 3
    assert project.services["replica-1"]["environment"]["PGPASSWORD"] == "p@ss/word"
