"""All that a seat's scripts, queries and run records can see of a blind match."""

# ruff: noqa: F401, F811
import json
from datetime import date, timedelta

from apps.flows.steps.tables import TABLES
from tests.flows.studio import SavedFlow, command, eventually, script, sql
from tests.games.classroom.test_blind import END, START, leaks_in, truth
from tests.games.table import Table, order

# It prints all that it can reach in short pieces, so that the log's limits cut none.
SPY = """
import datetime
series = [price("open"), price("volume"), history(2), sma(5), highest(200), change(3)]

def on_day(day):
    if day.number == 0:
        for symbol in day.symbols:
            buy(symbol, 3000)
        for offer in offers():
            invest(15000, offer["key"])
        buy(day.symbols[0], 1, limit=0.5)
    seen = [day.date, day.symbols, day.close, day.kind, day.index, day.index_fund, day.rates]
    seen += [day.positions, day.average_price, day.orders, day.refused, series]
    seen += [datetime.datetime.now(), datetime.date.today()]
    if day.number in (37, 38, 39):
        text = str({37: offers(), 38: [holdings(), bond_orders()], 39: seen}[day.number])
        for at in range(0, len(text), 250):
            print(text[at : at + 290])
    if day.number == 38:
        sell(day.symbols[0], 1000000)
        buy(day.symbols[0], 1, limit=1, expires_on="0001-01-01")
        for holding in holdings():
            redeem(holding["id"], 100)
"""
EACH_PART = ("cdb-daily", "'id'", "datetime.date(")


def blind_table(host_api):
    rules = {"blind": True, "bots": {"budget_s": 30}}
    period = {"market": "true", "start": str(START), "end": str(END)}
    table = Table(host_api, **period, cash="900000", rules=rules)
    player = table.join()
    table.start()
    return table, player


def assert_blind(seen, truth):
    text = json.dumps(seen)
    assert leaks_in(text, truth) == set()
    # A script's dates are written as datetime.date(2012, 3, 1), and its prices as floats.
    assert not [year for year in range(2009, 2015) if f"({year}, " in text]
    closes = {close / 1e6 for each in truth for close in each.close.tolist()}
    assert not [close for close in closes if f": {close}," in text or f": {close}}}" in text]


def test_a_seated_script_sees_only_the_disguise(host_api, truth):
    table, player = blind_table(host_api)
    player.post("bots/mine/", {"code": SPY})
    table.step(40)
    [bot] = player.rows("bots/")
    assert (bot["status"], bot["error"]) == ("active", None)
    assert {each["kind"] for each in bot["log"]} == {"print", "refusal"}
    assert all(each in str(bot["log"]) for each in EACH_PART)
    assert_blind([bot, player.rows("notices/")], truth)


def test_a_backtest_sees_only_the_disguise(host_api, truth):
    table, player = blind_table(host_api)
    clock = table.step(40)
    number = player.post("backtests/", {"code": SPY, "start": clock["start"]})["id"]
    report = eventually(lambda: player.get(f"backtests/{number}/")["report"])
    assert report["error"] is None
    assert all(each in str(report["log"]) for each in EACH_PART)
    assert_blind(report, truth)


def test_flows_and_their_records_hold_only_the_disguise(host_api, truth):
    table, player = blind_table(host_api)
    symbols = [each["symbol"] for each in player.rows("quotes/") if each["kind"] == "stock"]
    today = date.fromisoformat(player.get()["today"])
    resting = {"type": "limit", "limit_price": "0.50", "expires_on": str(today + timedelta(7))}
    anyway = {"on_error": [script("error")]}
    commands = [
        command("order", [order(symbol, "buy", 3000) for symbol in symbols]),
        command("order", order(symbols[0], "buy", 1, **resting)),
        command("order", order(symbols[0], "sell", 10**6), **anyway),
        command("rebalance", {"weights": {symbols[1]: 10}}),
        *(
            command("invest", {"offer": each["key"], "amount": 15000}, **anyway)
            for each in player.get("fixed-income/offers/")["results"]
        ),
        *(command("redeem", {"id": id, "amount": 100}, **anyway) for id in range(1, 15)),
    ]
    events = ["day_closed", "order_filled", "alert_fired"]
    listener = SavedFlow(player.client, script("inputs"), scope="internal", events=events)
    trader = SavedFlow(player.client, *commands)
    trader.output()
    close = next(each["close"] for each in player.rows("quotes/") if each["symbol"] == symbols[0])
    for side, cents in (("above", 0.01), ("below", -0.01)):
        player.post("alerts/", {"symbol": symbols[0], side: f"{float(close) + cents:.2f}"})
    today = table.step(40)["today"]
    reader = SavedFlow(
        player.client,
        *(sql(f"SELECT * FROM {name}", id=name, symbols=symbols) for name in TABLES),
        script("steps"),
    )
    tables, heard = reader.output(), listener.ended(42)
    assert all(tables[name] for name in TABLES)
    assert max(each["date"] for each in tables["bars"]) == today
    assert {run["trigger"] for run in heard} == set(events)
    assert_blind([tables, heard, trader.run(), reader.run()], truth)
