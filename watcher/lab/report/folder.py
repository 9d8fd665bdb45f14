"""The folder of reports: the newest as JSON and HTML, and every one under history/."""

import os
from collections.abc import Container
from pathlib import Path

import msgspec

from watcher.errors import UserError
from watcher.lab.report.model import SEVERITIES, VERSION, Report
from watcher.lab.report.page import render
from watcher.sanitize import masked_json, masked_page

_OF_FACTS = ("missing_facts", "lost", "duplicate", "low_coverage")


def last(folder: Path) -> Report | None:
    path = folder / "report.json"
    try:
        report = msgspec.json.decode(path.read_bytes(), type=Report)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UserError(f"{path} is not a report ({error}); move it, or change --out") from None
    if report.version > VERSION:
        raise UserError(f"{path} was written by a newer beliefwatch; change --out")
    return report


def mark_changes(report: Report, previous: Report, configured: Container[str]) -> None:
    """What a report does not measure is handed on, until its agent leaves the config."""
    report.number, report.previous_at = previous.number + 1, previous.generated_at
    handed_on = [f for f in previous.gone if f.change == "not_measured" and f.agent in configured]
    before = {(f.agent, f.reason): f for f in (*handed_on, *previous.findings)}
    for finding in report.findings:
        if old := before.pop((finding.agent, finding.reason), None):
            rise = SEVERITIES.index(finding.severity) - SEVERITIES.index(old.severity)
            finding.change = "worse" if rise > 0 else "better" if rise < 0 else "unchanged"
    seen = {agent.id: agent for agent in report.agents if agent.state != "blind"}
    for old in before.values():
        probed = {
            f"probe:{result.scenario}"
            for result in (seen[old.agent].probes if old.agent in seen else ())
            if result.overall
        }
        measured = old.reason in probed if old.reason.startswith("probe:") else old.agent in seen
        if measured and old.reason in _OF_FACTS:
            measured = seen[old.agent].facts_measured
        change = "resolved" if measured else "not_measured"
        report.gone.append(msgspec.structs.replace(old, change=change))
    coverage = {(agent.id, agent.owner): agent.coverage for agent in previous.agents}
    for agent in report.agents:
        agent.previous_coverage = coverage.get((agent.id, agent.owner))
    old_rows = [*previous.decay_not_measured, *previous.decay]
    covered = {agent.id for agent in report.agents}
    report.decay_not_measured = [
        row for row in old_rows if row.agent in configured and row.agent not in covered
    ]
    rows = {(row.measure, row.agent, row.model): row.change for row in old_rows}
    for index, row in enumerate(report.decay):
        if earlier := rows.get((row.measure, row.agent, row.model)):
            report.decay[index] = msgspec.structs.replace(row, previous_change=earlier.value)


def write(report: Report, folder: Path) -> Path:
    """Returns the page's path. The files quote owners, so only this user may read them."""
    data = msgspec.json.format(masked_json(report)) + b"\n"
    page = folder / "report.html"
    try:
        (folder / "history").mkdir(parents=True, exist_ok=True)
        _replace(
            folder / "history" / f"{report.generated_at:%Y%m%dT%H%M%SZ}-{report.number}.json", data
        )
        _replace(page, masked_page(render(report)).encode("utf-8", "replace"))
        _replace(folder / "report.json", data)
    except OSError as error:
        raise UserError(f"cannot write to {folder}: {error.strerror}") from None
    return page


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.touch(0o600)
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
