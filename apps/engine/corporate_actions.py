from apps.engine.game import Game
from apps.engine.history import PAYOUTS, Action
from apps.engine.money import sale_cents, to_micros
from apps.engine.records import EntryKind


def apply_corporate_actions(game: Game) -> None:
    for symbol, action in game.market.actions.get(game.day, ()):
        if action.kind in PAYOUTS:
            pay_out(game, symbol, action)


def pay_out(game: Game, symbol: str, action: Action) -> None:
    per_share = to_micros(action.per_share)
    for portfolio in game.portfolios.values():
        if position := portfolio.positions.get(symbol):
            gross = sale_cents(position.quantity, per_share)
            game.post(portfolio, EntryKind.DIVIDEND, gross, symbol, position.quantity, per_share)
