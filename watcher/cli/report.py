"""Write the findings about every agent as report.json and as one self-contained report.html.

The next report in the same folder says what changed. It runs no probe and sends no nudge.
Exit status: 0 passed, 1 a finding at or above --fail-on, 2 bad usage or config, 3 only blind.
"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from watcher.cli import declare, options
from watcher.cli.progress import progress_bar
from watcher.sanitize import one_line

EXAMPLES = """
beliefwatch report --out reports
beliefwatch report mira --config beliefwatch.yaml --out reports --fail-on warning
"""


@declare.command(__doc__, EXAMPLES)
def command(
    out: Annotated[Path, Option(metavar="DIR", help="where to write")],
    agent_id: options.OneAgent = None,
    fail_on: Annotated[
        Literal["info", "warning", "critical", "never"],
        Option(help="the mildest finding that fails"),
    ] = "critical",
    config_file: options.ConfigFile = None,
) -> int:
    from watcher.lab.report import folder
    from watcher.lab.report.gather import gather
    from watcher.lab.report.model import SEVERITIES

    config = options.config_or_discovery(config_file)
    agents = options.agents_named(config, agent_id)
    previous = folder.last(out)
    with progress_bar() as show:
        report = gather(config, agents, show)
    if previous:
        folder.mark_changes(report, previous, config.agents)
    page = folder.write(report, out)
    for found in report.findings:
        whose = f"{found.agent} ({found.owner})" if found.owner else found.agent
        print(one_line(f"{found.severity}: {whose}, {found.reason}: {found.summary}"))
    options.say(f"Wrote report {report.number} to {page}, with report.json beside it.")
    failing = () if fail_on == "never" else SEVERITIES[SEVERITIES.index(fail_on) :]
    reasons = {found.reason for found in report.findings if found.severity in failing}
    return 0 if not reasons else 3 if reasons == {"blind"} else 1
