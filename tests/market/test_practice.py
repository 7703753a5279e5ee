from datetime import date
from decimal import Decimal

import numpy as np
import pytest

from apps.engine.commands import Invest, OpenPortfolio
from apps.engine.days import advance
from apps.engine.fixed_income import pricing, shelf
from apps.engine.fixed_income.indexes import Indexes
from apps.engine.game import Game
from apps.engine.history import ActionKind, BondKind
from apps.engine.market import MarketData
from apps.engine.rules import Setup
from apps.market import catalogue, practice
from apps.market.archive import is_sound
from apps.market.packing import pack, rate_series

START, END = date(2024, 3, 1), date(2027, 12, 30)


def digests(seed):
    histories, rates, bonds = practice.generate(START, END, seed)
    return [pack(value).digest for value in (*histories, *rate_series(rates), *bonds)]


def test_a_seed_gives_one_market_and_another_seed_another():
    assert digests(1) == digests(1)
    assert not set(digests(1)[:29]) & set(digests(2))


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (practice.FIRST_DAY, practice.LAST_DAY),
        (practice.FIRST_DAY, date(2000, 1, 4)),
        (date(2001, 12, 3), date(2002, 1, 7)),
        (date(2060, 12, 1), practice.LAST_DAY),
    ],
)
def test_every_period_gives_sound_data(start, end):
    histories, rates, bonds = practice.generate(start, end, 3)
    assert all(map(is_sound, (*histories, *rate_series(rates), *bonds)))


def test_it_has_every_kind_of_payout_rate_and_bond():
    histories, rates, bonds = practice.generate(START, date(2040, 1, 2), 4)
    kinds = {action.kind for history in histories for action in history.actions}
    assert kinds == {ActionKind.DIVIDEND, ActionKind.JCP, ActionKind.FII_INCOME, ActionKind.SPLIT}
    assert Indexes(rates).gaps(START) == Indexes(rates).gaps(date(2040, 1, 2)) == []
    for year in range(2025, 2040):
        day = np.datetime64(f"{year}-07-20")
        offered = {
            b.kind
            for b in bonds
            if b.days[0] <= day <= b.days[b.buy_price > 0].max(initial=b.days[0])
        }
        assert offered == set(BondKind)


@pytest.mark.parametrize("year", [2010, 2019, 2023])
def test_no_day_of_purchase_gains_or_loses_a_coupon(year):
    """Under each rule of settlement. An NTN-F's coupon is near 5% of its price."""
    first, last = date(year, 12, 17), date(year + 1, 1, 10)
    histories, rates, bonds = practice.generate(first, last, 1)
    market = MarketData(histories[:1], first, last, rates, bonds)
    for day in market.days[:-4]:
        game = Game(market, Setup(start=day, end=last, cash_cents=100_000_00))
        portfolio, offers = OpenPortfolio().apply(game), shelf.bond_offers(market.desk, 0, day)
        Invest(0, next(key for key in offers if key.startswith("ntn-f")), 100_000_00).apply(game)
        for _ in range(4):
            advance(game)
            assert game.worth_cents(portfolio) == pytest.approx(100_000_00, rel=0.025), day


def test_bond_prices_follow_the_treasurys_formulas():
    _, rates, bonds = practice.generate(START, END, 5)
    indexes, checked = Indexes(rates), 0
    for bond in bonds:
        vna = indexes.lft_vna if bond.kind is BondKind.LFT else indexes.ntn_b_vna
        for row in range(bond.days.searchsorted(np.datetime64(START)), len(bond.days), 37):
            day = bond.days[row].item()
            for settlement, rate, price in (
                (pricing.sale_settlement(day), bond.sell_rate[row], bond.sell_price[row]),
                (pricing.purchase_priced_for(day), bond.buy_rate[row], bond.buy_price[row]),
            ):
                # A purchase that settles past a 15th is priced before that month's IPCA is out.
                if price and not day.day < 15 <= settlement.day:
                    rate = Decimal(int(rate)).scaleb(-6)
                    exact = pricing.unit_price(
                        bond.kind, settlement, bond.maturity, rate, vna(settlement)
                    )
                    assert price / 1e6 == pytest.approx(float(exact), abs=0.015)
                    checked += 1
    assert checked > 300


def test_yesterdays_move_does_not_tell_todays():
    histories, _, _ = practice.generate(START, date(2054, 1, 2), 6)
    returns = np.array([np.diff(np.log(each.close)) for each in histories[:24]]).clip(-0.1, 0.1)
    assert abs(np.corrcoef(returns[:, 1:].ravel(), returns[:, :-1].ravel())[0, 1]) < 0.03


def test_a_match_pins_and_loads_it(db):
    data = catalogue.load(catalogue.pin(catalogue.find_market("practice"), START, END, 7), END)
    assert (data.days[-1], data.benchmark) == (END, "ILEN")
    assert data.day_of(START) > 250
    assert {bond.kind for bond in data.bonds} == set(BondKind)
