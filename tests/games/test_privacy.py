"""Whatever a seat can read is searched for the future, and for what a rival did."""

from datetime import date
from decimal import Decimal

from apps.engine.history import Action, ActionKind
from tests.games.table import history, order, started
from tests.routes import match_routes

DIVIDEND = Action(ActionKind.DIVIDEND, date(2020, 1, 8), Decimal("0.737373"))
RENAME = Action(ActionKind.RENAME, date(2020, 1, 9), former_symbol="OLDD3")
MARKET = (
    history("AAAA3", [10, 11, 12, 987.65, 987.65, 987.65, 987.65], DIVIDEND),
    history("NEWW3", [5] * 7, RENAME),
    history("IPOO3", [7] * 4, first=date(2020, 1, 7)),
)
FUTURE = ("987.65", "987,65", "98765", "737373", "NEWW3", "IPOO3")


def test_no_route_or_socket_shows_a_seat_the_future_or_a_rivals_secrets(host_api):
    table, player = started(host_api, *MARKET)
    rival = table.join("Rival")
    socket = player.socket()
    socket.send({"watch": "AAAA3"})
    secret = rival.buy("AAAA3", 77, type="limit", limit_price="4.321", reason="my private plan")
    player.buy("AAAA3", 1)
    table.step(2)
    socket.until("frame", lambda each: each["data"]["clock"]["day"] == 2)

    queries = ("", "?symbol=AAAA3", "?symbol=AAAA3&until=2030-01-01&date=2020-01-09&day=5")
    paths = [route.fill(table.id, secret["id"]) for route in match_routes()]
    replies = [player.client.get(path + query) for path in paths for query in queries]

    assert sum(each.status_code == 200 for each in replies) > 20
    assert all(each.status_code < 500 for each in replies)
    seen = "".join(each.text for each in replies) + str(socket.heard)
    assert "OLDD3" in seen
    hidden = (*FUTURE, "4.321", "my private plan", rival.token)
    assert [each for each in hidden if each in seen] == []


def test_a_future_listing_is_refused_like_a_symbol_that_never_exists(host_api):
    _, player = started(host_api, *MARKET)

    def answers(symbol):
        buy = order(symbol, "buy", 1)
        replies = [player.send("POST", path, buy) for path in ("orders/", "orders/preview/")]
        replies.append(player.send("GET", f"bars/?symbol={symbol}"))
        return [(each.status_code, each.text) for each in replies]

    assert answers("IPOO3") == answers("NEWW3") == answers("ZZZZ3")


def test_a_seat_cannot_cancel_a_rivals_order(host_api):
    table, player = started(host_api, *MARKET)
    rival = table.join("Rival")
    resting = rival.buy("AAAA3", 1, type="limit", limit_price="4")
    assert player.send("DELETE", f"orders/{resting['id']}/").status_code == 404
    assert rival.rows("orders/") == [resting]
