from datetime import date
from decimal import Decimal

import msgspec

from apps.engine.commands import Finish
from apps.engine.fixed_income import shelf
from apps.engine.records import Position
from apps.engine.tax.gains import tax_if_all_were_sold
from tests.engine.scenario import START, Scenario, history, steady_rates

DARF_DUE = date(2020, 2, 28)


def after_a_gain(**rules):
    """Sold R$ 30,000 in January for a gain of 10,000: 1,500 of tax, 1.50 of it withheld."""
    bars = history("AAAA3", [20] + [30] * 40), history("BBBB3", [10] * 41)
    rates = steady_rates(START, date(2020, 4, 30))
    play = Scenario(*bars, cash=20_000, taxes=True, rates=rates, **rules)
    play.buy("AAAA3", 1000)
    play.advance()
    play.sell("AAAA3", 1000)
    return play


def test_a_partial_day_trade():
    play = Scenario(history("AAAA3", [11, (10, 11, 10, 11)]), taxes=True)
    play.buy("AAAA3", 300, limit="10.01")
    play.advance()
    play.sell("AAAA3", 200)
    assert play.portfolio.tax.month.day_trade_cents == 200_00
    assert (play.total("withholding"), play.portfolio.tax.owed_cents) == (-2, 38_00)
    assert play.portfolio.positions["AAAA3"] == Position(100, 1000_00)


def test_a_day_trade_pays_the_lower_fee_on_both_sides():
    play = Scenario(history("AAAA3", [100], volume=10**12), costs=True, cash=200_000)
    play.buy("AAAA3", 1000)
    play.sell("AAAA3", 1000)
    # 0.023% of 100,050.01 and of 99,949.99.
    assert play.total("fee", "fee_rebate") == -Decimal("23.01") - Decimal("22.98")


def test_tax_counts_against_the_worth_from_the_sale_and_is_debited_when_due():
    play = after_a_gain()
    assert (play.cash, play.worth) == (Decimal("29998.50"), 28_500)
    play.advance_to(date(2020, 2, 27))
    assert (play.cash, play.worth) == (Decimal("29998.50"), 28_500)
    play.advance()
    assert (play.cash, play.worth) == (28_500, 28_500)


def test_being_fully_invested_dodges_nothing():
    play = after_a_gain()
    play.buy("BBBB3", 2999)
    resting = play.sell("BBBB3", 2999, limit=50)
    play.advance_to(DARF_DUE)
    # 1,498.50 is due and 8.50 is in cash, so 149 shares go.
    assert (play.held("BBBB3"), play.cash, play.worth) == (2850, 0, 28_500)
    assert resting.cancelled_because == "debt"
    assert play.told("cash_raised") == [{"missing_cents": 1490_00}]


def test_purchases_are_cancelled_and_liquid_deposits_go_before_shares():
    play = after_a_gain()
    play.advance(2)
    play.buy("BBBB3", 1000)
    play.invest("cdb-cdi-1y", 10_000)
    play.invest("poupanca", 9_000)
    order = play.buy("BBBB3", 100, limit=9)
    play.advance_to(DARF_DUE)
    assert (order.cancelled_because, play.held("BBBB3"), play.cash) == ("debt", 1000, 0)
    assert play.total("redemption") == 500


def test_tesouro_is_sold_last_and_the_debt_waits_for_its_price():
    play = after_a_gain()
    play.advance(2)
    offers = shelf.bond_offers(play.game.market.desk, 0, play.game.today)
    play.invest(next(key for key in offers if key.startswith("ltn")), "29998.50")
    play.advance_to(DARF_DUE)
    assert play.cash < -1400
    assert [order.forced for order in play.portfolio.bond_orders] == [True]
    play.advance(3)
    assert 0 <= play.cash < 20


def test_a_debt_that_nothing_can_pay_overdraws_until_money_comes():
    play = after_a_gain(contribution=1000)
    play.advance(4)
    play.invest("cdb-cdi-1y", play.cash)
    play.advance_to(DARF_DUE)
    assert play.cash == Decimal("-1498.50")
    play.advance()
    assert play.cash == Decimal("-498.50")


def test_the_end_of_the_match_dodges_nothing():
    paying, invested = after_a_gain(), after_a_gain()
    invested.buy("BBBB3", 2999)
    for play in (paying, invested):
        Finish().apply(play.game)
    assert (paying.cash, paying.worth) == (28_500, 28_500)
    assert (invested.cash, invested.worth) == (0, 28_500)


def test_the_tax_of_selling_everything_changes_nothing():
    play = Scenario(history("AAAA3", [20, 30]), taxes=True)
    play.buy("AAAA3", 1000)
    play.advance()
    assert tax_if_all_were_sold(play.game, play.portfolio) == 1500_00
    assert play.portfolio.tax.month is None


def test_a_short_sale_is_never_exempt():
    play = Scenario(history("AAAA3", [10, 9]), taxes=True, short_selling=True)
    play.sell("AAAA3", 1000)
    play.advance()
    play.buy("AAAA3", 1000)
    assert play.portfolio.tax.owed_cents == 150_00


def test_a_busy_day_keeps_the_portfolio_small_and_its_cost_exact():
    play = Scenario(history("AAAA3", [10]), costs=True)
    for _ in range(2000):
        play.buy("AAAA3", 1)
    assert len(msgspec.json.encode(play.portfolio)) < 1000
    assert play.portfolio.positions["AAAA3"].cost_cents == 100 * (100_000 - play.cash)
