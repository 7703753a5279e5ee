from datetime import date
from decimal import Decimal

import pytest

from apps.engine.history import Action, ActionKind
from apps.engine.records import EntryKind
from apps.reports.accounting import OUTSIDE_MONEY, PART_OF
from tests.games.table import Table, history, started
from tests.reports.matches import LENDING, parts, wild_match


def test_every_kind_of_entry_belongs_to_a_part():
    assert {*PART_OF, *OUTSIDE_MONEY} == set(EntryKind)


def test_the_parts_of_a_result_worked_out_by_hand(host_api):
    jcp = Action(ActionKind.JCP, date(2020, 1, 3), Decimal(1))
    bars = history("AAAA3", [100, 110, 120, 125], jcp, volume=100_000)
    table, player = started(host_api, bars, rules={"costs": True, "taxes": True}, cash="200000")
    player.buy("AAAA3", 1000)  # 0.05% of spread and 0.05% of impact: 100.10. Fees 32.52.
    table.step(2)
    player.sell("AAAA3", 1000)  # At 119.88. Fees 38.95.
    table.step()

    debrief = player.get("debrief/")

    taxed_gain = Decimal("119880") - Decimal("38.95") - Decimal("100132.52")
    assert parts(debrief) == {
        "market": 20_000,
        "income": 1000,
        "interest": 0,
        "fees": Decimal("-71.47"),
        "spread": -220,
        "tax": -150 - Decimal(int(taxed_gain * 15)) / 100,
    }
    assert Decimal(debrief["result"]) == Decimal(player.get("portfolio/")["net_worth"]) - 200_000


def test_a_deposit_shows_its_gross_interest_and_the_tax_not_yet_paid(host_api):
    table = Table(host_api)
    player = table.join()
    table.start()
    player.post("fixed-income/", {"offer": "cdb-daily", "amount": "10000"})
    table.step(60)

    found = parts(player.get("performance/"))

    assert found["interest"] > 0
    assert abs(found["tax"] + found["interest"] * Decimal("0.225")) <= Decimal("0.01")
    assert found["market"] == found["income"] == 0


@pytest.mark.parametrize(
    ("seed", "rules"),
    [(1, {}), (2, LENDING), (3, {"shared_market": True}), (4, {"fill_timing": "next_open"})],
)
def test_any_match_sums_to_the_centavo(host, host_api, seed, rules):
    table = wild_match(host, host_api, seed, **rules)
    ranking = table.rows("ranking/")
    assert len(ranking) == 3
    for standing in ranking:
        query = f"?portfolio={standing['portfolio']}"
        debrief, performance = table.get(f"debrief/{query}"), table.get(f"performance/{query}")
        result = Decimal(standing["net_worth"]) - 107_000
        assert sum(parts(debrief).values()) == Decimal(debrief["result"]) == result
        assert performance["parts"] == debrief["parts"]
        assert sum(Decimal(each["amount"]) for each in performance["classes"]) == result + 107_000
        assert debrief["best"] or debrief["worst"]
        assert table.get(f"debrief/chart/{query}")["lines"]["net_worth"][-1] == float(
            result + 107_000
        )
