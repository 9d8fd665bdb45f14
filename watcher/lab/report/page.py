"""The report as one HTML page, with no script and nothing to fetch."""

from collections import Counter
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import jinja2

from triggers.quality.state import title
from watcher.lab.report import plots
from watcher.lab.report.findings import probe_summary
from watcher.lab.report.model import Report, labelled
from watcher.prose import prose


def render(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "words": lambda name: str(name).replace("_", " ").replace("probe:", "probe: "),
        "percent": lambda share: f"{share:.0%}",
        "signed": lambda share: f"{round(share * 100):+d}".replace("-", "−").replace("+0", "0"),
        "when": _when,
        "prose": prose,
        "scenario_title": title,
        "count": lambda number, noun: f"{number:,} {noun}{'' if number == 1 else 's'}",
    }
    return environment.get_template("page.html.j2").render(
        report=report,
        severities=Counter(finding.severity for finding in report.findings),
        changes=Counter(finding.change for finding in (*report.findings, *report.gone)),
        plots=plots,
        probe_summary=probe_summary,
    )


def _when(at: float | datetime | str, zone: str | None = None) -> str:
    at = datetime.fromisoformat(at) if isinstance(at, str) else at
    seconds = at.timestamp() if isinstance(at, datetime) else at
    return labelled(seconds, ZoneInfo(zone) if zone else None)
