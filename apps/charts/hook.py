"""Charts inside a match's worker: every day meets the alerts, and each frame the open charts."""

from datetime import date, datetime
from functools import partial
from typing import Any

import msgspec

from apps.charts import firing, present
from apps.charts.match_tracks import MatchTracks
from apps.charts.models import Alert
from apps.charts.places import MatchPlace
from apps.charts.plots import Plot, watched
from apps.charts.tracks import MINUTE
from apps.charts.triggers import Firing, Lookout, armed_at, save_sides
from apps.engine.money import to_micros
from apps.engine.records import Changes, OrderType, Refusal, Side, Ticket
from apps.games import instructions
from apps.games.classroom.talk import members_topic
from apps.games.classroom.turns import TurnClock
from apps.games.envelopes import Instruction
from apps.games.hooks import DayHook, day_hook
from apps.games.prices import CHANGE_THE_SHARES
from apps.games.running import RunningMatch
from apps.market.feeds.base import CLOSE, day_time
from apps.realtime.notify import Event, notify
from apps.realtime.presence import presence


class RereadAlerts(Instruction):
    symbol: str

    def run(self, match: RunningMatch) -> None:
        charts = match.hook(Charts)
        charts.outdated.add(self.symbol)
        charts.catch_up()


@day_hook
class Charts(DayHook):
    def __init__(self, match: RunningMatch) -> None:
        super().__init__(match)
        self.topic, self.tracks = members_topic(match.row), MatchTracks()
        self.plots: dict[str, Plot] = {}
        self.outdated: set[str] = set()
        self.framed_on = match.game.today
        self.fired: list[tuple[Firing, date, datetime | None, dict[str, Any]]] = []
        self.lookouts = {name: Lookout(each) for name, each in armed_at(self.place).items()}
        for symbol in self.lookouts:
            self._take_sides(symbol)

    @property
    def place(self) -> MatchPlace:
        return MatchPlace(self.match.scene)

    def catch_up(self) -> None:
        """A turn that is being played takes no orders, and so no alert that could place one."""
        if self.outdated and not self.match.hook(TurnClock).is_playing:
            while self.outdated:
                self.reread(self.outdated.pop())

    def reread(self, symbol: str, *, take_sides: bool = True) -> None:
        before = self.lookouts.pop(symbol, None) or Lookout([])
        alerts = armed_at(self.place, [symbol]).get(symbol, [])
        before.replace([each for each in alerts if not self._is_spent(each.alert)])
        if before.alerts:
            self.lookouts[symbol] = before
            if take_sides:
                self._take_sides(symbol)

    def after_day(self) -> None:
        game = self.match.game
        if not self.lookouts or (place := self.place).is_live:
            return
        for symbol, action in game.market.actions.get(game.day, ()):
            if action.kind in CHANGE_THE_SHARES and symbol in self.lookouts:
                self.reread(symbol, take_sides=False)
        bars, column = game.market.bars[game.day].tolist(), game.market.column
        for symbol, lookout in list(self.lookouts.items()):
            _, high, low, close, _ = bars[column[symbol]]
            if not lookout.is_quiet(low, high):
                track = self.tracks.today(place, symbol)
                before = int(track.days.store[max(0, track.closed - 1), CLOSE])
                self._fire(lookout.look(track, before, low, high, close), None)
                self._take_sides(symbol)  # An average may have enough days only now.

    def meet_quote(self, symbol: str, before: int, price: int, at: datetime) -> None:
        lookout = self.lookouts.get(symbol)
        if lookout and not lookout.is_quiet(price, price):
            track = self.tracks.today(self.place, symbol)
            self._fire(lookout.look(track, before, price, price, price), at)

    def before_commit(self, changes: Changes) -> None:
        self.catch_up()
        if self.fired:
            self.match.write(self._record)

    def frame(self) -> dict[str, Any]:
        """Spectators hear the frame too, so charts go beside it, to the members alone."""
        keys = [key for key in presence.keys(self.topic) if "/" in key]
        since, self.framed_on = self.framed_on, self.match.game.today
        known, self.plots, parts = self.plots, {}, {}
        place = self.place if keys else None
        for key in keys:
            assert place
            shown, interval = watched(key)
            if interval != MINUTE and (symbol := place.identity(shown)):
                track, plot = self.tracks.shown(place, symbol), known.get(key)
                if plot is None or plot.track is not track:
                    plot = Plot(track, interval, place.averages)
                    plot.skip(day_time(place.shown_date(since)))
                self.plots[key] = plot
                if changes := plot.changes():
                    parts[key] = {"symbol": shown, **changes}
        if parts:
            notify(Event(self.topic, "prices"), [], parts=parts)
        return {}

    def _is_spent(self, alert: Alert) -> bool:
        """Whether the coming commit disarms it: see `firing.record`."""
        return any(
            each.armed.alert.pk == alert.pk and (done or each.armed.alert.version == alert.version)
            for each, _day, _at, done in self.fired
        )

    def _take_sides(self, symbol: str) -> None:
        lookout, game = self.lookouts[symbol], self.match.game
        if lookout.unsided:
            price = game.market.bar(symbol, game.day)[3]
            sided = lookout.take_sides(self.tracks.shown(self.place, symbol), price)
            self.match.write(lambda: save_sides(sided))

    def _fire(self, fired: list[Firing], at: datetime | None) -> None:
        for each in fired:
            alert = each.armed.alert
            done = self._place_order(alert) if alert.order else {}
            if alert.pause:
                self.match.hook(TurnClock).pause()
                done["paused"] = True
            self.fired.append((each, self.match.game.today, at, done))
            self.match.changed = True

    def _place_order(self, alert: Alert) -> dict[str, Any]:
        place, match = self.place, self.match
        order = present.prepared_order(place, alert)
        seat = next((each for each in match.seats if f"seat:{each.pk}" == alert.author), None)
        if order is None or seat is None or seat.removed:
            return {}
        limit = to_micros(order.limit_price) if order.limit_price else 0
        kind = OrderType.LIMIT if limit else OrderType.MARKET
        about = (place.symbol(alert.symbol), Side(order.side), order.quantity, kind)
        ticket = Ticket(*about, limit_micros=limit, reason=alert.text)
        try:
            placed: Any = instructions.PlaceOrders(seat.pk, seat.portfolio, [ticket]).run(match)
        except Refusal as refusal:
            facts = msgspec.to_builtins(match.scene.translator.facts(refusal.facts))
            return {"refusal": refusal.code, "facts": facts}
        return {"order": placed.id}

    def _record(self) -> None:
        place, fired, self.fired = self.place, self.fired, []
        recorded = (firing.record(each, day, at, **done) for each, day, at, done in fired)
        alerts = list(filter(None, recorded))
        firing.queue_messages(place, alerts)
        for alert in alerts:
            self.match.after_commit(partial(firing.announce, place, alert))
