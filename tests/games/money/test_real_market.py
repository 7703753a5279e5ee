"""Six real years, played through the API, against an accountant who knows only the rules."""

import io
from collections import defaultdict
from datetime import date
from decimal import Decimal
from fractions import Fraction

from django.core.management import call_command

from apps.games.markets import market_of
from apps.games.models import Match
from tests.games.money.accountant import Accountant
from tests.games.table import Table
from tests.shared_data import DATA, needs_data

SYMBOLS = ("PETR4", "VALE3", "ITUB4", "BOVA11")
SELIC, PREFIXED = ("LFT", date(2027, 3, 1)), ("LTN", date(2025, 1, 1))
COUPONS = ("NTN-F", date(2029, 1, 1))
STORY = {
    "2018-01-02": [
        ("trade", "PETR4", 3000),
        ("trade", "ITUB4", 1100),
        ("trade", "BOVA11", 400),
        ("deposit", "cdb-cdi-3y", 30_000),
        ("deposit", "cdb-daily-large", 25_000),
    ],
    "2018-01-19": [("redeem", "cdb-daily-large", 2_000)],  # It pays IOF.
    "2018-11-05": [("trade", "PETR4", -1000)],  # Taxed, and due before the year's last weekday.
    "2019-06-12": [("trade", "PETR4", -333), ("trade", "VALE3", 700)],  # Exempt.
    "2020-03-23": [("trade", "BOVA11", -350), ("trade", "PETR4", 777)],  # A loss.
    "2020-08-14": [("redeem", "cdb-daily-large", 7_777)],
    "2021-05-11": [("trade", "VALE3", -450), ("trade", "BOVA11", -50)],  # It uses that loss.
    "2022-02-01": [("bond", SELIC, 25_000), ("bond", PREFIXED, 30_000), ("bond", COUPONS, 20_000)],
    "2022-09-13": [("deposit", "cdb-prefixed-3y", 15_000)],
    "2023-04-12": [("bond", PREFIXED, -12_000)],
    "2023-11-21": [("trade", "PETR4", -900)],
    "2023-12-20": [("trade", "PETR4", -800)],  # Its tax would fall due after the end.
}


def prices_and_dividends(market):
    """The imported market is the input of both sides."""
    bars, dividends = {}, defaultdict(list)
    for history in market.histories:
        closes = (Fraction(close, 10**6) for close in history.close.tolist())
        days = zip(history.days.tolist(), closes, history.volume.tolist(), strict=True)
        bars[history.asset.symbol] = {day: (close, volume) for day, close, volume in days}
        for action in history.actions:
            assert (action.kind, action.pay_date) == ("dividend", None)
            dividends[action.ex_date].append((history.asset.symbol, Fraction(action.per_share)))
    return bars, dividends


class Both:
    """Does each thing in the match, and tells the accountant."""

    def __init__(self, player, accountant):
        self.player, self.accountant, self.ids = player, accountant, {}

    def trade(self, symbol, quantity):
        (self.player.buy if quantity > 0 else self.player.sell)(symbol, abs(quantity))
        self.accountant.trade(symbol, quantity)

    def invest(self, amount, is_wanted):
        [offer] = filter(is_wanted, self.player.rows("fixed-income/offers/"))
        receipt = self.player.post("fixed-income/", {"offer": offer["key"], "amount": amount})
        return receipt["id"], offer["terms"]

    def deposit(self, key, amount):
        self.ids[key], terms = self.invest(amount, lambda offer: offer["key"] == key)
        contract = (terms["indexer"], Decimal(terms["rate"]), date.fromisoformat(terms["maturity"]))
        self.accountant.deposit(key, Fraction(amount), *contract)

    def redeem(self, key, amount):
        self.player.post(f"fixed-income/{self.ids[key]}/redeem/", {"amount": amount})
        self.accountant.redeem(key, amount)

    def bond(self, bond, amount):
        def is_it(offer):
            return (offer["terms"]["product"], offer["terms"]["maturity"]) == (
                bond[0],
                str(bond[1]),
            )

        if amount > 0:
            self.ids[bond], _ = self.invest(amount, is_it)
        else:
            self.player.post(f"fixed-income/{self.ids[bond]}/redeem/", {"amount": -amount})
        self.accountant.order_bond(bond, amount)


@needs_data
def test_the_final_statement_agrees_to_the_centavo(host_api):
    files = [next((DATA / "market").glob(f"{symbol}*")) for symbol in SYMBOLS]
    folders = [DATA / "rates", DATA / "tesouro"]
    call_command("import_market", *files, *folders, "--market", "b3", stdout=io.StringIO())
    period = {"market": "b3", "start": "2018-01-02", "end": "2023-12-28"}
    table = Table(host_api, cash="200000", monthly_contribution="500", **period)
    player, market = table.join(), market_of(Match.objects.get(pk=table.id))
    days = market.days[market.day_of(date(2018, 1, 2)) :]
    accountant = Accountant(days[0], 200_000, 500, *prices_and_dividends(market))
    both, played = Both(player, accountant), 0
    table.start()
    for number, day in enumerate(days):
        if number:
            accountant.go_to(day)
        if number and (str(day) in STORY or day == days[-1]):
            table.step(number - played)
            played = number
        for name, *what in STORY.get(str(day), ()):
            getattr(both, name)(*what)
    accountant.finish()

    ledger = [
        (date.fromisoformat(each["date"]), each["kind"], Fraction(each["amount"]))
        for each in player.rows("ledger/")
    ]
    assert sorted(ledger) == sorted(accountant.lines)
    assert {"darf", "iof", "coupon", "custody", "bond_sell"} < {kind for _, kind, _ in ledger}
    portfolio = player.get("portfolio/")
    assert Fraction(portfolio["cash"]) == accountant.cash()
    assert Fraction(portfolio["fixed_income"]) == accountant.fixed_income()
    assert Fraction(portfolio["net_worth"]) == accountant.net_worth()
    assert player.rows("ranking/")[0]["net_worth"] == portfolio["net_worth"]
    call_command("match", "verify", table.id, stdout=io.StringIO())
