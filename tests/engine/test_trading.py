from datetime import date
from decimal import Decimal

import pytest

from apps.engine.history import Action, ActionKind, AssetKind
from apps.engine.records import Refusal
from apps.engine.rules import FillTiming
from tests.engine.scenario import Scenario, history, micros, ticket


def price_of(order):
    return Decimal(order.filled_micros) / order.filled_quantity / 10**6


def test_a_market_order_pays_spread_impact_and_fees():
    play = Scenario(history("AAAA3", [30], volume=100_000), costs=True)
    order = play.buy("AAAA3", 1000)
    # 0.05% of spread, and half of 10% x 1% of the volume. Fees are 0.005% and 0.0275%.
    assert price_of(order) == Decimal("30.03")
    assert play.cash == 100_000 - Decimal("30030") - Decimal("1.50") - Decimal("8.25")


def test_slices_pay_the_same_impact_as_the_whole():
    play = Scenario(history("AAAA3", [30], volume=100_000), costs=True)
    slices = [play.buy("AAAA3", 100) for _ in range(10)]
    assert sum(order.filled_micros for order in slices) == 1000 * micros("30.03")


def test_a_purchase_rounds_up_and_a_sale_down():
    play = Scenario(history("AAAA3", ["0.4660"]), cash=1)
    play.buy("AAAA3", 1)
    assert play.cash == Decimal("0.53")
    play.sell("AAAA3", 1)
    assert play.cash == Decimal("0.99")


def test_a_portfolio_gets_a_tenth_of_the_volume_resting_orders_included():
    play = Scenario(history("AAAA3", [10, 8], volume=1000))
    resting = play.buy("AAAA3", 70, limit=9)
    play.advance()
    order = play.buy("AAAA3", 70)
    assert (resting.filled_quantity, order.filled_quantity, order.status) == (70, 30, "cancelled")


def test_a_symbol_that_did_not_trade_takes_no_fill():
    play = Scenario(history("AAAA3", [10, (8, 8, 8, 8, 0)]))
    resting = play.buy("AAAA3", 10, limit=9)
    play.advance()
    assert resting.filled_quantity == 0
    with pytest.raises(Refusal, match="no_volume"):
        play.buy("AAAA3", 10)


def test_a_reachable_limit_fills_only_up_to_its_price():
    play = Scenario(history("AAAA3", [30], volume=100_000), costs=True)
    order = play.buy("AAAA3", 1000, limit="30.03")  # The 500th share costs 0.05% + 0.05% more.
    assert (order.filled_quantity, order.status) == (500, "open")


@pytest.mark.parametrize(
    ("side", "prices", "bar", "filled_at"),
    [
        ("buy", {"limit": 95}, (100, 101, 95, 99), None),
        ("buy", {"limit": 95}, (100, 101, "94.99", 99), 95),
        ("buy", {"limit": 95}, (90, 101, 89, 99), 90),
        ("sell", {"limit": 105}, (100, 105, 99, 101), None),
        ("sell", {"limit": 105}, (110, 111, 99, 101), 110),
        ("sell", {"stop": "97.50"}, (85, 86, 84, 85), 85),
        ("sell", {"stop": "97.50"}, (100, 101, "97.50", 99), "97.50"),
        ("buy", {"stop": 105}, (108, 109, 100, 101), 108),
        ("sell", {"stop": 97, "limit": 96}, (100, 100, 90, 91), 97),
        ("sell", {"stop": 97, "limit": 96}, (90, 95, 89, 91), None),
        ("sell", {"stop": 97, "limit": 96}, (90, 98, 89, 91), 96),
        ("sell", {"stop": 97, "limit": 99}, (100, 101, 96, 98), None),
        ("sell", {"stop": 97, "limit": 99}, (100, 101, 96, 100), 99),
    ],
)
def test_a_resting_order_meets_the_next_bar(side, prices, bar, filled_at):
    play = Scenario(history("AAAA3", [(100, 200, 50, 100), bar]))
    play.buy("AAAA3", 100)
    order = getattr(play, side)("AAAA3", 100, **prices)
    assert order.filled_quantity == 0
    play.advance()
    assert order.filled_micros == 100 * micros(filled_at or 0)


def test_a_gap_never_takes_a_buy_stop_past_the_cash():
    play = Scenario(history("AAAA3", [9, 20]), cash=1000)
    order = play.buy("AAAA3", 100, stop=10)
    play.advance()
    assert (order.filled_quantity, order.status, play.cash) == (50, "cancelled", 0)


def test_cancelling_a_half_filled_order_frees_the_rest():
    play = Scenario(history("AAAA3", [11, 9], volume=500), cash=1000)
    order = play.buy("AAAA3", 100, limit=10)
    play.advance()
    play.cancel(order)
    assert (order.filled_quantity, play.game.free_cents(play.portfolio)) == (50, 55_000)


def test_reserved_cash_is_wealth_but_cannot_be_spent():
    play = Scenario(history("AAAA3", [10]), cash=1000)
    play.buy("AAAA3", 100, limit=5)
    assert (play.worth, play.growth) == (1000, 1)
    with pytest.raises(Refusal, match="insufficient_cash"):
        play.buy("AAAA3", 51)


def test_reserved_shares_cannot_be_sold_again():
    play = Scenario(history("AAAA3", [10]))
    play.buy("AAAA3", 100)
    play.sell("AAAA3", 60, limit=20)
    with pytest.raises(Refusal, match="insufficient_shares"):
        play.sell("AAAA3", 41)


def test_a_refused_basket_changes_nothing():
    play = Scenario(history("AAAA3", [10]), cash=1000)
    play.buy("AAAA3", 10, limit=5)
    before, entries = play.game.digest(), list(play.game.changes.entries)
    with pytest.raises(Refusal) as refused:
        play.basket(
            ticket("buy", "AAAA3", 5, limit=4),
            ticket("buy", "AAAA3", 50),
            ticket("buy", "AAAA3", 50),
        )
    assert refused.value.facts["line"] == 3
    assert (play.game.digest(), play.game.changes.entries, play.worth) == (before, entries, 1000)


def test_a_future_listing_is_refused_like_an_unknown_symbol():
    play = Scenario(history("AAAA3", [10, 10]), history("NEWW3", [5], start=date(2020, 1, 28)))
    for symbol in ("NEWW3", "NONE3"):
        with pytest.raises(Refusal, match="unknown_symbol"):
            play.buy(symbol, 1)


def test_an_index_is_not_traded():
    with pytest.raises(Refusal, match="not_tradable"):
        Scenario(history("IBOV", [10], kind=AssetKind.INDEX)).buy("IBOV", 1)


def test_a_sealed_order_fills_at_the_next_open():
    play = Scenario(history("AAAA3", [10, (11, 13, 9, 12)]), fill_timing=FillTiming.NEXT_OPEN)
    order = play.buy("AAAA3", 100)
    assert order.status == "open"
    play.advance()
    assert price_of(order) == 11


def test_only_who_held_before_the_ex_date_gets_the_dividend():
    dividend = Action(ActionKind.DIVIDEND, date(2020, 1, 28), Decimal("0.5"))
    play = Scenario(history("AAAA3", [10, "9.5"], actions=[dividend]), cash=2000)
    play.buy("AAAA3", 100)
    play.advance()
    play.buy("AAAA3", 100)
    assert (play.cash, play.worth) == (100, 2000)


def test_a_contribution_is_not_return():
    # 1,000 grows to 1,100, 900 is added, and it ends at 1,900: 1.10 x 0.95.
    play = Scenario(history("AAAA3", [10, 10, 10, 10, 11, 10]), cash=1000, contribution=900)
    play.buy("AAAA3", 100)
    play.advance(5)
    assert play.worth == 1900
    assert play.growth == pytest.approx(1.045)


@pytest.mark.parametrize(
    ("rules", "code"),
    [
        ({"symbols": ("BBBB3",)}, "asset_not_allowed"),
        ({"asset_kinds": (AssetKind.FII,)}, "asset_not_allowed"),
        ({"order_types": ("limit",)}, "order_type_not_allowed"),
        ({"reason_required": True}, "reason_required"),
        ({"orders_per_day": 1}, "too_many_orders_today"),
        ({"largest_share_percent": 15}, "share_too_large"),
    ],
)
def test_the_hosts_rules_refuse(rules, code):
    play = Scenario(history("AAAA3", [10]), cash=1000, **rules)
    with pytest.raises(Refusal, match=code):
        play.basket(ticket("buy", "AAAA3", 10), ticket("buy", "AAAA3", 10))
