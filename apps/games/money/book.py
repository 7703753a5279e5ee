"""The players' limit orders in a shared market, by price and without their names."""

from itertools import groupby, islice

from apps.engine import records, shared_market
from apps.engine.money import to_price
from apps.games import store
from apps.games.money import shapes
from apps.games.scene import Scene

LEVELS = 10


def book(scene: Scene, symbol: str) -> shapes.Book:
    rows = scene.match.orders.filter(status="open", state__contains=store.to_json(symbol))
    orders = [
        order
        for order in store.states(rows, records.Order)
        if order.symbol == symbol and shared_market.is_in_the_book(order)
    ]
    sides = ([each for each in orders if each.side is side] for side in records.Side)
    price = to_price(scene.game.close_micros(symbol))
    return shapes.Book(scene.translator.symbol(symbol), price, *map(levels, sides))


def levels(orders: list[records.Order]) -> list[shapes.Level]:
    by_price = groupby(sorted(orders, key=shared_market.priority), lambda each: each.limit_micros)
    sizes = ((price, [order.remaining for order in group]) for price, group in by_price)
    return [
        shapes.Level(to_price(price), sum(each), len(each)) for price, each in islice(sizes, LEVELS)
    ]
