"""Prometheus metrics. Those of each agent come from the store, so a restart resets none."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import TYPE_CHECKING

from prometheus_client import Histogram, Info, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from triggers.facts.state import FactStatus
from triggers.state.summary import State, Summary
from watcher.errors import StoreError

if TYPE_CHECKING:
    from watcher.daemon.core import Daemon

# A counter that first appears at 1 hides that step from increase(), so the usual ones start at 0.
_USUAL_REASONS = {"idle": 0, "missing_facts": 0, "quality_drop": 0}
_USUAL_OUTCOMES = {"updated": 0}


class Metrics(Collector):
    def __init__(self, daemon: "Daemon") -> None:
        self._daemon = daemon
        self.sweep_seconds = Histogram(
            "beliefwatch_sweep_duration_seconds",
            "How long sweeps take.",
            buckets=(0.01, 0.05, 0.25, 1, 5, 15),
            registry=daemon.registry,
        )
        Info("beliefwatch_build", "The running version.", registry=daemon.registry).info(
            {"version": version("beliefwatch")}
        )
        ProcessCollector(registry=daemon.registry)
        daemon.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        daemon = self._daemon
        yield _single(
            "last_sweep_timestamp_seconds", "When a sweep last finished.", daemon.health.finished_at
        )
        yield _single(
            "sweep_interval_seconds", "The time between sweeps.", daemon.config.daemon.interval
        )
        yield _single(
            "config_ok", "0 while an edit to the config is refused.", not daemon.config_problem
        )

    def render(self) -> bytes:
        """The whole page, in the text format."""
        common = generate_latest(self._daemon.registry)
        try:
            summaries = self._daemon.fleet.summaries()
        except StoreError:
            return common  # the time of the last sweep still shows the failure
        return b"".join([common, *("".join(lines).encode() for lines in _of_agents(summaries))])


def _single(name: str, text: str, value: float | None) -> Metric:
    return GaugeMetricFamily(f"beliefwatch_{name}", text, value=float(value or 0))


class _Family:
    """Lines of text. An object for each series would cost a fleet several times as much."""

    def __init__(self, name: str, text: str, label: str = "") -> None:
        self._name, self._label = f"beliefwatch_{name}", label
        kind = "counter" if name.endswith("_total") else "gauge"
        self.lines = [f"# HELP {self._name} {text}\n# TYPE {self._name} {kind}\n"]

    def add(self, agent: str, value: float | None, label: str = "") -> None:
        """`agent` is already escaped."""
        if value is not None:
            other = self._label and f',{self._label}="{_escaped(label)}"'
            self.lines.append(f'{self._name}{{agent="{agent}"{other}}} {float(value)}\n')


def _escaped(label: str) -> str:
    return label.replace("\\", "\\\\").replace("\n", "\\n").replace('"', '\\"')


def _of_agents(summaries: dict[str, Summary]) -> list[list[str]]:
    changed = _Family(
        "belief_last_change_timestamp_seconds", "When the beliefs last really changed."
    )
    turns = _Family("owner_turns_since_change", "Owner turns since the beliefs last changed.")
    states = _Family("agent_state", "1 for the state that the agent is in.", "state")
    facts = _Family("facts", "The owner's lasting facts, by status.", "status")
    coverage = _Family("fact_coverage_ratio", "The share of the judged facts that is held.")
    drop = _Family("quality_drop_ratio", "The latest fall from the early turn to the late one.")
    held = _Family("nudge_held", "1 for the cause that holds a due nudge.", "cause")
    alarms = _Family("agent_alarm", "1 for each condition that needs the operator.", "kind")
    drift = _Family("state_drift_ratio", "The share of true facts that the beliefs miss.")
    drift_sum = _Family(
        "state_drift_accumulated_total", "State drift, summed over readings of the truth."
    )
    nudges = _Family("nudges_total", "Nudges decided on.", "reason")
    outcomes = _Family(
        "nudge_outcomes_total", "Outcomes reached; one nudge may reach two.", "outcome"
    )
    every_state = list(State)
    for name, summary in summaries.items():
        agent = _escaped(name)
        changed.add(agent, summary.changed_at)
        turns.add(agent, summary.turns_since_change)
        coverage.add(agent, summary.coverage)
        for status in FactStatus if summary.facts else ():
            facts.add(agent, summary.facts.get(status, 0), status)
        drop.add(agent, summary.drop_ratio)
        if summary.drift is not None:
            drift.add(agent, summary.drift)
            drift_sum.add(agent, summary.drift_total)
        for state in every_state:
            states.add(agent, state is summary.state, state)
        if summary.hold:
            held.add(agent, 1, summary.hold)
        for kind in summary.alarms:
            alarms.add(agent, 1, kind)
        for reason, count in (_USUAL_REASONS | summary.nudge_counts).items():
            nudges.add(agent, count, reason)
        for outcome, count in (_USUAL_OUTCOMES | summary.outcome_counts).items():
            outcomes.add(agent, count, outcome)
    families = [facts, coverage, changed, turns, states, drop, held, alarms]
    families += [drift, drift_sum, nudges, outcomes]
    return [family.lines for family in families]
