"""Prove that the daemon still fires, and tell the operator when it does not.

Run it beside `beliefwatch run`, with the same config and as the same user. It makes a hidden
canary agent stale, and waits for the nudge. With --once or --test-notice the exit status is 0
if that worked, and 1 if not.
"""

import gc
from typing import Annotated

from typer import Option

from watcher.cli import declare, options
from watcher.cli.progress import progress_bar
from watcher.config import Config
from watcher.errors import UserError
from watcher.logs import import_structlog_alone

EXAMPLES = """
beliefwatch meta
beliefwatch meta --once
beliefwatch meta --test-notice
"""


@declare.command(__doc__, EXAMPLES)
def command(
    config_file: options.ConfigFile = None,
    once: Annotated[bool, Option("--once", help="run one drill, and exit")] = False,
    test_notice: Annotated[
        bool, Option("--test-notice", help="send a notice to each URL under `notify`")
    ] = False,
    as_json: options.AsJson = False,
) -> int:
    options.at_most_one(once=once, test_notice=test_notice)
    if as_json and not (once or test_notice):
        raise UserError("--json goes with --once or --test-notice; for logs, set `log_format`")
    config = options.required_config(config_file)
    if once:
        return _drill(config, as_json)
    if test_notice:
        return _test_notice(config, as_json)
    import_structlog_alone()
    from watcher.meta.process import serve

    gc.set_threshold(700)  # it runs for months, and should stay small
    return serve(config)


def _drill(config: Config, as_json: bool) -> int:
    from watcher.meta.once import drill_once

    doing, interval = "Waiting for the next sweep", config.daemon.interval
    with progress_bar() as show:
        result = drill_once(config.daemon, lambda waited: show(doing, waited / interval))
    if as_json:
        options.print_json(result)
    elif result.passed:
        options.say(f"The drill came through in {result.seconds:.1f} s.")
    else:
        options.say(f"The drill failed: {result.problem}.")
    return 0 if result.passed else 1


def _test_notice(config: Config, as_json: bool) -> int:
    from watcher.notices import send
    from watcher.notices.alarm_state import NoticeBatch

    urls = config.daemon.notify
    if not urls:
        raise UserError(f"{config.path} has no Apprise URL under `notify`")
    batch = NoticeBatch("beliefwatch: test", "Notices from beliefwatch will arrive here.", True)
    problems = {}
    with progress_bar() as show:
        for index, url in enumerate(urls):
            show("Sending", index / len(urls))
            problems[send.label(url, index)] = send.send(url, batch)
    if as_json:
        found = [{"name": name, "problem": problem} for name, problem in problems.items()]
        options.print_json({"destinations": found})
    else:
        for name, problem in problems.items():
            options.say(f"{name}: {problem or 'sent'}")
    return int(any(problems.values()))
