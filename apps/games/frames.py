"""What sockets are told. All that was committed since the last frame merges into the next."""

import math
from bisect import insort
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any

from apps.engine import records
from apps.engine.history import ActionKind
from apps.games import present, prices, shapes
from apps.games.models import Seat
from apps.games.ranking import Ranking
from apps.games.scene import Scene
from apps.realtime.notify import Event, notify
from apps.realtime.presence import presence

FRAME_S = 0.1
LATEST_ROWS = 20
MOST_BARS = 2500
# While days fly by, nobody reads each dividend. A seat's details then come in one frame of ten,
# with only the last rows. The first slower frame fills in the rest.
DETAILS_EVERY = 10
ROWS_AT_SPEED = 3

# More of a seat's own portfolio, in each frame of a socket that was opened with `?with=NAME`.
PORTFOLIO_PARTS: dict[str, Callable[[Scene, int], Any]] = {}


class News:
    """The latest of what happened to one portfolio."""

    def __init__(self) -> None:
        self.closed: list[records.Order] = []  # By id, as in a snapshot.
        self.entries: deque[records.Entry] = deque(maxlen=LATEST_ROWS)
        self.notices: deque[records.Notice] = deque(maxlen=LATEST_ROWS)

    def add_closed(self, order: records.Order) -> None:
        insort(self.closed, order, key=attrgetter("id"))
        del self.closed[:-LATEST_ROWS]

    def shortened(self) -> News:
        last = News()
        last.closed += self.closed[-ROWS_AT_SPEED:]
        last.entries += list(self.entries)[-ROWS_AT_SPEED:]
        last.notices += list(self.notices)[-ROWS_AT_SPEED:]
        return last


class Framer:
    def __init__(self, day: int) -> None:
        self.day = day  # Of the last frame.
        self.news: dict[int, News] = defaultdict(News)
        self.changed: set[int] = set()
        self.traded: set[int] = set()  # Whose holdings or orders changed, and were not yet sent.
        self.seats: list[Seat] = []
        self.asked: set[int] = set()  # Portfolios whose players wait to see what they did.

    def hurry(self, changes: records.Changes) -> None:
        self.asked |= portfolios_in(changes)

    def note(self, changes: records.Changes, topic: str) -> None:
        """Rows are kept only for who is present. Whoever comes later reads a snapshot."""
        self.changed |= portfolios_in(changes)
        self.traded.update(changes.holdings, (each.portfolio for each in changes.orders.values()))
        here = {int(key[5:]) for key in presence.keys(topic) if key.startswith("mine:")}
        for order in changes.orders.values():
            if order.portfolio in here:
                own = self.news[order.portfolio]
                if order.closed_on:
                    own.add_closed(order)
        for entry in changes.entries:
            if entry.portfolio in here:
                self.news[entry.portfolio].entries.append(entry)
        for notice in changes.notices:
            if notice.portfolio in here:
                self.news[notice.portfolio].notices.append(notice)

    def send(self, scene: Scene, seats: Sequence[Seat], extras: dict[str, Any]) -> None:
        ranking = Ranking(scene.match, seats)
        frame = shapes.Frame(present.clock(scene), ranking.leaders(), len(ranking), extras=extras)
        frame.seats = [present.seat(seat) for seat in self.seats] or None
        if scene.game.day != self.day or scene.game.rules.shared_market or scene.game.rules.is_live:
            frame.ticks = prices.ticks(scene)
            frame.listings = self._listings(scene) or None
        topic = scene.match.topic
        keys = presence.keys(topic)
        news = self._take_news(scene, keys)
        parts = {key: self._part(scene, ranking, news, key) for key in keys}
        parts = {key: part for key, part in parts.items() if part is not None}
        notify(Event(topic, "frame", scene.match.seq), frame, parts=parts)
        self.day, self.seats, self.asked = scene.game.day, [], set()
        self.traded &= self.news.keys()

    def tell_owners(self, scene: Scene, seats: Sequence[Seat], changes: records.Changes) -> None:
        """Ahead of the next frame, which repeats it. So it needs no number."""
        if numbers := portfolios_in(changes) & self.news.keys():
            ranking = Ranking(scene.match, seats)
            event, after = Event(scene.match.topic, "mine"), {"after": scene.match.seq}
            for key in (f"mine:{number}" for number in numbers):
                notify(
                    event, after, to=key, parts={key: self._part(scene, ranking, self.news, key)}
                )

    def _take_news(self, scene: Scene, keys: set[str]) -> dict[int, News]:
        """What is left in `news` is owed in a later frame."""
        changed, self.changed = self.changed.union(self.news), set()
        due = {number: self.news[number] for number in changed if f"mine:{number}" in keys}
        self.news.clear()
        if scene.game.day - self.day < DETAILS_EVERY or scene.match.has_ended:
            return due
        for number in due.keys() - self.asked:
            self.news[number] = due.pop(number)
            if (number - scene.match.seq) % DETAILS_EVERY == 0:
                due[number] = self.news[number].shortened()
        return due

    def _part(self, scene: Scene, ranking: Ranking, news: dict[int, News], key: str) -> Any:
        kind, _, which = key.partition(":")
        if kind == "bars":
            return self._bars(scene, which)
        if kind != "mine" and kind not in PORTFOLIO_PARTS:
            return None
        number = int(which)
        if kind != "mine":
            return PORTFOLIO_PARTS[kind](scene, number)
        if (own := news.get(number)) is None:
            return shapes.Mine(ranking.of(number))
        if number in self.traded:
            return mine(scene, ranking, number, own.closed, own.entries, own.notices)
        return shapes.Mine(
            ranking.of(number),
            balances=present.balances(scene, number, ranking.worths[number]),
            entries=[present.entry(scene, each) for each in own.entries],
            notices=[present.notice(scene, each) for each in own.notices],
        )

    def _bars(self, scene: Scene, shown: str) -> shapes.NewBars | None:
        if scene.game.day == self.day or not (history := prices.history_of(scene, shown)):
            return None
        after = scene.game.market.days[self.day]
        factor = math.prod(factor for _, factor in prices.splits(scene, history, after))
        return shapes.NewBars(shown, prices.bars(scene, history, MOST_BARS, after=after), factor)

    def _listings(self, scene: Scene) -> list[shapes.Quote]:
        market, today = scene.game.market, scene.game.day
        renamed = {
            market.column[symbol]
            for day in range(self.day + 1, today + 1)
            for symbol, action in market.actions.get(day, ())
            if action.kind is ActionKind.RENAME
        }
        known = set(market.listed(self.day)) - renamed
        new = [column for column in market.listed(today) if column not in known]
        return prices.quotes(scene, new) if new else []


def portfolios_in(changes: records.Changes) -> set[int]:
    return changes.portfolios | {each.portfolio for each in changes.orders.values()}


def mine(
    scene: Scene,
    ranking: Ranking,
    number: int,
    closed: Iterable[records.Order],
    entries: Iterable[records.Entry],
    notices: Iterable[records.Notice],
) -> shapes.Mine:
    orders = sorted([*scene.game.orders_of[number].values(), *closed], key=lambda each: each.id)
    return shapes.Mine(
        ranking.of(number),
        present.portfolio(scene, number),
        [present.order(scene, each) for each in orders],
        [present.entry(scene, each) for each in entries],
        [present.notice(scene, each) for each in notices],
    )


def announce_ending(topic: str, reason: str, error: str = "") -> None:
    notify(Event(topic, "simulation_ended"), {"reason": reason, "error": error})
