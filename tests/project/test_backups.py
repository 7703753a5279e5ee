import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests import backing
from tests.clients import http_client
from tests.conftest import skip_unless
from tests.flows.studio import SavedFlow, script
from tests.games.table import Table
from tests.servers import ROOT, Home


@pytest.fixture
def at_scale(tmp_path):
    skip_unless(backing.are_installed(), "needs PostgreSQL and Redis")
    with backing.postgres_and_redis() as urls, Home(tmp_path / "at-scale", **urls) as home:
        yield home


def running_match(home):
    home.play()
    table = Table(http_client(home.token(), home.url), home.url, end="2039-12-30")
    player = table.join("João 📈")
    table.start()
    player.buy("SACI3", 100)
    table.speed(20)
    return table, player


def tables_of(path):
    with closing(sqlite3.connect(path)) as backup:
        names = backup.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        ours = {name for (name,) in names} - {"sqlite_sequence", "django_migrations"}
        return {name: backup.execute(f"SELECT count(*) FROM {name}").fetchone() for name in ours}


def test_a_home_moves_to_postgresql_and_back_while_its_match_runs(home, at_scale, tmp_path):
    table, player = running_match(home)
    flow = SavedFlow(table.client, script("40 + 2"), url=home.url)
    assert flow.output() == 42
    first = home.run("backup").stdout.strip()

    assert "Restart every process" in at_scale.run("restore", first).stdout  # It has a new key.
    digest = at_scale.run("match", "verify", table.id).stdout
    second = at_scale.run("backup", tmp_path / "second").stdout.strip()
    assert tables_of(second) == tables_of(first)
    assert "id: 2" in at_scale.run("match", "create").stdout

    with Home(tmp_path / "third") as third:
        third.run("restore", second)
        assert third.run("match", "verify", table.id).stdout == digest
        third.play()
        player.client.base_url = flow.stranger.base_url = third.url
        assert player.get()["status"] == "paused"
        assert player.rows("ranking/")[0]["nickname"] == "João 📈"
        assert flow.output() == 42
        assert (third.path / "secret.key").read_text() == (home.path / "secret.key").read_text()


def test_restoring_under_a_running_match_takes_it_back(home):
    table, player = running_match(home)
    backup = home.run("backup").stdout.strip()
    player.buy("IARA3", 1)

    assert "--replace" in home.run("restore", backup, check=False).stderr
    assert "What was here is in" in home.run("restore", backup, "--replace").stdout

    assert table.get()["status"] == "paused"
    player.buy("CUCA3", 1)
    assert [each["symbol"] for each in player.rows("orders/")] == ["SACI3", "CUCA3"]
    home.run("match", "verify", table.id)


def test_what_is_not_a_whole_backup_changes_nothing(home, tmp_path):
    home.run("match", "create")
    whole = Path(home.run("backup").stdout.strip()).read_bytes()
    for name, content in {"cut": whole[: len(whole) // 2], "text": b"hello" * 99}.items():
        (tmp_path / name).write_bytes(content)
        refused = home.run("restore", tmp_path / name, "--replace", check=False)
        assert "cannot be read as a Pregão backup" in refused.stderr
    assert "lobby" in home.run("match", "list").stdout


def test_an_embedded_upgrade_backs_up_before_it_migrates(home):
    home.run("token", "teacher")
    home.run("migrate", "sessions", "zero")
    upgraded = home.run("match", "list")
    (backup,) = (home.path / "backups").iterdir()
    assert str(backup) in upgraded.stderr
    assert "django_session" not in tables_of(backup)
    assert tables_of(backup)["auth_user"] == (1,)
    home.run("restore", backup, "--replace")


def test_at_scale_migrate_backs_up_and_nothing_runs_before_it(at_scale):
    at_scale.run("migrate")
    at_scale.run("token", "teacher")
    at_scale.run("migrate", "sessions", "zero")
    assert "pregao migrate" in at_scale.run("worker", check=False).stderr
    at_scale.run("migrate")
    (backup,) = (at_scale.path / "backups").iterdir()
    assert "django_session" not in tables_of(backup)
    assert tables_of(backup)["auth_user"] == (1,)


STORE_ONE_NOTICE_TO_A_ROW = """
import django; django.setup()
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
old = MigrationExecutor(connection).migrate([("games", "0001_initial")]).apps
host = old.get_model("auth", "User").objects.create(username="host")
match = host.matches.create(rules_version=1, today="2020-01-03")
state = '{"number":7,"portfolio":2,"date":"2020-01-03","code":"matured","facts":{"name":"A"}}'
match.notices.create(portfolio=2, number=7, code="matured", state=state)
"""
READ_NOTICES = """
import json
from apps.games import models, notices
match = models.Match.objects.get()
found = [*notices.newest(match, 2, 9, before=8), *notices.oldest(match, 2, 9, after=6)]
print(json.dumps([[each.number, str(each.date), each.code, each.facts] for each in found]))
"""


@pytest.mark.parametrize("way", ["home", "at_scale"])
def test_notices_of_the_first_format_open_after_an_upgrade(way, request):
    site = request.getfixturevalue(way)
    env = site.env | {"DJANGO_SETTINGS_MODULE": "project.settings"}
    subprocess.run([sys.executable, "-c", STORE_ONE_NOTICE_TO_A_ROW], env=env, cwd=ROOT, check=True)
    site.run("migrate")
    found = json.loads(site.run("shell", "--no-imports", "-c", READ_NOTICES).stdout)
    assert found == [[7, "2020-01-03", "matured", {"name": "A"}]] * 2
