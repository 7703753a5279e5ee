from decimal import Decimal

import pandas as pd
import pytest
from django.core.management import call_command

from tests.games.table import Table
from tests.shared_data import DATA, needs_data


@needs_data
def test_the_yardsticks_of_2020_are_the_published_ones(host_api):
    prices = next((DATA / "market").glob("PETR4*"))
    call_command("import_market", prices, DATA / "rates", market="b3")
    rules = {"costs": False, "taxes": False}
    table = Table(host_api, market="b3", start="2020-01-02", end="2021-01-15", rules=rules)
    player = table.join()
    table.start()
    bought = Decimal(player.buy("PETR4", 300)["average_price"]) * 300
    table.step(249)

    found = player.get("debrief/")

    assert found["until"] == "2021-01-04"
    assert found["yardsticks"]["cdi"] == pytest.approx(0.0276, abs=0.00005)
    adjusted = pd.read_csv(prices, index_col=0)["Adj Close"].rename(lambda day: day[:10])
    total_return = adjusted["2021-01-04"] / adjusted["2020-01-02"] - 1
    effect = (found["best"] + found["worst"])[0]["effect"]
    assert float(Decimal(effect) / bought) == pytest.approx(total_return, abs=0.001)
    table.step(9)
    assert player.get("debrief/")["yardsticks"]["inflation"] == pytest.approx(0.0452, abs=0.0002)
