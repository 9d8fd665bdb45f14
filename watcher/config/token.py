"""The token that the daemon's HTTP server requires: the config's, or one kept in `state_dir`."""

import fcntl
import os
import secrets
from pathlib import Path

from watcher.config.model import DaemonSettings
from watcher.errors import UserError


def token_file(settings: DaemonSettings) -> Path | None:
    """None where the config gives the token."""
    return None if settings.token.strip() else settings.state_dir / "token"


def read_token(settings: DaemonSettings) -> str:
    """Empty if none has been generated yet. Raises UserError."""
    if not (path := token_file(settings)):
        return settings.token.strip()
    try:
        return path.read_text("utf-8-sig", errors="replace").strip()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise UserError(f"the token in {path} cannot be read: {error.strerror}") from None


def ensure_token(settings: DaemonSettings) -> str:
    """Generates one if there is none. Raises UserError."""
    return read_token(settings) or store_token(settings, secrets.token_hex(24), replace=False)


def store_token(settings: DaemonSettings, token: str, replace: bool = True) -> str:
    """Returns the token that the file then holds. Raises UserError."""
    path = settings.state_dir / "token"
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)  # a command may generate one as the daemon starts
            if replace or not read_token(settings):
                os.fchmod(file.fileno(), 0o600)
                file.write(f"{token}\n".encode())
                file.truncate()
    except OSError as error:
        raise UserError(f"the token cannot be written to {path}: {error.strerror}") from None
    return read_token(settings)
