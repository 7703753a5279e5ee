"""The console, co-hosts, teams, spectators and chat."""

import pytest
from django.apps import apps
from django.contrib.auth.models import User

from apps.accounts import hosts
from apps.accounts.models import Token
from apps.games.classroom import talk
from apps.games.verify import verify
from apps.realtime.inbox import inbox
from tests.clients import SocketClosed, http_client
from tests.flows.studio import SavedFlow, script
from tests.games.table import Member, Table, history, ok, small_market, started
from tests.routes import match_routes

FLAT = history("AAAA3", [10, 10, 12, 12])


def code_of(reply):
    return reply.json()["code"]


def assert_cut_off(socket):
    with pytest.raises(SocketClosed) as closed:
        socket.until("nothing")
    assert closed.value.code == 4403


def test_the_roster_shows_presence_and_activity(host_api):
    table, player = started(host_api, FLAT)
    table.join("Idle")
    socket = player.socket()
    player.buy("AAAA3", 1, reason="Cheap")
    rows = [
        (row["seat"]["nickname"], row["present"], row["orders"]) for row in table.rows("roster/")
    ]
    assert rows == [("Player", True, 1), ("Idle", False, 0)]
    (trade,) = table.rows("trades/")
    assert (trade["author"], trade["order"]["reason"]) == ("Player", "Cheap")
    assert player.send("GET", "roster/").status_code == 403
    socket.close()


def test_renaming_removing_and_reissuing(host_api):
    table, player = started(host_api, FLAT)
    other, path = table.join("Other"), f"seats/{player.seat['id']}/"
    assert code_of(table.send("PATCH", path, {"nickname": "óther"})) == "nickname_taken"
    assert ok(table.send("PATCH", path, {"nickname": "Kinder"}))["nickname"] == "Kinder"

    socket = player.socket()
    link = table.post(f"{path}link/")
    assert_cut_off(socket)
    assert player.send("GET").status_code == 401
    browser = http_client()
    assert browser.get(link["url"]).status_code == 302
    assert Member(browser, table.id).get("snapshot/")["seat"]["nickname"] == "Kinder"

    socket = other.socket()
    ok(table.send("DELETE", f"seats/{other.seat['id']}/"))
    assert_cut_off(socket)
    assert other.send("GET").status_code == 401
    assert [each["nickname"] for each in table.rows("ranking/")] == ["Kinder"]
    assert code_of(Table(host_api).send("DELETE", path)) == "no_such_seat"


def test_old_sockets_are_cut_off_before_the_reply_so_that_a_new_one_stays(host_api, monkeypatch):
    table, player = started(host_api, FLAT)
    posted, post = [], inbox.post

    def noting(letters):
        posted.extend(letter.message["type"] for letter in letters)
        post(letters)

    monkeypatch.setattr(inbox, "post", noting)
    table.post(f"seats/{player.seat['id']}/link/")
    assert [each for each in posted if each != "frame"] == ["expel", "reply"]


def test_a_locked_room_and_unranked_latecomers(host_api):
    table, _ = started(host_api, FLAT)
    table.step()
    ok(table.send("PATCH", "room/", {"locked": True}))
    knock = Member(http_client(), table.id).send(
        "POST", "seats/", {"code": table.code, "nickname": "B"}
    )
    assert code_of(knock) == "room_locked"
    ok(table.send("PATCH", "room/", {"locked": False, "rank_late": False}))
    table.join("Late").buy("AAAA3", 100)
    table.step()
    assert [(each["nickname"], each["rank"]) for each in table.rows("ranking/")] == [
        ("Player", 1),
        ("Late", None),
    ]


def test_portfolios_are_private_until_the_host_opens_them(host_api):
    table, player = started(host_api, FLAT)
    rival = table.join("Rival")
    player.buy("AAAA3", 5, reason="My secret")
    assert rival.send("GET", "holdings/0/").status_code == 403
    ok(table.send("PATCH", "room/", {"public_portfolios": True}))
    assert rival.get("holdings/0/")["positions"][0]["quantity"] == 5
    page = f"/matches/{table.id}/holdings/0/"
    assert "AAAA3" in rival.client.get(page).text
    assert "My secret" not in rival.client.get(page).text
    assert "My secret" in host_api.get(page).text
    assert rival.send("GET", "holdings/7/").status_code == 404


def test_a_cohost_runs_the_match_but_does_not_own_it(host_api):
    table = Table(host_api)
    aide = Member(http_client(Token.issue(hosts.find_or_create("aide"))), table.id)
    assert aide.send("GET").status_code == 404
    assert code_of(table.send("POST", "cohosts/", {"username": "nobody"})) == "no_such_host"
    added = table.post("cohosts/", {"username": "aide"})
    assert added["sign_in_url"] is None  # Or any host could sign in as any other.
    assert aide.post("start/")["status"] == "paused"
    assert aide.send("DELETE").status_code == 403
    assert aide.send("POST", "cohosts/", {"username": "aide"}).status_code == 403
    socket = aide.socket()
    ok(table.send("DELETE", f"cohosts/{added['id']}/"))
    assert_cut_off(socket)
    assert aide.send("GET").status_code == 404


def test_the_servers_owner_can_invite_a_new_cohost(live):
    table = Table(http_client(Token.issue(hosts.find_or_create(hosts.OWNER))))
    link = table.post("cohosts/", {"username": "aide"})["sign_in_url"]
    chats_preview, browser, console = http_client(), http_client(), f"/matches/{table.id}/console/"
    assert "as <strong>aide</strong>" in chats_preview.get(link, follow_redirects=True).text
    assert chats_preview.get(console).status_code == 302
    button = browser.get(link).text.split('<form action="')[1].split('"')[0]
    assert browser.get(button).headers["location"] == "/password/"
    assert "Class" in browser.get("/").text
    assert browser.get(console).status_code == 200
    assert "already used" in http_client().get(link, follow_redirects=True).text
    assert not User.objects.get(username="aide").is_staff


def test_a_team_shares_a_portfolio_and_each_order_keeps_its_author(host_api):
    rules = {"costs": False, "room": {"team_size": 2}}
    table = Table(host_api, **small_market(FLAT), rules=rules)
    first, second, third = (table.join(name) for name in ("A", "B", "C"))
    first.post("team/", {"team": "Touros"})
    socket = second.socket()
    assert second.post("team/", {"team": "touros"})["team"] == "Touros"
    socket.until("moved")
    assert_cut_off(socket)
    assert code_of(third.send("POST", "team/", {"team": "Touros"})) == "team_full"
    table.start()
    first.buy("AAAA3", 30)
    second.sell("AAAA3", 10)
    assert first.get("portfolio/") == second.get("portfolio/")
    assert [each["author"] for each in first.rows("orders/")] == [
        first.seat["id"],
        second.seat["id"],
    ]
    table.step(2)
    ranking = [(each["nickname"], each["net_worth"]) for each in table.rows("ranking/")]
    assert ranking == [("Touros", "10040.00"), ("C", "10000.00")]
    assert code_of(third.send("POST", "team/", {"team": "Ursos"})) == "teams_closed"

    alone = table.post(f"seats/{second.seat['id']}/team/", {"team": ""})
    assert alone["late"]
    assert second.get("portfolio/")["positions"] == []
    assert verify(table.id).mismatches == []


def test_dealt_teams_are_even_and_changing_teams_opens_no_portfolios(host_api):
    table = Table(host_api, rules={"room": {"team_size": 3}})
    players = [table.join(f"P{number}") for number in range(7)]
    teams = [seat["team"] for seat in table.post("teams/", {"size": 3})["results"]]
    assert sorted(map(teams.count, set(teams))) == [2, 2, 3]
    for player in players:
        player.post("team/", {"team": ""})
    assert sorted(each["portfolio"] for each in table.rows("ranking/")) == list(range(7))


def test_a_spectator_only_watches(host_api):
    table, player = started(host_api, FLAT)
    link = table.get("audience/")
    spectator = Member(http_client(link["token"]), table.id)
    reached = {
        route.pattern.partition("<int:match_id>/")[2]
        for route in match_routes()
        for method in ("GET", "POST", "PATCH", "PUT", "DELETE")
        if spectator.client.request(
            method, route.fill(table.id, 0), params={"symbol": "AAAA3"}
        ).is_success
    }
    assert reached == {"", "snapshot/", "quotes/", "bars/", "ranking/", "board/", "projector/"}
    assert Member(spectator.client, Table(host_api).id).send("GET").status_code == 401

    socket = spectator.socket()
    player.post("messages/", {"text": "Among us"})
    player.buy("AAAA3", 1)
    table.step()
    socket.until("frame", lambda message: message["data"]["clock"]["day"] == 1)
    assert not any(each["event"] == "message" or "mine" in each for each in socket.heard)

    browser = http_client()
    assert table.code[:4] in browser.get(link["url"], follow_redirects=True).text
    ok(table.send("PATCH", "room/", {"locked": True}))
    assert table.code not in browser.get(link["url"], follow_redirects=True).text
    assert table.post("audience/") == table.get("audience/") != link
    assert_cut_off(socket)
    assert spectator.send("GET").status_code == 401
    assert browser.get(link["url"]).status_code == 404


def test_chat_and_announcements(host_api):
    table, player = started(host_api, FLAT)
    socket = table.socket()
    for _ in range(2):
        player.post("messages/", {"text": "<b>Oi</b>"}, key="once")
    assert socket.until("message")["data"]["author"] == "Player"
    assert "&lt;b&gt;Oi" in player.client.get(f"/matches/{table.id}/class/").text
    notice = table.post("announcements/", {"text": "Five minutes"})
    assert [each["text"] for each in player.rows("messages/")] == ["<b>Oi</b>", "Five minutes"]
    assert player.get("board/")["announcement"] == "Five minutes"
    assert player.send("POST", "announcements/", {"text": "Me too"}).status_code == 403

    ok(table.send("PATCH", "room/", {"chat": False}))
    assert code_of(player.send("POST", "messages/", {"text": "Psst"})) == "chat_off"
    assert [each["text"] for each in player.rows("messages/")] == ["Five minutes"]
    ok(table.send("DELETE", f"messages/{notice['id']}/"))
    assert (player.rows("messages/"), player.get("board/")["announcement"]) == ([], "")
    table.post("announcements/", {"text": "Two minutes"})
    ok(table.send("DELETE", "announcements/"))
    assert (len(player.rows("messages/")), player.get("board/")["announcement"]) == (1, "")


def test_chat_has_limits(host_api, monkeypatch):
    monkeypatch.setattr(talk, "KEPT", 4)
    _, player = started(host_api, FLAT)
    for text in ("x" * 301, "", "a\0b"):
        assert player.send("POST", "messages/", {"text": text}).status_code == 400
    statuses = [
        player.send("POST", "messages/", {"text": str(each)}).status_code for each in range(11)
    ]
    assert statuses == [201] * 10 + [429]
    assert [each["text"] for each in player.rows("messages/")] == ["6", "7", "8", "9"]


def test_deleting_a_match_leaves_nothing_of_its_players(host_api, ntfy_server):
    table = Table(host_api, rules={"turns": {"length": "day"}})
    player = table.join("MARKED")
    table.post(f"seats/{player.seat['id']}/team/", {"team": "MARKED team"})
    table.start()
    table.post("questions/", {"text": "Why?"})
    player.post("questions/1/answers/", {"text": "MARKED"})
    player.post("messages/", {"text": "MARKED"})
    player.post("reminder/", {"address": f"{ntfy_server.url}/MARKED-turns"})
    player.buy("SACI3", 1, reason="MARKED")
    ok(player.send("PUT", "notifications/", {"address": f"{ntfy_server.url}/MARKED"}))
    player.post("alerts/", {"symbol": "SACI3", "above": "1", "text": "MARKED"})
    heard = {"scope": "internal", "events": "order_filled", "match": table.id}
    hosts_flow = SavedFlow(host_api, script("inputs"), **heard)
    table.post("turn/close/")
    assert hosts_flow.ended()[0]["output"]["order"]["reason"] == "MARKED"

    def marked():
        return {
            model.__name__
            for model in apps.get_models()
            if "MARKED" in str(list(model.objects.values_list()))
        }

    assert marked() >= {"Seat", "Answer", "Message", "Reminder", "Order", "LoggedCommand"}
    ok(table.send("DELETE"))
    assert marked() == set()


def test_forty_students_behind_one_address_may_all_mistype_the_code(host_api):
    table, stranger = Table(host_api), http_client()
    for number in range(40):
        for _ in range(3):
            assert stranger.get("/join/WRONG234/").status_code != 429
        table.join(f"Student {number}")
    assert len(table.rows("ranking/")) == 40
    assert 429 in {stranger.get("/join/WRONG234/").status_code for _ in range(200)}
