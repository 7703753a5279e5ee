"""What a seat tells a match's worker about fixed income and about trading by weights."""

from decimal import Decimal

from apps.engine import commands, records
from apps.games import present
from apps.games import shapes as game_shapes
from apps.games.envelopes import Instruction
from apps.games.money import fixed_income, shapes
from apps.games.running import RunningMatch
from apps.games.scene import Scene


class Invest(Instruction):
    seat: int
    portfolio: int
    offer: str
    cents: int

    def run(self, match: RunningMatch) -> shapes.Receipt:
        match.require_started()
        command = commands.Invest(self.portfolio, self.offer, self.cents, self.seat)
        return fixed_income.receipt(match.apply(command))


class Redeem(Instruction):
    seat: int
    portfolio: int
    holding: int
    gross_cents: int | None

    def run(self, match: RunningMatch) -> shapes.Receipt:
        match.require_started()
        command = commands.Redeem(self.portfolio, self.holding, self.gross_cents, self.seat)
        return fixed_income.receipt(match.apply(command))


class CancelBondOrder(Instruction):
    seat: int
    portfolio: int
    order: int

    def run(self, match: RunningMatch) -> shapes.Receipt:
        match.require_started()
        command = commands.CancelBondOrder(self.portfolio, self.order, self.seat)
        return fixed_income.receipt(match.apply(command))


def by_identity(scene: Scene, weights: dict[str, int]) -> dict[str, int]:
    """Two spellings of one symbol add up."""
    real: dict[str, int] = {}
    for shown, weight in weights.items():
        symbol = scene.translator.identity(shown)
        real[symbol] = real.get(symbol, 0) + weight
    return real


class Rebalance(Instruction):
    seat: int
    portfolio: int
    weights: dict[str, int]  # Basis points, by symbols as the seat sees them.
    reason: str = ""

    def command(self, scene: Scene) -> commands.Rebalance:
        weights = by_identity(scene, self.weights)
        return commands.Rebalance(self.portfolio, weights, self.reason, self.seat)

    def run(self, match: RunningMatch) -> game_shapes.Page[game_shapes.Order]:
        match.require_started()
        scene = match.scene
        orders = match.apply(self.command(scene))
        return game_shapes.Page([present.order(scene, each) for each in orders])


class SetPlan(Instruction):
    seat: int
    portfolio: int
    shares: dict[str, int]
    offers: dict[str, int]
    reason: str = ""

    def run(self, match: RunningMatch) -> shapes.Plan:
        match.require_started()
        wanted = records.Plan(by_identity(match.scene, self.shares), self.offers, self.reason)
        return plan(match.scene, match.apply(commands.SetPlan(self.portfolio, wanted, self.seat)))


def plan(scene: Scene, record: records.Plan | None) -> shapes.Plan:
    record, shown = record or records.Plan(), scene.translator.symbol
    return shapes.Plan(
        dict(sorted((shown(symbol), Decimal(bp) / 100) for symbol, bp in record.shares.items())),
        {key: Decimal(bp) / 100 for key, bp in record.offers.items()},
        record.reason,
    )
