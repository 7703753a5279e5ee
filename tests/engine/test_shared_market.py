import pytest

from apps.engine.commands import OpenPortfolio, PlaceOrders
from apps.engine.records import Refusal
from tests.engine.scenario import Scenario, history, micros, ticket


def room():
    """The market asks 100.05, and each 1,000 shares taken move it by 0.1%."""
    play = Scenario(history("AAAA3", [100] * 3), cash=10**8, shared_market=True, short_selling=True)
    for _ in range(3):
        OpenPortfolio().apply(play.game)
    return play


def offer(play, portfolio, quantity, limit):
    return PlaceOrders(portfolio, [ticket("sell", "AAAA3", quantity, limit=limit)]).apply(
        play.game
    )[0]


def test_limit_orders_meet_by_price_and_then_by_time():
    play = room()
    asks = [
        offer(play, 1, 10, "100.03"),
        offer(play, 2, 10, "100.01"),
        offer(play, 3, 10, "100.01"),
    ]
    bid = play.buy("AAAA3", 15, limit="100.04")
    assert [each.filled_quantity for each in asks] == [0, 10, 5]
    assert bid.filled_micros == 15 * micros("100.01")
    assert sum(each.cash_cents for each in play.game.portfolios.values()) == 4 * 10**10


def test_the_market_is_taken_first_while_it_is_cheaper():
    play = room()
    ask = offer(play, 1, 500, "100.15")
    play.buy("AAAA3", 10_100)
    assert [entry.quantity for entry in play.entries("buy")] == [10_000, 100]
    assert ask.filled_quantity == 100


def test_nobody_trades_with_themselves_or_far_from_the_price():
    play = room()
    own, far = offer(play, 0, 10, "100.01"), offer(play, 1, 10, 111)
    play.buy("AAAA3", 200_000)
    assert (own.filled_quantity, far.filled_quantity) == (0, 0)


def test_a_trade_moves_the_price_for_everyone_and_the_move_fades():
    play = room()
    play.buy("AAAA3", 100_000)
    assert play.game.close_micros("AAAA3") == micros(101)
    play.advance()
    assert play.game.close_micros("AAAA3") == micros("100.9")


def test_a_refused_basket_leaves_the_other_side_and_the_price_untouched():
    play = room()
    offer(play, 1, 10, "100.01")
    before = (play.game.digest(), play.game.standings())
    with pytest.raises(Refusal, match="unknown_symbol"):
        play.basket(ticket("buy", "AAAA3", 5000), ticket("buy", "NONE3", 1))
    assert (play.game.digest(), play.game.standings()) == before
