"""A second implementation of the rule book, in fractions, that imports nothing of the engine.

It is naive on purpose: it walks every calendar day, and knows only 2018 to 2023.
"""

import csv
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta
from decimal import Decimal, localcontext
from fractions import Fraction
from math import ceil, floor

from tests.shared_data import DATA

DAY = timedelta(1)
IOF = [96, 93, 90, 86, 83, 80, 76, 73, 70, 66, 63, 60, 56, 53, 50]
IOF += [46, 43, 40, 36, 33, 30, 26, 23, 20, 16, 13, 10, 6, 3]
BONDS = {
    "Tesouro Selic": "LFT",
    "Tesouro Prefixado": "LTN",
    "Tesouro Prefixado com Juros Semestrais": "NTN-F",
}


def cut(value, places=2):
    return Fraction(floor(value * 10**places), 10**places)


def rounded(value, places):
    return cut(value + Fraction(5, 10 ** (places + 1)), places)


def brazilian(text):
    return datetime.strptime(text, "%d/%m/%Y").date()


def rows(path, delimiter=","):
    return list(csv.reader(path.read_text(encoding="utf-8").splitlines(), delimiter=delimiter))[1:]


def redemption_taxes(cost, gross, days):
    gain = max(0, gross - cost)
    iof = cut(gain * IOF[max(days, 1) - 1] / 100) if days < 30 else 0
    return iof, cut((gain - iof) * income_rate(days))


def income_rate(days):
    return Fraction(
        225 if days <= 180 else 200 if days <= 360 else 175 if days <= 720 else 150, 1000
    )


class Accountant:
    """`bars[symbol][day]` is (close, volume), and `dividends[day]` lists (symbol, per share)."""

    def __init__(self, today, cash, contribution, bars, dividends):
        lines = (DATA / "calendar/anbima_feriados.txt").read_text(encoding="utf-8").splitlines()
        self.holidays = {brazilian(line) for line in lines if line[:1].isdigit()}
        self.cdi = {
            date.fromisoformat(day): Fraction(rate) / 100
            for day, rate in rows(DATA / "rates/CDI.csv")
        }
        self.quotes = defaultdict(dict)
        for path in (DATA / "tesouro").iterdir():
            for name, maturity, day, _, _, *prices in rows(path, ";")[:-1]:
                if name in BONDS:
                    buy, sell = (Fraction(each.replace(",", ".")) for each in prices[:2])
                    self.quotes[BONDS[name], brazilian(maturity)][brazilian(day)] = buy, sell
        self.today, self.contribution, self.bars, self.dividends = (
            today,
            contribution,
            bars,
            dividends,
        )
        self.lines, self.shares, self.costs = [], Counter(), Counter()
        self.month, self.loss, self.credit, self.carried, self.darf = Counter(), 0, 0, 0, None
        self.deposits, self.bonds, self.waiting = {}, {}, []
        self.post("starting_cash", cash)

    def post(self, kind, amount):
        if amount:
            self.lines.append((self.today, kind, amount))

    def is_banking_day(self, day):
        return day.weekday() < 5 and day not in self.holidays

    def banking_day(self, day, step=DAY):
        return day if self.is_banking_day(day) else self.banking_day(day + step, step)

    def go_to(self, day):
        """The next trading day."""
        new_month = day.month != self.today.month
        while self.today < day:
            self.accrue_custody()
            self.today += DAY
        if new_month:
            self.post("contribution", self.contribution)
            self.close_month()
            self.credit *= day.month > 1
            if day.month in (1, 7) and sum(each["custody"] for each in self.bonds.values()) >= 10:
                for holding in self.bonds.values():
                    self.charge_custody(holding)
        for symbol, per_share in self.dividends.get(day, ()):
            self.post("dividend", cut(self.shares[symbol] * per_share))
        for name, deposit in list(self.deposits.items()):
            if deposit["maturity"] <= day:
                self.redeem(name)
        self.pay_coupons(new_month and day.month in (1, 7))
        while self.waiting:
            self.fill_bond(*self.waiting.pop(0))
        if self.darf and self.darf[0] == day:
            self.post("darf", -self.darf[1])
            self.darf = None

    def trade(self, symbol, quantity):
        close, volume = self.bars[symbol][self.today]
        slip = close * (Fraction(5, 10_000) + Fraction(abs(quantity), 20 * volume))
        slip = Fraction(ceil(slip * 10**6), 10**6)
        value = (
            -cut(-quantity * (close + slip)) if quantity > 0 else cut(-quantity * (close - slip))
        )
        second = 275 if self.today < date(2021, 2, 2) else 250
        fee = cut(value * 50 / 10**6) + cut(value * second / 10**6)
        self.post("buy" if quantity > 0 else "sell", -value if quantity > 0 else value)
        self.post("fee", -fee)
        if quantity > 0:
            self.costs[symbol] += value + fee
        else:
            cost = cut(self.costs[symbol] * -quantity / self.shares[symbol])
            self.costs[symbol] -= cost
            self.record_sale("etf" if symbol == "BOVA11" else "stock", value, value - fee - cost)
        self.shares[symbol] += quantity

    def record_sale(self, kind, value, result):
        self.month.update({f"{kind} sales": value, kind: result})
        due = cut((self.month["stock sales"] + self.month["etf sales"]) * 5 / 100_000)
        if due > 1:
            self.post("withholding", self.month["withheld"] - due)
            self.month["withheld"] = due

    def close_month(self):
        month, self.month = self.month, Counter()
        stock = min(0, month["stock"]) if month["stock sales"] <= 20_000 else month["stock"]
        base = stock + month["etf"] - self.loss
        self.loss, tax = max(0, -base), cut(max(0, base) * Fraction(15, 100))
        self.credit += month["withheld"]
        self.carried += max(0, tax - self.credit)
        self.credit = max(0, self.credit - tax)
        if self.carried >= 10:
            month_end = (self.today.replace(day=28) + 4 * DAY).replace(day=1) - DAY
            due = self.banking_day(month_end, -DAY)
            due = self.banking_day(due - DAY, -DAY) if due.month == 12 else due
            self.darf, self.carried = (due, self.carried), 0

    def deposit(self, name, amount, indexer, rate, maturity):
        terms = {"indexer": indexer, "rate": rate, "maturity": maturity}
        self.deposits[name] = terms | {"start": self.today, "principal": amount}
        self.post("deposit", -amount)

    def deposit_value(self, deposit, principal):
        held = (min(self.today, deposit["maturity"]) - deposit["start"]).days
        days = [day for n in range(held) if self.is_banking_day(day := deposit["start"] + n * DAY)]
        if deposit["indexer"] == "prefixed":
            with localcontext(prec=50):
                factor = rounded(Fraction((1 + deposit["rate"]) ** (Decimal(len(days)) / 252)), 9)
        else:
            factor = Fraction(1)
            for day in days:
                factor = cut(factor * (1 + self.cdi[day] * Fraction(deposit["rate"])), 16)
            factor = rounded(factor, 8)
        gross = cut(principal * factor)
        return gross, *redemption_taxes(principal, gross, held)

    def redeem(self, name, amount=None):
        deposit = self.deposits[name]
        principal = deposit["principal"]
        if amount:
            principal = -cut(-principal * amount / self.deposit_value(deposit, principal)[0])
        self.pay("redemption", *self.deposit_value(deposit, principal))
        deposit["principal"] -= principal
        if not deposit["principal"]:
            del self.deposits[name]

    def pay(self, kind, gross, iof, income_tax):
        self.post(kind, gross)
        self.post("iof", -iof)
        self.post("income_tax", -income_tax)

    def price(self, bond):
        day = self.today
        while day not in self.quotes[bond]:
            day -= DAY
        return self.quotes[bond][day][1]

    def accrue_custody(self):
        for bond, holding in self.bonds.items():
            if holding["settled"] <= self.today:
                value = cut(holding["quantity"] * self.price(bond)) - 10_000 * (bond[0] == "LFT")
                holding["custody"] += max(0, value) * Fraction(20, 10_000) / 365

    def charge_custody(self, holding, share=1):
        self.post("custody", -cut(holding["custody"] * share))
        holding["custody"] *= 1 - share

    def order_bond(self, bond, amount):
        """To buy for an amount, or if it is negative to sell what is worth that much today."""
        self.waiting.append((bond, amount if amount > 0 else cut(amount / self.price(bond))))

    def fill_bond(self, bond, wanted):
        buy, sell = self.quotes[bond][self.today]
        if wanted > 0:
            quantity = cut(wanted / buy)
            lot = {"quantity": quantity, "cost": cut(quantity * buy), "custody": 0}
            self.bonds[bond] = lot | {"settled": self.banking_day(self.today + DAY)}
            self.post("bond_buy", -lot["cost"])
        else:
            self.part_with(bond, "bond_sell", -wanted, sell)

    def part_with(self, bond, kind, quantity, price):
        holding = self.bonds[bond]
        share, gross = quantity / holding["quantity"], cut(quantity * price)
        cost = cut(holding["cost"] * share)
        self.pay(
            kind, gross, *redemption_taxes(cost, gross, (self.today - holding["settled"]).days)
        )
        self.charge_custody(holding, share)
        holding.update(quantity=holding["quantity"] - quantity, cost=holding["cost"] - cost)
        if share == 1:
            del self.bonds[bond]

    def pay_coupons(self, is_coupon_day):
        for bond, holding in list(self.bonds.items()):
            if is_coupon_day and bond[0] == "NTN-F":
                gross = cut(holding["quantity"] * Fraction("48.80885"))
                self.pay(
                    "coupon",
                    gross,
                    0,
                    cut(gross * income_rate((self.today - holding["settled"]).days)),
                )
                self.charge_custody(holding)

    def finish(self):
        self.close_month()
        self.post("darf", -self.carried - (self.darf[1] if self.darf else 0))

    def cash(self):
        return sum(amount for _, _, amount in self.lines)

    def fixed_income(self):
        values = [self.deposit_value(each, each["principal"]) for each in self.deposits.values()]
        for bond, holding in self.bonds.items():
            gross, days = (
                cut(holding["quantity"] * self.price(bond)),
                (self.today - holding["settled"]).days,
            )
            values.append(
                (gross - cut(holding["custody"]), *redemption_taxes(holding["cost"], gross, days))
            )
        return sum(gross - iof - income_tax for gross, iof, income_tax in values)

    def net_worth(self):
        shares = sum(cut(n * self.bars[symbol][self.today][0]) for symbol, n in self.shares.items())
        return self.cash() + shares + self.fixed_income()
