"""Runs a program, with no shell, and gives it the nudge on standard input."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from adapters.protocols import Channel, Context, Destination, Source
from triggers.domain.delivery import Answer, Message, Receipt
from triggers.domain.settings import about

_TIMEOUT = 1800.0  # the program may be the agent's whole run


class Argv(tuple[str, ...]):
    """A program and its arguments: a list, or one line that is split as a shell would."""

    __slots__ = ()

    @classmethod
    def parse(cls, value: object) -> Self:
        words = shlex.split(value) if isinstance(value, str) else value
        if not isinstance(words, list) or not words or not all(isinstance(w, str) for w in words):
            raise ValueError("must be a program and its arguments, such as [./say.sh, --now]")
        return cls(os.path.expanduser(word) for word in words)


class Command(Destination, frozen=True, kw_only=True):
    command: Annotated[Argv, about("The program and its arguments. It runs beside the config.")]

    def open(self, source: Source, context: Context) -> Channel:
        return _CommandChannel(self.command, context.folder)


@dataclass(frozen=True)
class _CommandChannel:
    argv: Argv
    folder: Path

    def send(self, message: Message) -> Receipt:
        env = dict(os.environ)
        for name in ("id", "agent", "owner", "session", "reason"):
            env[f"BELIEFWATCH_{name.upper()}"] = getattr(message, name).replace("\0", "")
        return run_with_stdin(self.argv, message.text, _TIMEOUT, env, self.folder)

    def obstacle(self, session: str) -> str | None:
        program = self.argv[0]
        found = shutil.which(self.folder / program if os.sep in program else program)
        return None if found else f"{program} is not a program that can be run"


def run_with_stdin(
    argv: Sequence[str],
    text: str,
    timeout: float,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> Receipt:
    """Its output is dropped: it may hold the conversation, and it proves nothing."""
    try:
        finished = subprocess.run(
            argv,
            input=text.encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=env,
            cwd=cwd,
            timeout=timeout,
            start_new_session=True,  # Ctrl-C on the daemon must not cut the agent's run short
        )
    except subprocess.TimeoutExpired:
        return Receipt(Answer.UNSURE, f"{argv[0]} did not finish in {timeout:.0f} s")
    except OSError as error:
        return Receipt(Answer.REFUSED, f"cannot run {argv[0]}: {error.strerror}")
    if finished.returncode < 0:
        return Receipt(Answer.UNSURE, f"{argv[0]} was ended by signal {-finished.returncode}")
    if finished.returncode:
        return Receipt(Answer.REFUSED, f"{argv[0]} exited with status {finished.returncode}")
    return Receipt(Answer.ACCEPTED)
