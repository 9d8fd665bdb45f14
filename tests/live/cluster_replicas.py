"""Real daemons on one database, and the hosted agents that they watch."""

import contextlib
import json
import random
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.live.postgres_server import query
from tests.support.endpoint import Recorder
from tests.support.processes import Daemon, beliefwatch, wait_for, write_config
from tests.support.world import BELIEFS, remark
from triggers.domain.settings import DAY, HOUR


class Cluster(contextlib.ExitStack):
    """`on_send(replica, nudge)` plays the agents' side. By default the turn arrives at once."""

    def __init__(self, folder, url, agents, **defaults):
        super().__init__()
        self.folder, self.url = folder, url
        self.replicas = {}
        self.transcripts = defaultdict(list)  # the ids of the nudges in each
        self.files = {}  # the agents that log to a shared folder; the others push
        self.on_send = lambda replica, nudge: self.arrive(nudge)
        defaults["nudge"] = {"settle": 0} | defaults.get("nudge", {})  # logged turns arrive at once
        self._agents, self._defaults = agents, defaults
        self._endpoint = self.enter_context(
            Recorder(lambda request: self.on_send(request.path[1:], request.json()))
        )

    def start(self, *names):
        """All at once."""
        with ThreadPoolExecutor(len(names)) as threads:
            list(threads.map(self._start, names))

    def kill(self, name):
        self.replicas[name].popen.kill()
        self.replicas[name].popen.wait()

    @property
    def alive(self):
        return [name for name, daemon in list(self.replicas.items()) if daemon.popen.poll() is None]

    def drill(self, name):
        return beliefwatch("meta", "--once", home=self.folder / name).returncode == 0

    def push(self, method, agent, route, body):
        """As through a load balancer: to any replica, until one takes it."""

        def taken():
            http = self.replicas[random.choice(self.alive)].http
            with contextlib.suppress(httpx.TransportError):
                return http.request(method, f"/api/v1/agents/{agent}/{route}", json=body).is_success
            return False

        wait_for(taken, f"a replica to take {agent}'s {route}", 120, pause=0.3)

    def make_stale(self, agent):
        now = time.time()
        self.push("PUT", agent, "beliefs", {"beliefs": BELIEFS, "changed_at": now - 21 * DAY})
        turns = [{"ts": now - HOUR + n, "role": "user", "text": remark(n)} for n in range(12)]
        self.push("POST", agent, "events", turns)

    def arrive(self, nudge):
        agent, turns = nudge["agent"], (("user", nudge["text"]), ("assistant", "All is well."))
        self.transcripts[agent].append(nudge["id"])
        if agent in self.files:
            for role, text in turns:
                self.files[agent].log(role, text)
        else:
            events = [{"ts": time.time(), "role": role, "text": text} for role, text in turns]
            self.push("POST", agent, "events", events)

    def jobs(self):
        """Of the shared queues. A killed replica's canary may leave one in its own for an hour."""
        shared = "SELECT lock, status FROM procrastinate_jobs WHERE queue_name = task_name"
        return query(self.url, shared)

    def wait_for_nudges(self, timeout):
        """Until every agent has had one."""

        def missing():
            return [agent["id"] for agent in self._agents if not self.transcripts.get(agent["id"])]

        try:
            wait_for(lambda: not missing(), "every agent's nudge", timeout)
        except AssertionError as error:
            states = "".join(f"\n{agent}: {self._state_of(agent)}" for agent in missing())
            raise AssertionError(f"{error}. Missing:{states}\nJobs: {self.jobs()}") from None

    def subject(self, agent):
        """Its stored state."""
        rows = query(self.url, "SELECT state FROM subject WHERE agent = %s", agent)
        return json.loads(bytes(rows[0][0])) if rows else {}

    def _state_of(self, agent):
        subject = self.subject(agent)
        nudge, facts = subject.get("nudge"), subject.get("facts", {})
        shown = ("id", "stage", "outcome", "attempts", "cut_off", "detail")
        return {
            "nudge": nudge and {key: nudge[key] for key in shown if key in nudge},
            "hold": subject.get("hold"),
            "due in": subject.get("due_at") and round(subject["due_at"] - time.time()),
            "turns that wait for the model": len(facts.get("waiting", ())),
        }

    def logs(self):
        return "".join(daemon.output() for daemon in self.replicas.values())

    def _start(self, name):
        (self.folder / name).mkdir(exist_ok=True)
        channel = {"type": "webhook", "url": f"{self._endpoint.url}/{name}"}
        config = write_config(
            self.folder / name,
            [{**agent, "channel": channel} for agent in self._agents],
            database=f"{self.url}?application_name={name}",
            defaults=self._defaults,
        )
        self.replicas[name] = self.enter_context(Daemon(config))


def pushing(count):
    return [{"id": f"hosted{number}", "adapter": "push"} for number in range(count)]
