"""The bus at scale. Celery brings each job to one runner, whose own threads do it."""

import logging
import threading
import time
from typing import Any

from celery import Celery
from celery.worker import state
from django.conf import settings

from apps.flows.bus import Job, lanes
from apps.realtime.runtime import runtime

logger = logging.getLogger(__name__)

TAKEN_AHEAD = 16  # More would sit here while another runner is idle.
PAUSE_AFTER_FAILURE_S = 1

app = Celery("pregao", broker=settings.REDIS_URL, set_as_current=False, fixups=[])
app.conf.update(
    broker_transport_options={
        "global_keyprefix": f"{settings.REDIS_PREFIX}:",
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "polling_interval": 0.1,  # How soon it notices that it must stop. Jobs wake it at once.
        "visibility_timeout": 30,
    },
    broker_connection_max_retries=None,
    task_acks_late=True,
    task_ignore_result=True,
    task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
    worker_enable_remote_control=False,
    worker_prefetch_multiplier=4,
)
_failed_at = 0.0


@app.task(name="pregao.job")
def take(name: str, argument: str | float, lane: str, owner: str) -> None:
    lanes.wait_for_room(TAKEN_AHEAD)
    lanes.put(Job(name, argument, lane, owner))


def send(job: Job) -> None:
    """A failure is only logged: what matters is sent again from its row."""
    global _failed_at
    if time.monotonic() - _failed_at < PAUSE_AFTER_FAILURE_S:
        return
    try:
        take.apply_async(job, argsrepr="")
    except Exception as error:
        _failed_at = time.monotonic()
        logger.warning("Could not send a job to the runners: %r", error)


class Consumer:
    """Celery's worker in a thread of ours, without its signal handlers and its logging."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self.worker: Any = None
        state.should_stop = None
        self.running = runtime.spawn(self._consume, "celery")

    def _consume(self) -> None:
        while not self.stopping.is_set():
            self.worker = app.WorkController(
                pool_cls="solo",
                concurrency=1,
                without_gossip=True,
                without_mingle=True,
                without_heartbeat=True,
            )
            self.worker.start()  # It reconnects by itself, and returns on any other error.
            self.stopping.wait(1)

    def stop(self) -> None:
        self.stopping.set()
        state.should_stop = 0  # What its handler of SIGTERM would do.
        if self.worker:
            self.worker.hub.call_soon(lambda: None)
        self.running.result()
