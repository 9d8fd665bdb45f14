"""Runs a single drill, for `meta --once`."""

import contextlib
import time
from collections.abc import Callable

from msgspec.structs import replace

from watcher.client import DaemonError
from watcher.config.model import DaemonSettings
from watcher.meta.client import StatusClient
from watcher.meta.drill import Drill, DrillResult
from watcher.meta.protocol import DaemonStatus, drill_timeout
from watcher.meta.shared_files import SharedFiles

_POLL = 0.05
_ASK_AFTER = 10.0  # time enough for a daemon that was started just now


def drill_once(settings: DaemonSettings, on_wait: Callable[[float], object]) -> DrillResult:
    """Only the nudge decides. The daemon is asked just to explain a failure."""
    files, started = SharedFiles(settings.state_dir), time.monotonic()
    status, asked = None, False
    with contextlib.closing(Drill(files, drill_timeout(settings.interval))) as drill:
        while not (result := drill.result()):
            waited = time.monotonic() - started
            if waited > _ASK_AFTER and not asked:
                asked = True
                try:
                    status = StatusClient(settings, timeout=2).status()
                except DaemonError as error:
                    if error.absent:
                        return drill.result() or DrillResult(False, waited, error.clause)
                    drill.problem += f"; {error.clause}"
            on_wait(waited)
            time.sleep(_POLL)
    return explained(result, status, files)


def explained(result: DrillResult, status: DaemonStatus | None, files: SharedFiles) -> DrillResult:
    if result.passed or status is None:
        return result
    try:
        ours = files.canary_id.read_bytes() == status.canary.encode()
    except OSError:
        ours = False
    cause = status.problem or ("" if ours else f"the daemon has no canary in {files.state_dir}")
    return replace(result, problem=f"{result.problem}; {cause}") if cause else result
