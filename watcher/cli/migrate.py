"""Copy the SQLite state in `state_dir` into an empty PostgreSQL database, whole or not at all.

Stop the daemon first. Every row is read back and compared, and the SQLite file is left as it is.
"""

from functools import partial
from typing import Annotated

from typer import Option

from triggers.clock import counted
from watcher.cli import declare, options
from watcher.cli.progress import progress_bar
from watcher.errors import UserError
from watcher.store.rows import DATABASE_NAME

EXAMPLES = """
beliefwatch migrate
beliefwatch migrate --to postgresql://beliefwatch@db.example.org/beliefwatch
"""


@declare.command(__doc__, EXAMPLES)
def command(
    to: Annotated[
        str | None, Option(metavar="URL", help="the target (default: the config's `database`)")
    ] = None,
    config_file: options.ConfigFile = None,
    as_json: options.AsJson = False,
) -> int:
    config = options.required_config(config_file)
    settings = config.daemon
    url = to or settings.database
    if not url:
        raise UserError(f"name the target: set `database` in {config.path}, or pass --to")
    if not url.startswith(("postgresql://", "postgres://")):
        raise UserError("--to must start with postgresql://")
    from watcher.cluster.transfer import transfer

    with progress_bar() as show:
        counts = transfer(settings.state_dir, url, partial(show, "Copying and verifying"))
    if as_json:
        options.print_json({"rows": counts})
        return 0
    for table, rows in counts.items():
        options.say(f"{table:16}{rows:>12,}")
    options.say(f"Moved and verified {counted(sum(counts.values()), 'row')}.")
    if url != settings.database:
        options.say(f"Set `database` in {config.path} before you start the daemon again.")
    source = settings.state_dir / DATABASE_NAME
    options.say(f"{source} is unchanged. Delete it when you no longer need a way back.")
    return 0
