"""The service that runs feeds. However many processes have it, one owns each feed.

At scale a lease in the database decides. Embedded, the lock on the home already has.
"""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Coroutine
from itertools import chain
from typing import Any

from django.conf import settings
from django.db import close_old_connections
from django.db.models import Q
from django.http import HttpResponse
from django.utils import translation

from apps.accounts.api import error_response
from apps.charts.models import Desk, FeedLease, LiveMatch
from apps.charts.stream.clerk import Chores
from apps.charts.stream.station import Station
from apps.charts.words import FEED_PROBLEMS
from apps.games.database import writing
from apps.games.models import Match
from apps.market import feeds
from apps.realtime.held import Held, reply
from apps.realtime.inbox import Letter, Message, inbox
from apps.realtime.runtime import runtime

logger = logging.getLogger(__name__)

STREAMS, WARMTH = "streams", "feed-warmth"
LEASE_S, RENEW_S, EMBEDDED_ROUND_S = 10, 2, 60
ANSWER_S = 3


def claim(feed: str, owner: str) -> bool:
    """Takes the lease, or renews it."""
    now = time.time()
    with writing():
        FeedLease.objects.get_or_create(feed=feed)
        free = FeedLease.objects.filter(Q(expires__lt=now) | Q(owner=owner), feed=feed)
        return bool(free.update(owner=owner, expires=now + LEASE_S))


def tell_of_change(symbol: str = "") -> None:
    """After a commit that changed one symbol's alerts or lines, or else anything."""
    inbox.post([Letter(STREAMS, {"type": "feeds_changed", "symbol": symbol}, to_group=True)])


def ask(
    feed: str, topic: str, about: str, respond: Callable[[bytes], HttpResponse], **more: str
) -> Held:
    """What a view returns to put a question to a feed, wherever that runs."""
    key, language = uuid.uuid4().hex, translation.get_language()

    def answer(said: Message | None) -> HttpResponse:
        with translation.override(language):
            if said and "body" in said:
                return respond(said["body"])
            code = said["problem"] if said else "no_owner"
            status = 409 if code == "unknown_symbol" else 503
            return error_response(code, str(FEED_PROBLEMS[code]), status)

    question = {"type": "feed_question", "feed": feed, "topic": topic, "about": about, **more}
    letter = Letter(STREAMS, question | {"reply_to": inbox.name, "key": key}, to_group=True)
    return Held(key, ANSWER_S, answer, letter=letter)


def as_json(body: bytes) -> HttpResponse:
    return HttpResponse(body, "application/json")


class Streams:
    def __init__(self) -> None:
        self.stations: dict[str, Station] = {}  # Replaced and never changed, as the loop reads it.
        self.renewed_at: dict[str, float] = {}
        self.wake, self.stopping = threading.Event(), threading.Event()
        self.has_looked = False

    def start(self) -> None:
        inbox.listen("feeds_changed", self.hear_change)
        inbox.listen("feed_question", self.hear_question)
        inbox.join(STREAMS)
        runtime.warm["feeds"] = self.is_warm
        self.thread = runtime.spawn(self.run, "streams")

    def stop(self) -> None:
        self.stopping.set()
        self.wake.set()
        self.thread.result()

    def is_warm(self) -> bool:
        return self.has_looked and all(each.is_warm for each in self.stations.values())

    def hear_change(self, message: Message) -> None:
        """DANGER: runs on the event loop."""
        symbol = message["symbol"]
        for station in self.stations.values():
            station.clerk.add(Chores(symbols={symbol}) if symbol else Chores(everything=True))
        if not symbol:
            self.wake.set()

    def hear_question(self, message: Message) -> Coroutine[Any, Any, None] | None:
        """DANGER: runs on the event loop."""
        if station := self.stations.get(message["feed"]):
            station.later(station.publisher.answer)(message)
        elif settings.EMBEDDED:
            problem = "warming" if message["feed"] in feeds.offered() else "switched_off"
            return inbox.send(reply(message["reply_to"], message["key"], problem=problem))
        return None

    def run(self) -> None:
        while not self.stopping.is_set():
            self.wake.clear()
            try:
                self._keep(self._mine())
                self.has_looked = True
                wait_s = EMBEDDED_ROUND_S if settings.EMBEDDED else RENEW_S
            except Exception as error:
                logger.warning("Could not see to the feeds: %r", error)
                close_old_connections()
                self._keep({name for name in self.stations if self._still_holds(name)})
                wait_s = RENEW_S
            if not settings.EMBEDDED:
                news = {"type": WARMTH, "from": inbox.name, "warm": self.is_warm()}
                inbox.post([Letter(WARMTH, news, to_group=True)])
            if not self.stopping.is_set():
                self.wake.wait(wait_s)
        self._keep(set())
        if not settings.EMBEDDED:
            FeedLease.objects.filter(owner=inbox.name).update(expires=0)

    def _mine(self) -> set[str]:
        live = LiveMatch.objects.exclude(match__status=Match.Status.ENDED)
        used = [rows.values_list("feed", flat=True) for rows in (Desk.objects, live)]
        wanted = set(feeds.offered()).intersection(chain(*used))
        now = time.monotonic()
        mine = {name for name in wanted if settings.EMBEDDED or claim(name, inbox.name)}
        self.renewed_at |= dict.fromkeys(mine, now)
        return mine

    def _still_holds(self, name: str) -> bool:
        return settings.EMBEDDED or time.monotonic() < self.renewed_at[name] + LEASE_S - 2 * RENEW_S

    def _keep(self, names: set[str]) -> None:
        before = self.stations
        self.stations = {name: before[name] for name in names & before.keys()}
        for name in before.keys() - names:
            before[name].stop()
        for name in names - before.keys():
            station = Station(name, feeds.kind_of(name))
            self.stations = self.stations | {name: station}
            station.start()


class Warmth:
    """Gives a web process at scale the `warm` flag of the stream processes that it has heard."""

    def __init__(self) -> None:
        self.heard: dict[str, tuple[bool, float]] = {}

    def start(self) -> None:
        if "stream" not in runtime.roles:
            inbox.listen(WARMTH, self.hear)
            inbox.join(WARMTH)

    def stop(self) -> None:
        runtime.warm.pop("feeds", None)

    def hear(self, message: Message) -> None:
        """DANGER: runs on the event loop, so it replaces what threads may be reading."""
        self.heard = self._recent() | {message["from"]: (message["warm"], time.monotonic())}
        if "feeds" not in runtime.warm:
            runtime.warm = runtime.warm | {"feeds": self.is_warm}

    def is_warm(self) -> bool:
        recent = self._recent()
        return bool(recent) and all(warm for warm, _ in recent.values())

    def _recent(self) -> dict[str, tuple[bool, float]]:
        oldest = time.monotonic() - 3 * RENEW_S
        return {name: each for name, each in self.heard.items() if each[1] > oldest}
