"""A stored match played in this process, as fast as it goes, by the worker's own loop."""

import math
import random
from collections.abc import Callable, Iterable
from contextlib import suppress

from apps.engine.commands import PlaceOrders
from apps.engine.history import AssetKind
from apps.engine.money import MICROS_PER_CENT
from apps.engine.records import Portfolio, Refusal, Side, Ticket
from apps.games.dispatch import seal
from apps.games.envelopes import Instruction
from apps.games.hooks import HOOKS, DayHook
from apps.games.instructions import Start, Step, take_seat
from apps.games.loop import MatchLoop
from apps.games.models import Match
from apps.games.running import RunningMatch
from apps.realtime.runtime import runtime

TRADES_A_DAY = 0.1  # For each player.
POSITIONS = 10


def play_through(
    match: Match,
    seating: Iterable[Instruction],
    hooks: Iterable[Callable[[RunningMatch], DayHook]] = (),
) -> None:
    """Blocks until it has ended or failed. The process's runtime must be running."""
    loop = MatchLoop(match.pk, [*HOOKS, *hooks], idle_s=0)
    for instruction in (*seating, Start(), Step(100_000)):
        envelope = seal(match.pk, instruction, timeout_s=math.inf)
        envelope.reply_to = ""
        loop.mailbox.put(envelope)
    thread = runtime.spawn(loop.run, "simulation")
    try:
        thread.result()
    finally:
        loop.suspend()  # After Ctrl-C.
        thread.result()


class SeatPlayers(Instruction):
    players: int

    def run(self, match: RunningMatch) -> None:
        for number in range(1, self.players + 1):
            take_seat(match, f"Bot {number}", bot=True)


class RandomTraders(DayHook):
    """Every portfolio trades at random, by the match's seed."""

    def on_start(self) -> None:
        self.random = random.Random(self.match.game.setup.seed)
        for portfolio in self.match.game.portfolios.values():
            for _ in range(POSITIONS):
                self.trade(portfolio)

    def after_day(self) -> None:
        portfolios = self.match.game.portfolios
        trades = self.random.binomialvariate(len(portfolios), TRADES_A_DAY)
        for number in self.random.sample(range(len(portfolios)), trades):
            self.trade(portfolios[number])

    def trade(self, portfolio: Portfolio) -> None:
        game = self.match.game
        if len(portfolio.positions) >= POSITIONS:
            symbol = self.random.choice(sorted(portfolio.positions))
            ticket = Ticket(symbol, Side.SELL, portfolio.positions[symbol].quantity)
        else:
            column = self.random.choice(game.market.listed(game.day))
            asset, price = game.market.assets[column], game.market.close.item(game.day, column)
            budget = game.free_cents(portfolio) // (POSITIONS - len(portfolio.positions))
            quantity = budget * MICROS_PER_CENT * 98 // (100 * price)
            if quantity <= 0 or asset.kind is AssetKind.INDEX:
                return
            ticket = Ticket(asset.symbol, Side.BUY, quantity)
        with suppress(Refusal):
            self.match.apply(PlaceOrders(portfolio.number, [ticket]))
