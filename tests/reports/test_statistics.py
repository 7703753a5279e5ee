"""QuantStats and pandas are the second implementation."""

from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from apps.engine import statistics, yardsticks
from apps.engine.calendar import banking_days
from apps.engine.history import Action, ActionKind, Rates
from apps.engine.market import MarketData
from tests.games.table import FIRST_DAY, history


@pytest.mark.parametrize("seed", range(5))
def test_risk_and_return_agree_with_an_independent_library(seed):
    from quantstats import stats

    random = np.random.default_rng(seed)
    days = pd.bdate_range("2020-01-02", periods=300 + 200 * seed)
    returns = pd.Series(random.normal(0.0004, 0.015, len(days)), days)
    cdi = pd.Series(random.uniform(0.0001, 0.0005, len(days)), days)

    growths, riskless = (np.r_[1, (1 + each).cumprod()] for each in (returns, cdi))
    found = statistics.summarise(growths, len(days), riskless)

    assert found.total_return == pytest.approx(stats.comp(returns))
    assert found.yearly_return == pytest.approx(stats.cagr(returns))
    assert found.volatility == pytest.approx(stats.volatility(returns))
    assert found.drawdown == pytest.approx(stats.max_drawdown(returns))
    assert found.sharpe == pytest.approx(stats.sharpe(returns - cdi))
    assert found.sortino == pytest.approx(stats.sortino(returns - cdi))


def test_correlations_agree_with_pandas_where_days_are_missing():
    random = np.random.default_rng(1)
    returns = random.normal(0, 0.02, (90, 5)) + random.normal(0, 0.01, (90, 1))
    traded = random.random(returns.shape) > 0.2
    traded[15:, 3], returns[:, 4] = False, 0

    found = np.array(statistics.correlations(returns, traded), float)

    expected = pd.DataFrame(np.where(traded, returns, np.nan)).corr(min_periods=20).to_numpy()
    np.testing.assert_allclose(found, expected, atol=1e-9)
    assert np.isnan(found[3:]).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "growths",
    [[1], [1, 0.9], [1] * 300, [1, *[0] * 300], [1, *[-0.5] * 300], 1.01 ** np.arange(300)],
)
def test_too_little_to_go_on_gives_no_figure_rather_than_a_wrong_one(growths):
    found = statistics.summarise(np.array(growths, float), len(growths) - 1)
    figures = [getattr(found, name) for name in found.__struct_fields__]
    assert all(each is None or np.isfinite(each) for each in figures)
    assert found.sharpe is None or growths[-1] <= 0


def test_a_holder_gets_payouts_splits_and_the_price_of_a_delisting():
    actions = (
        Action(ActionKind.DIVIDEND, date(2020, 1, 3), Decimal(1)),
        Action(ActionKind.SPLIT, date(2020, 1, 6), new_shares=2),
        Action(ActionKind.DELISTING, date(2020, 1, 8), Decimal(3)),
    )
    market = MarketData([history("AAAA3", [10, 9, 4.5, 6], *actions)], FIRST_DAY, date(2020, 1, 9))
    growth = yardsticks.HolderGrowth(market, [0], 0, 5)
    assert growth.total[:, 0] == pytest.approx([1, 1, 1, 4 / 3, 2 / 3, 2 / 3])
    assert growth.shares[:, 0].tolist() == [1, 1, 2, 2, 2, 2]


def test_the_cdi_is_earned_on_banking_days_on_which_the_exchange_is_closed():
    first, last = date(2019, 12, 30), date(2020, 1, 2)  # Banks opened on the 31st.
    cdi = dict.fromkeys(banking_days(first, last).tolist(), Decimal("0.001"))
    market = MarketData([], first, last, Rates(cdi=cdi))
    assert yardsticks.cdi_growth(market, 0, 1) == pytest.approx([1, 1.001**2])


def test_inflation_goes_only_as_far_as_was_published():
    ipca = {date(2020, 1, 1): Decimal("0.01"), date(2020, 2, 1): Decimal("0.5")}
    market = MarketData([], FIRST_DAY, date(2020, 3, 31), Rates(ipca=ipca))

    def by(day):
        return yardsticks.inflation_growth(market, 0, market.day_of(day))

    assert by(date(2020, 2, 14)) is None
    assert by(date(2020, 3, 13))[-1] == pytest.approx(1.01 ** (29 / 31))
