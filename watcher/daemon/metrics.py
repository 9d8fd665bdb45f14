"""Prometheus metrics. Those of each agent come from the store, so a restart resets none."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from prometheus_client import Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from triggers.state import State
from triggers.summary import Summary
from watcher.errors import StoreError

if TYPE_CHECKING:
    from watcher.daemon.core import Daemon

# A counter that first appears at 1 hides that step from increase(), so the usual ones start at 0.
_USUAL_REASONS = {"idle": 0, "quality_drop": 0}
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
        ProcessCollector(registry=daemon.registry)
        daemon.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        daemon = self._daemon
        yield _single(
            "last_sweep_timestamp_seconds", "When a sweep last finished.", daemon.pulse.finished_at
        )
        yield _single(
            "sweep_interval_seconds", "The time between sweeps.", daemon.config.daemon.interval
        )
        yield _single(
            "config_ok", "0 while an edit to the config is refused.", not daemon.config_problem
        )
        try:
            summaries = daemon.fleet.summaries()
        except StoreError:
            return  # the time of the last sweep still tells the story
        yield from _of_agents(summaries)


def _single(name: str, text: str, value: float | None) -> Metric:
    return GaugeMetricFamily(f"beliefwatch_{name}", text, value=float(value or 0))


def _of_agents(summaries: dict[str, Summary]) -> Iterator[Metric]:
    def gauge(name: str, text: str, *labels: str) -> GaugeMetricFamily:
        return GaugeMetricFamily(f"beliefwatch_{name}", text, labels=("agent", *labels))

    def counter(name: str, text: str, *labels: str) -> CounterMetricFamily:
        return CounterMetricFamily(f"beliefwatch_{name}", text, labels=("agent", *labels))

    changed = gauge("belief_last_change_timestamp_seconds", "When the beliefs last really changed.")
    turns = gauge("owner_turns_since_change", "Owner turns since the beliefs last changed.")
    states = gauge("agent_state", "1 for the state that the agent is in.", "state")
    drop = gauge("quality_drop_ratio", "The latest fall from the early turn to the late one.")
    held = gauge("nudge_held", "1 for the cause that holds a due nudge.", "cause")
    alarms = gauge("agent_alarm", "1 for each condition that needs the operator.", "kind")
    drift = gauge("state_drift_ratio", "The share of true facts that the beliefs miss.")
    drift_sum = counter(
        "state_drift_accumulated", "State drift, summed over readings of the truth."
    )
    nudges = counter("nudges", "Nudges decided on.", "reason")
    outcomes = counter("nudge_outcomes", "Outcomes reached; one nudge may reach two.", "outcome")
    for agent, summary in summaries.items():
        for family, value in (
            (changed, summary.changed_at),
            (turns, summary.turns_since_change),
            (drop, summary.drop_ratio),
            (drift, summary.drift),
        ):
            if value is not None:
                family.add_metric((agent,), value)
        if summary.drift is not None:
            drift_sum.add_metric((agent,), summary.drift_total)
        for state in State:
            states.add_metric((agent, state), state is summary.state)
        if summary.hold:
            held.add_metric((agent, summary.hold), 1)
        for kind in summary.alarms:
            alarms.add_metric((agent, kind), 1)
        for reason, count in (_USUAL_REASONS | summary.nudge_counts).items():
            nudges.add_metric((agent, reason), count)
        for outcome, count in (_USUAL_OUTCOMES | summary.outcome_counts).items():
            outcomes.add_metric((agent, outcome), count)
    yield from (changed, turns, states, drop, held, alarms, drift, drift_sum, nudges, outcomes)
