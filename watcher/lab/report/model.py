"""The report's JSON. Fields may be added within a version; none is renamed or removed."""

from datetime import UTC, datetime, tzinfo
from typing import Literal

import msgspec

from triggers.clock import local_time
from triggers.report.facts import ShownFact
from watcher.lab.results import Attribution, Estimate, ProbeResult

VERSION = 1
Severity = Literal["info", "warning", "critical"]
SEVERITIES: tuple[Severity, ...] = ("info", "warning", "critical")


def moment(at: float) -> datetime:
    return datetime.fromtimestamp(int(at), UTC)


def labelled(at: float, zone: tzinfo | None) -> str:
    """In the agent's zone, as on the dashboard."""
    return f"{local_time(at, zone):%Y-%m-%d %H:%M %Z}"


class Evidence(msgspec.Struct, frozen=True):
    label: str  # a date or a turn
    text: str


class Finding(msgspec.Struct, kw_only=True):
    agent: str
    owner: str = ""  # the one whom it describes, where owners are named
    reason: str
    severity: Severity
    summary: str
    method: str
    sample_size: int | None = None
    model: str = ""
    root_cause: Attribution = Attribution()
    diagnosis: str = ""  # the likely cause of idleness, as `check` names it
    evidence: list[Evidence] = []
    change: Literal["new", "worse", "better", "unchanged", "resolved", "not_measured"] = "new"


class Decay(msgspec.Struct, frozen=True, kw_only=True):
    """One row of the comparison between agents and models."""

    measure: str  # only rows of one measure are comparable
    agent: str
    model: str
    early: float
    late: float
    sample_size: int
    change: Estimate | None  # a share of early for live scores; of all repeats for probes
    previous_change: float | None = None


class AgentReport(msgspec.Struct, kw_only=True):
    id: str
    adapter: str
    owner: str = ""  # the worst off, whom the state and the turns are of
    owners: int = 1
    timezone: str | None = None  # None is the machine's
    state: str
    model: str = ""
    last_belief_change: datetime | None = None
    owner_turns_since_change: int = 0
    transcript_read: bool = True
    facts_measured: bool = False
    coverage: float | None = None
    coverage_text: str = ""
    previous_coverage: float | None = None  # of the same owner, in the last report
    facts: list[ShownFact] = []
    facts_sampled: bool = False
    lost_entries: list[ShownFact] = []
    facts_asked: int = 0  # summed over all nudges, like the next
    facts_saved: int = 0
    nudge_outcomes: dict[str, int] = {}
    scores: list[tuple[int, float, int]] = []  # of the scenario with most: turn, mean, count
    scores_by_scenario: dict[str, list[tuple[int, float, int]]] = {}
    compactions: int = 0
    compaction_fidelity: dict[str, Estimate] = {}
    probes: list[ProbeResult] = []
    notes: list[str] = []


class Report(msgspec.Struct, kw_only=True):
    version: int = VERSION
    number: int = 1  # counts the reports in one folder
    generated_at: datetime
    previous_at: datetime | None = None
    findings: list[Finding] = []
    gone: list[Finding] = []  # earlier findings that are now resolved, or were not measured
    decay: list[Decay] = []
    decay_not_measured: list[Decay] = []  # the last rows of agents that this report leaves out
    agents: list[AgentReport] = []
