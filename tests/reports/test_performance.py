from datetime import date
from decimal import Decimal

import pytest

from apps.engine.history import AssetKind
from tests.games.table import Table, history, started

INDEX = history("IBOV", [100] * 10 + [200] * 20 + [220] * 10, kind=AssetKind.INDEX)


def test_a_contribution_is_no_return_and_every_line_gets_it(host_api):
    table, player = started(
        host_api, history("AAAA3", [10] * 40), INDEX, monthly_contribution="1000"
    )
    player.buy("AAAA3", 500)
    table.step(35)

    found = player.get("performance/")

    assert (found["result"], found["contributed"]) == ("0.00", "11000.00")
    assert found["statistics"]["total_return"] == found["statistics"]["volatility"] == 0
    assert found["chart"]["lines"]["index"][-1] == pytest.approx(10_000 * 2.2 + 1000 * 1.1)
    assert found["yardsticks"] == {"index": pytest.approx(1.2)}


def test_a_yearly_return_counts_banking_days(host_api):
    """From 2020-01-02 to 2022-01-04 are 497 trading days, and 251 + 251 + 1 banking days."""
    table, player = started(host_api, history("AAAA3", [10] + [12.1] * 500))
    player.buy("AAAA3", 1000)
    table.step(497)

    found = player.get("performance/")

    assert found["until"] == "2022-01-04"
    assert found["statistics"]["yearly_return"] == pytest.approx(1.21 ** (252 / 503) - 1)


def test_a_late_joiner_is_compared_from_their_own_first_day(host_api):
    table, _ = started(host_api, history("AAAA3", [10] * 40), INDEX, monthly_contribution="1000")
    table.step(25)
    late = table.join("Late")
    table.step(10)

    for found in late.get("performance/"), late.get("debrief/"):
        assert (found["since"], found["contributed"]) == ("2020-02-06", "10000.00")
        assert found["yardsticks"]["index"] == pytest.approx(0.1)
    assert late.get("performance/")["chart"]["lines"]["net_worth"] == [10_000] * 11


def test_realised_unrealised_and_allocation(host_api):
    fund = history("FFFF11", [100] * 4, kind=AssetKind.FII)
    table, player = started(host_api, history("AAAA3", [10, 12, 15, 15]), fund)
    player.buy("AAAA3", 100)
    player.buy("FFFF11", 20)
    table.step()
    player.sell("AAAA3", 40)
    table.step()

    found = player.get("performance/")

    assert (found["realised"], found["unrealised"]) == ("80.00", "300.00")
    amounts = {each["kind"]: Decimal(each["amount"]) for each in found["classes"]}
    assert amounts == {"cash": 7480, "fii": 2000, "stock": 900}
    assert found["classes"][1]["share"] == pytest.approx(2000 / 10_380)
    assert found["correlation"] == {"symbols": ["FFFF11", "AAAA3"], "rows": [[None] * 2] * 2}


def test_holdings_that_mirror_each_other_have_a_correlation_of_minus_one(host_api):
    table, player = started(
        host_api, history("AAAA3", [10, 11] * 20), history("BBBB3", [11, 10] * 20)
    )
    player.buy("AAAA3", 200)
    player.buy("BBBB3", 100)
    table.step(30)
    assert player.get("performance/")["correlation"]["rows"][0] == pytest.approx([1, -1])


def test_the_lobby_has_reports_with_nothing_made_up(host_api):
    table = Table(host_api)
    assert table.rows("debriefs/") == []
    player = table.join()
    for path in ("performance/", "debrief/"):
        found = player.get(path)
        assert set(found["statistics"].values()) == {0, None}
        assert "NaN" not in player.client.get(f"/matches/{table.id}/{path}").text
    assert player.get("debrief/")["percentile"] is None


def test_a_blind_match_keeps_its_secret_in_reports_until_the_end(host_api):
    days = [10 + each % 3 for each in range(30)]
    market = (
        history("PETR4", days),
        history("VALE3", days),
        history("IBOV", days, kind=AssetKind.INDEX),
    )
    table, player = started(host_api, *market, rules={"blind": True})
    alias = next(each["symbol"] for each in player.rows("quotes/") if each["kind"] == "stock")
    player.buy(alias, 100)
    table.step(25)

    def seen():
        api = ("performance/", "debrief/", "debrief/chart/", "statements.csv")
        pages = [player.client.get(f"/matches/{table.id}/{each}") for each in api[:2]]
        replies = [*(player.send("GET", each) for each in api), table.send("GET", "gradebook.csv")]
        return "".join(each.raise_for_status().text for each in replies + pages)

    before = seen()
    table.stop()
    after = seen()
    assert not [each for each in ("PETR4", "VALE3", "Ibovespa", "2020-", "/2020") if each in before]
    assert alias in before
    assert alias not in after
    assert str(date(2020, 1, 2)) in after
