"""Print a link that logs a browser in to the dashboard, and open it.

The link holds the token, so keep it to yourself.
Exit status: 0 done, 1 the daemon does not answer, 2 bad usage or config.
"""

import json
import webbrowser
from typing import Annotated
from urllib.parse import urlencode

from typer import Option

from watcher.cli import declare, options
from watcher.client import DaemonClient, DaemonError
from watcher.config.address import Address
from watcher.config.token import ensure_token

EXAMPLES = """
beliefwatch open
beliefwatch open --no-browser
"""

_TIMEOUT = 10.0


@declare.command(__doc__, EXAMPLES)
def command(
    config_file: options.ConfigFile = None,
    no_browser: Annotated[bool, Option("--no-browser", help="only print the link")] = False,
) -> int:
    settings = options.required_config(config_file).daemon
    print(login_link(settings.listen, ensure_token(settings)), flush=True)
    try:
        code = json.loads(DaemonClient(settings, _TIMEOUT).request("POST", "login"))["code"]
    except DaemonError as error:
        options.warn(error.clause + ("; start it with `beliefwatch run`" if error.absent else ""))
        return 1
    except (ValueError, LookupError, TypeError):
        options.warn(f"what answers at {settings.listen} is not a beliefwatch daemon")
        return 1
    if not no_browser:
        webbrowser.open(login_link(settings.listen, code))  # `ps` would show the token itself
    return 0


def login_link(address: Address, secret: str) -> str:
    return f"{address.url}/?{urlencode({'token': secret})}"
