import random
from dataclasses import replace
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext

import numpy as np
import pytest

from apps.engine.calendar import add_banking_days, add_trading_days, trading_days
from apps.engine.commands import CancelBondOrder, SetPlan
from apps.engine.fixed_income import comparison, deposits, pricing, shelf
from apps.engine.fixed_income.deposits import Deposit, Product, Terms
from apps.engine.fixed_income.desk import Desk
from apps.engine.fixed_income.factors import Indexer, applied
from apps.engine.fixed_income.marks import Marks
from apps.engine.history import BondHistory, BondKind, Rates
from apps.engine.money import to_reais
from apps.engine.records import Plan, Portfolio, Refusal
from tests.engine.scenario import Scenario, flat, micros, steady_rates

FIRST, LAST = date(2022, 6, 1), date(2024, 8, 30)


def saver(first=FIRST, last=LAST, **more):
    more.setdefault("rates", steady_rates(first, last))
    return Scenario(flat("AAAA3", 10, first, last), **more)


def gross(indexer, rate, cdi, du):
    desk = Desk([], steady_rates(FIRST, LAST, cdi), ())
    deposit = Deposit(1, Terms(Product.CDB, indexer, Decimal(rate)), FIRST, 10_000_00)
    paid = deposits.payout(deposit, desk.factors, add_banking_days(FIRST, du), taxed=False)
    return to_reais(paid.gross_cents)


def test_a_percent_of_the_cdi_applies_to_each_day_not_to_the_year():
    found = gross(Indexer.CDI_PERCENT, "1.10", "0.1414", 252)
    assert abs(found - Decimal("11565.92")) <= Decimal("0.02")


def test_each_contract_has_its_own_yield():
    daily = 1.1 ** (1 / 252) - 1
    for share in (0.925, 1.16):
        found = gross(Indexer.CDI_PERCENT, str(share), "0.10", 252)
        assert float(found) == pytest.approx(10_000 * (1 + daily * share) ** 252, abs=0.03)
    found = gross(Indexer.IPCA, "0.104", "0.10", 251)  # Twelve months.
    assert float(found) == pytest.approx(10_000 * 1.004**12 * 1.104 ** (251 / 252), abs=3)


@pytest.mark.parametrize("seed", range(5))
def test_daily_multiplication_agrees_with_the_closed_formula(seed):
    rng = random.Random(seed)
    rate, dus = Decimal(rng.randint(1, 2500)) / 10_000, sorted(rng.sample(range(5000), 40))
    found, _ = Desk([], Rates(), ()).factors.over(Indexer.PREFIXED, rate, FIRST, np.array(dus))
    with localcontext(prec=50):
        powers = [(1 + rate) ** (Decimal(du) / 252) * 10**9 for du in dus]
    assert found.tolist() == [int(each.to_integral_value(ROUND_HALF_UP)) for each in powers]


def test_a_deposit_grows_without_a_daily_write_and_pays_at_maturity():
    play = saver(taxes=True)
    play.invest("cdb-prefixed-1y", 10_000)
    terms = play.portfolio.deposits[0].terms
    play.game.take_changes()
    play.advance_to(terms.maturity - timedelta(1))
    assert play.game.changes.portfolios == set()
    assert play.worth > 100_800
    with pytest.raises(Refusal, match="deposit_locked"):
        play.redeem(1)
    play.advance()
    # The year from 2022-06-01 has 251 banking days.
    gain = float(play.total("redemption")) - 10_000
    assert gain == pytest.approx(10_000 * ((1 + float(terms.rate)) ** (251 / 252) - 1), abs=0.011)
    assert float(play.total("income_tax")) == pytest.approx(-0.175 * gain, abs=0.01)
    assert (play.portfolio.deposits, play.worth) == ([], play.cash)


@pytest.mark.parametrize("offer", ["cdb-daily", "poupanca"])
def test_a_partial_redemption_pays_what_was_asked_and_keeps_the_worth(offer):
    play = saver(taxes=True)
    holding = play.invest(offer, 10_000)
    play.advance(50)
    before = play.worth
    play.redeem(holding, 3000)
    assert 0 <= play.total("redemption") - 3000 <= Decimal("0.01")
    assert abs(play.worth - before) <= Decimal("0.02")


def test_savings_pay_on_the_months_lowest_balance():
    play = saver()
    holding = play.invest("poupanca", 10_000)
    play.advance_to(date(2022, 6, 30))
    play.redeem(holding, 4000)
    play.advance()
    assert play.worth == 100_030


def test_sale_proceeds_fund_a_deposit_only_after_settlement():
    play = saver(cash=1000)
    play.buy("AAAA3", 100)
    play.advance()
    play.sell("AAAA3", 100)
    play.advance()
    with pytest.raises(Refusal, match="cash_not_settled"):
        play.invest("cdb-daily", 1000)
    play.advance()
    play.invest("cdb-daily", 1000)


def test_a_market_without_rates_offers_nothing():
    play = saver(rates=None)
    desk = play.game.market.desk
    assert shelf.bank_offers(desk, 0, FIRST) == shelf.bond_offers(desk, 0, FIRST) == {}
    assert desk.indexes.gaps(FIRST) == ["no_cdi", "no_ipca"]


def test_the_shelf_never_tells_the_future():
    today, rates = date(2023, 3, 10), steady_rates(FIRST, LAST)
    shocked = replace(
        rates,
        cdi={day: rate * (1 + (day > today)) for day, rate in rates.cdi.items()},
        selic={day: rate * (1 + (day > today)) for day, rate in rates.selic.items()},
        ipca={day: rate * (1 + (day >= date(2023, 2, 1))) for day, rate in rates.ipca.items()},
    )
    calm, wild = (Desk([], each, ()) for each in (rates, shocked))
    for offers in (shelf.bank_offers, shelf.bond_offers):
        assert offers(calm, 1, today) == offers(wild, 1, today)
        assert offers(calm, 1, LAST) != offers(wild, 1, LAST)


@pytest.mark.parametrize("offer", shelf.SLOTS)
def test_at_steady_rates_the_comparison_comes_true(offer):
    play = saver(last=date(2025, 6, 30), taxes=True)
    holding = play.invest(offer, 100_000)
    promised = comparison.project_deposit(
        play.game, play.portfolio.deposits[0].terms, 100_000_00, date(2023, 6, 1)
    )
    play.advance_to(promised.end)
    if play.portfolio.deposits:
        play.redeem(holding)
    # The comparison starts from a yearly inflation that is rounded to a basis point.
    assert play.portfolio.cash_cents == pytest.approx(
        promised.payout.net_cents, rel=1e-4 * ("ipca" in offer)
    )


def priced(kind, maturity, first, last, rate="0.10", vna=Decimal(1000)):
    """A bond whose yield never moves, quoted as Tesouro Direto does."""
    days, rate = trading_days(first, last), Decimal(rate)

    def prices(settle):
        units = (pricing.unit_price(kind, settle(d), maturity, rate, vna) for d in days.tolist())
        return np.array([micros(each) // 10_000 * 10_000 for each in units])

    rates = np.full(len(days), int(rate * 10**6))
    buy, sell = prices(lambda day: add_trading_days(day, 1)), prices(pricing.sale_settlement)
    return BondHistory(kind, maturity, days, rates, rates, buy, sell)


def bond_key(play):
    return next(iter(shelf.bond_offers(play.game.market.desk, 0, play.game.today)))


def test_tesouro_reserves_cash_and_fills_at_the_next_published_price():
    days = np.array(["2022-06-01", "2022-06-03"], "M8[D]")
    rates, prices = np.array([100_000] * 2), np.array([micros(700), micros(800)])
    play = saver(
        bonds=[BondHistory(BondKind.LTN, date(2025, 1, 1), days, rates, rates, prices, prices)]
    )
    play.invest(bond_key(play), 1005)
    CancelBondOrder(0, play.invest(bond_key(play), 500)).apply(play.game)
    play.advance()
    assert (play.game.free_cents(play.portfolio), play.portfolio.bonds) == (98_995_00, [])
    play.advance()
    assert (play.portfolio.bonds[0].hundredths, play.cash) == (125, 99_000)


@pytest.mark.parametrize("year", [2019, 2022])
def test_coupons_and_maturity_pay_without_a_jump_in_worth(year):
    first, last, maturity = date(year, 5, 2), date(year + 1, 1, 31), date(year + 1, 1, 1)
    bond = priced(BondKind.NTN_F, maturity, first, maturity - timedelta(7))
    play, worths = saver(first, last, bonds=[bond]), []
    play.invest(bond_key(play), 50_000)
    play.advance()
    bonds = Decimal(play.portfolio.bonds[0].hundredths) / 100
    while play.game.day < play.game.last_day:
        worths.append(play.worth)
        play.advance()
    coupon = (bonds * Decimal("48.80885") * 100) // 1 / 100
    assert [to_reais(each.amount_cents) for each in play.entries("coupon")] == [coupon] * 2
    assert [each.date.month for each in play.entries("coupon")] == [7, 1]
    assert play.total("redemption") == 1000 * bonds
    assert -1 < np.diff(worths).min() <= np.diff(worths).max() < 80


def test_a_purchase_that_settles_on_a_coupon_date_neither_gets_it_nor_shows_it():
    play = saver(bonds=[priced(BondKind.NTN_F, date(2025, 1, 1), FIRST, LAST)])
    play.advance_to(date(2022, 6, 29))
    play.invest(bond_key(play), 50_000)
    for _ in range(2):
        play.advance()
        assert play.worth == 100_000
    assert play.entries("coupon") == []


def test_a_purchase_on_the_years_last_trading_day_gets_no_january_coupon():
    """Tesouro's prices of the NTN-F 2029. Banks opened on the 29th, but B3 did not."""
    days = np.array(["2023-12-27", "2023-12-28", "2024-01-02"], "M8[D]")
    rates = np.array([100_500, 101_000, 101_500])
    buy, sell = (
        np.array([*map(micros, each)])
        for each in (("1048.18", "998.33", "996.87"), ("1043.36", "1041.93", "992.11"))
    )
    bond = BondHistory(BondKind.NTN_F, date(2029, 1, 1), days, rates, rates + 1200, buy, sell)
    play = saver(date(2023, 12, 27), date(2024, 1, 2), bonds=[bond], cash="998.33")
    play.invest(bond_key(play), "998.33")
    play.advance(2)
    assert (play.entries("coupon"), play.worth) == ([], Decimal("992.11"))


def test_a_real_inflation_bond_pays_on_the_vna_that_its_price_implies():
    bond = priced(BondKind.NTN_B, date(2030, 8, 15), FIRST, date(2022, 9, 1), "0.06", Decimal(4000))
    play = saver(bonds=[bond])
    play.invest(bond_key(play), 50_000)
    play.advance_to(date(2022, 8, 15))
    per_bond = play.total("coupon") * 100 / play.portfolio.bonds[0].hundredths
    assert float(per_bond) == pytest.approx(4000 * 0.02956301, abs=0.01)


def test_a_bond_whose_prices_stop_goes_on_by_the_model_and_can_be_sold():
    play = saver(bonds=[priced(BondKind.LTN, date(2025, 1, 1), FIRST, date(2022, 6, 30))])
    holding = play.invest(bond_key(play), 50_000)
    play.advance_to(date(2022, 6, 30))
    before = play.worth
    play.advance()
    assert 0 < play.worth - before < 40
    play.advance(30)
    play.redeem(holding)
    play.advance()
    assert play.portfolio.bonds == []


def test_only_the_first_ten_thousand_of_all_tesouro_selic_are_free():
    lfts = [priced(BondKind.LFT, date(year, 3, 1), FIRST, LAST, "0") for year in (2027, 2029)]
    play = saver(bonds=lfts, costs=True)
    for key in shelf.bond_offers(play.game.market.desk, 0, FIRST):
        play.invest(key, 10_000)
    play.advance_to(date(2023, 1, 2))
    # 0.20% a year of 10,000, for the 213 days from 3 June. In July it was still under R$ 10.
    assert [(each.date, each.amount_cents) for each in play.entries("custody")] == [
        (date(2023, 1, 2), -11_67)
    ]


def test_a_plan_moves_on_when_its_bond_leaves_the_shelf():
    play = saver(contribution=1000)
    SetPlan(0, Plan(offers={bond_key(play): 10_000})).apply(play.game)
    play.advance_to(LAST)
    assert [each.bond.maturity.year for each in play.portfolio.bonds] == [2028, 2030]
    assert (len(play.entries("bond_buy")), play.told("plan_skipped")) == (26, [])


@pytest.mark.parametrize("first", [date(2004, 6, 1), FIRST])
@pytest.mark.parametrize("largest", [9_999_999_99, 900_000_000_00])
@pytest.mark.parametrize(
    ("indexer", "rate"),
    [
        ("cdi_percent", "1.1"),
        ("cdi_spread", "0.02"),
        ("prefixed", "0.12"),
        ("ipca", "0.06"),
        ("savings", "0"),
    ],
)
def test_deposits_marked_together_are_worth_what_each_would_pay(indexer, rate, largest, first):
    game = saver(first, first + timedelta(500), taxes=True).game
    desk, product = game.market.desk, Product.POUPANCA if indexer == "savings" else Product.CDB
    terms = Terms(product, Indexer(indexer), Decimal(rate))
    savers = [
        Portfolio(number, first, deposits=[Deposit(1, terms, first, cents)])
        for number, cents in enumerate([1_00, 12_345_67, largest])
    ]
    marks = Marks(desk, game.rules, slice(0, 300))
    marks.prepare(savers)
    for each in savers:
        paid = [
            deposits.payout(each.deposits[0], desk.factors, day, True) for day in desk.days[:300]
        ]
        assert marks.changed(each).tolist() == [payout.net_cents for payout in paid]


def test_seventeen_places_are_applied_exactly():
    rng = random.Random(0)
    factors = [10**17, 2**62 - 1, *(rng.randrange(10**17, 2**62) for _ in range(200))]
    for cents in (1, 10**9 - 1, 10**9, 10**13, *(rng.randrange(10**9) for _ in range(50))):
        found = applied(np.array(factors), 10**17, cents)
        assert found.tolist() == [each * cents // 10**17 for each in factors]
