"""A single drill, for a person or a script."""

import contextlib
import time
from collections.abc import Callable

from msgspec.structs import replace

from watcher.config.model import DaemonSettings
from watcher.meta.client import DaemonClient, NoReportError
from watcher.meta.drill import Drill, Result
from watcher.meta.protocol import DaemonStatus, drill_patience
from watcher.meta.shared_files import Folder

_POLL = 0.05
_ASK_AFTER = 10.0  # time enough for a daemon that was started just now


def drill_once(settings: DaemonSettings, on_wait: Callable[[float], object]) -> Result:
    """Only the nudge decides. The daemon is asked just to explain a failure."""
    folder, started = Folder(settings.state_dir), time.monotonic()
    report, asked = None, False
    with contextlib.closing(Drill(folder, drill_patience(settings.interval))) as drill:
        while not (result := drill.result()):
            waited = time.monotonic() - started
            if waited > _ASK_AFTER and not asked:
                asked = True
                try:
                    report = DaemonClient(settings, timeout=2).report()
                except NoReportError as error:
                    if error.absent:
                        return drill.result() or Result(False, waited, _lowered(str(error)))
                    drill.problem += f"; {_lowered(str(error))}"
            on_wait(waited)
            time.sleep(_POLL)
    return explained(result, report, folder)


def explained(result: Result, report: DaemonStatus | None, folder: Folder) -> Result:
    if result.passed or report is None:
        return result
    try:
        ours = folder.canary_id.read_bytes() == report.canary.encode()
    except OSError:
        ours = False
    cause = report.problem or ("" if ours else f"the daemon has no canary in {folder.state_dir}")
    return replace(result, problem=f"{result.problem}; {cause}") if cause else result


def _lowered(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]
