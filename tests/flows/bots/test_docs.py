import re
import subprocess
import sys

import pytest

from apps.flows.bots.script import source_of
from tests.clients import http_client
from tests.flows.bots.test_simulate import simulate
from tests.games.table import Table
from tests.servers import ROOT

PAGE = (ROOT / "docs/bots.md").read_text(encoding="utf-8")
*SCRIPTS, CLIENT = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def test_the_page_names_all_that_a_script_can_call():
    functions = re.findall(r"^def ([a-z]\w*)", source_of("prelude"), re.MULTILINE)
    assert [name for name in functions if f"`{name}" not in PAGE] == []


@pytest.mark.parametrize("script", SCRIPTS, ids=range(len(SCRIPTS)))
def test_its_scripts_trade(transactional_db, tmp_path, script):
    (file := tmp_path / "example.py").write_text(script)
    assert simulate("--strategy", file)["orders"] > 0


def test_its_command_runs(transactional_db):
    [arguments] = re.findall(r"^pregao simulate (.*)", PAGE, re.MULTILINE)
    assert simulate(*arguments.split())["orders"] > 0


def test_its_client_acts_on_every_day_at_top_speed(home):
    home.play()
    rules = {"bots": {"budget_s": 30}}
    table = Table(http_client(home.token(), home.url), home.url, end="2020-01-31", rules=rules)
    player = table.join()
    table.start()
    player.post("next-day/", {})
    table.speed(1000)
    url = f"{home.url}/api/v1/matches/{table.id}/"
    subprocess.run([sys.executable, "-c", CLIENT, url, player.token], check=True)
    assert len({each["placed_on"] for each in player.rows("orders/")}) == table.get()["days"] == 21
