from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import pytest

from apps.engine.history import Action, ActionKind
from apps.games.verify import verify
from tests.games.table import Table, history, order, started

FLAT = history("AAAA3", [10] * 60)


def test_a_match_from_lobby_to_results(host_api):
    table, holder = started(host_api, history("AAAA3", [10, 11, 12]), cash="1000")
    saver = table.join("Saver")

    bought = holder.buy("AAAA3", 50)
    assert (bought["status"], bought["filled_quantity"]) == ("filled", 50)
    assert bought["average_price"] == "10.00"
    assert table.step(99)["status"] == "ended"

    portfolio = holder.get("portfolio/")
    assert (portfolio["cash"], portfolio["net_worth"]) == ("500.00", "1100.00")
    assert [(each["symbol"], each["quantity"]) for each in portfolio["positions"]] == [
        ("AAAA3", 50)
    ]
    ranking = [
        (each["nickname"], each["net_worth"], Decimal(each["return"]))
        for each in saver.rows("ranking/")
    ]
    assert ranking == [("Player", "1100.00", Decimal("0.1")), ("Saver", "1000.00", 0)]
    ledger = [(each["date"], each["kind"], each["amount"]) for each in holder.rows("ledger/")]
    assert ledger == [("2020-01-02", "starting_cash", "1000.00"), ("2020-01-02", "buy", "-500.00")]
    assert verify(table.id).mismatches == []


def test_nothing_trades_before_the_start_or_after_the_end(host_api):
    table = Table(host_api)
    player = table.join()
    buy = order("SACI3", "buy", 1)
    assert player.send("POST", "orders/", buy).json()["code"] == "not_started"
    assert table.start()["status"] == "paused"
    assert table.send("POST", "start/").json()["code"] == "already_started"
    table.stop()
    refused = player.send("POST", "orders/", buy)
    assert (refused.status_code, refused.json()["code"]) == (409, "match_ended")


def test_of_twenty_simultaneous_buys_only_one_can_be_paid(host_api):
    _, player = started(host_api, FLAT, cash="1000")
    with ThreadPoolExecutor(20) as pool:
        replies = pool.map(
            lambda _: player.send("POST", "orders/", order("AAAA3", "buy", 60)), range(20)
        )
    assert sorted(each.status_code for each in replies) == [201] + [409] * 19
    assert player.get("portfolio/")["cash"] == "400.00"


@pytest.mark.parametrize(
    "fault",
    [
        *({"type": "limit", "limit_price": price} for price in ("-1", 0, "NaN", "1e400", "", None)),
        *({"quantity": quantity} for quantity in (1.5, 10**30, 0, -1, "many", None, True, [])),
        {"quantity": "1.000"},
        {"side": "hold"},
        {"limit_price": "9.00"},
        {"limit": "9.00"},
        {"symbol": "AAAA3\x00"},
        {"reason": "x" * 501},
    ],
    ids=lambda fault: repr(fault)[:50],
)
def test_a_malformed_order_is_refused_and_changes_nothing(host_api, fault):
    table, player = started(host_api, FLAT)
    refused = player.send("POST", "orders/", order("AAAA3", "buy", 1) | fault)
    assert refused.status_code == 400
    assert list(fault)[-1] in refused.json()["detail"]
    assert table.step()["day"] == 1
    assert player.rows("orders/") == []


def test_a_basket_is_placed_whole_or_not_at_all(host_api):
    _, player = started(host_api, FLAT, cash="1000")
    refused = player.send("POST", "orders/", [order("AAAA3", "buy", 60)] * 2).json()
    assert refused["code"] == "insufficient_cash"
    assert "Order 2" in refused["detail"]
    assert "200.00" in refused["detail"]
    assert player.get("portfolio/")["cash"] == "1000.00"
    placed = player.post("orders/", [order("AAAA3", "buy", 60), order("AAAA3", "sell", 10)])
    assert [each["status"] for each in placed["results"]] == ["filled", "filled"]


def test_a_retry_with_the_same_key_gets_the_first_result(host_api):
    table, player = started(host_api, FLAT)
    other = table.join("Other")
    buy = order("AAAA3", "buy", 10)
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: player.post("orders/", buy, key="k"), range(8)))
    table.step()
    assert [*replies, player.post("orders/", buy, key="k")] == [replies[0]] * 9
    assert len(player.rows("orders/")) == 1
    assert other.post("orders/", buy, key="k")["id"] != replies[0]["id"]
    reused = player.send("POST", "orders/", order("AAAA3", "buy", 11), key="k")
    assert reused.json()["code"] == "idempotency_key_reused"


def test_a_retried_step_is_played_once(host_api):
    table, _ = started(host_api, FLAT)
    assert [table.post("step/", {"days": 5}, key="k")["day"] for _ in range(2)] == [5, 5]


def test_a_retried_step_does_not_play_past_the_pause_that_cut_it_short(host_api):
    table, _ = started(host_api, FLAT, rules={"lesson": {"pauses": [{"day": 3}]}})
    first = table.post("step/", {"days": 10}, key="k")
    assert (first["day"], table.step(1)["day"]) == (3, 4)
    assert table.post("step/", {"days": 10}, key="k") == first
    assert table.get()["day"] == 4


def test_an_open_order_reserves_cash_without_changing_the_return(host_api):
    table, player = started(host_api, FLAT, cash="1000")
    resting = player.buy("AAAA3", 100, type="limit", limit_price="5.00")
    table.step(3)
    portfolio = player.get("portfolio/")
    assert (portfolio["cash"], portfolio["reserved"]) == ("1000.00", "500.00")
    assert Decimal(player.rows("ranking/")[0]["return"]) == 0
    assert player.send("DELETE", f"orders/{resting['id']}/").json()["status"] == "cancelled"
    assert player.get("portfolio/")["reserved"] == "0.00"
    assert player.send("DELETE", f"orders/{resting['id']}/").status_code == 409


def test_contributions_are_not_return_and_a_late_seat_is_marked(host_api):
    table, _ = started(host_api, FLAT, cash="1000", monthly_contribution="500")
    table.step(25)
    table.join("Late")
    ranking = table.rows("ranking/")
    assert [(each["net_worth"], each["late"], each["rank"]) for each in ranking] == [
        ("1500.00", False, 1),
        ("1000.00", True, 1),
    ]


def test_the_preview_is_what_the_order_then_costs(host_api):
    _, player = started(host_api, FLAT, rules={"costs": True})
    buy = order("AAAA3", "buy", 900)
    preview = player.post("orders/preview/", buy)
    assert player.rows("orders/") == []
    player.post("orders/", buy)
    # Half the spread is 0.05%, and the impact of 0.09% of the volume averages 0.0045%.
    assert (preview["value"], preview["spread"]) == ("-9004.91", "4.91")
    assert preview["fee"] == "2.92"  # 0.005% and 0.0275%, each truncated.
    assert preview["free_cash_after"] == player.get("portfolio/")["cash"] == "992.17"


def test_bars_adjust_only_for_splits_that_have_happened(host_api):
    split = Action(ActionKind.SPLIT, date(2020, 1, 6), new_shares=2)
    table, player = started(host_api, history("AAAA3", [20, 20, 10, 10], split))

    def closes(query=""):
        return [bar["close"] for bar in player.rows(f"bars/?symbol=aaaa3{query}")]

    table.step()
    assert closes() == ["20.00", "20.00"]
    table.step()
    assert closes() == ["10.00", "10.00", "10.00"]
    assert closes("&adjusted=false") == ["20.00", "20.00", "10.00"]
    assert player.rows("quotes/")[0]["change"] == 0


def test_a_renamed_ticker_goes_by_the_name_of_the_day(host_api):
    rename = Action(ActionKind.RENAME, date(2020, 1, 3), former_symbol="NATU3")
    table, player = started(host_api, history("NTCO3", [30, 40, 40], rename))
    assert (
        player.send("POST", "orders/", order("NTCO3", "buy", 1)).json()["code"] == "unknown_symbol"
    )
    assert player.buy("NATU3", 100)["symbol"] == "NATU3"
    assert "NTCO3" not in player.send("GET", "snapshot/").text
    table.step()
    player.sell("NTCO3", 100)
    assert player.get("portfolio/")["positions"] == []
    assert player.get("portfolio/")["cash"] == "11000.00"


@pytest.mark.parametrize(
    "path", ["orders/?limit=2", "ledger/?limit=2", "bars/?symbol=AAAA3&limit=2"]
)
def test_next_leads_through_every_row_once(host_api, path):
    table, player = started(host_api, FLAT)
    player.post("orders/", [order("AAAA3", "buy", 1)] * 5)
    table.step(4)
    page = player.get(path)
    rows = page["results"]
    while page["next"]:
        page = player.client.get(page["next"]).json()
        rows += page["results"]
    whole = player.rows(path.replace("limit=2", ""))
    assert len(whole) >= 5
    assert sorted(rows, key=str) == sorted(whole, key=str)


def test_each_player_is_told_a_limit_in_their_own_language(host_api):
    _, player = started(host_api, FLAT)
    for language, words in (("en", "greater than"), ("pt-BR", "maior ou igual"), ("en", "greater")):
        player.client.headers["Accept-Language"] = language
        assert words in player.send("POST", "orders/", order("AAAA3", "buy", 0)).json()["detail"]


@pytest.mark.parametrize("size", [1, 7, 32, 107])
def test_a_basket_of_any_size_is_stored_whole(host_api, size):
    _, player = started(host_api, FLAT)
    player.post("orders/", [order("AAAA3", "buy", 1, reason=str(each)) for each in range(size)])
    assert [each["reason"] for each in player.rows("orders/")] == list(map(str, range(size)))
