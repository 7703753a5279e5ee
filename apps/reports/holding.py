"""The match again, through the engine, with each player stopping after their first day of
investing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from operator import attrgetter
from typing import Any

import msgspec

from apps.engine import days
from apps.engine.commands import AnyCommand, CancelOrder, Finish, OpenPortfolio
from apps.engine.game import Game
from apps.engine.history import Integers
from apps.engine.records import DayClose, Order, Refusal
from apps.games.models import Match
from apps.reports import books
from apps.reports.accounting import OUTSIDE_MONEY

_terms = attrgetter("placed_on", "symbol", "side", "quantity", "limit_micros", "stop_micros")


def first_investments(totals: Mapping[int, list[books.Total]]) -> dict[int, date]:
    """The first day on which cash moved by a portfolio's own doing, for those that have one."""
    return {
        portfolio: min(dates)
        for portfolio, each in totals.items()
        if (dates := [total.since for total in each if total.kind not in OUTSIDE_MONEY])
    }


def kept_commands(match: Match, played: Game, until: Mapping[int, date]) -> dict[date, list[Any]]:
    by_day: dict[date, list[Any]] = defaultdict(list)
    for portfolio in played.portfolios.values():
        by_day[portfolio.opened_on].append(OpenPortfolio())
    decode = msgspec.json.Decoder(AnyCommand).decode
    # A live match's quotes are commands too, of no portfolio.
    last = date.max if played.rules.is_live else max(until.values(), default=date.min)
    log = match.commands.filter(date__lte=last).order_by("id")
    for day, text in log.values_list("date", "command"):
        command = decode(text)
        if hasattr(command, "portfolio"):
            if day <= until.get(command.portfolio, date.min):
                by_day[day].append(command)
        elif not isinstance(command, OpenPortfolio | Finish):
            by_day[day].append(command)
    return by_day


def worths_if_held(
    played: Game, commands: Mapping[date, list[Any]], orders: Mapping[int, Order], ended: bool
) -> Integers:
    closes = list(_replay(played, commands, orders, ended))
    return books.curves(closes, len(played.portfolios)).worths


def _replay(
    played: Game, commands: Mapping[date, list[Any]], orders: Mapping[int, Order], ended: bool
) -> Iterator[DayClose]:
    game = Game(played.market, played.setup)
    while True:
        for command in commands.get(game.today, ()):
            with suppress(Refusal):
                _renumbered(game, command, orders).apply(game)
        if game.day == played.day:
            break
        days.advance(game)
        yield from game.take_changes().closes
    if ended:
        Finish().apply(game)
    yield game.standings()


def _renumbered(game: Game, command: Any, orders: Mapping[int, Order]) -> Any:
    """With other players' later orders left out, an order gets another number."""
    if not isinstance(command, CancelOrder):
        return command
    meant, resting = _terms(orders[command.order]), game.orders_of[command.portfolio].values()
    number = next((order.id for order in resting if _terms(order) == meant), 0)
    return msgspec.structs.replace(command, order=number)
