"""The meta-watcher's own /metrics and /healthz."""

import json
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler
from typing import Any

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from adapters.addresses import names_loopback
from watcher.config.address import Address
from watcher.meta.checks import MetaChecks
from watcher.meta.liveness import KINDS
from watcher.meta.shared_metrics import common_metrics

_METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class MetricsServer(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True

    def __init__(
        self, address: Address, checks: MetaChecks, is_checking: Callable[[], bool]
    ) -> None:
        """Raises OSError."""
        self.address_family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        super().__init__((address.host, address.port), _Handler)
        self.on_loopback = address.is_loopback
        self.checks = checks
        self.is_checking = is_checking
        self.registry = CollectorRegistry()
        self.registry.register(_Metrics(checks))
        ProcessCollector(registry=self.registry)
        threading.Thread(target=self.serve_forever, args=[60], name="http", daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that hangs up is not worth a traceback."""


class _Handler(BaseHTTPRequestHandler):
    server: MetricsServer
    timeout = 10

    def do_GET(self) -> None:
        server, path = self.server, self.path.partition("?")[0]
        if server.on_loopback and not names_loopback(self.headers.get("host", "")):
            self._answer(403, {"detail": "the Host header must name a loopback address"})
        elif path == "/metrics":
            self._send(200, generate_latest(server.registry), _METRICS_TYPE)
        elif path == "/healthz":  # of this process: restarting it would not fix the daemon
            healthy = server.is_checking()
            body = {"status": "ok" if healthy else "stalled", "alarms": server.checks.own_alarms}
            self._answer(200 if healthy else 503, body)
        else:
            self._answer(404, {"detail": "there are only /metrics and /healthz"})

    def do_HEAD(self) -> None:
        self.do_GET()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged."""

    def _answer(self, status: int, body: object) -> None:
        self._send(status, json.dumps(body).encode(), "application/json")

    def _send(self, status: int, body: bytes, content_type: str) -> None:
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


class _Metrics(Collector):
    def __init__(self, checks: MetaChecks) -> None:
        self._checks = checks

    def collect(self) -> Iterator[Metric]:
        checks = self._checks
        yield from common_metrics(checks.files, checks.notifier.waiting)
        yield _gauge("drill_interval_seconds", "The pause between drills.", checks.drill_pause)
        yield _gauge("config_ok", "0 while a config edit is refused.", not checks.config_problem)
        if checks.config.daemon.meta.deadman and checks.deadman.ok is not None:
            yield _gauge("deadman_ok", "0 if the last ping failed.", checks.deadman.ok)

        drills = CounterMetricFamily("beliefwatch_meta_drills", "Drills run.", labels=["result"])
        for result, count in checks.drills.items():
            drills.add_metric([result], count)
        own = GaugeMetricFamily(
            "beliefwatch_meta_alarm", "1 while the watcher has this fault.", labels=["kind"]
        )
        for kind in KINDS:
            own.add_metric([kind], kind in checks.own_alarms)
        of_agents = GaugeMetricFamily(
            "beliefwatch_meta_agent_alarm",
            "1 for each alarm of the meta-watcher about an agent.",
            labels=["agent", "kind"],
        )
        for alarm in checks.notifier.active:
            if alarm.agent:
                of_agents.add_metric([alarm.agent, alarm.kind], 1)
        yield from (drills, own, of_agents)


def _gauge(name: str, text: str, value: float) -> Metric:
    return GaugeMetricFamily(f"beliefwatch_meta_{name}", text, value=float(value))
