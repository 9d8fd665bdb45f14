"""What the fault tests share: an agent that heeds its nudges, and a way to let sweeps pass."""

import contextlib

from tests.support.endpoint import Recorder
from tests.support.processes import wait_for
from tests.support.stale import AgentFiles


class HeedingAgent(AgentFiles):
    """Logs each nudge, saves a belief and replies. `fault` may block first, or answer instead."""

    def __init__(self, parent, name="mira", fault=lambda: None, **files):
        super().__init__(parent, name, **files)
        self.clock_offset = 0
        self._fault = fault
        self._endpoint = Recorder(self._hear)

    def block(self, **settings):
        settings["nudge"] = {"settle": 0} | settings.get("nudge", {})  # its turns arrive at once
        return super().block(channel={"type": "webhook", "url": self._endpoint.url}, **settings)

    def say(self, turns, ago=3600):
        for number in range(turns):
            self.log("user", f"I planted {number} trees today.", ago=ago - self.clock_offset)

    @property
    def posts(self):
        """The id of each nudge that reached the endpoint, repeats included."""
        return [request.json()["id"] for request in self._endpoint.requests]

    def _hear(self, request):
        if answer := self._fault():
            return answer
        self.log("user", request.json()["text"], ago=-self.clock_offset)
        self.learn(f"Owns {len(self.posts)} orchards")
        self.log("assistant", "Saved.", ago=-self.clock_offset)
        return None

    def __enter__(self):
        self._endpoint.__enter__()
        return self

    def __exit__(self, *_):
        self._endpoint.__exit__()


@contextlib.contextmanager
def heeding(parent, *names, **options):
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(HeedingAgent(parent, name, **options)) for name in names]


def let_sweep(daemon, sweeps=5):
    def finished():
        return daemon.http.get("/healthz").json()["sweeps"]

    goal = finished() + sweeps
    wait_for(lambda: finished() >= goal, f"{sweeps} more sweeps")


def outcomes_of(daemon, agent):
    return [nudge["outcome"] for nudge in daemon.nudges() if nudge["agent"] == agent]
