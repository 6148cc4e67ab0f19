"""Prometheus metrics, summed over the workers."""

from collections.abc import Iterable

from stalltree.errors import InputError, StalltreeError

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10, 60)

# One finished call: its method, its status code, its seconds and the rules that fired.
Outcome = tuple[str, str, float, list[str]]


class Metrics:
    def __init__(self, host: str, port: int) -> None:
        try:
            import prometheus_client as prometheus
        except ImportError:
            raise InputError("--metrics needs: pip install 'stalltree[metrics]'") from None
        self._calls = prometheus.Counter("stalltree_calls", "Calls ended.", ("method", "code"))
        self._seconds = prometheus.Histogram("stalltree_call_seconds", "Time per call.", ("method",), buckets=_BUCKETS)
        self._fired = prometheus.Counter("stalltree_rule_firings", "Findings given.", ("rule",))
        self._dropped = prometheus.Counter("stalltree_log_lines_dropped", "Lines that the log could not take.")
        self._refused = prometheus.Gauge("stalltree_reload_refused", "1 if the last reload was refused.")
        self._rules = prometheus.Info("stalltree_rules", "The revision in force.")
        try:
            self.port: int = prometheus.start_http_server(port, host)[0].server_port
        except OSError as error:
            raise StalltreeError(f"cannot serve metrics on {host}:{port}: {error.strerror}") from error

    def count(self, calls: Iterable[Outcome], dropped_lines: int) -> None:
        self._dropped.inc(dropped_lines)
        for method, code, seconds, fired in calls:
            self._calls.labels(method, code).inc()
            self._seconds.labels(method).observe(seconds)
            for rule in fired:
                self._fired.labels(rule).inc()

    def reloaded(self, revision: str, error: str) -> None:
        self._rules.info({"revision": revision})
        self._refused.set(bool(error))
