"""A live match in its worker: the wall clock turns its days, and quotes fill its orders."""

from collections import defaultdict
from datetime import UTC, date, datetime, time, timedelta
from functools import partial

import msgspec
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.charts.hook import Charts
from apps.charts.models import LiveDay
from apps.engine import commands, live
from apps.engine.game import Game
from apps.engine.history import PAYOUTS
from apps.engine.live import Tick
from apps.engine.live_market import LiveMarket, Session
from apps.engine.market import MarketData
from apps.engine.records import Changes, Order, Refusal
from apps.engine.rules import FillTiming
from apps.games import markets, words
from apps.games.envelopes import Instruction
from apps.games.hooks import DayHook, day_hook
from apps.games.instructions import SetSpeed, Step
from apps.games.models import Match
from apps.games.running import RunningMatch
from apps.market.feeds.base import BRASILIA, date_at, trading_day
from apps.reports.archive import importing

MARK_EVERY = timedelta(seconds=15)  # How often quotes that touch no order are logged and shown.
FURTHEST_AHEAD_MS = 3_600_000  # A stamp further ahead of our clock is the feed's mistake.
FOREVER_S = 1e9
LIKE_A_SPLIT = 1.4  # One of three for two divides the price by 1.5.

words.REFUSALS["live_clock"] = _("A live match follows the exchange's clock.")
words.NOTICES["cancel_pending"] = _(
    "Quotes may be delayed, so your order for %(symbol)s is cancelled once they catch up. "
    "It can still fill at a price from before you cancelled."
)


def with_sessions(match: Match, base: MarketData) -> LiveMarket:
    rows = match.live_days.order_by("date").values_list("session", flat=True)
    return LiveMarket(base, [msgspec.msgpack.decode(each, type=Session) for each in rows])


def store_imported_sessions(match: Match, game: Game) -> None:
    if game.rules.is_live:
        sessions = map(live.market_of(game).session, range(game.first_day, game.day + 1))
        LiveDay.objects.bulk_create(
            LiveDay(match=match, date=each.day, session=msgspec.msgpack.encode(each))
            for each in sessions
            if any(each.quoted)
        )


markets.GROWING[FillTiming.QUOTE] = with_sessions
importing.ALSO_STORED.append(store_imported_sessions)


class HearTicks(Instruction):
    ticks: list[Tick]

    def run(self, match: RunningMatch) -> None:
        match.hook(Live).hear(self.ticks)


@day_hook
class Live(DayHook):
    def __init__(self, match: RunningMatch) -> None:
        super().__init__(match)
        self.is_live = match.game.rules.is_live
        self.heard: dict[str, Tick] = {}
        self.unlogged: dict[str, Tick] = {}
        self.unsaved_days: set[int] = set()
        self.mark_at = timezone.now()
        if self.is_live:
            live.play_on(match.game, live.market_of(match.game).copy())
        if self.is_on and match.row.status == Match.Status.PAUSED:  # As after a restart.
            match.run_at(1)

    @property
    def is_on(self) -> bool:
        waits_or_ended = (Match.Status.LOBBY, Match.Status.ENDED)
        return (
            self.is_live and self.match.row.status not in waits_or_ended and not self.match.ending
        )

    def admit(self, instruction: Instruction) -> None:
        if self.is_live and isinstance(instruction, SetSpeed | Step):
            raise Refusal("live_clock")

    def hold_s(self) -> float:
        return FOREVER_S if self.is_live else 0

    def on_start(self) -> None:
        if self.is_live:
            self.match.apply(commands.GoLive())
            self.match.run_at(1)

    def wake_at(self) -> datetime | None:
        if not self.is_on:
            return None
        times = [self._day_ends_at(), *([self.mark_at] if self.unlogged else [])]
        return min(times if (due := self._due_ms()) is None else [*times, moment(due)])

    def on_time(self) -> None:
        now, due = timezone.now(), self._due_ms()
        if self.unlogged and now >= min(self.mark_at, self._day_ends_at()):
            self.mark_at = now + MARK_EVERY
            self._log(list(self.unlogged.values()))
        elif due is not None and moment(due) <= now:
            self._log([])
        while self.is_on and now >= self._day_ends_at():
            self._turn_the_day()

    def hear(self, ticks: list[Tick]) -> None:
        if not self.is_on:
            return
        self.on_time()
        game, latest_ms = self.match.game, milliseconds(timezone.now()) + FURTHEST_AHEAD_MS
        orders: dict[str, list[Order]] = defaultdict(list)
        for order in game.open_orders.values():
            orders[order.symbol].append(order)
        for tick in ticks if self.is_on else ():
            last = self.heard.get(tick.symbol)
            is_news = (last.at_ms if last else 0) <= tick.at_ms < latest_ms
            if is_news and day_of(tick.at_ms) == game.today and self._is_credible(tick):
                if self._take(tick, orders[tick.symbol]):
                    own = (each for each in game.open_orders.values() if each.symbol == tick.symbol)
                    orders[tick.symbol] = list(own)
                self._alert(tick, last)
        self.match.changed |= bool(self.unlogged) and self.mark_at <= timezone.now()

    def before_commit(self, changes: Changes) -> None:
        if self.unsaved_days:
            market = live.market_of(self.match.game)
            self.match.write(partial(self._save, [market.session(e) for e in self.unsaved_days]))
            self.match.row.data_revision += 1
            self.unsaved_days = set()

    def _is_credible(self, tick: Tick) -> bool:
        """A jump that no split explains halts the symbol for a day: feeds list some splits late."""
        game, market = self.match.game, live.market_of(self.match.game)
        if (column := market.column.get(tick.symbol)) is None:
            return False
        if market.quoted[game.day, column] or not market.quoted[game.day - 1, column]:
            return True
        move, yesterday = tick.price / game.close_micros(tick.symbol), market.days[game.day - 1]
        is_explained = any(e.kind not in PAYOUTS and e.ex_date > yesterday for e in tick.actions)
        return is_explained or 1 / LIKE_A_SPLIT < move < LIKE_A_SPLIT

    def _take(self, tick: Tick, orders: list[Order]) -> bool:
        """Tells whether it was logged. A symbol's first quote of the day brings its actions."""
        game, symbol = self.match.game, tick.symbol
        quoted_on = live.market_of(game).last_quoted(symbol)
        since = max(quoted_on, self.match.row.created_at.astimezone(BRASILIA).date())
        due = [each for each in tick.actions if since < each.ex_date <= game.today]
        due.sort(key=lambda each: each.kind in PAYOUTS)  # Payouts are for one of today's shares.
        tick = self.heard[symbol] = msgspec.structs.replace(tick, actions=tuple(due))
        self.unlogged[symbol] = tick
        if quoted_on < game.today or any(live.concerns(order, tick) for order in orders):
            self._log([tick])
        return symbol not in self.unlogged

    def _alert(self, tick: Tick, last: Tick | None) -> None:
        charts, game = self.match.hook(Charts), self.match.game
        if self.heard[tick.symbol].actions:
            charts.reread(tick.symbol)
            before = tick.price
        else:
            before = last.price if last else game.market.bar(tick.symbol, game.day - 1)[3]
        charts.meet_quote(tick.symbol, before, tick.price, moment(tick.at_ms))

    def _log(self, ticks: list[Tick]) -> None:
        # Should our clock be slow, no order is stamped earlier than a quote that was seen.
        now_ms = max([milliseconds(timezone.now()), *(each.at_ms for each in self.heard.values())])
        self.match.apply(commands.MeetTicks(now_ms, ticks))
        for tick in ticks:
            del self.unlogged[tick.symbol]
            self.unsaved_days.add(self.match.game.day)

    def _due_ms(self) -> int | None:
        deadlines = map(live.deadline_ms, self.match.game.open_orders.values())
        return min((each for each in deadlines if each is not None), default=None)

    def _day_ends_at(self) -> datetime:
        """A day lasts until the next one's midnight, so a weekend's orders are Friday's."""
        game = self.match.game
        is_last = game.day == game.last_day
        following = game.today + timedelta(1) if is_last else game.market.days[game.day + 1]
        return datetime.combine(following, time(), BRASILIA)

    def _turn_the_day(self) -> None:
        match = self.match
        match.apply(commands.CloseSession())
        if match.game.day == match.game.last_day:
            match.ending = "completed"
        else:
            match.advance()
            match.ending = ""  # Reaching the last day does not end it: that day is still to play.

    def _save(self, sessions: list[Session]) -> None:
        row = self.match.row
        for session in sessions:
            packed = {"session": msgspec.msgpack.encode(session)}
            LiveDay.objects.update_or_create(packed, match=row, date=session.day)
        row.save(update_fields=["data_revision"])


def milliseconds(when: datetime) -> int:
    return round(when.timestamp() * 1000)


def moment(at_ms: int) -> datetime:
    return datetime.fromtimestamp(at_ms / 1000, UTC)


def day_of(at_ms: int) -> date:
    return date_at(trading_day(at_ms / 1000))
