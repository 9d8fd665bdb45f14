"""Hand a waiting nudge to Claude Code or Codex, as their UserPromptSubmit hook.

Reads the hook's JSON on standard input, and prints the nudge as context for the prompt. It never
holds a prompt up for long and always exits 0: what goes wrong is one line on standard error.
"""

import json
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar
from urllib.parse import quote

import typer
from typer.core import TyperCommand

from adapters.codex.rollouts import is_subagent, session_meta
from adapters.protocols import Hooked, SourceError
from watcher.cli import declare
from watcher.client import DaemonClient, DaemonError
from watcher.config import find_config, load_config

EXAMPLES = """\
beliefwatch hook --config /path/to/beliefwatch.yaml          the agent of the calling session
beliefwatch hook my-app --config /path/to/beliefwatch.yaml   this agent, whichever session calls
"""

T = TypeVar("T")

_EVENT = "UserPromptSubmit"
_REQUEST_TIMEOUT = 2.0
_DEADLINE = 4.0  # for all that comes before the answer, also a config on a hung mount


class _Nudge(NamedTuple):
    id: str
    text: str
    daemon: DaemonClient


class _NeverFails(TyperCommand):
    """A usage error's status 2 would make the runtime discard the owner's prompt."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except typer.TyperException as error:
            _warn(error.format_message())
            raise typer.Exit from None


@declare.command(__doc__, EXAMPLES, _NeverFails)
def command(
    agent_id: Annotated[
        str | None,
        typer.Argument(metavar="AGENT", help="by default the one that watches the session"),
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="the daemon's config file")
    ] = None,
) -> int:
    nudge = _within(_DEADLINE, lambda: _collect(config, agent_id))
    if nudge:
        output = {"hookSpecificOutput": {"hookEventName": _EVENT, "additionalContext": nudge.text}}
        with suppress(OSError):  # unacknowledged, it is offered again at the next prompt
            data = json.dumps(output).encode() + b"\n"
            while data:
                data = data[os.write(1, data) :]
            path = f"nudges/{quote(nudge.id, safe='')}/ack"
            _within(_REQUEST_TIMEOUT, lambda: nudge.daemon.request("POST", path, {}))
    return 0


def _within(seconds: float, work: Callable[[], T]) -> T | None:
    results: list[T] = []

    def attempt() -> None:
        try:
            results.append(work())
        except DaemonError as error:
            _warn(error.clause)
        except Exception as error:
            _warn(str(error) or type(error).__name__)

    worker = threading.Thread(target=attempt, daemon=True)
    worker.start()
    worker.join(seconds)
    if worker.is_alive():
        _warn(f"gave up after {seconds:g} s")
        return None
    return results[0] if results else None


def _collect(config_path: Path | None, agent_id: str | None) -> _Nudge | None:
    call = _read_call()
    if call.get("hook_event_name", _EVENT) != _EVENT or _is_from_a_subagent(call):
        return None
    path = find_config(config_path)
    if path is None:
        raise OSError("no config file was found; name one with --config")
    config = load_config(path)
    daemon = DaemonClient(config.daemon, _REQUEST_TIMEOUT)
    asked = {"owner": "", "session": str(call.get("session_id") or "")}
    pulling = [agent for agent in config.agents.values() if agent.channel_type == "pull"]
    watching = (agent.id for agent in pulling if _watches(agent.source, call))
    for agent in [agent_id] if agent_id else watching:
        answer = daemon.request("POST", f"agents/{quote(agent, safe='')}/pull", asked)
        if nudge := json.loads(answer)["nudge"]:
            return _Nudge(str(nudge["id"]), str(nudge["text"]), daemon)
    return None


def _read_call() -> dict[str, Any]:
    data = b""
    # Not sys.stdin: a thread that still waits on it makes the interpreter abort at exit.
    while not os.isatty(0) and (chunk := os.read(0, 1 << 20)):
        data += chunk
    try:
        call = json.loads(data.strip() or b"{}")
    except ValueError:
        call = None
    if not isinstance(call, dict):
        raise ValueError("standard input is not a hook's JSON object")
    return call


def _is_from_a_subagent(call: dict[str, Any]) -> bool:
    """Its context never reaches the owner's conversation. Codex's reviewer gives no `agent_id`."""
    transcript = Path(os.path.expanduser(call.get("transcript_path") or ""))
    return bool(call.get("agent_id")) or is_subagent(session_meta(transcript))


def _watches(source: object, call: dict[str, Any]) -> bool:
    if isinstance(source, Hooked) and call.get("transcript_path"):
        transcript = Path(os.path.expanduser(call["transcript_path"]))
        with suppress(SourceError):  # one agent's missing folder must not stop another's nudge
            return source.holds_conversation(transcript, Path(call.get("cwd") or os.getcwd()))
    return False


def _warn(text: str) -> None:
    with suppress(OSError):
        os.write(2, f"beliefwatch hook: {' '.join(text.split())}\n".encode(errors="replace"))
