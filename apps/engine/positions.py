"""Average cost and day trades.

Each fill is first booked as an ordinary trade. When one on the other side follows on the same
day, they pair in order, and what stays unpaired is booked again from the opening position.
"""

from apps.engine import costs
from apps.engine.game import Game
from apps.engine.money import share_of
from apps.engine.records import DayBook, Portfolio, Position, Trade
from apps.engine.tax import gains

# Further trades of a symbol's day join the last at their average, which keeps a portfolio small.
MAX_UNPAIRED_TRADES = 20


def move(position: Position, quantity: int, cash_cents: int) -> int:
    """Adds shares (or takes them, if negative) for that flow of cash, and gives the result."""
    held = position.quantity
    position.quantity += quantity
    if held * quantity >= 0:
        position.cost_cents -= cash_cents
        return 0
    closed = min(abs(quantity), abs(held))
    proceeds = share_of(cash_cents, closed, abs(quantity))
    removed = share_of(position.cost_cents, closed, abs(held))
    position.cost_cents -= removed + cash_cents - proceeds
    return proceeds - removed


def record_trade(game: Game, portfolio: Portfolio, symbol: str, buying: bool, trade: Trade) -> int:
    """Gives the fees to hand back, since a day trade's are lower than those charged."""
    position = portfolio.positions.get(symbol) or Position()
    books, rebate = game.activity(portfolio).books, 0
    book = books.get(symbol)
    if book is None:
        book = books[symbol] = DayBook(position.quantity, position.cost_cents, buying, [])
    if book.unpaired and book.buying != buying:
        undone = (-book.result_cents, -book.sales_cents)
        gains.record_ordinary(game, portfolio, symbol, *undone, short=book.buying)
        book.result_cents = book.sales_cents = 0
        position = Position(book.opening_quantity, book.opening_cost_cents)
        rebate = pair(game, portfolio, symbol, book, trade)
        for earlier in book.unpaired:
            book_ordinary(game, portfolio, symbol, book, position, earlier)
    if trade.paired < trade.quantity:
        book.buying = buying
        book_ordinary(game, portfolio, symbol, book, position, trade)
        keep_unpaired(book.unpaired, trade)
    if position.quantity:
        portfolio.positions[symbol] = position
    else:
        portfolio.positions.pop(symbol, None)
    game.touch(portfolio)
    return rebate


def book_ordinary(
    game: Game, portfolio: Portfolio, symbol: str, book: DayBook, position: Position, trade: Trade
) -> None:
    quantity, value, fee = trade.quantity, trade.value_cents, trade.fee_cents
    if trade.paired:
        paired_value, paired_fee = paired_part(trade)
        quantity, value, fee = quantity - trade.paired, value - paired_value, fee - paired_fee
    if book.buying:
        result, sales = move(position, quantity, -value - fee), 0
    else:
        result, sales = move(position, -quantity, value - fee), value
    book.result_cents += result
    book.sales_cents += sales
    gains.record_ordinary(game, portfolio, symbol, result, sales, short=book.buying)


def keep_unpaired(unpaired: list[Trade], trade: Trade) -> None:
    if len(unpaired) < MAX_UNPAIRED_TRADES:
        unpaired.append(trade)
        return
    last = unpaired[-1]
    last.quantity += trade.quantity
    last.value_cents += trade.value_cents
    last.fee_cents += trade.fee_cents


def paired_part(trade: Trade) -> tuple[int, int]:
    """Its value and its fees."""
    return (
        trade.value_cents * trade.paired // trade.quantity,
        trade.fee_cents * trade.paired // trade.quantity,
    )


def pair(game: Game, portfolio: Portfolio, symbol: str, book: DayBook, closing: Trade) -> int:
    opened = charged = due = 0
    while book.unpaired and closing.paired < closing.quantity:
        first = book.unpaired[0]
        quantity = min(first.quantity - first.paired, closing.quantity - closing.paired)
        value_before, fee_before = paired_part(first)
        first.paired += quantity
        closing.paired += quantity
        value, fee = paired_part(first)
        opened += value - value_before
        charged += fee - fee_before
        due += costs.day_trade_fee_cents(value) - costs.day_trade_fee_cents(value_before)
        if first.paired == first.quantity:
            del book.unpaired[0]
    closed, fee = paired_part(closing)
    charged += fee
    rebate = max(0, charged - due - costs.day_trade_fee_cents(closed)) if game.rules.costs else 0
    bought, sold = (opened, closed) if book.buying else (closed, opened)
    gains.record_day_trade(game, portfolio, symbol, sold - bought - charged + rebate, sold)
    return rebate
