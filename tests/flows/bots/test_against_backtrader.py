"""The built-in average cross, beside the same rule written for backtrader."""

from datetime import date

import numpy as np
from django.core.management import call_command

from apps.engine.history import AssetKind, History
from apps.engine.market import MarketData
from apps.flows.bots.script import source_of
from apps.market import catalogue
from benchmarks import peer_backtrader
from benchmarks.markets import random_histories
from tests.flows.bots.bench import Run
from tests.shared_data import DATA, needs_data


def assert_the_same_trades(histories, at_least):
    ours = Run(source_of("ma_cross"), *histories, cash=peer_backtrader.CASH)
    theirs = peer_backtrader.trades(histories, peer_backtrader.AverageCross)
    assert len(theirs) >= at_least
    assert sorted(ours.trades) == sorted(theirs)


def test_on_a_random_market():
    assert_the_same_trades(random_histories(8, 400, dividends=False), at_least=50)


@needs_data
def test_on_real_prices(db):
    """backtrader knows no payouts, listings or cap on volume, so both get the bare prices."""
    call_command("import_market", DATA / "market", "--market", "b3")
    stored = catalogue.find_market("b3")
    start, end = date(2019, 1, 2), date(2021, 12, 30)
    market: MarketData = catalogue.load(catalogue.pin(stored, start, end, 0), end)
    rows = slice(market.day_of(start), None)
    plenty = np.full(len(market.calendar[rows]), 10**9)
    histories = [
        History(asset, market.calendar[rows], *market.bars[rows, column, :4].T, plenty)
        for column, asset in enumerate(market.assets)
        if asset.kind is not AssetKind.INDEX and np.all(market.close[rows, column] > 0)
    ]
    assert len(histories) >= 30
    assert_the_same_trades(histories, at_least=500)
