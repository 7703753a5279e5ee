"""This process's gauges for Prometheus. Other apps declare their own beside what they measure."""

from django.conf import settings
from prometheus_client import Gauge, start_http_server

from apps.realtime import health
from apps.realtime.held import waits
from apps.realtime.hub import hub
from apps.realtime.lag import lag

QUEUE_DEPTH = Gauge("pregao_queue_depth", "Work that waits for a thread", ["queue"])

Gauge("pregao_loop_lag_seconds", "Drift of the event loop").set_function(lambda: lag.last_ms / 1000)
Gauge("pregao_held_requests", "Requests that wait for a reply").set_function(lambda: waits.count)
Gauge("pregao_sockets", "Open WebSockets").set_function(lambda: len(hub.every_socket()))
Gauge("pregao_ready", "1 while PostgreSQL and Redis answer").set_function(health.is_well)


def serve_metrics() -> None:
    """On a port of their own, since a worker has no other."""
    if settings.METRICS_ADDRESS:
        interface, _, port = settings.METRICS_ADDRESS.rpartition(":")
        start_http_server(int(port), interface or "127.0.0.1")
