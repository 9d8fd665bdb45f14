"""Sends one message through Apprise, in a child process.

A child can be given a hard time limit, and takes the library's memory with it when it ends.
"""

import re
import subprocess
import sys
from pathlib import Path

import msgspec

from watcher.notices.alarm_state import NoticeBatch

_TIMEOUT = 90
_CAUSES = {
    3: "Apprise does not understand this URL",
    4: "the service cannot be reached, or refused the message",
}


def send(url: str, batch: NoticeBatch) -> str:
    """Returns why it failed, or "" if it did not."""
    child = [sys.executable, "-P", str(Path(__file__).with_name("apprise_child.py"))]
    try:
        status = subprocess.run(
            child,
            input=msgspec.json.encode([url, batch]),  # arguments would show the token in `ps`
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_TIMEOUT,
            start_new_session=True,
        ).returncode
    except subprocess.TimeoutExpired:
        return f"there was no answer within {_TIMEOUT} s"
    except OSError as error:
        return f"Python cannot be started: {error.strerror}"
    return _CAUSES.get(status, f"Apprise ended with status {status}") if status else ""


def label(url: str, index: int) -> str:
    """Names a destination. Even its host can be a token."""
    scheme = re.match(r"\s*([a-z0-9]{1,20})://", url, re.IGNORECASE)
    return f"notify[{index}]" + (f" ({scheme[1]})" if scheme else "")
