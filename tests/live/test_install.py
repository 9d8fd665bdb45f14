"""A built wheel and a git URL each install outside the checkout, and work there."""

import json
import os
import subprocess

import pytest

from tests.support import needs
from tests.support.processes import Daemon, scratch_env, wait_for, write_config
from tests.support.stale import AgentFiles

pytestmark = pytest.mark.live


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_as_a_tool_and_runs(tmp_path, source):
    uv, package = needs.program("uv"), f"git+{needs.ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([uv, "build", "-q", "-o", tmp_path / "dist", needs.ROOT], check=True)
        [package] = (tmp_path / "dist").glob("*.whl")
    places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    subprocess.run([uv, "tool", "install", "-q", package], env=os.environ | places, check=True)
    command = [tmp_path / "bin" / "beliefwatch"]

    demo = subprocess.check_output(
        [*command, "demo", "--json"], cwd=tmp_path, env=scratch_env(tmp_path)
    )
    played = json.loads(demo)
    assert played["with"]["right"] > played["without"]["right"]

    block = AgentFiles(tmp_path).block(channel={"type": "file", "path": "inbox.jsonl"})
    with Daemon(write_config(tmp_path, [block]), command=command) as daemon:
        wait_for((tmp_path / "inbox.jsonl").exists, "the nudge")
        assert "mira" in daemon.http.get("/").text
