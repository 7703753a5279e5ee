from datetime import date
from decimal import Decimal

import pytest

from apps.engine.history import Action, ActionKind
from apps.engine.records import Refusal
from tests.engine.scenario import START, Scenario, history, steady_rates


def test_a_short_sale_needs_its_value_in_cash_and_locks_its_proceeds():
    play = Scenario(history("AAAA3", [10]), history("BBBB3", [1]), cash=1000, short_selling=True)
    with pytest.raises(Refusal, match="insufficient_margin"):
        play.sell("AAAA3", 101)
    play.sell("AAAA3", 100)
    assert (play.cash, play.worth) == (2000, 1000)
    with pytest.raises(Refusal, match="insufficient_cash"):
        play.buy("BBBB3", 1)
    play.buy("AAAA3", 100)
    assert (play.cash, play.portfolio.positions) == (1000, {})


def test_a_short_pays_its_fee_and_the_dividends():
    dividend = Action(ActionKind.DIVIDEND, date(2020, 2, 3), Decimal(1))
    play = Scenario(history("AAAA3", [100] * 5 + [99], actions=[dividend]), short_selling=True)
    play.sell("AAAA3", 100)
    play.advance(5)
    # 10,000 x 0.00019363 rounds up to 1.94, for five nights.
    assert (play.total("payout_owed"), play.total("borrow_fee")) == (-100, Decimal("-9.70"))
    assert play.worth == Decimal("99990.30")


def test_a_dividend_owed_by_a_closed_short_is_raised_on_its_payday():
    dividend = Action(ActionKind.DIVIDEND, date(2020, 1, 28), Decimal(1), date(2020, 2, 5))
    paying, other = history("AAAA3", [10] + [9] * 9, actions=[dividend]), history("BBBB3", [1] * 10)
    play = Scenario(paying, other, cash=1000, short_selling=True)
    play.sell("AAAA3", 100)
    play.advance()
    play.buy("AAAA3", 100)
    play.advance_to(date(2020, 2, 3))
    # 1,000 and a gain of 100, less one night's fee of 0.20.
    play.buy("BBBB3", 1099)
    play.advance_to(dividend.pay_date)
    assert (play.total("payout_owed"), play.held("BBBB3")) == (-100, 999)
    assert play.cash == Decimal("0.80")


def test_margin_doubles_the_money_at_the_cdi_and_a_spread():
    rates = steady_rates(START, date(2020, 3, 1))
    play = Scenario(history("AAAA3", [10, 10]), cash=10_000, margin=True, rates=rates)
    with pytest.raises(Refusal, match="insufficient_margin"):
        play.buy("AAAA3", 2001)
    play.buy("AAAA3", 2000)
    with pytest.raises(Refusal, match="insufficient_cash"):
        play.invest("poupanca", 1)
    play.advance()
    # 10,000 x (0.00037829 + 0.00030545) rounds up to 6.84.
    assert (play.cash, play.worth) == (-10_000, Decimal("9993.16"))


@pytest.mark.parametrize(
    ("side", "quantity", "safe", "fatal", "rule"),
    [("buy", 200, "7.20", "7.10", "margin"), ("sell", 100, "15.30", "15.40", "short_selling")],
)
def test_positions_are_closed_when_equity_is_under_thirty_percent(
    side, quantity, safe, fatal, rule
):
    play = Scenario(history("AAAA3", [10, safe, fatal]), cash=1000, **{rule: True})
    getattr(play, side)("AAAA3", quantity)
    play.advance()
    assert play.held("AAAA3")
    play.advance()
    assert (play.held("AAAA3"), play.told("margin_call")) == (0, [{"symbol": "AAAA3"}])


def test_a_gap_can_cost_more_than_everything_but_the_return_stops_there():
    play = Scenario(history("AAAA3", [10] + [2] * 9), cash=1000, margin=True, contribution=100)
    play.buy("AAAA3", 200)
    play.advance(9)
    assert play.worth < -500
    assert play.growth == 0
