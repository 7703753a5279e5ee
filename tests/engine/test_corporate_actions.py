from datetime import date
from decimal import Decimal

from apps.engine.history import Action, ActionKind, AssetKind
from apps.engine.records import Position
from tests.engine.scenario import Scenario, history, micros

EX_DATE, PAY_DATE = date(2020, 1, 28), date(2020, 1, 30)


def holder(quantity, bars, *actions, kind=AssetKind.STOCK, **rules):
    play = Scenario(history("AAAA3", bars, actions=actions, kind=kind), **rules)
    play.buy("AAAA3", quantity)
    return play


def split(new_shares, per_held):
    return Action(ActionKind.SPLIT, EX_DATE, new_shares=new_shares, per_held=per_held)


def test_a_split_cancels_a_stop_instead_of_firing_it():
    play = holder(5, [1200, "119.50"], split(10, 1))
    stop = play.sell("AAAA3", 5, stop=1185)
    play.advance()
    assert play.portfolio.positions["AAAA3"] == Position(50, 6000_00)
    assert (stop.filled_quantity, stop.cancelled_because) == (0, "split")
    assert play.told("order_cancelled_by_action") == [{"symbol": "AAAA3"}]
    assert play.told("split") == [{"symbol": "AAAA3", "before": 5, "after": 50}]
    assert [entry.quantity for entry in play.entries("split")] == [45]


def test_a_split_is_no_return():
    play = holder(100, [20, 10], split(2, 1))
    play.advance()
    assert (play.held("AAAA3"), play.growth) == (200, 1)


def test_a_reverse_split_of_a_penny_stock():
    play = holder(19_000, ["0.019", "2.51"], split(1, 190), cash=361)
    play.advance()
    assert (play.held("AAAA3"), play.worth) == (100, 251)


def test_a_split_during_a_halt_keeps_the_worth():
    play = holder(100, [20, (10, 10, 10, 10, 0), 10], split(2, 1))
    play.advance()
    assert play.worth == 100_000


def test_a_payout_counts_from_the_ex_date_and_arrives_even_after_a_sale():
    play = holder(
        100, [10, 9, 9, 9], Action(ActionKind.JCP, EX_DATE, Decimal(1), PAY_DATE), taxes=True
    )
    play.advance()
    play.sell("AAAA3", 100)
    assert (play.cash, play.worth) == (99_900, 99_985)
    play.advance(2)
    assert (play.cash, play.total("jcp"), play.total("income_tax")) == (99_985, 100, -15)


def test_a_payout_lowers_resting_orders_so_that_it_fires_no_stop():
    play = holder(100, [10, 9], Action(ActionKind.DIVIDEND, EX_DATE, Decimal(1)))
    stop = play.sell("AAAA3", 100, stop="9.50")
    play.advance()
    assert (stop.status, stop.stop_micros) == ("open", micros("8.50"))


def test_a_bdr_dividend_is_not_exempt():
    dividend = Action(ActionKind.DIVIDEND, EX_DATE, Decimal(1))
    play = holder(100, [10, 9], dividend, kind=AssetKind.BDR, taxes=True)
    play.advance()
    assert play.total("income_tax") == -15


def test_a_tax_above_its_dividend_is_raised_on_the_payday():
    """The real that passes R$ 50,000 in a month brings 10% on them all."""
    first = Action(ActionKind.DIVIDEND, date(2026, 3, 3), Decimal(5), pay_date=date(2026, 9, 1))
    second = Action(
        ActionKind.DIVIDEND, date(2026, 3, 4), Decimal("0.01"), pay_date=date(2026, 3, 6)
    )
    bars = history("AAAA3", [10] * 6, start=date(2026, 3, 2), actions=[first, second])
    play = Scenario(bars, taxes=True)
    play.buy("AAAA3", 10_000)
    play.advance_to(date(2026, 3, 6))
    assert (play.total("dividend"), play.total("income_tax")) == (100, -5_010)
    assert play.held("AAAA3") == 10_000 - 491


def test_payments_that_meet_on_a_day_come_in_the_order_in_which_they_were_earned():
    sunday, saturday = date(2020, 2, 2), date(2020, 2, 1)
    first = Action(ActionKind.DIVIDEND, EX_DATE, Decimal(1), pay_date=sunday)
    second = Action(ActionKind.DIVIDEND, date(2020, 1, 29), Decimal(2), pay_date=saturday)
    play = holder(1, [10] * 6, first, second)
    play.advance(5)
    paid = [(each.date, each.amount_cents) for each in play.entries("dividend")]
    assert paid == [(date(2020, 2, 3), 100), (date(2020, 2, 3), 200)]


def test_a_delisting_is_a_taxed_sale():
    play = holder(1000, [20, 20], Action(ActionKind.DELISTING, EX_DATE, Decimal(30)), taxes=True)
    order = play.sell("AAAA3", 10, limit=99)
    play.advance()
    assert (play.portfolio.positions, order.cancelled_because) == ({}, "delisting")
    assert play.worth == 100_000 + 10_000 - 1_500


def test_a_short_position_follows_a_split_and_buys_back_its_fraction():
    play = Scenario(history("AAAA3", [10, 100], actions=[split(1, 10)]), short_selling=True)
    play.sell("AAAA3", 105)
    play.advance()
    assert (play.held("AAAA3"), play.total("fraction")) == (-10, -50)
    assert play.worth == 100_000 - Decimal("0.21")  # One night's borrowing fee.
