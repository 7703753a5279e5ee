import json
import re

from tests.games.table import Table
from tests.servers import ROOT

MANUAL = (ROOT / "docs/desk.md").read_text(encoding="utf-8")


def test_the_manuals_examples_work(host_api):
    rules = json.loads("{" + re.search(r'`("charts": .*?)`', MANUAL)[1] + "}")
    player = Table(host_api, start="2020-03-09", rules=rules).join()
    for path, lines in re.findall(r"```json (\S+)\n(.*?)```", MANUAL, re.DOTALL):
        for line in lines.splitlines():
            player.post(path, json.loads(line))
    assert (len(player.rows("drawings/")), len(player.rows("alerts/"))) == (3, 4)
    assert list(player.get("plot/?symbol=BOIT4")["averages"]) == ["9", "21"]
