import statistics

import backtrader
import numpy as np
import pytest
from numpy.testing import assert_allclose

from apps.charts.indicators import Bollinger, Ema, Macd, Rsi, Sma

MAKERS = {
    "sma": lambda: Sma(20),
    "sma of one": lambda: Sma(1),
    "ema": lambda: Ema(21),
    "ema of one": lambda: Ema(1),
    "ema of two": lambda: Ema(2),
    "bollinger": Bollinger,
    "rsi": Rsi,
    "macd": Macd,
}
every_indicator = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)


def walk(*shape, seed=1):
    return 30 * np.exp(np.random.default_rng(seed).normal(0, 0.02, shape).cumsum(axis=0))


def lines(result):
    return np.array(result if isinstance(result, tuple) else [result])


def by_backtrader(closes):
    class Closes(backtrader.feed.DataBase):
        def _load(self):
            if len(self) > len(closes):
                return False
            self.lines.datetime[0] = 730_000 + len(self)
            self.lines.close[0] = closes[len(self) - 1]
            return True

    class Study(backtrader.Strategy):
        def __init__(self):
            made = backtrader.indicators
            bands, macd = made.BollingerBands(), made.MACDHisto()
            self.found = {
                "sma": [made.SMA(period=20).lines[0]],
                "ema": [made.EMA(period=21).lines[0]],
                "bollinger": [bands.bot, bands.mid, bands.top],
                "rsi": [made.RSI().lines[0]],
                "macd": [macd.macd, macd.signal, macd.histo],
            }

    runner = backtrader.Cerebro(stdstats=False)
    runner.adddata(Closes())
    runner.addstrategy(Study)
    return {name: [each.array for each in found] for name, found in runner.run()[0].found.items()}


def test_every_indicator_agrees_with_backtrader():
    closes = walk(6000)
    for name, expected in by_backtrader(closes).items():
        assert_allclose(lines(MAKERS[name]()(closes)), expected, atol=1e-7, err_msg=name)


@every_indicator
@pytest.mark.parametrize("step", [1, 7])
def test_incremental_values_equal_a_full_recomputation(make, step):
    closes, indicator = walk(700), make()
    pieces = [lines(indicator(closes[at : at + step])) for at in range(0, 700, step)]
    assert_allclose(np.concatenate(pieces, axis=1), lines(make()(closes)), atol=1e-9)


@every_indicator
def test_each_asset_of_a_table_starts_at_its_own_listing(make):
    table = walk(300, 3)
    table[:120, 1] = table[:, 2] = np.nan
    found = lines(make()(table))
    assert_allclose(found[:, :, 0], lines(make()(table[:, 0])), atol=1e-9)
    assert_allclose(found[:, 120:, 1], lines(make()(table[120:, 1])), atol=1e-9)
    assert np.isnan(found[:, :120, 1]).all()
    assert np.isnan(found[:, :, 2]).all()


@every_indicator
def test_no_bit_of_a_value_depends_on_a_later_close(make):
    closes = walk(400, 2)
    other_future = np.concatenate([closes[:250], 1000 * closes[250:]])
    ours, theirs = lines(make()(closes)), lines(make()(other_future))
    assert ours[:, :250].tobytes() == theirs[:, :250].tobytes()


@every_indicator
def test_no_closes_give_no_values(make):
    assert lines(make()(np.empty(0))).size == 0


def test_bands_stay_right_after_a_fall_to_centavos():
    closes = np.concatenate([1000 * walk(2000), walk(20) / 300])
    lower, middle, _ = Bollinger()(closes)
    assert middle[-1] - lower[-1] == pytest.approx(2 * statistics.pstdev(closes[-20:]), rel=1e-5)


def test_rsi_of_flat_rising_and_falling_prices():
    rising = np.arange(1.0, 31)
    assert [Rsi()(each)[-1] for each in (np.ones(30), rising, rising[::-1])] == [50, 100, 0]
