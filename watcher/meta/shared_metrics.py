"""The metrics that both processes expose."""

from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric

from watcher.meta.shared_files import SharedFiles, mtime


def common_metrics(files: SharedFiles, notices_waiting: int) -> Iterator[Metric]:
    yield GaugeMetricFamily(
        "beliefwatch_last_drill_success_timestamp_seconds",
        "When a drill last came through.",
        value=mtime(files.passed) or 0,
    )
    yield GaugeMetricFamily(
        "beliefwatch_meta_last_check_timestamp_seconds",
        "When the meta-watcher last finished its checks.",
        value=mtime(files.alive) or 0,
    )
    yield GaugeMetricFamily(
        "beliefwatch_notices_waiting",
        "Notices that some destination has yet to take.",
        value=notices_waiting,
    )
