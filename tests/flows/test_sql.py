import os
import sqlite3
from contextlib import closing

import pytest
from django.db import connection

from tests.flows.studio import refusal, sql
from tests.games.table import Table

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


def test_a_parameter_is_only_ever_a_value(flow):
    saved = flow(sql("SELECT :name AS name, 0.1 + 0.2 AS sum", params={"name": "${inputs}"}))
    assert saved.output("x'; DROP TABLE game; --") == [
        {"name": "x'; DROP TABLE game; --", "sum": "0.3"}
    ]


def test_a_query_may_hold_bytes_that_are_not_text(flow):
    assert flow(sql("SELECT hex(x'ff') AS a")).output() == [{"a": "FF"}]


def test_a_list_is_a_parameter_in_json(flow):
    saved = flow(sql("SELECT sum(value) AS n FROM json_each(:all)", params={"all": "${inputs}"}))
    assert saved.output([1, 2, 3]) == [{"n": 6}]


def test_anything_but_a_read_of_its_tables_is_refused_on_saving(host_api, tmp_path):
    for query, cause in [
        ("DELETE FROM ledger", "may only read"),
        (f"ATTACH '{tmp_path}/other' AS other", "may only read"),
        ("PRAGMA database_list", "may only read"),
        ("SELECT 1; SELECT 2", "one statement"),
        ("SELECT * FROM games_match", "no such table"),
        ('SELECT "nicknam" FROM ranking', "no such column"),
        ("SELECT :missing", "missing"),
        ("SELECT '${inputs}'", "under “params”"),
        ("SELECT * FROM bars", "list the “symbols”"),
    ]:
        assert cause in refusal(host_api, sql(query))
    assert list(tmp_path.iterdir()) == []


def test_time_and_size_are_limited(flow):
    for step, cause in [
        (sql(ENDLESS + "SELECT max(i) FROM n", timeout=0.05), "took over 0.05 s"),
        (sql(ENDLESS + "SELECT i FROM n"), "at most 10000 rows"),
        (sql(ENDLESS + "SELECT hex(zeroblob(9000)) FROM n"), "larger than"),
        (sql("SELECT zeroblob(1e9)"), "too big"),
        (sql("SELECT 1 AS a, 2 AS a"), "Two columns"),
    ]:
        assert cause in flow(step).failure()["detail"]


@pytest.fixture(params=["sqlite", "postgresql"])
def school(request, settings, tmp_path):
    """An outside database. On PostgreSQL, the tests' own stands for one."""
    if request.param == "postgresql":
        if connection.vendor != "postgresql":
            pytest.skip("this run is on SQLite")
        url = f"{os.environ['DATABASE_URL'].rpartition('/')[0]}/{connection.settings_dict['NAME']}"
    else:
        with closing(sqlite3.connect(tmp_path / "school.db")) as file:
            file.executescript(
                "CREATE TABLE auth_user (username); INSERT INTO auth_user VALUES ('teacher')"
            )
        url = f"sqlite:///{tmp_path / 'school.db'}"
    settings.FLOW_DATABASES = {"school": url}


def test_a_host_reads_an_outside_database_and_cannot_write_it(flow, school):
    for query in [
        "DELETE FROM auth_user",
        "SELECT 1; COMMIT; DELETE FROM auth_user",
        "WITH gone AS (DELETE FROM auth_user RETURNING 1) SELECT * FROM gone",
    ]:
        assert flow(sql(query, database="school")).failure()["code"] == "sql_error"
    query = "SELECT username, ':not' AS b FROM auth_user WHERE username = :who AND 'a' LIKE '%'"
    saved = flow(sql(query, database="school", params={"who": "${inputs}"}))
    assert saved.output("teacher") == [{"username": "teacher", "b": ":not"}]
    assert saved.output("' OR '1' = '1") == []
    slow = sql(ENDLESS + "SELECT max(i) FROM n", database="school", timeout=0.05)
    assert flow(slow).failure()["code"] == "timeout"


def test_only_hosts_read_only_configured_databases(host_api, settings):
    settings.FLOW_DATABASES = {"school": "sqlite:///unused"}
    assert "No admin" in refusal(host_api, sql("SELECT 1", database="other"))
    assert "No admin" in refusal(Table(host_api).join().client, sql("SELECT 1", database="school"))
