"""Dividends, JCP and FII income. A short position owes what a holder receives.

They are most of what happens in a crowded match, so all of one payout's holders are worked out
together, a list for each field. That also keeps the records close in memory, for storing.
"""

from datetime import date
from itertools import count, repeat
from operator import sub

from apps.engine import receivables
from apps.engine.game import Game
from apps.engine.history import Action
from apps.engine.money import share_of, to_micros
from apps.engine.records import EntryKind, Order, PayoutNotice, Portfolio, Receivable
from apps.engine.tax import income

ORDER_PRICES = ("limit_micros", "stop_micros", "take_profit_micros", "stop_loss_micros")


def lower_prices(game: Game, orders: list[Order], action: Action) -> None:
    paid = to_micros(action.per_share)
    for order in orders:
        for name in ORDER_PRICES:
            if price := getattr(order, name):
                setattr(order, name, max(1, price - paid))
        game.changes.orders[order.id] = order


def pay_out(game: Game, symbol: str, action: Action) -> None:
    rows, quantities = game.valuation.holders(symbol)
    if not rows:
        return
    holders, paid_as = game.valuation.at(rows), EntryKind(action.kind.value)
    due, price = max(action.pay_date or game.today, game.today), to_micros(action.per_share)
    cents, shares = (100 * action.per_share).as_integer_ratio()
    kinds = [paid_as if each > 0 else EntryKind.PAYOUT_OWED for each in quantities]
    grosses = [share_of(each, cents, shares) for each in quantities]
    taxes = withhold(game, symbol, action, holders, grosses)
    nets = list(map(sub, grosses, taxes, strict=True)) if any(taxes) else grosses
    tell(game, symbol, due, holders, kinds, nets)
    game.valuation.credit(rows, nets)
    fields = repeat(due), kinds, repeat(symbol), grosses, taxes, map(abs, quantities), repeat(price)
    receivables.expect(game, rows, list(map(Receivable, *fields, strict=False)))


def withhold(
    game: Game, symbol: str, action: Action, holders: list[Portfolio], grosses: list[int]
) -> list[int]:
    permille = income.flat_permille(game.market.asset(symbol), action) if game.rules.taxes else 0
    if permille is not None:
        return [each * permille // 1000 if permille and each > 0 else 0 for each in grosses]
    return [
        income.withhold_dividend(holder.tax, symbol, action.ex_date, gross)
        if holder.positions[symbol].quantity > 0
        else 0
        for holder, gross in zip(holders, grosses, strict=True)
    ]


def tell(
    game: Game,
    symbol: str,
    due: date,
    holders: list[Portfolio],
    kinds: list[EntryKind],
    nets: list[int],
) -> None:
    numbers, today = count(game.counters.notices + 1), game.today
    game.counters.notices += len(holders)
    game.changes.notices += [
        PayoutNotice(number, holder.number, today, kind._value_, symbol, abs(net), due)
        for number, holder, kind, net in zip(numbers, holders, kinds, nets, strict=False)
    ]
