"""Two `stream` processes, and a feed that only one of them may run."""

import psycopg

from tests.charts.desk import Owner, eventually
from tests.clients import http_client
from tests.faults import targets


def test_one_process_owns_a_feed_and_another_takes_over(servers_installed):
    with targets.at_scale(web=1, worker=0, runner=0) as site:
        site.start("stream").stdout.readline()
        desk = Owner(http_client(site.token(), site.url), url=site.url)

        def ask(query):
            with psycopg.connect(site.env["DATABASE_URL"]) as database:
                return database.execute(query).fetchall()

        def fires_once():
            desk.post("alerts/", {"symbol": "ILEN", "above": "1"})
            eventually(lambda: not desk.rows("alerts/")[-1]["armed"])
            return desk.rows("alerts/")[-1]["version"] == 2

        site.start("stream").stdout.readline()
        assert fires_once()
        eventually(lambda: desk.client.get("/api/status").json()["warm"].get("feeds"))
        ((owner,),) = ask("SELECT owner FROM charts_feedlease")
        next(each for each in site.processes if f".{each.pid}." in owner).kill()
        assert desk.send("GET", "watchlist/").json()["code"] == "no_owner"
        assert fires_once()
        assert ask("SELECT owner FROM charts_feedlease") != [(owner,)]
        assert desk.get("plot/?symbol=ILEN")["columns"]["close"]
