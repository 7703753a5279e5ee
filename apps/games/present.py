"""The engine's records as a seat sees them."""

from decimal import Decimal

import msgspec

from apps.engine import lending, records
from apps.engine.money import MICROS_PER_CENT, sale_cents, to_price, to_reais
from apps.games import models, shapes, words
from apps.games.scene import Scene


def clock(scene: Scene) -> shapes.Clock:
    row, game = scene.match, scene.game
    return shapes.Clock(
        status=str(row.status),
        today=scene.translator.date(game.today),
        day=game.day - game.first_day,
        days=game.last_day - game.first_day,
        days_per_second=row.speed if row.status == models.Match.Status.RUNNING else 0,
        speed=row.speed,
        end_reason=row.end_reason,
        error=row.error,
    )


def match(scene: Scene) -> shapes.Match:
    game, translator = scene.game, scene.translator
    benchmark = game.market.benchmark
    listed = [each for each in game.rules.symbols if game.market.is_listed(each, game.day)]
    return shapes.Match(
        **msgspec.structs.asdict(clock(scene)),
        id=scene.match.pk,
        name=scene.match.name,
        start=translator.date(game.market.days[game.first_day]),
        end=translator.date(game.setup.end),
        cash=to_reais(game.setup.cash_cents),
        monthly_contribution=to_reais(game.setup.contribution_cents),
        rules=msgspec.to_builtins(game.rules) | {"symbols": sorted(map(translator.symbol, listed))},
        benchmark=benchmark and translator.symbol(benchmark),
    )


def seat(row: models.Seat) -> shapes.Seat:
    marks = (row.late, row.bot, row.removed, row.team, row.ready_turn)
    return shapes.Seat(row.pk, row.nickname, row.portfolio, *marks)


def portfolio(scene: Scene, number: int) -> shapes.Portfolio:
    game, record = scene.game, scene.game.portfolios[number]
    positions = [position(scene, *each) for each in record.positions.items()]
    return shapes.Portfolio(
        **msgspec.structs.asdict(balances(scene, number, game.worth_cents(record))),
        positions=sorted(positions, key=lambda each: each.symbol),
    )


def balances(scene: Scene, number: int, worth_cents: int) -> shapes.Balances:
    game, record = scene.game, scene.game.portfolios[number]
    return shapes.Balances(
        cash=to_reais(record.cash_cents),
        reserved=to_reais(game.reserved_cents(record)),
        free_cash=to_reais(game.free_cents(record)),
        contributed=to_reais(record.contributed_cents),
        net_worth=to_reais(worth_cents),
        fixed_income=to_reais(game.valuation.fixed_income_cents(record, game.day)),
        receivable=to_reais(record.receivable_cents),
        tax_owed=to_reais(record.tax.owed_cents),
        interest_owed=to_reais(record.loan_interest_cents + record.borrow_fee_cents),
        buying_power=to_reais(max(0, lending.buying_cents(game, record))),
    )


def position(scene: Scene, symbol: str, held: records.Position) -> shapes.Position:
    price = scene.game.close_micros(symbol)
    value = sale_cents(held.quantity, price)
    return shapes.Position(
        symbol=scene.translator.symbol(symbol),
        quantity=held.quantity,
        cost=to_reais(held.cost_cents),
        average_price=to_price(held.cost_cents * MICROS_PER_CENT // held.quantity),
        price=to_price(price),
        value=to_reais(value),
        gain=to_reais(value - held.cost_cents),
    )


def order(scene: Scene, record: records.Order) -> shapes.Order:
    translator = scene.translator
    return shapes.Order(
        id=record.id,
        symbol=translator.symbol(record.symbol),
        side=str(record.side),
        type=str(record.type),
        status=str(record.status),
        quantity=record.quantity,
        filled_quantity=record.filled_quantity,
        average_price=price_or_none(record.filled_micros // (record.filled_quantity or 1)),
        limit_price=price_or_none(record.limit_micros),
        stop_price=price_or_none(record.stop_micros),
        fee=to_reais(record.fee_cents),
        reserved=to_reais(record.reserved_cents),
        placed_on=translator.date(record.placed_on),
        closed_on=record.closed_on and translator.date(record.closed_on),
        cancelled_because=record.cancelled_because,
        reason=record.reason,
        author=record.author,
        trail_percent=Decimal(record.trail_bp) / 100 if record.trail_bp else None,
        expires_on=record.expires_on and translator.date(record.expires_on),
        take_profit_price=price_or_none(record.take_profit_micros),
        stop_loss_price=price_or_none(record.stop_loss_micros),
        exit_order=record.exit_order or None,
        origin=str(record.origin),
    )


def entry(scene: Scene, record: records.Entry) -> shapes.Entry:
    return shapes.Entry(
        id=record.number,
        date=scene.translator.date(record.date),
        kind=str(record.kind),
        amount=to_reais(record.amount_cents),
        symbol=record.symbol and scene.translator.symbol(record.symbol),
        quantity=record.quantity,
        price=price_or_none(record.price_micros),
        order=record.order or None,
    )


def notice(scene: Scene, record: records.Notice) -> shapes.Notice:
    facts = scene.translator.facts(record.facts)
    text = words.notice_in_every_language(record.code, facts)
    return shapes.Notice(
        record.number, scene.translator.date(record.date), record.code, facts, text
    )


def price_or_none(micros: int) -> Decimal | None:
    return to_price(micros) if micros else None
