from datetime import date
from decimal import Decimal

import pytest

from apps.engine.commands import Rebalance, SetPlan
from apps.engine.records import Plan, Refusal
from apps.engine.rules import FillTiming
from tests.engine.scenario import START, Scenario, history, micros, steady_rates


def holder(*bars, **rules):
    play = Scenario(history("AAAA3", [100, *bars]), **rules)
    play.buy("AAAA3", 100)
    return play


@pytest.mark.parametrize(
    ("bars", "filled_at"),
    [
        ([(100, 101, 91, 95)], None),
        ([(100, 101, 85, 95)], 90),
        ([(80, 101, 80, 95)], 80),
        ([(110, 120, 109, 120), (115, 115, 100, 101)], 108),
        ([(110, 120, 109, 120), (112, 112, 109, 110), (109, 109, 107, 109)], 108),
        ([(100, 120, 99, 119)], 108),  # The low may have come after the high.
    ],
)
def test_a_trailing_stop_follows_the_best_price(bars, filled_at):
    play = holder(*bars)
    order = play.sell("AAAA3", 100, type="trailing_stop", trail_bp=1000)
    play.advance(len(bars))
    assert order.filled_micros == 100 * micros(filled_at or 0)


@pytest.mark.parametrize(
    ("bar", "filled_at"),
    [
        ((100, 110, 91, 100), None),
        ((100, 111, 95, 100), 110),
        ((100, 105, 89, 100), 90),
        ((100, 115, 85, 100), 90),
        ((112, 115, 85, 100), 112),
        ((80, 115, 80, 100), 80),
    ],
)
def test_one_cancels_the_other_and_doubt_goes_to_the_stop(bar, filled_at):
    play = holder(bar)
    order = play.sell("AAAA3", 100, type="oco", limit=110, stop=90)
    play.advance()
    assert (order.filled_micros, play.held("AAAA3")) == (
        100 * micros(filled_at or 0),
        0 if filled_at else 100,
    )


BRACKET = {"take_profit_micros": micros(110), "stop_loss_micros": micros(90)}


def test_a_bracket_protects_each_part_as_it_fills():
    play = Scenario(history("AAAA3", [100, 94, 94, (100, 120, 100, 100, 10_000)], volume=600))
    entry = play.buy("AAAA3", 100, limit=95, **BRACKET)
    for protected in (60, 100):
        play.advance()
        assert play.game.open_orders[entry.exit_order].quantity == protected
    play.advance()
    assert (play.held("AAAA3"), play.cash) == (0, 100_000 + 100 * (110 - 94))


@pytest.mark.parametrize(
    ("bar", "cash"), [((100, 120, 85, 100), 99_500), ((100, 120, 94, 100), 90_500)]
)
def test_the_bar_of_the_entry_can_stop_it_but_never_take_its_profit(bar, cash):
    play = Scenario(history("AAAA3", [100, bar]))
    play.buy("AAAA3", 100, limit=95, **BRACKET)
    play.advance()
    assert play.cash == cash


@pytest.mark.parametrize(
    ("more", "code"),
    [
        ({"take_profit_micros": micros(99)}, "buy_bracket_inverted"),
        ({"limit": 95, "stop_loss_micros": micros(96)}, "buy_bracket_inverted"),
        ({"type": "oco", "limit": 101, "stop": 110}, "target_reached"),
        ({"limit": 90, "expires_on": START}, "expiry_passed"),
    ],
)
def test_prices_that_make_no_sense_are_refused(more, code):
    with pytest.raises(Refusal, match=code):
        holder().buy("AAAA3", 1, **more)


@pytest.mark.parametrize(("last_day", "status"), [(28, "cancelled"), (29, "filled")])
def test_an_order_meets_the_bar_of_its_last_day_and_no_later(last_day, status):
    play = holder(100, 80)
    order = play.buy("AAAA3", 1, limit=90, expires_on=date(2020, 1, last_day))
    play.advance(2)
    assert order.status == status


@pytest.mark.parametrize("reais", [31, 1000, 3004, 77_777])
def test_an_amount_buys_the_most_shares_that_it_pays_for(reais):
    play, exact = (
        Scenario(history("AAAA3", [30], volume=100_000), costs=True, cash=reais) for _ in "ab"
    )
    order = play.buy("AAAA3", 0, amount_cents=100 * reais)
    assert order.status == "filled"
    with pytest.raises(Refusal, match="insufficient_cash"):
        exact.buy("AAAA3", order.quantity + 1)


def three(**more):
    return Scenario(
        *(history(f"{x * 4}3", [p] * 30) for x, p in zip("ABC", (10, 20, 50), strict=True)), **more
    )


@pytest.mark.parametrize("timing", [FillTiming.CLOSE, FillTiming.NEXT_OPEN])
def test_a_rebalance_sells_first_and_buys_with_the_proceeds(timing):
    play = three(cash=10_000, fill_timing=timing)
    for weights in ({"AAAA3": 6000, "CCCC3": 4000}, {"AAAA3": 2500, "BBBB3": 7000}):
        Rebalance(0, weights).apply(play.game)
        play.advance()
    assert ([play.held(x * 4 + "3") for x in "ABC"], play.cash) == ([250, 350, 0], 500)


def test_a_rebalance_to_all_the_money_leaves_room_for_costs():
    play = three(costs=True)
    for symbol in ("AAAA3", "BBBB3"):
        Rebalance(0, {symbol: 5000, "CCCC3": 5000}).apply(play.game)
        assert 0 <= play.cash < 70


def test_weights_past_the_whole_are_refused():
    with pytest.raises(Refusal, match="weights_too_large"):
        Rebalance(0, {"AAAA3": 6000, "BBBB3": 4001}).apply(three().game)


def test_a_plan_invests_each_contribution_and_tells_what_it_could_not():
    play = three(cash=1, contribution=100, rates=steady_rates(START, date(2020, 4, 1)))
    SetPlan(0, Plan({"AAAA3": 3000, "CCCC3": 2000}, {"poupanca": 5000})).apply(play.game)
    play.advance_to(date(2020, 3, 2))
    assert (play.held("AAAA3"), play.total("deposit"), play.cash) == (6, Decimal(-100), 41)
    assert play.told("plan_skipped") == [{"amount_cents": 20_00}] * 2
