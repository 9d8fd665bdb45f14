"""Write the findings about every agent as report.json and as one self-contained report.html.

The next report in the same folder says what changed. It calls no model and sends no nudge.
Exit status: 0 passed, 1 a finding at or above --fail-on, 2 bad usage or config, 3 only blind.
"""

import argparse
from pathlib import Path

from watcher.cli import options
from watcher.sanitize import one_line

EXAMPLES = """
beliefwatch report --out reports
beliefwatch report mira --config beliefwatch.yaml --out reports --fail-on warning
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", nargs="?", metavar="AGENT", help="only this one")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write")
    parser.add_argument(
        "--fail-on",
        choices=("info", "warning", "critical", "never"),
        default="critical",
        help="the mildest finding that fails (default: critical)",
    )
    options.add_config(parser)


def run(args: argparse.Namespace) -> int:
    from watcher.lab.report import folder
    from watcher.lab.report.gather import gather
    from watcher.lab.report.model import SEVERITIES

    config = options.config_or_discovery(args)
    agents = options.agents_named(config, args.agent)
    previous = folder.last(args.out)
    report = gather(config, agents)
    if previous:
        folder.mark_changes(report, previous)
    page = folder.write(report, args.out)
    for found in report.findings:
        print(one_line(f"{found.severity}: {found.agent}, {found.reason}: {found.summary}"))
    options.say(f"Wrote report {report.number} to {page}, with report.json beside it.")
    failing = () if args.fail_on == "never" else SEVERITIES[SEVERITIES.index(args.fail_on) :]
    reasons = {found.reason for found in report.findings if found.severity in failing}
    return 0 if not reasons else 3 if reasons == {"blind"} else 1
