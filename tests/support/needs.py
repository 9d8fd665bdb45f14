"""Things that a test needs from outside the project. A missing one skips, and fails in CI."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED = Path(os.environ.get("BELIEFWATCH_SHARED", ROOT.parent / "shared"))
TOOLS = Path(os.environ.get("BELIEFWATCH_TOOLS", Path.home() / ".cache" / "beliefwatch-tools"))


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def shared(relative):
    path = SHARED / relative
    if not path.exists():
        missing(f"{path} is missing")
    return path


def program(name, tool=None):
    """A program on PATH, or the one that `.ci/install/<tool>` puts in the tools folder."""
    found = shutil.which(name, path=TOOLS / tool / "bin" if tool else None)
    if not found:
        missing(f"{name} is not installed" + (f"; run .ci/install/{tool}" if tool else ""))
    return Path(found)
