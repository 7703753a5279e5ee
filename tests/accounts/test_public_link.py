from ipaddress import ip_network

import pytest
from django.conf import settings as live_settings

from apps.accounts import hosts
from apps.accounts.models import Token
from apps.accounts.proxy import client_address
from apps.accounts.public_link import public_link, saved_url
from tests.clients import PATIENCE_S, Socket, SocketClosed, http_client
from tests.games.table import Table, ok
from tests.tunnel import OFFLINE, stand_in

PATH = "/api/v1/public-link/"
OWN = "https://pregao.example.org"


@pytest.fixture
def owner(live, monkeypatch, tmp_path):
    if not live_settings.EMBEDDED:
        pytest.skip("Only an embedded server manages its own public link")
    monkeypatch.setenv("PATH", str(tmp_path))  # So that a real cloudflared is never found.
    client = http_client(Token.issue(hosts.find_or_create(hosts.OWNER)))
    client.base_url = "http://localhost:8000"
    yield client
    saved_url().unlink(missing_ok=True)


def test_only_the_servers_owner_opens_it_to_the_internet(owner, host_api, client):
    assert host_api.post(PATH).status_code == 403
    assert owner.post(PATH).json()["code"] == "no_cloudflared"
    client.force_login(hosts.find_or_create(hosts.OWNER))
    assert "brew install cloudflared" in client.get(f"/matches/{Table(owner).id}/lobby/").text


def test_a_tunnel_that_fails_says_why_and_changes_no_invite(owner, tmp_path):
    stand_in(tmp_path, OFFLINE)
    assert ok(owner.post(PATH))["tunnel"] in ("starting", "failed")
    public_link.reader.result(PATIENCE_S)
    state = ok(owner.get(PATH))
    assert (state["tunnel"], state["url"]) == ("failed", "")
    assert "failed to request quick Tunnel" in state["log"]


@pytest.mark.parametrize("typed", ["pregao.example.org", " HTTPS://Pregao.example.org:443/ "])
def test_an_own_address_holds_until_it_is_removed(owner, typed):
    table, public = Table(owner), {"Host": "pregao.example.org"}
    assert http_client().get("/", headers=public).status_code == 400
    ok(owner.patch(PATH, json={"url": typed}))
    public_link.stop()
    public_link.start()  # As after a restart.
    assert table.get()["invite_url"] == f"{OWN}/join/{table.code}/"
    assert "Secure" in http_client().get("/", headers=public).headers["set-cookie"]
    assert "Secure" not in http_client().get("/").headers["set-cookie"]
    ok(owner.patch(PATH, json={"url": ""}))
    assert http_client().get("/", headers=public).status_code == 400
    assert table.get()["invite_url"].startswith("http://localhost:8000/")


@pytest.mark.parametrize(
    "typed", ["*", ".example.org", "ftp://a.org", "a.org/sub", "u@a.org", "a b"]
)
def test_what_is_no_origin_is_refused(owner, typed):
    assert owner.patch(PATH, json={"url": typed}).status_code == 400


@pytest.mark.parametrize("host", ["pregao.example.org", "127.0.0.1:8000"])
def test_forms_and_sockets_work_whether_or_not_the_proxy_keeps_the_host(owner, host):
    ok(owner.patch(PATH, json={"url": OWN}))
    table, secret = Table(owner), "x" * 32
    form = {"nickname": "Far", "key": secret, "csrfmiddlewaretoken": secret}

    def join(origin):
        headers = {"Host": host, "Origin": origin, "Cookie": f"csrftoken={secret}"}
        return http_client().post(f"/join/{table.code}/", data=form, headers=headers)

    assert join("https://elsewhere.example.org").status_code == 403
    cookie = next(each for each in join(OWN).headers.get_list("set-cookie") if "seat_" in each)
    assert "Secure" in cookie
    headers = {"host": host, "cookie": cookie.partition(";")[0]}
    Socket(f"/ws/matches/{table.id}/", headers=headers | {"origin": OWN}).close()
    with pytest.raises(SocketClosed):
        Socket(f"/ws/matches/{table.id}/", headers=headers | {"origin": "https://elsewhere.org"})


@pytest.mark.parametrize(
    ("is_public", "peer", "forwarded", "client"),
    [
        (False, "127.0.0.1", "203.0.113.9", "127.0.0.1"),
        (True, "127.0.0.1", "203.0.113.9", "203.0.113.9"),
        (True, "127.0.0.1", "198.51.100.1, 203.0.113.9", "203.0.113.9"),
        (True, "127.0.0.1", "203.0.113.9, 10.0.0.2", "203.0.113.9"),
        (True, "::ffff:10.0.0.2", "2001:db8::7", "2001:db8::/64"),
        (True, "192.168.0.7", "203.0.113.9", "192.168.0.7"),
        (True, "127.0.0.1", "nonsense", "127.0.0.1"),
        (True, "127.0.0.1", "", "127.0.0.1"),
    ],
)
def test_only_our_proxies_say_who_the_client_is(rf, settings, is_public, peer, forwarded, client):
    settings.PUBLIC_ORIGINS = [OWN] if is_public else []
    settings.PROXIES = [ip_network("10.0.0.0/8")]
    assert client_address(rf.get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)) == client
