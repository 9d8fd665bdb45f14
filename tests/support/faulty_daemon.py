"""The real command line, with one part broken for as long as a file exists.

python faulty_daemon.py FAULT FLAG_FILE run --config FILE
"""

import os
import sys
import threading
import time
from functools import partial

from triggers import judge
from triggers.judge.check import CheckResult
from triggers.state.summary import State
from watcher.cli import main
from watcher.daemon.core import Daemon
from watcher.engine.runner import Runner


def is_broken():
    return os.path.exists(sys.argv[2])


def dead_scheduler():
    """No job runs, while /healthz and the metrics go on reporting sweeps."""
    start = Daemon.start

    def pretend(daemon):
        while not is_broken():
            time.sleep(0.1)
        daemon.scheduler.pause()
        while is_broken():
            daemon.health.record_sweep()
            time.sleep(0.5)
        daemon.scheduler.resume()

    def start_and_pretend(daemon):
        start(daemon)
        threading.Thread(target=pretend, args=[daemon], daemon=True).start()

    Daemon.start = start_and_pretend


def always_fresh():
    def finding_nothing(check, *args):
        result = check(*args)
        return CheckResult(due=result.due) if is_broken() else result

    state = judge._state
    judge.CHECKS = tuple(partial(finding_nothing, check) for check in judge.CHECKS)
    judge._state = lambda *args: State.FRESH if is_broken() else state(*args)


def stuck_outbox():
    deliver = Runner.deliver

    def hang(runner, send):
        while is_broken():
            time.sleep(0.1)
        return deliver(runner, send)

    Runner.deliver = hang


if __name__ == "__main__":
    {fault.__name__: fault for fault in (dead_scheduler, always_fresh, stuck_outbox)}[sys.argv[1]]()
    sys.exit(main(sys.argv[3:]))
