"""Notifications to phones, through ntfy. The database is the queue, so a restart loses none."""

import logging
import re
import threading
from datetime import datetime, timedelta
from urllib.parse import urlsplit

import msgspec
from django.db import DatabaseError, close_old_connections, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import Push
from apps.accounts.outbound import OutboundError, check_url, fetch
from apps.realtime.inbox import Letter, inbox
from apps.realtime.runtime import runtime

logger = logging.getLogger(__name__)

GROUP = "ntfy"
DAY = timedelta(days=1)
# ntfy.sh takes a burst of 60 and then one every 10 s, and 250 a day, from each sender.
SERVER_LIMITS = ((60, timedelta(minutes=10)), (250, DAY))
TOPIC_LIMIT = (100, DAY)  # So that one person cannot spend everyone's messages.
MAX_WAITING_FOR_A_TOPIC = 2000
MAX_MESSAGE_BYTES = 3500  # ntfy turns a message of over 4,096 into an attachment.
MAX_TITLE_BYTES = 250
MAX_ADDRESS_CHARS = 200
JOIN_FROM = 4  # With this many waiting for one topic, they go as one message.
GIVE_UP_AFTER = timedelta(hours=12)
FIRST_RETRY_S, LONGEST_RETRY_S = 2.0, 900
CLAIM = timedelta(seconds=30)  # Longer than a call can take.
IDLE_S = 30
SENDERS = 4  # A server that hangs takes up one of them.


def clean_address(text: str) -> str:
    """A topic's address as a person typed it. Raises OutboundError, whose text is for them."""
    address = text.strip().rstrip("/")
    address = address if "://" in address else f"https://{address}"
    check_url(address)
    parts = urlsplit(address)
    has_topic = re.fullmatch(r"(/[\w.-]+)*/[\w-]{1,64}", parts.path, re.ASCII)
    if not has_topic or parts.query or parts.fragment or len(address) > MAX_ADDRESS_CHARS:
        raise OutboundError(_("Give the topic's whole address, such as ntfy.sh/my-secret-topic."))
    # Only what was checked: a stray "#" or tab could make a topic too long to store.
    return f"{parts.scheme}://{parts.netloc}{parts.path}"


def send(address: str, title: str, message: str, click: str = "") -> Push:
    """One insert and no network. Inside a transaction, it goes only if that commits."""
    server, _slash, topic = clean_address(address).rpartition("/")
    push = Push(server=server, topic=topic, click=click)
    push.title, push.message = _cut(title, MAX_TITLE_BYTES), _cut(message, MAX_MESSAGE_BYTES)
    if _of_topic(push, Push.Status.WAITING).count() >= MAX_WAITING_FOR_A_TOPIC:
        push.status, push.problem = Push.Status.FAILED, _("Too many messages are waiting.")
    push.save()
    transaction.on_commit(_wake_senders)
    return push


def last_problem(address: str) -> str:
    """Why the latest message to this address has not arrived, if so."""
    server, _slash, topic = address.rpartition("/")
    latest = Push.objects.filter(server=server, topic=topic).order_by("id").last()
    return latest.problem if latest else ""


def forget(address: str) -> None:
    """Its messages, sent or not."""
    server, _slash, topic = address.rpartition("/")
    Push.objects.filter(server=server, topic=topic).delete()


def _wake_senders() -> None:
    if runtime.starting:  # A command has no loop: its message waits for a sender's next round.
        inbox.post([Letter(GROUP, {"type": GROUP}, to_group=True)])


def _cut(text: str, size: int) -> str:
    return text.replace("\0", "").encode(errors="replace")[:size].decode(errors="ignore")


def _of_topic(push: Push, status: str) -> QuerySet[Push]:
    return Push.objects.filter(server=push.server, topic=push.topic, status=status)


def claim(now: datetime) -> list[Push]:
    """The next message to send, as its parts. A topic's messages go in order, one at a time."""
    waiting = Push.objects.filter(status=Push.Status.WAITING)
    while first := waiting.filter(due_at__lte=now).order_by("id").first():
        queue = _of_topic(first, Push.Status.WAITING)
        head = queue.earliest("id")
        if head.created_at < now - GIVE_UP_AFTER:
            queue.filter(created_at__lt=now - GIVE_UP_AFTER).update(status=Push.Status.FAILED)
        elif head.due_at > now:
            queue.filter(due_at__lte=now).update(due_at=head.due_at)
        elif (free_at := _within_limits_at(head, now)) > now:
            queue.update(due_at=free_at, problem=_("Waiting for ntfy's limits."))
        elif queue.filter(id=head.pk, due_at=head.due_at).update(due_at=now + CLAIM):
            return _joinable(list(queue.order_by("id")[:200]))
    return []


def _within_limits_at(push: Push, now: datetime) -> datetime:
    sent = Push.objects.filter(server=push.server, status=Push.Status.SENT).order_by("-due_at")
    limits = [(sent, *limit) for limit in SERVER_LIMITS]
    limits.append((sent.filter(topic=push.topic), *TOPIC_LIMIT))
    return max(
        [now, *(old.due_at + span for rows, most, span in limits for old in rows[most - 1 : most])]
    )


def _joinable(queue: list[Push]) -> list[Push]:
    count = 1
    while JOIN_FROM <= len(queue) > count:
        if len(_text(queue[: count + 1]).encode()) > MAX_MESSAGE_BYTES:
            break
        count += 1
    return queue[:count]


def _text(parts: list[Push]) -> str:
    if len(parts) == 1:
        return parts[0].message
    return "\n".join(f"{each.title}: {each.message}" for each in parts)


def deliver(parts: list[Push]) -> None:
    head, *others = parts
    title = f"{head.title} (+{len(others)})" if others else head.title
    body = {"topic": head.topic, "title": title, "message": _text(parts), "click": head.click}
    try:
        # As JSON to the root, since a header cannot carry an accented title.
        headers = {"Content-Type": "application/json"}
        status = fetch("POST", head.server, headers=headers, body=msgspec.json.encode(body)).status
    except OutboundError as error:
        _retry(head, str(error))
        return
    problem = _("ntfy answered with status %d.") % status
    rows = Push.objects.filter(id__in=[each.pk for each in parts])
    if 200 <= status < 300:
        with transaction.atomic():
            rows.update(status=Push.Status.JOINED, due_at=timezone.now(), problem="")
            rows.filter(id=head.pk).update(status=Push.Status.SENT)
            _of_topic(head, Push.Status.WAITING).update(due_at=timezone.now())
    elif status in (408, 429) or status >= 500:
        _retry(head, problem)
    else:
        rows.update(status=Push.Status.FAILED, problem=problem)


def _retry(head: Push, problem: str) -> None:
    wait = timedelta(seconds=min(LONGEST_RETRY_S, FIRST_RETRY_S * 3**head.attempts))
    _of_topic(head, Push.Status.WAITING).update(due_at=timezone.now() + wait, problem=problem)
    Push.objects.filter(id=head.pk).update(attempts=head.attempts + 1)


class Sender:
    """Every worker process has one. A conditional update gives each message to one of them."""

    def __init__(self) -> None:
        self.woken = threading.Event()
        self.free = threading.Semaphore(SENDERS)
        self.pool = runtime.new_pool(SENDERS, "ntfy-call")
        self.stopped = False

    def start(self) -> None:
        inbox.listen(GROUP, lambda _message: self.woken.set())
        inbox.join(GROUP)
        self.running = runtime.spawn(self._run, "ntfy")

    def stop(self) -> None:
        self.stopped = True
        self.woken.set()
        self.running.result()
        for _each in range(SENDERS):
            self.free.acquire()
        self.pool.close()

    def _run(self) -> None:
        while not self.stopped:
            self.woken.clear()
            try:
                wait_s = self._round()
            except DatabaseError as error:
                logger.warning("Could not read the queue for ntfy: %r", error)
                close_old_connections()
                wait_s = IDLE_S
            if not self.stopped:
                self.woken.wait(wait_s)

    def _round(self) -> float:
        """Starts what is due, and tells how long until something else is."""
        while not self.stopped and self.free.acquire(blocking=False):
            parts = []
            try:
                parts = claim(timezone.now())
            finally:
                if not parts:
                    self.free.release()
            if not parts:
                return self._tidy()
            self.pool.submit(self._deliver, parts)
        return IDLE_S

    def _deliver(self, parts: list[Push]) -> None:
        try:
            deliver(parts)
        finally:
            self.free.release()
            self.woken.set()

    def _tidy(self) -> float:
        now = timezone.now()
        old = Push.objects.filter(created_at__lt=now - DAY - GIVE_UP_AFTER)
        if old.exists():
            old.delete()
        soonest = Push.objects.filter(status=Push.Status.WAITING).order_by("due_at").first()
        return min(IDLE_S, (soonest.due_at - now).total_seconds()) if soonest else IDLE_S
