"""Quotes and bars as a seat may see them: up to today, and no further."""

from datetime import date

import numpy as np

from apps.engine.history import ActionKind, History
from apps.engine.market import price_after
from apps.engine.money import to_price
from apps.games import shapes
from apps.games.scene import Scene

CHANGE_THE_SHARES = (ActionKind.SPLIT, ActionKind.BONUS)


def quotes(scene: Scene, columns: list[int] | None = None) -> list[shapes.Quote]:
    game, translator = scene.game, scene.translator
    bars, moves = game.bars().tolist(), changes(scene)
    today, found = translator.date(game.today), []
    for column in game.market.listed(game.day) if columns is None else columns:
        asset, (*prices, volume) = game.market.assets[column], bars[column]
        about = (moves[column], translator.name(asset), str(asset.kind), asset.sector)
        bar = (translator.symbol(asset.symbol), today, *map(to_price, prices), volume)
        found.append(shapes.Quote(*bar, *about))  # type: ignore[arg-type,call-arg]
    return sorted(found, key=lambda quote: quote.symbol)  # The engine's order is of true names.


def ticks(scene: Scene) -> list[shapes.Tick]:
    game, shown = scene.game, scene.translator.symbol
    assets, bars, moves = game.market.assets, game.bars().tolist(), changes(scene)
    found = [
        shapes.Tick(shown(assets[each].symbol), to_price(bars[each][3]), moves[each], bars[each][4])
        for each in game.market.listed(game.day)
    ]
    return sorted(found, key=lambda tick: tick.symbol)


def changes(scene: Scene) -> list[float | None]:
    market, day = scene.game.market, scene.game.day
    before = market.close[day - 1].tolist() if day else [0] * len(market.assets)
    for symbol, action in market.actions.get(day, ()):
        if before[column := market.column[symbol]]:
            before[column] = price_after(action, before[column])
    now = scene.game.closes().tolist()
    return [round(b / a - 1, 6) if a else None for a, b in zip(before, now, strict=True)]


def history_of(scene: Scene, shown: str) -> History | None:
    """None for what has not been listed yet, as for what never will be."""
    market = scene.game.market
    column = market.column.get(scene.translator.identity(shown))
    if column is None or not market.close[scene.game.day, column]:
        return None
    return market.histories[column]


def bars(
    scene: Scene,
    history: History,
    most: int,
    *,
    after: date = date.min,
    until: date = date.max,
    adjusted: bool = True,
) -> list[shapes.Bar]:
    """The latest `most`, in today's shares if `adjusted`. The dates given are true ones."""
    until = min(until, scene.game.today)
    first, end = np.searchsorted(history.days, np.array([after, until], "M8[D]"), "right")
    rows = slice(max(first, end - most), end)
    days, volume = history.days[rows], history.volume[rows]
    prices = np.stack(
        [each[rows] for each in (history.open, history.high, history.low, history.close)]
    )
    for ex_date, factor in splits(scene, history) if adjusted else ():
        older = days < np.datetime64(ex_date)
        prices = np.where(older, np.maximum(1, np.rint(prices * factor)), prices).astype(np.int64)
        volume = np.where(older, np.rint(volume / factor), volume).astype(np.int64)
    symbol = scene.translator.symbol(history.asset.symbol)
    dates = map(scene.translator.date, days.tolist())
    columns = (map(to_price, column) for column in prices.tolist())
    return [shapes.Bar(symbol, *row) for row in zip(dates, *columns, volume.tolist(), strict=True)]


def splits(scene: Scene, history: History, after: date = date.min) -> list[tuple[date, float]]:
    """Each change in the number of shares up to today, and what it multiplies older prices by."""
    return [
        (action.ex_date, action.share_ratio[1] / action.share_ratio[0])
        for action in history.actions
        if action.kind in CHANGE_THE_SHARES and after < action.ex_date <= scene.game.today
    ]
