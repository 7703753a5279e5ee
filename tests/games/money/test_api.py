import random
from datetime import date
from decimal import Decimal

import pytest
from django.contrib.auth.models import User
from django.utils import translation

from apps.engine.commands import Finish
from apps.engine.days import advance
from apps.engine.history import Action, ActionKind
from apps.engine.records import EntryKind, Refusal
from apps.games import models, words
from apps.games.translator import Translator
from tests.engine.random_play import random_command
from tests.engine.test_random_matches import random_game
from tests.games.table import Table, history, order, started


@pytest.fixture
def practice(host_api):
    table = Table(host_api, monthly_contribution="100")
    player = table.join()
    table.start()
    return table, player


def code_of(response):
    return response.status_code, response.json()["code"]


def test_deposits_and_tesouro_from_the_shelf_to_the_ledger(practice):
    table, player = practice
    offers = player.rows("fixed-income/offers/?amount=2000&months=6")
    yearly = [each["projection"]["net_yearly"] for each in offers]
    assert yearly == sorted(yearly, reverse=True)
    products = {each["terms"]["product"] for each in offers}
    assert products == {
        "CDB",
        "LCI",
        "LCA",
        "POUPANCA",
        "LFT",
        "LTN",
        "NTN-F",
        "NTN-B",
        "NTN-B Principal",
    }
    bond = next(each["key"] for each in offers if each["terms"]["product"] == "LTN")
    deposit = player.post("fixed-income/", {"offer": "cdb-daily", "amount": "2000"})
    waiting = player.post("fixed-income/", {"offer": bond, "amount": "2000"})
    assert (waiting["status"], player.get("portfolio/")["reserved"]) == ("waiting", "2000.00")
    table.step(10)
    held = player.get("fixed-income/")
    assert player.get("portfolio/")["fixed_income"] == held["total"]["net"]
    paid = player.post(f"fixed-income/{deposit['id']}/redeem/", {})
    assert paid["amount"] == held["results"][1]["value"]["net"]
    selling = player.post(f"fixed-income/{waiting['id']}/redeem/", {"amount": "500"})
    assert player.send("DELETE", f"fixed-income/orders/{selling['id']}/").status_code == 200
    lines = [(each["kind"], each["symbol"]) for each in player.rows("ledger/")][-3:]
    assert lines == [("redemption", "CDB #1"), ("iof", "CDB #1"), ("income_tax", "CDB #1")]


def test_the_shelf_warns_of_what_the_fgc_would_not_insure(practice):
    offers = practice[1].rows("fixed-income/offers/?amount=300000")
    made = next(each["projection"] for each in offers if each["key"] == "cdb-cdi-1y")
    assert Decimal(made["uninsured"]) == Decimal(made["gross"]) - 250_000


def test_a_market_without_rates_says_so(host_api):
    _, player = started(host_api, history("AAAA3", [10, 10]))
    shelf = player.get("fixed-income/offers/")
    assert (shelf["results"], shelf["cdi"], shelf["gaps"][0]["code"]) == ([], None, "no_cdi")
    refused = player.send("POST", "fixed-income/", {"offer": "poupanca", "amount": "10"})
    assert code_of(refused) == (409, "unknown_offer")


def test_the_tax_of_a_month_is_explained(host_api):
    bars = history("AAAA3", [20] + [30] * 45)
    table, player = started(host_api, bars, cash="20000", rules={"taxes": True})
    player.buy("AAAA3", 1000)
    table.step()
    assert player.post("orders/preview/", order("AAAA3", "sell", 1000))["tax"] == "1500.00"
    player.sell("AAAA3", 1000)
    [while_open] = player.rows("taxes/")
    table.step(25)
    taxes = player.get("taxes/")
    assert taxes["results"] == [while_open | {"open": False}]
    assert (taxes["darf"], taxes["darf_due"], taxes["paid"]["withholding"]) == (
        "1498.50",
        "2020-02-28",
        "1.50",
    )
    assert "R$1,498.50 is due on Feb 28, 2020" in player.rows("notices/")[-1]["text"]["en"]


def test_a_renamed_ticker_keeps_its_position(host_api):
    renamed = Action(ActionKind.RENAME, date(2020, 1, 3), former_symbol="NATU3")
    table, player = started(host_api, history("NTCO3", [30, 40, 40], renamed))
    player.buy("NATU3", 100)
    table.step()
    player.sell("NTCO3", 100)
    portfolio = player.get("portfolio/")
    assert (portfolio["positions"], portfolio["cash"]) == ([], "11000.00")
    assert player.rows("notices/")[0]["text"]["en"] == "NATU3 is now called NTCO3."


def test_advanced_orders_weights_and_a_plan(host_api):
    bars = history("AAAA3", [10] * 30), history("BBBB3", [20] * 30)
    table, player = started(host_api, *bars, monthly_contribution="100")
    entry = player.buy("AAAA3", None, amount="105", take_profit_price="12", stop_loss_price="9")
    leaving = player.get(f"orders/{entry['exit_order']}/")
    assert (leaving["type"], leaving["quantity"], leaving["origin"]) == ("oco", 10, "bracket")
    weights = {"weights": {"bbbb3": "25", "BBBB3": "25", "AAAA3": 1}}
    assert player.post("rebalance/preview/", weights)["value"] == "-5000.00"
    assert [each["quantity"] for each in player.post("rebalance/", weights)["results"]] == [250]
    player.post("plan/", {"shares": {"BBBB3": "100"}})
    assert player.get("plan/")["shares"] == {"BBBB3": "100"}
    table.step(25)
    assert player.get("portfolio/")["positions"][1]["quantity"] == 255


def test_the_book_shows_levels_only_in_a_shared_market(host_api):
    table, player = started(host_api, history("AAAA3", [10, 10]), rules={"shared_market": True})
    for who, price in [(player, "9"), (table.join("Other"), "9"), (player, "9.5")]:
        who.buy("AAAA3", 10, type="limit", limit_price=price)
    bids = [tuple(each.values()) for each in player.get("book/?symbol=AAAA3")["bids"]]
    assert bids == [("9.50", 10, 1), ("9.00", 20, 2)]
    player.buy("AAAA3", 500)
    assert player.rows("quotes/")[0]["close"] == "10.0005"
    _, private = started(host_api, history("AAAA3", [10, 10]))
    assert code_of(private.send("GET", "book/?symbol=AAAA3")) == (409, "market_not_shared")


def test_bad_input_is_malformed_and_changes_nothing(practice):
    _, player = practice
    buy = order("X", "buy", 1)
    bodies = [
        *(
            ("fixed-income/", {"offer": "poupanca", "amount": x})
            for x in ("0", "-1", "NaN", "1e400", "1.001")
        ),
        ("fixed-income/1/redeem/", {"amount": "0"}),
        ("rebalance/", {"weights": {"X": "101"}}),
        ("rebalance/", {"weights": {str(n): "0" for n in range(501)}}),
        ("plan/", {"offers": ["poupanca"]}),
        ("orders/", buy | {"amount": "10"}),
        ("orders/", buy | {"quantity": None}),
        ("orders/", buy | {"type": "trailing_stop"}),
        ("orders/", buy | {"type": "trailing_stop", "trail_percent": "100"}),
        ("orders/", buy | {"type": "oco", "limit_price": "1"}),
        ("orders/", buy | {"expires_on": "2020-02-01"}),
        ("orders/", buy | {"type": "limit", "limit_price": "1", "expires_on": "9999-12-31"}),
    ]
    for path, body in bodies:
        assert player.send("POST", path, body).status_code == 400, body
    assert len(player.rows("ledger/")) == 1


def test_admin_shows_investments_and_notices(practice, client):
    table, player = practice
    player.post("fixed-income/", {"offer": "cdb-daily", "amount": "2000"})
    client.force_login(User.objects.create_superuser("root"))
    row = models.Portfolio.objects.get(match=table.id)
    assert "CDB #1" in client.get(f"/admin/games/portfolio/{row.pk}/change/").text
    assert "2000" in client.get("/admin/games/portfolio/").text
    assert client.get("/admin/games/noticebundle/").status_code == 200


@pytest.mark.parametrize("seed", range(4))
def test_all_that_the_engine_says_is_worded_in_both_languages(seed):
    game, _ = random_game(seed, short_selling=seed % 2 == 1, margin=seed == 1, taxes=True)
    rng, said = random.Random(seed), []
    while game.day < game.last_day:
        try:
            random_command(game, rng).apply(game) if rng.random() < 0.7 else advance(game)
        except Refusal as refusal:
            said.append((words.refusal, refusal.code, refusal.facts))
    Finish().apply(game)
    said += [(words.notice, each.code, each.facts) for each in game.changes.notices]
    translator = Translator(game.market, game.day)
    for word, code, facts in said:
        texts = set()
        for language in ("en", "pt-br"):
            with translation.override(language):
                texts.add(word(code, translator.facts(facts)))
        assert len(texts) == 2, code
    reasons = {each.cancelled_because for each in game.changes.orders.values()} - {""}
    assert reasons <= set(words.CANCELLED_BECAUSE)
    assert set(EntryKind) == set(words.ENTRY_KINDS)


@pytest.mark.parametrize("sealed", [{"fill_timing": "next_open"}, {"turns": {"length": "week"}}])
def test_a_shared_market_cannot_have_sealed_orders(host_api, sealed):
    body = {"name": "Class", "start": "2020-01-02", "end": "2020-03-02"}
    refused = host_api.post(
        "/api/v1/matches/", json=body | {"rules": {"shared_market": True} | sealed}
    )
    assert (refused.status_code, "shared market" in refused.text) == (400, True)
