import json

import pytest
from django.core.management import CommandError, call_command

pytestmark = pytest.mark.usefixtures("transactional_db")

PERIOD = ("--start", "2020-01-02", "--end", "2020-04-30", "--rules", '{"bots": {"budget_s": 30}}')
CODE = """# Ação
n = param("n", 1)
def on_day(day):
    if day.number < n:
        buy(day.symbols[0], 1)
"""


def simulate(*arguments):
    return json.loads(call_command("simulate", "--json", *PERIOD, *map(str, arguments)))


def test_several_players_of_a_built_in_strategy_give_the_same_digest_each_time():
    first, second = (simulate("--strategy", "monkey", "--players", 3) for _ in range(2))
    assert first["digest"] == second["digest"]
    assert first["orders"] > 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_runs_however_its_editor_saved_it(tmp_path, encoding):
    (file := tmp_path / "mine.py").write_text(CODE, encoding, newline="\r\n")
    assert simulate("--strategy", file, "--param", "n=7")["orders"] == 7


def test_a_mistake_fails_the_command_and_names_its_line(tmp_path):
    (file := tmp_path / "mine.py").write_text(CODE + "    nope\n")
    with pytest.raises(CommandError, match=r" 6: NameError"):
        simulate("--strategy", file)
    with pytest.raises(CommandError, match="ma_cross"):
        simulate("--strategy", "macross")
