"""How one portfolio is doing, up to today. It reads that portfolio alone, so it needs no queue."""

from collections import Counter

import numpy as np

from apps.engine import statistics, wealth
from apps.engine.game import Game
from apps.engine.market import VOLUME
from apps.engine.money import to_reais
from apps.engine.records import EntryKind, Portfolio
from apps.engine.statistics import DAYS_A_YEAR
from apps.engine.yardsticks import HolderGrowth
from apps.games.models import Match
from apps.games.scene import Scene
from apps.reports import accounting, books, present, shapes
from apps.reports.accounting import PART_OF, Part
from apps.reports.comparisons import Period

MOST_CORRELATED = 10
TRADING_FEES = (EntryKind.FEE, EntryKind.FEE_REBATE)


def performance(match: Match, number: int) -> shapes.Performance:
    scene, entries = Scene.read(match, number), match.entries.filter(portfolio=number)
    game, portfolio = scene.game, scene.game.portfolios[number]
    period = Period.of(game, portfolio, books.contributions(game, entries))
    worths, growths = books.curve_of(match, number)
    totals = books.totals(entries)[number]
    parts = accounting.parts_of(game, portfolio, totals)
    values = wealth.position_values(game, portfolio)
    unrealised = sum(values.values()) - sum(
        each.cost_cents for each in portfolio.positions.values()
    )
    classes, sectors = _allocation(game, portfolio, values)
    return shapes.Performance(
        **present.result(scene, portfolio, period, parts, period.summarise(growths)),
        realised=to_reais(_traded_cents(totals) + sum(values.values()) - unrealised),
        unrealised=to_reais(unrealised),
        classes=_slices(classes, classes.total()),
        sectors=_slices(sectors, classes.total()),
        correlation=_correlation(scene, values),
        chart=present.chart(scene, period.opened, present.worth_lines(period, worths)),
    )


def _traded_cents(totals: list[books.Total]) -> int:
    return sum(
        total.amount_cents
        for total in totals
        if PART_OF.get(total.kind) is Part.MARKET or total.kind in TRADING_FEES
    )


def _allocation(
    game: Game, portfolio: Portfolio, values: dict[str, int]
) -> tuple[Counter[str], Counter[str]]:
    whole = wealth.wealth(game, portfolio)
    classes = Counter(
        cash=whole.cash_cents,
        deposits=whole.deposits_cents,
        bonds=whole.bonds_cents,
        pending=whole.receivables_cents + whole.tax_cents + whole.interest_cents,
    )
    sectors: Counter[str] = Counter()
    for symbol, cents in values.items():
        asset = game.market.assets[game.market.column[symbol]]
        classes[asset.kind.value] += cents
        sectors[asset.sector] += cents
    return classes, sectors


def _slices(amounts: Counter[str], worth_cents: int) -> list[shapes.Slice]:
    return [
        shapes.Slice(kind, to_reais(cents), cents / worth_cents if worth_cents > 0 else None)
        for kind, cents in amounts.most_common()
        if cents
    ]


def _correlation(scene: Scene, values: dict[str, int]) -> shapes.Correlation:
    """Of the largest holdings' daily returns, over the year to today."""
    market, last = scene.game.market, scene.game.day
    largest = sorted(values, key=lambda symbol: -abs(values[symbol]))[:MOST_CORRELATED]
    columns, first = [market.column[each] for each in largest], max(0, last - DAYS_A_YEAR)
    if not columns:
        return shapes.Correlation([], [])
    returns = statistics.daily_returns(HolderGrowth(market, columns, first, last).total)
    traded = market.bars[first : last + 1, :, VOLUME][:, columns] > 0
    rows = statistics.correlations(returns, np.logical_and(traded[1:], traded[:-1]))
    return shapes.Correlation([scene.translator.symbol(each) for each in largest], rows)
