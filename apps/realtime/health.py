"""Whether PostgreSQL and Redis answer. While one does not, requests get a quick 503."""

import logging
import math
import sys
import threading
import time

from django.db import Error as DatabaseError
from django.db import InterfaceError, OperationalError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext

from apps.realtime.inbox import inbox
from apps.realtime.threads import Pool

logger = logging.getLogger(__name__)

PROBE_S = 0.5
PATIENCE_S = 3


class DatabaseProbe:
    def __init__(self) -> None:
        self.asked_at = math.inf  # Of a question still unanswered: a frozen server gives no error.
        self.failed = False

    @property
    def is_up(self) -> bool:
        return not self.failed and time.monotonic() - self.asked_at < PATIENCE_S

    def watch(self, stopping: threading.Event) -> None:
        while not stopping.wait(PROBE_S):
            self.asked_at = time.monotonic()
            try:
                with connection.cursor() as cursor:
                    cursor.execute("SELECT 1")
                self.failed = False
            except DatabaseError as error:
                if not self.failed:
                    logger.warning("The database does not answer: %s", error)
                self.failed = True
                Pool.connections_broke_at = time.monotonic()
                connection.close()
            self.asked_at = math.inf
        self.failed = False


database = DatabaseProbe()


def is_well() -> bool:
    return inbox.is_up and database.is_up


def is_disk_full(error: BaseException) -> bool:
    cause = error.__cause__
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
    return code in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "53100")


def is_outage(error: BaseException) -> bool:
    """Of the database or of Redis, as against a fault of ours."""
    redis = sys.modules.get("redis")  # An embedded server never imports it.
    if redis and isinstance(error, redis.ConnectionError | redis.TimeoutError):
        return True
    was_frozen = getattr(error.__cause__, "sqlstate", None) == "25P03"
    return isinstance(error, OperationalError | InterfaceError) or was_frozen


def unavailable() -> JsonResponse:
    detail = gettext("The server cannot answer right now. Try again in a moment.")
    body = {"code": "unavailable", "detail": detail}
    return JsonResponse(body, status=503, headers={"Retry-After": "1"})


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if is_disk_full(error):
            detail = gettext("The server's disk is full. Nothing was changed.")
            return JsonResponse({"code": "disk_full", "detail": detail}, status=507)
        if is_outage(error):
            logger.warning("A request could not be answered: %s", error)
            return unavailable()
        return None
