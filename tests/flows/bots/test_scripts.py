from dataclasses import replace
from datetime import date
from decimal import Decimal

import numpy as np
import pandas
import pytest

from apps.engine.history import Action, ActionKind, AssetKind
from apps.engine.rules import FillTiming
from apps.flows.bots import rehearsal
from apps.flows.bots.rivals import RIVALS
from apps.flows.bots.script import source_of
from apps.market import practice
from tests.flows.bots.bench import Run, seen
from tests.games.table import history

FLAT = history("AAAA3", [10] * 6)


def walk(symbol, days, seed, *actions):
    closes = (30 * np.exp(np.random.default_rng(seed).normal(0, 0.02, days).cumsum())).round(2)
    return history(symbol, closes.tolist(), *actions)


@pytest.fixture(scope="module")
def practice_market():
    histories, *extra = practice.generate(date(2020, 1, 2), date(2021, 6, 30), 3)
    return histories, {"extra": extra, "start": len(histories[0].days) - 300, "cash": 100_000}


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ("sma(20)", lambda closes: closes.rolling(20).mean()),
        ("highest(13)", lambda closes: closes.rolling(13).max()),
        ("lowest(16)", lambda closes: closes.rolling(16).min()),
        ("change(7)", lambda closes: closes.pct_change(7)),
        ("bollinger(20, 2)[2]", lambda c: c.rolling(20).mean() + 2 * c.rolling(20).std(ddof=0)),
        ("price('open')", lambda closes: closes),
    ],
)
def test_a_series_agrees_with_pandas_across_blocks_of_days(declared, expected):
    share = walk("AAAA3", 600, 1)
    values = seen(f"series = {declared}", "series.get('AAAA3')", share)
    wanted = expected(pandas.Series(share.close / 1e6))[:-1]
    np.testing.assert_allclose(np.array(values, float), wanted, atol=1e-7)


def test_after_a_split_the_past_is_in_todays_shares():
    split = Action(ActionKind.SPLIT, date(2020, 1, 7), new_shares=2)
    share = history("AAAA3", [20, 22, 24, 13, 14, 14], split)
    top = "mean, past, traded = sma(2), history(3), history(2, 'volume')"
    days = seen(top, "[mean.get('AAAA3'), past.get('AAAA3'), traded.get('AAAA3')]", share)
    assert days[2:] == [
        [23, [20, 22, 24], [1e6, 1e6]],
        [12.5, [11, 12, 13], [2e6, 1e6]],
        [13.5, [12, 13, 14], [1e6, 1e6]],
    ]


def test_nothing_that_a_script_sees_depends_on_a_later_day():
    top = "all = [sma(5), ema(5), rsi(5), change(3), highest(4), history(3), *macd(3, 6, 2)]"
    everything = "[all, day.symbols, day.close, day.kind, day.index, day.index_fund]"
    past = walk("AAAA3", 31, 1)
    later = walk("AAAA3", 60, 1, Action(ActionKind.SPLIT, date(2020, 3, 2), new_shares=3))
    listed_later = history("BBBB11", [5] * 10, first=date(2020, 3, 2), kind=AssetKind.ETF)
    assert seen(top, everything, later, listed_later)[:30] == seen(top, everything, past)


def test_a_ticker_has_the_name_of_its_day():
    renamed = Action(ActionKind.RENAME, date(2020, 1, 6), former_symbol="NATU3")
    code = (
        "def on_day(day):\n    buy(day.symbols[0], 1)\n    state[str(day.number)] = day.positions"
    )
    run = Run(code, history("NTCO3", [30] * 4, renamed))
    assert run.state == {"0": {}, "1": {"NATU3": 1}, "2": {"NTCO3": 2}}


def test_the_symbols_are_those_that_can_be_bought_and_have_every_value():
    late = history("LATE3", [5] * 4, first=date(2020, 1, 6))
    index, banned = history("IBOV", [9] * 6, kind=AssetKind.INDEX), history("BANN3", [9] * 6)
    days = seen(
        "mean = sma(2)", "day.symbols", FLAT, late, index, banned, symbols=("AAAA3", "LATE3")
    )
    assert days == [[], ["AAAA3"], ["AAAA3"], ["AAAA3", "LATE3"], ["AAAA3", "LATE3"]]


def test_it_makes_every_kind_of_order():
    run = Run(
        """
        def on_day(day):
            if day.number == 0:
                buy("AAAA3", 100)
                buy("AAAA3", amount=55.559)
                buy("AAAA3", 10, limit=0.1 + 0.2, expires_on="2020-02-03")
                buy("AAAA3", 10, stop=11, limit=12)
                sell("AAAA3", 10, stop=9)
                sell("AAAA3", 10, type="trailing_stop", trail_percent=5)
                sell("AAAA3", 10, limit=15, stop=5, type="oco")
                buy("AAAA3", 0)
            if day.number == 1:
                state["orders"] = [[each["type"], each["limit_price"]] for each in day.orders]
                cancel(day.orders[0]["id"])
        """,
        FLAT,
    )
    assert run.memory.log == []
    assert run.portfolio.positions["AAAA3"].quantity == 105
    resting = [["limit", 0.3], ["stop_limit", 12], ["stop", None], ["trailing_stop", None]]
    assert run.state["orders"] == [*resting, ["oco", 15]]
    assert run.orders[2].cancelled_because == "player"


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        ("buy('AAAA3', 1.5)", "invalid"),
        ("buy('AAAA3', 10**30)", "invalid"),
        ("buy('AAAA3', -1)", "invalid"),
        ("buy('AAAA3', 1, limit=-1)", "invalid"),
        ("buy('AAAA3', 1, limit=0)", "invalid"),
        ("buy('AAAA3', 1, limt=9)", "invalid"),
        ("buy(['AAAA3'], 1)", "invalid"),
        ("invest(-5)", "invalid"),
        ("buy('AAAA3', 5000)", "insufficient_cash"),
        ("sell('AAAA3', 1)", "insufficient_shares"),
        ("buy('NOPE3', 1)", "unknown_symbol"),
        ("cancel(7)", "order_not_open"),
        ("redeem(7)", "unknown_holding"),
    ],
)
def test_a_refused_request_is_told_the_next_day_and_changes_nothing(request_, code):
    days = seen("", f"[day.refused, day.number or {request_}]", FLAT)
    assert [[each["code"] for each in refused] for refused, _ in days[:3]] == [[], [code], []]
    run = Run(f"def on_day(day): {request_}", FLAT)
    assert (run.portfolio.cash_cents, run.memory.refusals) == (10_000_00, 5)


@pytest.mark.parametrize(
    ("code", "line", "words"),
    [
        ("x = 1\ndef on_day(day)\n    pass", 2, "SyntaxError"),
        ("def on_day(day):\n    buy('AAAA3', 1)\n    1 / 0", 3, "ZeroDivisionError"),
        ("\nmean = sma(0)", 2, "from 1 to 1000"),
        ("def on_day(day):\n    sma(5)", 2, "at the top"),
        ("buy('AAAA3', 1)", 1, "inside on_day"),
        ("def on_day(day):\n    buy('AAAA3', 1, limit=float('nan'))", 2, "ValueError"),
        ("def on_day(day):\n    rebalance({'AAAA3': 60})", 2, "fractions"),
        ("def on_day(day):\n    while True:\n        buy('AAAA3', 1)", 3, "at most 1000"),
        ("def on_day(day):\n    open('/etc/passwd').read()", 2, "Error"),
        ("x = 1", None, "must define on_day"),
        ("def on_day(day):\n    state['x'] = 'x' * 200_000", None, "state is larger"),
        ("def on_day(day):\n    state['x'] = day.date", None, "JSON"),
        ("_needs.append(['sma', 'close', [10**9], 0, 0])\non_day = 1", None, "out of bounds"),
        ("def on_day(day):\n    _actions.append('[\"pay_me\", {}]')", None, "could not be read"),
    ],
)
def test_an_error_names_its_line_and_that_days_orders_are_not_sent(code, line, words):
    run = Run(code, FLAT)
    assert run.error[0] == line
    assert words in run.error[1]
    assert run.orders == []


def test_an_endless_script_is_cut_off(monkeypatch):
    monkeypatch.setattr(rehearsal, "BUDGET_S", 0.05)
    assert "ran for over" in Run("def on_day(day):\n    while True: pass", FLAT).error[1]


def test_parameters_replace_their_defaults_and_an_unknown_one_is_named():
    top = "a, b = param('a', 1), param('b', 'x')"
    assert seen(top, "[a, b]", FLAT, params={"a": 2.5})[0] == [2.5, "x"]
    assert "“c”" in Run(top + "\ndef on_day(day): pass", FLAT, params={"c": 1}).error[1]


def test_spoiling_what_it_was_given_lasts_only_that_day():
    spoil = "past['AAAA3'].clear() or day.symbols.clear() or day.close.clear()"
    shown = f"[len(past['AAAA3']), len(day.symbols), len(day.close), {spoil}]"
    assert seen("past = history(2)", shown, FLAT, start=1) == [[2, 1, 1, None]] * 4


def test_a_match_that_needs_reasons_takes_a_scripts_orders():
    run = Run("def on_day(day): buy('AAAA3', 1)", FLAT, reason_required=True)
    assert [each.reason for each in run.orders] == ["Script"] * 5


def test_it_invests_in_what_is_offered_and_redeems_it(practice_market):
    histories, options = practice_market
    run = Run(
        """
        def on_day(day):
            if day.number == 0:
                state["cdi"] = day.rates["cdi"]
                invest(1000)
                invest(5000, [o["key"] for o in offers() if o["terms"]["product"] == "LFT"][0])
            if day.number == 40:
                state["held"] = sorted([each["terms"]["product"] for each in holdings()])
                for each in holdings():
                    redeem(each["id"])
        """,
        *histories,
        **options,
    )
    assert (run.error, run.memory.log, run.state["held"]) == ("", [], ["CDB", "LFT"])
    assert 0.01 < run.state["cdi"] < 0.3
    assert not run.portfolio.deposits
    assert not run.portfolio.bonds
    assert run.portfolio.cash_cents > 100_000_00


@pytest.mark.parametrize("name", RIVALS)
@pytest.mark.parametrize("fill_timing", ["close", "next_open"])
def test_a_built_in_rival_invests_and_is_seldom_refused(practice_market, name, fill_timing):
    histories, options = practice_market
    rules = {"costs": True, "taxes": True, "fill_timing": FillTiming(fill_timing)}
    run = Run(source_of(name), *histories, **options, **rules)
    assert not run.error
    assert run.orders or run.portfolio.deposits
    assert run.memory.refusals <= len(run.orders) // 20, run.memory.log


def test_sixty_forty_holds_that_proportion_after_a_fall(practice_market):
    histories, options = practice_market
    fund = next(each for each in histories if each.asset.kind is AssetKind.ETF)
    prices = np.where(np.arange(len(fund.days)) < len(fund.days) - 150, 100_000_000, 50_000_000)
    fund = replace(fund, open=prices, high=prices, low=prices, close=prices, actions=())
    run = Run(source_of("sixty_forty"), fund, **options)
    shares = run.portfolio.positions[fund.asset.symbol].quantity * 50_00
    assert shares / run.game.worth_cents(run.portfolio) == pytest.approx(0.6, abs=0.01)
    assert run.portfolio.cash_cents < 200_00


def test_buy_and_hold_reinvests_a_dividend():
    paid = Action(ActionKind.DIVIDEND, date(2020, 1, 7), Decimal(1))
    fund = history("BOVA11", [10] * 6, paid, kind=AssetKind.ETF)
    run = Run(source_of("buy_and_hold"), history("AAAA11", [7] * 6, kind=AssetKind.ETF), fund)
    assert [trade[1:4] for trade in run.trades] == [("BOVA11", "buy", 1000), ("BOVA11", "buy", 100)]
