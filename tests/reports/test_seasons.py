from apps.accounts import hosts
from apps.accounts.models import Token
from tests.clients import http_client
from tests.games.table import Table, history, ok, small_market

SEASONS = "/api/v1/seasons/"


def played(host_api, ended=True, **shares):
    table = Table(host_api, **small_market(history("AAAA3", [10, 11, 12])))
    table.start()
    for nickname, quantity in shares.items():
        table.join(nickname).buy("AAAA3", quantity)
    table.step(2 if ended else 1)
    return table


def test_a_season_adds_up_places_by_nickname(host_api):
    tables = [
        played(host_api, José=400, Bia=300, Caio=300, Duda=100),
        played(host_api, jose=100, Bia=900),
        played(host_api, ended=False, Duda=900),
    ]
    body = {"name": "League", "matches": [each.id for each in tables]}

    season = ok(host_api.post(SEASONS, json=body))

    assert [tuple(each.values()) for each in season["standings"]] == [
        (1, "Bia", 175, 1, [75, 100, None]),
        (2, "jose", 150, 1, [100, 50, None]),
        (3, "Caio", 75, 0, [75, None, None]),
        (4, "Duda", 25, 0, [25, None, None]),
    ]
    tables[0].send("DELETE").raise_for_status()
    after = ok(host_api.get(f"{SEASONS}{season['id']}/"))
    assert [each["nickname"] for each in after["standings"]] == ["Bia", "jose"]


def test_a_season_and_its_matches_are_one_hosts_own(host_api):
    body = {"name": "League", "matches": [played(host_api, Ana=1).id]}
    path = f"{SEASONS}{ok(host_api.post(SEASONS, json=body))['id']}/"
    other = http_client(Token.issue(hosts.find_or_create("other")))

    assert other.post(SEASONS, json=body).status_code == 400
    assert {other.request(each, path).status_code for each in ("GET", "PUT", "DELETE")} == {404}
    assert ok(other.get(SEASONS))["results"] == []
    assert ok(host_api.put(path, json={"name": "Cup", "matches": []}))["standings"] == []
    assert host_api.delete(path).status_code == 204
    assert ok(host_api.get(SEASONS))["results"] == []
