"""Flows in a match: commands, SQL and events, with their owner's rights and no more."""

import re
from datetime import date

import pytest

from apps.charts import firing
from apps.engine.history import Action, ActionKind
from apps.flows import orchestrator
from apps.flows.steps.tables import TABLES
from tests.flows.studio import SavedFlow, command, refusal, script, sql, wait
from tests.games.table import Table, history, ok, order, small_market, started

CLOSES = [10, 11, 12.5, 99]
BUY = command("order", order("PETR4", "buy", 100))


@pytest.fixture
def game(host_api):
    return started(
        host_api, history("PETR4", CLOSES), history("NOVA3", [5], first=date(2020, 1, 7))
    )


def selected(client, query, **more):
    fields = {"match": more.pop("match", None)}
    return SavedFlow(client, sql(query, **more), **fields).output()


def test_a_webhook_places_an_order_once(game):
    _, player = game
    given = order("${inputs.symbol}", "buy", "${inputs.quantity}")
    cost = script("previous['average_price'] * previous['filled_quantity']")
    saved = SavedFlow(player.client, command("order", given), cost)
    for _ in range(2):
        assert float(ok(saved.call({"symbol": "petr4", "quantity": 100}, key="one"))) == 1000
    assert player.get("portfolio/")["cash"] == "9000.00"
    assert saved.stranger.get(saved.path).status_code == 405


def test_a_seat_is_marked_once_a_webhook_trades_for_it(game):
    _, player = game
    saved = SavedFlow(player.client, BUY)
    selected(player.client, "SELECT 1")
    assert not player.rows("ranking/")[0]["bot"]
    saved.output()
    assert player.rows("ranking/")[0]["bot"]


def test_a_fetched_link_does_not_trade_through_a_subflow(game):
    _, player = game

    def calling(other, **fields):
        return SavedFlow(player.client, {"type": "subflow", "flow": other.slug}, **fields)

    inner = SavedFlow(player.client, script("1"), scope="internal")
    outer = calling(calling(inner, scope="internal"))
    assert ok(outer.stranger.get(outer.path)) == 1
    ok(player.client.put(inner.api, json=inner.document | {"steps": [BUY]}))
    assert outer.stranger.get(outer.path).status_code == 405
    assert player.rows("orders/") == []
    assert outer.output()["status"] == "filled"
    by_choice = calling(inner, methods="GET")
    assert ok(by_choice.stranger.get(by_choice.path))["status"] == "filled"


def test_a_refused_order_fails_its_step_and_is_not_retried(game):
    _, player = game
    saved = SavedFlow(player.client, command("order", "${inputs}"))
    assert saved.failure(order("PETR4", "buy", 5000))["code"] == "insufficient_cash"
    assert len(saved.run()["steps"]) == 1
    assert "quantity" in saved.failure(order("PETR4", "buy", -1))["detail"]


def test_a_flow_cancels_the_order_that_it_placed(game):
    _, player = game
    resting = command("order", [order("PETR4", "buy", 1, type="limit", limit_price=1.05)])
    saved = SavedFlow(player.client, resting, command("cancel", {"id": "${previous.0.id}"}))
    cancelled = saved.output()
    assert (cancelled["status"], float(cancelled["limit_price"])) == ("cancelled", 1.05)


def test_a_hosts_flow_steers_the_clock(game, flow):
    table, _ = game
    saved = flow(command("step", {"days": 2}), command("stop"), match=table.id)
    ended = saved.output()
    assert (ended["today"], ended["status"]) == ("2020-01-06", "ended")


def test_a_flow_has_only_its_owners_rights(game, host_api):
    table, player = game
    assert "Only the host" in refusal(player.client, command("step"))
    assert "needs a seat" in refusal(host_api, BUY, match=table.id)
    assert "which match" in refusal(host_api, sql("SELECT * FROM ranking"))
    assert "You host no match" in refusal(host_api, script("1"), match=table.id + 1)


def test_owners_see_only_their_own_flows(game, host_api):
    table, player = game
    saved, rival = SavedFlow(player.client, script("1")), table.join("Rival")
    saved.output()
    for client in (rival.client, host_api):
        assert ok(client.get("/api/v1/flows/"))["results"] == []
        for path in ("", "export/", "runs/", f"runs/{saved.run()['id']}/"):
            assert client.get(saved.api + path).status_code == 404
        assert client.delete(saved.api).status_code == 404


def test_players_call_out_only_while_the_host_allows(game, receiver):
    table, player = game
    step = {"type": "http", "url": receiver.url}
    assert "does not let" in refusal(player.client, step)
    assert "does not let" in refusal(player.client, {"type": "notify", "to": receiver.url + "/a"})
    assert player.send("PUT", "flow-permissions/", {"outbound_http": True}).status_code == 403
    ok(table.send("PUT", "flow-permissions/", {"outbound_http": True}))
    saved = SavedFlow(player.client, step)
    assert saved.output()["status"] == 200
    ok(table.send("PUT", "flow-permissions/", {"outbound_http": False}))
    assert (saved.failure()["code"], receiver.requests.qsize()) == ("not_allowed", 1)


def test_sql_sees_no_future(game):
    table, player = game
    table.step(1)
    assert selected(player.client, "SELECT date, close FROM bars", symbols="PETR4") == [
        {"date": "2020-01-02", "close": "10"},
        {"date": "2020-01-03", "close": "11"},
    ]
    assert selected(player.client, "SELECT symbol FROM quotes") == [{"symbol": "PETR4"}]
    failures = [
        SavedFlow(player.client, sql("SELECT * FROM bars", symbols=symbol)).failure()["detail"]
        for symbol in ("NOVA3", "NADA3")
    ]
    assert failures[0].replace("NOVA3", "NADA3") == failures[1]


@pytest.mark.parametrize("join", ["JOIN positions USING (symbol)", "NATURAL JOIN positions"])
def test_sql_reads_a_table_that_only_a_join_names(game, join):
    _, player = game
    player.buy("PETR4", 1)
    assert selected(player.client, f"SELECT close FROM quotes {join}") == [{"close": "10"}]


def test_sql_compares_a_price_with_a_number_that_came_as_text(game):
    _, player = game
    query = sql("SELECT symbol FROM quotes WHERE close > :low", params={"low": "${inputs.low}"})
    saved = SavedFlow(player.client, query)
    found = [ok(saved.stranger.get(saved.path, params={"low": low})) for low in (9.5, 10.5)]
    assert found == [[{"symbol": "PETR4"}], []]


def test_sql_knows_a_ticker_by_todays_name(host_api):
    renamed = Action(ActionKind.RENAME, date(2020, 1, 6), former_symbol="NATU3")
    _, player = started(host_api, history("NTCO3", CLOSES, renamed))
    player.buy("NATU3", 1)
    for table in ("quotes", "bars", "positions", "orders", "ledger"):
        query = f"SELECT DISTINCT symbol FROM {table} WHERE symbol != ''"
        assert selected(player.client, query, symbols="NATU3") == [{"symbol": "NATU3"}]


def test_a_seat_reads_its_own_portfolio_and_the_host_all(game, host_api):
    table, player = game
    table.join("Rival").buy("PETR4", 7)
    player.buy("PETR4", 3)
    for name in ("positions", "orders", "ledger"):
        query = f"SELECT sum(abs(quantity)) AS n FROM {name}"
        assert selected(player.client, query) == [{"n": 3}]
        assert selected(host_api, query, match=table.id) == [{"n": 10}]
    assert selected(player.client, "SELECT cash FROM portfolios") == [{"cash": "9970"}]
    assert selected(player.client, "SELECT count(*) AS n FROM ranking") == [{"n": 2}]
    assert selected(player.client, "SELECT today FROM game") == [{"today": "2020-01-02"}]


def test_each_day_fill_and_ending_starts_one_run(game, flow):
    table, player = game
    events = ["day_closed", "order_filled", "match_ended"]
    saved = flow(script("inputs"), scope="internal", events=events, match=table.id)
    own = SavedFlow(player.client, script("inputs"), scope="internal", events="order_filled")
    table.join("Rival").buy("PETR4", 7)
    player.buy("PETR4", 3)
    table.step(10)
    assert sorted((run["trigger"], run["output"]["date"]) for run in saved.ended(6)) == [
        ("day_closed", "2020-01-03"),
        ("day_closed", "2020-01-06"),
        ("day_closed", "2020-01-07"),
        ("match_ended", "2020-01-07"),
        ("order_filled", "2020-01-02"),
        ("order_filled", "2020-01-02"),
    ]
    assert [run["output"]["order"]["quantity"] for run in own.ended()] == [3]


def test_a_flow_that_feeds_itself_meets_its_rate(game):
    _, player = game
    again = command("order", order("PETR4", "buy", 1))
    saved = SavedFlow(
        player.client, again, scope="internal", events="order_filled", runs_a_minute=3
    )
    player.buy("PETR4", 1)
    assert len(saved.ended(3)) == 3
    assert ok(player.client.get(saved.api))["skipped"] == 1


def test_a_chart_alert_starts_its_authors_flow(game):
    table, player = game
    saved, rivals = (
        SavedFlow(each.client, script("inputs['alert']"), scope="internal", events="alert_fired")
        for each in (player, table.join("Rival"))
    )
    player.post("alerts/", {"symbol": "PETR4", "above": "12"})
    table.step(2)
    alert = saved.ended()[0]["output"]
    assert (alert["symbol"], alert["fired_on"], rivals.runs()) == ("PETR4", "2020-01-06", [])


def test_an_alerts_run_is_stored_with_its_firing(game, monkeypatch):
    table, player = game
    saved = SavedFlow(player.client, script("1"), scope="internal", events="alert_fired")
    player.post("alerts/", {"symbol": "PETR4", "above": "12"})
    # As if the process died just after the commit.
    monkeypatch.setattr(firing, "announce", lambda place, alert: None)
    monkeypatch.setattr(orchestrator, "send", lambda run: None)
    monkeypatch.setattr(orchestrator, "OVERDUE_S", 0)
    table.step(2)
    assert len(saved.runs()) == 1
    assert saved.ended()[0]["output"] == 1


def daily_buyer(player, *before):
    buy = command("order", order("PETR4", "buy", 1))
    return SavedFlow(player.client, *before, buy, scope="internal", events="day_closed")


def test_the_clock_waits_for_a_flow_that_trades_every_day(host_api):
    market = small_market(history("PETR4", range(10, 31)))
    table = Table(host_api, **market, rules={"costs": False, "bots": {"budget_s": 30}})
    player = table.join()
    daily_buyer(player)
    table.start()
    table.step(20)
    assert [float(each["average_price"]) for each in player.rows("orders/")] == list(range(10, 30))
    assert player.rows("ranking/")[0]["bot"]


def test_a_flow_that_keeps_missing_its_day_is_benched(host_api):
    rules = {"bots": {"budget_s": 0.05}}
    table, player = started(host_api, history("PETR4", [10] * 20), rules=rules)
    daily_buyer(player, wait(1000))
    table.step(10)
    notices = [(each["code"], each["date"]) for each in player.rows("notices/")]
    assert notices == [("bot_benched", "2020-01-08")]


def test_a_match_without_bots_lets_no_flow_trade(host_api):
    _, player = started(host_api, history("PETR4", CLOSES), rules={"bots": {"allowed": False}})
    assert "allows no bots" in refusal(player.client, BUY)


def test_a_flow_rebalances_invests_and_redeems(host_api):
    table = Table(host_api, rules={"costs": False})
    player = table.join()
    table.start()
    symbol = next(each["symbol"] for each in player.rows("quotes/") if each["kind"] == "stock")
    saved = SavedFlow(
        player.client,
        command("invest", {"offer": "cdb-daily", "amount": 1000}),
        command("redeem", {"id": "${previous.id}", "amount": "400.00"}),
        command("rebalance", {"weights": {symbol: 50}}),
    )
    assert saved.output()[0]["status"] == "filled"
    assert player.get("portfolio/")["fixed_income"] == "600.00"


def test_a_blind_match_stays_blind(host_api):
    table, player = started(host_api, history("PETR4", CLOSES), rules={"blind": True})
    symbol = player.rows("quotes/")[0]["symbol"]
    events = ["day_closed", "order_filled"]
    listener = SavedFlow(player.client, script("inputs"), scope="internal", events=events)
    seen = [SavedFlow(player.client, command("order", order(symbol, "buy", 1))).output()]
    table.step(1)
    seen += [run["output"] for run in listener.ended(2)]
    for name in TABLES:
        seen.append(rows := selected(player.client, f"SELECT * FROM {name}", symbols=symbol))
        assert rows
    assert not re.search(r"PETR|2020-", str(seen))
