"""Runs the Dockerfile's steps and the compose file's services with no Docker engine.

bubblewrap gives each command its mounts, a read-only root and a UID with no account. This
machine's /usr and Python stand in for the base image.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.needs import ROOT, TOOLS, program
from tests.support.processes import Process, free_port

_PYTHON = Path(sys.base_prefix)
_SYSTEM = ("/usr/bin", "/usr/lib", "/usr/lib64", "/bin", "/lib", "/lib64", _PYTHON)
_PORTS = re.compile(r"(?:(?<=127\.0\.0\.1:)|(?<=--port=)|(?<=PORT: ))\d{4}\b")


def compose(project, *profiles, **env):
    """The services as docker-compose resolves them."""
    flags = [f"--profile={profile}" for profile in profiles]
    done = subprocess.run(
        [program("docker-compose", "compose"), *flags, "config", "--format=json"],
        cwd=project,
        env={"HOME": str(project / "home"), **env},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


def copy_project(target):
    """Copies the deployment, moving it to free ports. Returns the new port for each old one."""
    shutil.copytree(ROOT / "deploy", target / "deploy", ignore=shutil.ignore_patterns("*.pyc"))
    shutil.copy(ROOT / "docker-compose.yml", target)
    ports = {"9787": free_port()}

    def move(found):
        return str(ports.setdefault(found[0], free_port()))

    for path in target.rglob("*.y*ml"):
        path.write_text(_PORTS.sub(move, path.read_text()))
    with (target / "deploy/demo/beliefwatch.yaml").open("a") as config:
        config.write(f"meta: {{listen: {ports['9788']}}}\n")
    return {int(old): new for old, new in ports.items()}


def _sandbox(*more):
    command = [program("bwrap", "bubblewrap"), "--unshare-user", "--dev", "/dev", "--proc", "/proc"]
    for path in _SYSTEM:
        command += ["--ro-bind-try", path, path]
    return [*command, "--tmpfs", "/tmp", *more]


def _instructions():
    """Of the Dockerfile, one list for each stage."""
    stages = []
    for line in (ROOT / "deploy/Dockerfile").read_text().splitlines():
        word, _, rest = line.partition(" ")
        if word == "FROM":
            stages.append([])
        elif stages and word.isupper():
            stages[-1].append((word, rest))
    return stages


def _variables(text):
    return dict(pair.split("=", 1) for pair in text.split())


class Image:
    """The first stage is run. Of the second, whose base is not here, the settings are read."""

    def __init__(self, folder):
        self.folder = folder
        self.settings = dict(_instructions()[1])
        for name in ("opt", "src"):
            (folder / name).mkdir()
        for line in (ROOT / ".dockerignore").read_text().splitlines():
            if line.startswith("!"):
                source = ROOT / line[1:]
                copy = shutil.copytree if source.is_dir() else shutil.copy
                copy(source, folder / "src" / source.name)

    def build(self, **arguments):
        """Like Docker's cache, a second build keeps the steps that use no argument."""
        rebuilding = (self.folder / "opt/beliefwatch").exists()
        env = {**os.environ, "HOME": "/tmp", "PATH": f"{_PYTHON}/bin:/usr/bin:/bin"}
        env |= {"UV_CACHE_DIR": "/opt/cache", "PYTHONPATH": "", "VIRTUAL_ENV": ""}
        mounts = ["--bind", self.folder / "opt", "/opt", "--bind", self.folder / "src", "/src"]
        # For the settings and certificates that the package index needs.
        for path in ("/etc", "/usr/share", "/usr/local"):
            mounts += ["--ro-bind", path, path]
        for word, rest in _instructions()[0]:
            if word in ("ARG", "ENV"):
                env |= _variables(rest) | arguments
            elif word == "WORKDIR":
                mounts += ["--chdir", rest]
            elif word == "RUN" and ("$" in rest or not rebuilding):
                subprocess.run(_sandbox(*mounts, "/bin/sh", "-c", rest), env=env, check=True)


class Project:
    def __init__(self, folder, image, *profiles, **env):
        self.folder, self.image = folder, image
        self.services = compose(folder, *profiles, **env)

    def start(self, name):
        service = self.services[name]
        if "build" in service:
            entrypoint = service["entrypoint"] or json.loads(self.image.settings["ENTRYPOINT"])
        else:
            entrypoint = [program(name, "prometheus")]
        command = self._in_container(name, [*entrypoint, *service["command"]])
        return Process(command, self.folder / f"{name}.log", self._environment(name))

    def run(self, name, *command):
        """As `docker compose exec` would."""
        return subprocess.run(
            self._in_container(name, command),
            env=self._environment(name),
            capture_output=True,
            text=True,
            timeout=120,
        )

    def _environment(self, name):
        return _variables(self.image.settings["ENV"]) | self.services[name].get("environment", {})

    def _in_container(self, name, command):
        service = self.services[name]
        uid, gid = service.get("user", "65534:65534").split(":")
        options = ["--uid", uid, "--gid", gid, "--die-with-parent"]
        if "build" in service:
            options += ["--ro-bind", self.image.folder / "opt/beliefwatch", "/opt/beliefwatch"]
            options += ["--ro-bind", "/etc/ssl", "/etc/ssl"]
            options += ["--chdir", self.image.settings["WORKDIR"]]
            options += ["--dir", self.image.settings["WORKDIR"]]
        else:
            tools = TOOLS / "prometheus"
            options += ["--ro-bind", tools, tools, "--ro-bind", tools / "usr/share", "/usr/share"]
        for volume in service["volumes"]:
            source = Path(volume["source"])
            if volume["type"] == "volume":
                source = self.folder / "volumes" / source
                source.mkdir(parents=True, exist_ok=True)
            options += ["--ro-bind" if volume.get("read_only") else "--bind", source]
            options.append(volume["target"])
        return _sandbox(*options, "--remount-ro", "/", *command)
