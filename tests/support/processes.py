"""Real processes for tests: the command line, the daemon, and waiting without sleeping blindly."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import yaml
from prometheus_client.parser import text_string_to_metric_families

COMMAND = [sys.executable, "-m", "watcher"]
_AGENT_VARIABLES = (
    "OPENCLAW_",
    "HERMES_",
    "LETTA_",
    "CLAUDE_",
    "CODEX_",
    "NANOBOT_",
    "XDG_",
    "BELIEFWATCH_CONFIG",
)


def free_port():
    """A closed port that the kernel gives nobody else for a minute: it is left in TIME_WAIT."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        with socket.create_connection(address):
            listener.accept()[0].close()
        return address[1]


def scratch_env(home, **extra):
    """An environment in which nothing can find a real agent."""
    env = {k: v for k, v in os.environ.items() if not k.startswith(_AGENT_VARIABLES)}
    return {**env, "HOME": str(home), "COLUMNS": "120", **extra}


def wait_for(condition, what, timeout=60, pause=0.1):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up after {timeout} s waiting for {what}"
        time.sleep(pause)
    return result


def at_rest(observe, quiet=1.0, timeout=60):
    """What `observe` gives once it stops changing. Runtimes go on writing after they reply."""
    deadline, seen = time.monotonic() + timeout, observe()
    while True:
        time.sleep(quiet)
        before, seen = seen, observe()
        if seen == before:
            return seen
        assert time.monotonic() < deadline, f"still changing after {timeout} s"


def beliefwatch(*args, home, stdin="", timeout=120, **env):
    """Runs one command with `home` as HOME and as the working folder."""
    return subprocess.run(
        [*COMMAND, *map(str, args)],
        cwd=home,
        env=scratch_env(home, **env),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=timeout,
    )


class Process:
    """A child in a process group of its own, with its output in a file."""

    def __init__(self, command, log, env=None, cwd=None):
        self.log = Path(log)
        with self.log.open("ab") as output:
            self.popen = subprocess.Popen(
                [str(part) for part in command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env=env,
                cwd=cwd,
                start_new_session=True,
            )

    def output(self):
        return self.log.read_text(errors="replace")

    def wait_until_serving(self, url, timeout=60):
        """Stops the process if it never answers."""

        http = httpx.Client(trust_env=False, timeout=timeout)

        def answers():
            assert self.popen.poll() is None, self.output()
            with contextlib.suppress(httpx.TransportError):
                return http.get(url).status_code == 200
            return False

        try:
            with http:
                wait_for(answers, f"{url} to answer", timeout)
        except BaseException:
            self.stop()
            raise

    def signal(self, number):
        self.popen.send_signal(number)

    @contextlib.contextmanager
    def frozen(self):
        """Stops it and its children, so that whatever changes meanwhile is not their doing."""
        os.killpg(self.popen.pid, signal.SIGSTOP)
        try:
            os.waitid(os.P_PID, self.popen.pid, os.WSTOPPED)
            yield
        finally:
            os.killpg(self.popen.pid, signal.SIGCONT)

    def stop(self, patience=10):
        if self.popen.poll() is None:
            self.signal(signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.popen.wait(patience)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.popen.pid, signal.SIGKILL)
        return self.popen.wait()

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        self.stop()
        if error:
            print(f"--- {self.log.name}\n{self.output()[-6000:]}")


def write_config(folder, agents, **settings):
    """Writes beliefwatch.yaml with a free port and an interval of 1 s."""
    config = {"state_dir": "./state", "listen": f"127.0.0.1:{free_port()}", "interval": "1s"}
    path = Path(folder) / "beliefwatch.yaml"
    path.write_text(
        yaml.safe_dump(
            json.loads(json.dumps({**config, **settings, "agents": agents}, default=str))
        )
    )
    return path


class Daemon(Process):
    """`beliefwatch run`, ready once its first sweep has finished."""

    def __init__(self, config, home=None, command=COMMAND, **env):
        self.url = "http://" + yaml.safe_load(config.read_text())["listen"]
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=30)
        super().__init__(
            [*command, "run", "--config", config],
            config.with_suffix(".log"),
            scratch_env(home or config.parent, **env),
            config.parent,
        )
        self.wait_until_serving(f"{self.url}/healthz")
        settings = yaml.safe_load(config.read_text())
        generated = config.parent / settings.get("state_dir", "state") / "token"
        self.token = settings.get("token") or generated.read_text().strip()
        self.http.headers["authorization"] = f"Bearer {self.token}"

    def agent(self, agent_id):
        """Its part of /api/v1/agents, or {} until it has been read."""
        agents = self.http.get("/api/v1/agents").json()["agents"]
        return next((agent for agent in agents if agent["id"] == agent_id), {})

    def nudges(self):
        return self.http.get("/api/v1/nudges").json()["nudges"]

    def outcomes(self):
        return [nudge["outcome"] for nudge in self.nudges()]

    def metric(self, name, **labels):
        for family in text_string_to_metric_families(self.http.get("/metrics").text):
            for sample in family.samples:
                if sample.name == f"beliefwatch_{name}" and labels.items() <= sample.labels.items():
                    return sample.value
        return None
