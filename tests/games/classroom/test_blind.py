import io
import json
import re
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from importlib import import_module
from importlib.util import find_spec
from random import Random

import numpy as np
import pytest
from django.conf import settings
from python_calamine import CalamineWorkbook

from apps.engine.calendar import add_months
from apps.engine.history import Action, ActionKind, Asset, AssetKind
from apps.engine.rules import Setup
from apps.games.blind import date_shift
from apps.games.models import Match
from apps.games.verify import verify
from apps.market import catalogue, practice
from tests.clients import Socket
from tests.games.table import Table, history, order, small_market, started
from tests.routes import match_routes

BLIND = {"blind": True}
START, END = date(2012, 3, 1), date(2013, 6, 28)
TRUE_YEARS = re.compile(r"(?<![\w.,:])(?:20(?:09|1[0-4]))(?![\w,]|\.\d)")


def true_history(symbol, name, level, *actions, kind=AssetKind.STOCK):
    """Three years of prices at a level that no disguised price has."""
    steps = np.random.default_rng(level).normal(0, 0.004, 1000)
    closes = (level * np.exp(steps.cumsum())).round(2).tolist()
    made = history(symbol, closes, *actions, first=date(2010, 1, 4), volume=987_654_321, kind=kind)
    return replace(made, asset=Asset(symbol, kind, name, "oil"))


@pytest.fixture
def truth(live, monkeypatch):
    # With a drawn seed, some amount of money would now and then equal a true price.
    monkeypatch.setattr("apps.games.creation.secrets.randbits", Random(2012).getrandbits)
    histories = [
        true_history(
            "PETR4", "Petrobras", 733, Action(ActionKind.JCP, date(2012, 3, 9), Decimal(7))
        ),
        true_history(
            "NTCO3",
            "Natura",
            911,
            Action(ActionKind.RENAME, date(2012, 3, 20), former_symbol="NATU3"),
            Action(ActionKind.BONUS, date(2012, 4, 10), Decimal(3), None, 1, 100),
        ),
        true_history("IBOV", "Ibovespa", 61_234, kind=AssetKind.INDEX),
    ]
    _, rates, bonds = practice.generate(START, END, seed=1)
    catalogue.save_market("true", histories, rates, bonds)
    return histories


def played_blind(host_api):
    """A seat that has traded, invested, paid tax and talked, and all that its sockets heard."""
    lesson = {"headlines": True, "pauses": [{"day": 0, "question": "Why?"}]}
    rules = BLIND | {"lesson": lesson, "symbols": ["PETR4", "NTCO3"]}
    period = {"market": "true", "start": str(START), "end": str(END)}
    table = Table(host_api, **period, cash="900000", monthly_contribution="100", rules=rules)
    player = table.join()
    table.start()
    symbols = [each["symbol"] for each in player.rows("quotes/") if each["kind"] == "stock"]
    sockets = [Socket(f"{path}?with=book", player.token) for path in socket_paths(table.id)]
    for socket in sockets:
        socket.send({"watch": symbols[0]})
    for symbol in symbols:
        player.buy(symbol, 3000)
    week_later = date.fromisoformat(player.get()["today"]) + timedelta(7)
    player.buy(symbols[0], 1, type="limit", limit_price="0.50", expires_on=str(week_later))
    for offer in player.get("fixed-income/offers/")["results"]:
        player.send("POST", "fixed-income/", {"offer": offer["key"], "amount": "15000"})
    player.post("questions/1/answers/", {"text": "Because."})
    player.post("alerts/", {"symbol": symbols[0], "above": "0.01"})
    table.step(15)
    player.sell(symbols[0], 2000)
    table.step(60)
    table.post("announcements/", {"text": "That is all."})
    sockets[0].until("message")
    return table, player, symbols, sockets


def socket_paths(match_id):
    names = (f"apps.{app}.sockets" for app in settings.OWN_APPS)
    patterns = (
        each for name in names if find_spec(name) for each in import_module(name).socket_patterns
    )
    routes = sorted((str(each.pattern) for each in patterns), key=len)
    return [
        "/" + each.replace("<int:match_id>", str(match_id)) for each in routes if "match_id" in each
    ]


def everything_received(player, symbols, sockets):
    """Every route of a match, in both languages, with good and bad input."""
    for route in match_routes():
        for language, other, symbol in (("en", 0, symbols[0]), ("pt-BR", 1, "?")):
            path = route.fill(player.match_id, other)
            reply = player.client.get(
                path, params={"symbol": symbol}, headers={"Accept-Language": language}
            )
            assert reply.status_code < 500, path
            yield path, f"{reply.headers.get('content-disposition')} {readable(reply)}"
    mistakes = [
        order(symbols[0], "sell", 10**6),
        order(symbols[0], "buy", 1, type="stop", stop_price="0.01"),
        order(symbols[0], "buy", 1, type="limit", limit_price="1", expires_on="0001-01-01"),
        order("IND1", "buy", 1),
    ]
    for mistake in mistakes:
        yield "a refused order", refused(player.send("POST", "orders/", mistake))
    for number in range(1, 30):
        yield "a redemption", player.send("POST", f"fixed-income/{number}/redeem/", {}).text
    for socket in sockets:
        socket.close()
        while not socket.incoming.empty():
            socket.heard.append(socket.incoming.get())
        yield socket.scope["path"], json.dumps(socket.heard)


def refused(reply):
    assert 400 <= reply.status_code < 500, reply.text
    return reply.text


def readable(reply):
    if not reply.content.startswith(b"PK"):
        return re.sub(r"data:image[^\"]+|<(path|poly\w+|line|rect|circle) [^>]+>", "", reply.text)
    book = CalamineWorkbook.from_filelike(io.BytesIO(reply.content))
    return str(
        [
            book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in book.sheet_names
        ]
    )


def leaks_in(text, truth):
    closes = {f"{close / 1e6:.2f}" for each in truth for close in each.close.tolist()}
    prices = re.findall(r'(?:price|open|high|low|close)"?: ?"(\d+\.\d\d)"', text)
    return {
        *re.findall(r"(?i)PETR4|Petrobras|NTCO3|NATU3|Natura\b|IBOV|987654321", text),
        *(
            text[max(0, each.start() - 40) : each.end() + 20]
            for each in TRUE_YEARS.finditer(text)
            if is_date(each)
        ),
        *closes.intersection(prices),
    }


def is_date(found):
    """Rather than a quantity or a width that happens to look like a year."""
    before, after = found.string[: found.start()][-12:], found.string[found.end() :][:3]
    return bool(re.fullmatch(r"-\d\d|, \d", after) or re.search(r"(/|[a-zç+]{2} |\d, )$", before))


def test_nothing_true_reaches_a_seat_before_the_end(host_api, truth):
    table, player, symbols, sockets = played_blind(host_api)
    received = list(everything_received(player, symbols, sockets))
    assert {where: leaks for where, text in received if (leaks := leaks_in(text, truth))} == {}
    assert sum(symbols[0] in text for _, text in received) > 15  # The search had much to search.

    table.stop()
    revealed = set().union(
        *(leaks_in(text, truth) for _, text in everything_received(player, ["PETR4"], []))
    )
    assert {"PETR4", "Petrobras", "NTCO3", "IBOV"} < revealed  # And it does find what is there.
    assert any("2012-03-01" in each for each in revealed)
    assert verify(table.id).mismatches == []


def test_a_true_symbol_is_refused_like_any_unknown_one(host_api, truth):
    table = Table(host_api, market="true", start=str(START), end=str(END), rules=BLIND)
    player = table.join()
    table.start()
    replies = [player.send("POST", "orders/", order(each, "buy", 1)) for each in ("PETR4", "ZZZZ3")]
    assert replies[0].json() == replies[1].json()
    assert player.send("GET", "reveal/").json()["code"] == "not_revealed"
    alias = player.rows("quotes/")[0]["symbol"]
    assert len(player.rows(f"bars/?symbol={alias}")) in range(245, 255)  # A year, of two.
    assert player.rows(f"bars/?symbol={alias}&until=0001-01-01") == []


def test_the_disguise_keeps_returns_payouts_and_turnover(host_api):
    dividend = Action(ActionKind.DIVIDEND, date(2020, 1, 6), Decimal(20))
    split = Action(ActionKind.SPLIT, date(2020, 1, 7), new_shares=2)
    true = history("VALE3", [400, 500, 480, 240, 300], dividend, split, volume=10_000)
    table, player = started(host_api, true, rules=BLIND)
    (quote,) = player.rows("quotes/")
    price = Decimal(quote["close"])
    assert 15 <= price <= 90
    assert quote["volume"] * price == pytest.approx(4_000_000, rel=Decimal("0.005"))
    player.buy(quote["symbol"], 100)
    table.step(4)
    # 100 shares at 400 became 200 at 300, and paid 2,000: 55% more.
    gain = Decimal(player.get("portfolio/")["net_worth"]) - 10_000
    assert gain / (100 * price) == pytest.approx(Decimal("0.55"), abs=Decimal("0.001"))
    reveal = player.get("reveal/")
    (unmasked,) = reveal["symbols"]
    assert (reveal["start"], reveal["shown_start"]) == ("2020-01-02", quote["date"])
    assert (unmasked["alias"], unmasked["symbol"]) == (quote["symbol"], "VALE3")
    assert unmasked["factor"] == pytest.approx(float(price) / 400)
    assert unmasked["held"]
    assert player.get("portfolio/")["positions"][0]["symbol"] == "VALE3"


def test_each_symbol_and_each_match_draws_its_own_price(host_api):
    market = small_market(*(history(f"TWIN{each}", [10, 11]) for each in range(3, 9)))
    first, second = (Table(host_api, **market, rules=BLIND).rows("quotes/") for _ in range(2))
    assert len({each["close"] for each in first}) > 3
    assert {each["symbol"] for each in first} != {each["symbol"] for each in second}


@pytest.mark.parametrize("seed", range(20))
def test_shown_dates_keep_weekdays_and_one_name_for_each_month(seed):
    start = date(1995, 1, 2) + timedelta(541 * seed)
    shift = date_shift(Setup(start=start, end=add_months(start, 360), cash_cents=1, seed=seed))
    assert shift.days % 7 == 0
    assert 2101 <= (start + shift).year <= 2106
    shown = [add_months(start.replace(day=1), each) + shift for each in range(360)]
    assert np.diff([12 * each.year + each.month for each in shown]).tolist() == [1] * 359


def test_a_period_is_drawn_within_the_market_after_a_year_of_history(host_api, truth):
    body = {"name": "Drawn", "market": "true", "rules": BLIND | {"draw": {"months": 6}}}
    for _ in range(5):
        assert host_api.post("/api/v1/matches/", json=body).json()["start"] > "2101"
    setups = [match.setup for match in Match.objects.all()]
    assert len({each.start for each in setups}) > 1
    for each in setups:
        assert date(2011, 1, 4) <= each.start < each.end <= truth[0].days[-1].item()
        assert 174 <= (each.end - each.start).days <= 184
    body["rules"]["draw"]["months"] = 60
    assert "no period of 60 months" in host_api.post("/api/v1/matches/", json=body).text
    assert "start" in host_api.post("/api/v1/matches/", json={"name": "X"}).json()["fields"]
