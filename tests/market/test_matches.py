"""Imported data, as a player meets it."""

from datetime import date, timedelta
from decimal import Decimal

import pytest

from apps.market import catalogue, store
from apps.market.models import Series
from tests.games.table import Table
from tests.market.sources import bring

HEADER = "Date,Open,High,Low,Close,Volume,Dividends,Stock Splits\n"


def rows(first, *closes, split=0):
    """On consecutive days. `split` is on the last."""
    return HEADER + "".join(
        f"{first + timedelta(n)},{c},{c},{c},{c},900000,0,{split * (n == len(closes) - 1)}\n"
        for n, c in enumerate(closes)
    )


MONDAY = date(2023, 3, 6)


def begin(host_api):
    first, last = catalogue.playable_range(catalogue.find_market("m"))
    rules = {"costs": False, "taxes": False}
    table = Table(host_api, market="m", start=str(first), end=str(last), rules=rules)
    player = table.join()
    table.start()
    return table, player


def worth(player):
    portfolio = player.get("portfolio/")
    held = {each["symbol"]: each["quantity"] for each in portfolio["positions"]}
    return held, Decimal(portfolio["net_worth"])


def test_a_share_is_bought_under_one_ticker_and_sold_under_the_next(host_api):
    bring({"NATU3.csv": rows(MONDAY, 30, 34), "NTCO3.csv": rows(MONDAY + timedelta(2), 40, 40)})
    table, player = begin(host_api)
    assert [each["symbol"] for each in player.rows("quotes/")] == ["NATU3"]
    player.buy("NATU3", 100)
    table.step(2)
    player.sell("NTCO3", 100)
    assert worth(player) == ({}, 11_000)


def test_a_split_that_a_later_file_applied_counts_once(host_api):
    bring({"ABCD3.csv": rows(MONDAY, 20, 20)})
    bring({"ABCD3.csv": rows(MONDAY, 10, 10, 10, split=2)})
    table, player = begin(host_api)
    assert Decimal(player.buy("ABCD3", 100)["average_price"]) == 20
    table.step(2)
    assert worth(player) == ({"ABCD3": 200}, 10_000)


@pytest.mark.parametrize("change", ["import", "delete"])
def test_a_match_that_has_begun_keeps_its_data(host_api, monkeypatch, change):
    monkeypatch.setattr(store, "GRACE", timedelta(0))
    bring({"ABCD3.csv": rows(MONDAY, 20, 21, 22)})
    table, player = begin(host_api)
    player.buy("ABCD3", 100)
    pinned = list(Series.objects.filter(kind=Series.Kind.ASSET).values_list("id", "digest"))
    for close in (50, 60):
        bring({"ABCD3.csv": rows(MONDAY, close, close, close)})
    if change == "delete":
        store.delete_market(catalogue.find_market("m"))
    table.step(2)
    assert worth(player) == ({"ABCD3": 100}, 10_200)
    assert list(Series.objects.filter(market=None).values_list("id", "digest")) == pinned
