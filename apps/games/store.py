"""The engine's records to rows, and back."""

from collections.abc import Iterable, Sequence
from datetime import date
from functools import lru_cache
from operator import attrgetter

import msgspec
from django.db.models import QuerySet

from apps.engine import records
from apps.engine.game import Game
from apps.games import models, notices
from apps.games.database import insert
from apps.games.markets import market_of

ENTRY_FIELDS = records.Entry.__struct_fields__
_iso = lru_cache(maxsize=1024)(date.isoformat)  # SQLite's adapter takes a quarter of a row's time.
_as_indexed = attrgetter("portfolio")  # Rows in the order of their index go in faster.
_encode = msgspec.json.Encoder().encode


def to_json(record: object) -> str:
    return _encode(record).decode()


def save(match_id: int, game: Game, changes: records.Changes) -> None:
    insert(
        models.Portfolio,
        ("match_id", "number", "state"),
        [(match_id, each, to_json(game.portfolios[each])) for each in changes.portfolios],
        unique=("match_id", "number"),
    )
    insert(
        models.Order,
        ("match_id", "portfolio", "number", "status", "state"),
        [
            (match_id, each.portfolio, each.id, str(each.status), to_json(each))
            for each in sorted(changes.orders.values(), key=_as_indexed)
        ],
        unique=("match_id", "portfolio", "number"),
    )
    insert(
        models.Entry,
        ("match_id", *ENTRY_FIELDS),
        (
            (
                match_id,
                each.number,
                each.portfolio,
                _iso(each.date),
                each.kind._value_,  # psycopg would store an enum's name.
                each.amount_cents,
                each.symbol,
                each.quantity,
                each.price_micros,
                each.order,
                each.spread_cents,
            )
            for each in sorted(changes.entries, key=_as_indexed)
        ),
    )
    notices.save(match_id, changes.notices)
    insert(
        models.DayClose,
        ("match_id", "date", "worths", "growths"),
        [(match_id, each.date, each.worths, each.growths) for each in changes.closes],
    )


def save_log(match_id: int, log: Sequence[tuple[date, str]]) -> None:
    rows = [(match_id, _iso(day), command) for day, command in log]
    insert(models.LoggedCommand, ("match_id", "date", "command"), rows)


def load_game(match: models.Match, only: Iterable[int] | None = None) -> Game:
    """The match as it was last committed, with all its portfolios or `only` those."""
    portfolios, resting = match.portfolios.all(), match.orders.filter(status="open")
    if only is not None:
        only = list(only)
        portfolios, resting = portfolios.filter(number__in=only), resting.filter(portfolio__in=only)
    return Game(
        market_of(match),
        match.setup,
        match.today,
        states(portfolios.order_by("number"), records.Portfolio),
        sorted(states(resting, records.Order), key=attrgetter("id")),
        _counters(match),
    )


def empty_game(match: models.Match) -> Game:
    return Game(market_of(match), match.setup, match.today, counters=_counters(match))


def _counters(match: models.Match) -> records.Counters:
    return msgspec.json.decode(match.counters_json, type=records.Counters)


def states[T](rows: QuerySet, kind: type[T]) -> list[T]:
    """The engine's records in rows of Portfolio or Order."""
    decode = msgspec.json.Decoder(kind).decode
    return [decode(state) for state in rows.values_list("state", flat=True)]


def entries(rows: QuerySet[models.Entry]) -> list[records.Entry]:
    return msgspec.convert(list(rows.values(*ENTRY_FIELDS)), list[records.Entry])


def closes(match: models.Match) -> list[records.DayClose]:
    """Every day's standings from the first to today. Older days may have fewer portfolios."""
    rows = list(match.closes.order_by("date").values_list("date", "worths", "growths"))
    if not match.has_ended:
        rows.append((match.today, match.worths, match.growths))
    return [records.DayClose(day, bytes(worths), bytes(growths)) for day, worths, growths in rows]
