"""The cases of the rule book, through the code that matches use. PREGAO_VECTORS names others."""

import json
import os
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

from apps.engine import calendar, costs
from apps.engine.commands import Finish
from apps.engine.fills import Fill, book
from apps.engine.fixed_income import custody, deposits, holdings, pricing
from apps.engine.fixed_income.deposits import Deposit, Product, Terms, ordinals
from apps.engine.fixed_income.desk import Desk
from apps.engine.fixed_income.factors import Indexer
from apps.engine.fixed_income.indexes import NEW_SAVINGS_RULE, daily_rate
from apps.engine.fixed_income.treasury import Bond
from apps.engine.history import Action, ActionKind, AssetKind, BondKind, Rates
from apps.engine.money import purchase_cents, sale_cents, to_cents, to_micros, to_reais
from apps.engine.records import Order, Position, Side
from apps.engine.tax import redemption
from tests.engine.scenario import Scenario, flat, history

FOLDER = Path(os.environ.get("PREGAO_VECTORS") or Path(__file__).parent / "vectors")
POOLS = ("common", "day_trade", "fii")


def typed(value):
    """Numbers compare by value, and dates as dates."""
    if isinstance(value, dict):
        return {key: typed(each) for key, each in value.items()}
    if isinstance(value, list):
        return [typed(each) for each in value]
    if not isinstance(value, str) or not value.replace("-", "").replace(".", "").isdigit():
        return value
    if "-" in value[1:]:
        return date.fromisoformat(value if len(value) == 10 else f"{value}-01")
    return Decimal(value)


def cases(name):
    found = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))["cases"]
    rows = [pytest.param(typed(c["input"]), typed(c["expected"]), id=c["id"]) for c in found]
    return pytest.mark.parametrize(("given", "expected"), rows)


def cents(reais):
    return to_cents(reais or Decimal(0))


@cases("business_days")
def test_business_days(given, expected):
    start, end = given["start"], given["end"]
    trades = calendar.is_trading_day(start)
    assert expected == {
        "start_is_banking_day": calendar.is_banking_day(start),
        "start_is_trading_day": trades,
        "banking_days": calendar.count_banking_days(start, end),
        "banking_days_known_at_start": calendar.count_banking_days_as_known(start, end),
        "trading_days": len(calendar.trading_days(start, end - timedelta(1))),
        "equity_settlement": calendar.share_settlement(start) if trades else None,
        "darf_due": calendar.darf_due(start),
    }


def rates_of(given):
    start = given["start"]
    first = start if start.day <= 28 else calendar.add_months(start.replace(day=1), 1)
    periods = {calendar.add_months(first, n): each for n, each in enumerate(given["savings"])}
    return Rates(
        cdi={each["from"]: daily_rate(each["annual_percent"] / 100) for each in given["di"]},
        ipca={each["month"]: each["percent"] / 100 for each in given["ipca"]},
        tr={day: each["tr_percent"] / 100 for day, each in periods.items()},
        selic_target={day: each["selic_target_percent"] / 100 for day, each in periods.items()},
    )


@cases("fixed_income")
def test_fixed_income(given, expected):
    start, end, rates = given["start"], given["end"], rates_of(given)
    desk, product = Desk([], rates, ()), Product(given["product"])
    terms = Terms(product, Indexer(given["indexer"]), (given["rate_percent"] or 0) / Decimal(100))
    deposit, du = Deposit(1, terms, start, cents(given["principal"])), expected["banking_days"]
    factor, period_rates = None, list(rates.cdi.values())
    if product is Product.POUPANCA:
        periods = list(rates.tr)[: deposits.anniversaries(deposit, ordinals(end)).item()]
        period_rates = [desk.indexes.savings_yield(d, start >= NEW_SAVINGS_RULE) for d in periods]
    else:
        [scaled], scale = desk.factors.over(terms.indexer, terms.rate, start, np.array([int(du)]))
        factor = Decimal(int(scaled)) / scale
    paid = deposits.redeem(deposit, desk.factors, end, taxed=True)
    iof_percent = redemption.iof_percent(start, ordinals(end)).item()
    ir_percent = Decimal(redemption.ir_permille(start, ordinals(end)).item()) / 10
    assert expected == {
        "calendar_days": (end - start).days,
        "banking_days": calendar.count_banking_days(start, end),
        "period_rates": period_rates,
        "factor": factor,
        "gross": to_reais(paid.gross_cents),
        "iof_percent": iof_percent * deposits.pays_iof(product, start),
        "iof": to_reais(paid.iof_cents),
        "ir_percent": ir_percent * deposits.pays_ir(product, start),
        "ir": to_reais(paid.ir_cents),
        "net": to_reais(paid.net_cents),
    }


def price_bond(given):
    kind, settlement, maturity = BondKind(given["bond"]), given["settlement"], given["maturity"]
    rate, vna = given["rate_percent"] / 100, given["vna"]
    if given["projection_percent"] is not None:
        projection = given["projection_percent"] / 100
        if kind is BondKind.LFT:
            vna = pricing.lft_vna_next_day(vna, projection)
        else:
            vna = pricing.ntn_b_vna(vna, settlement, projection)
    price = pricing.unit_price(kind, settlement, maturity, rate, vna)
    pays = pricing.coupon_dates(kind, maturity, settlement - timedelta(1), settlement)
    return {
        "banking_days": calendar.count_banking_days_as_known(settlement, maturity),
        "settlement_vna": vna,
        "quotation": vna and pricing.quotation(kind, settlement, maturity, rate),
        "unit_price": price,
        "retail_price": to_reais(to_cents(price)),
        "amount": to_reais(pricing.amount_cents(int(given["quantity"] * 100), to_cents(price))),
        "coupon_per_bond": pricing.coupon(kind, vna) if pays else None,
    }


def redeem_bond(given):
    kind, start, end = (
        BondKind(given["bond"]),
        given["purchase_settlement"],
        given["sale_settlement"],
    )
    days = np.arange(start.toordinal(), end.toordinal())
    steps = np.searchsorted(ordinals(*(each["from"] for each in given["values"])), days, "right")
    values = np.array([cents(each["value"]) for each in given["values"]])[steps - 1]
    free = custody.free_lft_cents(days) * (kind is BondKind.LFT)
    fee = int(custody.daily_units(values, free, days).sum()) // custody.UNITS_PER_CENT
    bought_on = calendar.add_banking_days(start, -calendar.in_force(pricing.PURCHASE_LAG, start))
    lot = holdings.Lot(bought_on, 100, cents(given["cost"]))
    desk, bond = Desk([], Rates(), ()), Bond(kind, date.max)
    paid = holdings.sale(desk, bond, [lot], cents(given["proceeds"]), end, taxed=True)
    return {
        "calendar_days": (end - lot.settled_on).days,
        "custody_fee": to_reais(fee),
        "iof": to_reais(paid.iof_cents),
        "ir_percent": Decimal(redemption.ir_permille(start, ordinals(end)).item()) / 10,
        "ir": to_reais(paid.ir_cents),
        "net": to_reais(paid._replace(custody_cents=fee).net_cents),
    }


@cases("treasury")
def test_treasury(given, expected):
    assert expected == {
        "pricing": given["pricing"] and price_bond(given["pricing"]),
        "redemption": given["redemption"] and redeem_bond(given["redemption"]),
    }


def book_trade(play, trade, fee_percents):
    """The case gives the price and the costs, so the fill is booked as it stands."""
    side, quantity, price = Side(trade["side"]), int(trade["quantity"]), to_micros(trade["price"])
    value = (purchase_cents if side is Side.BUY else sale_cents)(quantity, price)
    rates = tuple(int(percent * 10_000) for percent in fee_percents)
    fee = costs.fee_cents(value, rates) + cents(trade["costs"])
    play.advance_to(trade["date"])
    order = Order(1, 0, trade["date"], trade["ticker"], side, quantity)
    book(play.game, order, Fill(quantity, price, value, fee))
    return to_reais(fee)


def month_of(facts):
    return {
        "month": facts["month_date"],
        "stock_sales": to_reais(facts["stock_sales_cents"]),
        "exempt_gain": to_reais(facts["exempt_gain_cents"]),
        "results": {pool: to_reais(facts[pool].result_cents) for pool in POOLS},
        "tax": to_reais(facts["tax_cents"]),
        "withheld": to_reais(facts["withheld_cents"]),
        "darf": to_reais(facts["darf_cents"]),
        "darf_due": facts["due_date"],
        "losses": {pool: to_reais(facts[pool].loss_cents) for pool in POOLS},
        "withholding_credit": to_reais(facts["credit_cents"]),
        "darf_carried": to_reais(facts["carried_cents"]),
    }


@cases("equity_tax")
def test_equity_tax(given, expected):
    trades = given["trades"]
    first, last = trades[0]["date"], trades[-1]["date"] + timedelta(70)
    kinds = {trade["ticker"]: AssetKind(trade["class"]) for trade in trades}
    markets = [flat(ticker, 1, first, last, kind=kind) for ticker, kind in kinds.items()]
    play = Scenario(*markets, cash=10**10, taxes=True)
    for pool, loss in given["opening_losses"].items():
        setattr(play.portfolio.tax, f"{pool}_loss_cents", cents(loss))
    trade_costs = [book_trade(play, trade, given["fee_percents"]) for trade in trades]
    play.advance_to(last)
    months = [month_of(facts) for facts in play.told("tax_month")]
    positions = [
        {"ticker": ticker, "quantity": held.quantity, "total_cost": to_reais(held.cost_cents)}
        for ticker, held in sorted(play.portfolio.positions.items())
    ]
    assert expected == {"trade_costs": trade_costs, "months": months, "positions": positions}
    debited = [(entry.date, -to_reais(entry.amount_cents)) for entry in play.entries("darf")]
    assert debited == [(month["darf_due"], month["darf"]) for month in months if month["darf"]]


def action_of(event):
    day, kind = event["tax_date"] or date(2024, 5, 20), event["type"].removeprefix("reverse_")
    if kind in ("split", "bonus"):
        ratio = {name: int(event[name]) for name in ("new_shares", "per_held")}
        return Action(ActionKind(kind), day, event["unit_cost"] or Decimal(0), **ratio)
    approved = min(day, date(2025, 12, 30)) if kind == "dividend" and event["exempt"] else day
    taxed = kind == "fii_income" and not event["exempt"]
    return Action(ActionKind(kind), approved, event["per_share"], day, outside_exemption=taxed)


@cases("corporate_actions")
def test_corporate_actions(given, expected):
    event, action = given["event"], action_of(given["event"])
    kind = AssetKind.FII if action.kind is ActionKind.FII_INCOME else AssetKind.STOCK
    eve, price = calendar.add_trading_days(action.ex_date, -1), event["fraction_price"] or 10
    play = Scenario(
        history("AAAA3", [price] * 260, start=eve, kind=kind, actions=[action]), taxes=True
    )
    play.portfolio.positions["AAAA3"] = Position(int(given["quantity"]), cents(given["total_cost"]))
    play.portfolio.tax.dividend_month = action.ex_date.replace(day=1)
    earlier = (cents(event["earlier_gross"]), cents(event["earlier_withheld"]))
    play.portfolio.tax.dividends["AAAA"] = earlier
    opening = play.cash
    play.advance_to(calendar.add_trading_days(action.pay_date or action.ex_date, 0))
    month, net_cash = play.portfolio.tax.month, play.cash - opening
    left = play.portfolio.positions.get("AAAA3", Position())
    Finish().apply(play.game)
    assert expected == {
        "quantity": left.quantity,
        "total_cost": to_reais(left.cost_cents),
        "gross_income": play.total("dividend", "jcp", "fii_income"),
        "withheld": -play.total("income_tax"),
        "fraction_cash": play.total("fraction"),
        "fraction_gain": to_reais(month.stock_cents if month else 0),
        "net_cash": net_cash,
    }
