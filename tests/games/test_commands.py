"""The commands, in processes of their own, on an embedded home."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.clients import http_client
from tests.games.table import Table

YEAR = ("--start", "2020-01-02", "--end", "2020-12-30")


def change_the_database(home, statement):
    with closing(sqlite3.connect(home.path / "pregao.sqlite3")) as database, database:
        database.execute(statement)


def test_a_simulation_repeats_by_its_seed_and_verifies(home):
    def simulate(seed):
        done = home.run(
            "simulate", "--market", "practice", "--players", 5, "--seed", seed, *YEAR, "--json"
        )
        return json.loads(done.stdout)

    first, again, other = simulate(1), simulate(1), simulate(2)
    assert first["days"] == 248  # B3 had 249 sessions in 2020.
    assert first["digest"] == again["digest"] != other["digest"]
    assert first["digest"] in home.run("match", "verify", first["id"]).stdout

    change_the_database(home, "UPDATE games_entry SET amount_cents = amount_cents + 1 WHERE id = 9")
    change_the_database(home, "UPDATE games_match SET rules_version = 0")
    refused = home.run("match", "verify", first["id"], check=False)
    assert refused.returncode == 1
    assert "ledger differs" in refused.stderr
    assert "version 0 of the rules" in refused.stderr


@pytest.mark.parametrize("beside_a_server", [False, True])
def test_the_hosts_controls(home, beside_a_server):
    if beside_a_server:
        home.play()
    assert "id: 1" in home.run("match", "create", "--name", "Class", *YEAR).stdout
    assert "paused on 2020-01-02" in home.run("match", "start", 1).stdout
    assert "paused on 2020-01-09" in home.run("match", "step", 1, 5).stdout
    running = home.run("match", "speed", 1, 0.01, check=False)
    assert "running" in (running.stdout if beside_a_server else running.stderr)
    assert "ended on 2020-01-09" in home.run("match", "stop", 1).stdout
    assert "The match has ended." in home.run("match", "step", 1, check=False).stderr
    assert "1\tended\t2020-01-09" in home.run("match", "list").stdout
    assert "no match 2" in home.run("match", "stop", 2, check=False).stderr


def test_kill_9_loses_nothing_that_was_acknowledged(home):
    server = home.play()
    table = Table(http_client(home.token(), home.url), home.url)
    player = table.join()
    table.start()
    table.step(10)
    table.speed(0.01)
    filled = player.buy("SACI3", 10)
    resting = player.buy("SACI3", 100, type="limit", limit_price="0.01")
    portfolio = player.get("portfolio/")

    server.kill()
    server.wait()
    home.play(port=home.port)

    assert (table.get()["status"], table.get()["day"]) == ("paused", 10)
    assert player.rows("orders/") == [filled, resting]
    assert player.get("portfolio/") == portfolio
    assert table.step(999)["end_reason"] == "completed"
    home.run("match", "verify", table.id)


def test_a_second_server_on_one_home_is_refused(home):
    home.play()
    refused = home.run("play", "--no-browser", "--port", 0, check=False)
    assert "already running" in refused.stderr
    assert "id: 1" in home.run("match", "create").stdout
    assert "paused" in home.run("match", "start", 1).stdout


def test_loopback_alone_does_not_command_a_match(home):
    home.play()
    home.run("match", "create")
    assert http_client(url=home.url).post("/api/local/matches/1/Start/", json={}).status_code == 404
