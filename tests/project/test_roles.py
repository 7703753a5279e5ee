"""Every route and socket against every role, from one table that is written by hand.

A row is a method, a path, who is let in, and what is sent. A line that starts with "/" is the
beginning of the paths below it. Each `$name` is a real object of World's, which belongs to the host
or to the player. Everyone whom a row does not name must be turned away.
"""

import json
import re
import shlex
from collections import defaultdict
from contextlib import suppress
from string import Template
from typing import NamedTuple

import pytest
from django.contrib import admin, messages
from django.contrib.messages.storage.cookie import CookieStorage
from django.urls import resolve, reverse
from rest_framework.views import APIView

from apps.accounts.public_link import public_link
from apps.realtime.application import socket_routes
from apps.realtime.hub import ACCESS_ENDED
from apps.realtime.probes import PROBES
from tests.clients import Socket, SocketClosed, http_client
from tests.project.world import CSRF, World
from tests.routes import routes

ROLES = (
    "stranger",
    "spectator",  # Has the match's read-only link.
    "player",
    "rival",  # Another player of the same match.
    "other_player",  # Of another match by the same host.
    "guest",  # Was invited to the host's desk.
    "host",
    "cohost",
    "other_host",
    "owner",  # Of the server, and a stranger to the host's things.
)
GROUPS = {
    "nobody": set(),
    "anyone": set(ROLES),
    "any_host": {"host", "cohost", "other_host", "owner"},
    "any_seat": {"player", "rival", "other_player"},
    "hosts": {"host", "cohost"},
    "seats": {"player", "rival"},
    "members": {"host", "cohost", "player", "rival"},
    "audience": {"host", "cohost", "player", "rival", "spectator"},
    "desk": {"host", "guest"},
}

SITE = """
/
GET     .                                   anyone
GET     api/status                          anyone
GET     api/health                          anyone
GET     api/ready                           anyone
GET     api/schema/                         anyone
GET     api/docs/                           anyone
POST    language/setlang/                   anyone      language=en
GET     sign-in/                            anyone
GET     sign-in/$sign_in_link/              anyone
GET     password/                           any_host
POST    password/                           any_host
POST    sign-out/?next=/join/               anyone
GET     join/?code=$code                    anyone
GET     join/$code/                         anyone
GET     rejoin/$seat_token/                 anyone
GET     watch/$match/$watch/                anyone
GET     watch/$match/$other_watch/          nobody
GET     admin/                              owner
GET     matches/new/                        any_host
POST    lessons/fixed-income/               any_host
POST    presets/$preset/                    host
GET     strategies/                         any_host
POST    api/local/matches/$match/$local/    nobody      days=1
/markets/
GET     .                                   any_host
GET     import/                             any_host
POST    import/                             any_host    market=$new uploads=@prices
POST    import/                             host,owner  market=own uploads=@prices save=1
GET     download/                           any_host
GET     download/$download/                 any_host
POST    download/$download/stop/            host,owner
GET     $market/                            any_host
GET     $market/series/AAAA3/               any_host
POST    $market/series/$series/delete/      host,owner
POST    $market/delete/                     host,owner
/api/v1/
GET     public-link/                        owner
POST    public-link/                        owner
PATCH   public-link/                        owner       url=
DELETE  public-link/                        owner
GET     matches/                            any_host
POST    matches/                            any_host    name=A start=2020-01-02 end=2020-01-10
GET     scenarios/                          any_host
POST    scenarios/fixed-income/matches/     any_host
GET     presets/                            any_host
POST    presets/$preset/matches/            host
DELETE  presets/$preset/                    host
GET     strategies/                         any_host
POST    strategies/                         any_host    @source
POST    strategies/check/                   any_host    code=pass
PUT     strategies/$strategy/               host        @source
DELETE  strategies/$strategy/               host
GET     backtests/                          any_host
POST    backtests/                          any_host    @trial
GET     backtests/$backtest/                host
POST    backtests/$backtest/cancel/         host
DELETE  backtests/$backtest/                host
"""

LOBBY = """
/api/v1/matches/$match/
POST    seats/                              anyone      code=$code nickname=$new
POST    seats/                              nobody      code=WRONG nickname=$new
PATCH   room/                               hosts       team_size=2
PATCH   seats/$extra_seat/                  hosts       nickname=$new
POST    seats/$extra_seat/link/             hosts
POST    seats/$extra_seat/team/             hosts       team=$new
DELETE  seats/$extra_seat/                  hosts
POST    team/                               seats       team=$new
POST    teams/                              hosts       size=2
GET     cohosts/                            hosts
POST    cohosts/                            host        username=cohost
DELETE  cohosts/$helper/                    host
POST    preset/                             hosts       name=$new
GET     audience/                           hosts
POST    audience/                           hosts
POST    start/                              hosts
POST    stop/                               hosts
DELETE  .                                   host
/matches/$match/
GET     lobby/                              members
POST    delete/                             host
"""

PLAYING = """
/ws/matches/$match/
SOCKET  .                                   audience
/api/v1/matches/$match/
GET     .                                   audience
GET     snapshot/                           audience
GET     quotes/                             audience
GET     bars/?symbol=$share&limit=5         audience
GET     ranking/                            audience
GET     board/                              audience
POST    speed/                              hosts       days_per_second=0
POST    step/                               hosts       days=1
GET     portfolio/                          seats
GET     ledger/                             seats
GET     notices/                            seats
GET     taxes/                              seats
GET     orders/                             seats
POST    orders/                             seats       symbol=$share side=buy quantity=1
POST    orders/preview/                     seats       symbol=$share side=buy quantity=1
GET     orders/$order/                      player
DELETE  orders/$order/                      player
GET     book/?symbol=$share                 members
GET     fixed-income/offers/                seats
POST    fixed-income/$deposit/redeem/       player
DELETE  fixed-income/orders/$bond_order/    player
GET     fixed-income/                       seats
POST    fixed-income/                       seats       offer=cdb-daily amount=2000
POST    rebalance/preview/                  seats       weights={}
POST    rebalance/                          seats       weights={}
GET     plan/                               seats
POST    plan/                               seats
GET     roster/                             hosts
GET     trades/                             hosts
GET     holdings/$portfolio/                hosts,player
GET     performance/?portfolio=$portfolio   hosts,player
GET     messages/                           members
POST    messages/                           members     text=Hello
DELETE  messages/$message/                  hosts
POST    announcements/                      hosts       text=Hello
DELETE  announcements/                      hosts
GET     questions/                          members
POST    questions/                          hosts       text=Why?
POST    questions/$question/answers/        seats       text=Because
GET     plot/?symbol=$share                 members
GET     drawings/                           members
POST    drawings/                           members     symbol=$share kind=line price=1
PATCH   drawings/$drawing/                  player      version=1 price=2
DELETE  drawings/$drawing/                  player
GET     alerts/                             members
POST    alerts/                             members     symbol=$share below=0.01
PATCH   alerts/$alert/                      player      version=1 armed=true
DELETE  alerts/$alert/                      player
GET     notifications/                      members
PUT     notifications/                      members     address=
GET     flow-permissions/                   members
PUT     flow-permissions/                   hosts       outbound_http=false
/matches/$match/
GET     .                                   members
GET     trade/                              members
GET     class/                              members
GET     projector/                          audience
GET     console/                            hosts
GET     console/activity/                   hosts
GET     holdings/$portfolio/                hosts,player
GET     seat/                               seats
GET     statement/                          seats
GET     statement/orders/                   seats
GET     fixed-income/                       seats
GET     taxes/                              seats
GET     weights/                            seats
GET     performance/                        members
GET     performance/$portfolio/             hosts,player
"""

BOTS = """
/matches/$match/
GET     strategies/                         members
/api/v1/matches/$match/
GET     strategies/                         members
POST    strategies/                         members     @source
POST    strategies/check/                   members     code=pass
PUT     strategies/$seat_strategy/          player      @source
DELETE  strategies/$seat_strategy/          player
GET     backtests/$seat_backtest/           player
POST    backtests/$seat_backtest/cancel/    player
DELETE  backtests/$seat_backtest/           player
GET     backtests/                          members
POST    backtests/                          members     strategy=cdi
GET     bots/                               members
POST    bots/                               hosts       strategy=cdi
POST    bots/mine/                          seats       strategy=cdi
DELETE  bots/$bot/                          hosts,player
GET     bots/options/                       members
PUT     bots/options/                       hosts       allowed=true budget_s=1
POST    next-day/                           seats
"""

TURNS = """
/api/v1/matches/$match/
POST    turn/hold/                          hosts       held=true
POST    turn/ready/                         seats       ready=false
POST    turn/close/                         hosts
GET     reminder/                           seats
POST    reminder/                           seats       address=
"""

ENDED = """
/api/v1/matches/$match/
GET     reveal/                             audience
GET     debrief/                            members
GET     debrief/?portfolio=$portfolio       hosts,player
GET     debrief/chart/?portfolio=$portfolio hosts,player
GET     debriefs/                           hosts
GET     time-travel/?date=$today            hosts
GET     time-travel/chart/                  hosts
GET     gradebook.csv                       hosts
GET     gradebook.xlsx                      hosts
GET     statements.csv?portfolio=$portfolio hosts,player
GET     statements.xlsx?portfolio=$portfolio hosts,player
GET     archive.zip                         hosts
/matches/$match/
GET     reveal/                             audience
GET     results/                            members
GET     debrief/                            members
GET     debrief/$portfolio/                 hosts,player
GET     debrief/print/                      hosts
GET     time-travel/                        hosts
/api/v1/
POST    archives/                           any_host    @archive
GET     seasons/                            any_host
POST    seasons/                            any_host    name=A matches=[]
GET     seasons/$season/                    host
PUT     seasons/$season/                    host        name=A matches=[]
DELETE  seasons/$season/                    host
/history/
GET     .                                   any_host
GET     compare/?a=$match&b=$match          host
POST    import/                             any_host    archive=@archive_file
GET     seasons/new/                        any_host
GET     seasons/$season/                    host
POST    seasons/$season/                    host        name=B matches=$match
POST    seasons/$season/delete/             host
"""

DESK = """
/
SOCKET  ws/desks/$desk/                     desk
GET     desk/$desk/                         desk
GET     desk/                               any_host
GET     desk/join/$invite/                  anyone
GET     desk/member/$guest_secret/          anyone
GET     api/v1/desks/                       any_host
POST    api/v1/desks/                       any_host    name=A
/api/v1/desks/$warm_desk/
GET     .                                   desk
PATCH   .                                   host        name=B
GET     watchlist/                          desk
POST    watchlist/                          desk        symbols=$listing
GET     plot/?symbol=$listing               desk
POST    matches/                            host        name=A end=$next_month
GET     drawings/                           desk
POST    drawings/                           desk        symbol=$listing kind=line price=1
PATCH   drawings/$desk_drawing/             host        version=1 price=2
DELETE  drawings/$desk_drawing/             host
GET     alerts/                             desk
POST    alerts/                             desk        symbol=$listing below=0.01
PATCH   alerts/$desk_alert/                 host        version=1 armed=true
DELETE  alerts/$desk_alert/                 host
GET     notifications/                      desk
PUT     notifications/                      desk        address=
DELETE  watchlist/$last_listing/            desk
DELETE  members/$extra_member/              host
DELETE  .                                   host
"""

FLOWS = """
/api/v1/flows/
GET     .                                   any_host,any_seat
POST    .                                   any_host,any_seat @document
GET     secrets/                            any_host,any_seat
DELETE  secrets/$secret/                    host
PUT     secrets/other/                      any_host,any_seat value=long-enough
GET     $flow/                              host
GET     $seat_flow/                         player
PUT     $flow/                              host        @same_flow
GET     $flow/export/                       host
POST    $flow/key/                          host
GET     $flow/runs/                         host
POST    $flow/runs/                         host
GET     $flow/runs/$run/                    host
DELETE  $flow/runs/$run/                    host
DELETE  $flow/                              host
/flows/
POST    public/$open/                       anyone
POST    public/$keyed/                      nobody
POST    public/$signed/                     nobody
POST    internal/$internal/                 host
POST    scheduler/$scheduled/               nobody
GET     runs/$run/                          host
GET     .                                   any_host
GET     ?match=$match                       seats
GET     new/                                any_host
POST    new/                                any_host    source=
POST    check/                              any_host    source=
POST    secrets/                            any_host    delete=none
GET     $flow/                              host
GET     $seat_flow/                         player
POST    $flow/                              host        source=
POST    $flow/try/                          host
GET     $flow/export/                       host
POST    $flow/key/                          host
GET     $flow/runs/                         host
GET     $flow/runs/$run/                    host
POST    $flow/runs/$run/                    host
GET     $flow/related/$run/                 host
POST    $flow/delete/                       host
"""

# Each part of the table, with how far its match has come and its rules.
PARTS = {
    "site": (SITE, "lobby", {}),
    "lobby": (LOBBY, "lobby", {}),
    "playing": (PLAYING, "open", {"shared_market": True}),
    "bots": (BOTS, "open", {}),
    "turns": (TURNS, "started", {"turns": {"length": "day"}}),
    "ended": (ENDED, "ended", {"blind": True}),
    "desk": (DESK, "lobby", {}),
    "flows": (FLOWS, "lobby", {}),
}
SERVER = "http://localhost:8000"
TAKES_TOKENS = re.compile(r"/(api|ws|flows/(public|internal|scheduler|runs))/")


class Row(NamedTuple):
    method: str
    path: str
    allowed: set[str]
    body: list[str]

    @property
    def sample(self):
        return re.sub(r"\$\w+", "1", self.path.partition("?")[0])

    @property
    def uses_up(self):
        if self.method == "DELETE" or self.path.endswith("/delete/"):
            return re.findall(r"\$(?:warm_)?(\w+)(?:/delete)?/$", self.path)
        return ["watch"] if (self.method, self.path[-10:]) == ("POST", "/audience/") else []


def rows_of(table):
    for line in table.strip().splitlines():
        if line.startswith("/"):
            start = line
            continue
        method, path, who, *body = shlex.split(line)
        allowed = set().union(*(GROUPS.get(name, {name}) for name in who.split(",")))
        assert allowed <= set(ROLES), line
        yield Row(method, start + path.removeprefix("."), allowed, body)


ROWS = [row for table, *_ in PARTS.values() for row in rows_of(table)]


def content_of(row, world):
    if row.body and row.body[0].startswith("@"):
        body = world[row.body[0][1:]]
        return {"content" if isinstance(body, bytes) else "json": body}
    fields = dict(Template(each).substitute(world).split("=") for each in row.body)
    if not TAKES_TOKENS.match(row.path):
        files = {name: world[fields.pop(name)[1:]] for name in list(fields) if "@" in fields[name]}
        return {"data": fields, "files": files}
    for name in fields.keys() - {"code"}:
        with suppress(ValueError):
            fields[name] = json.loads(fields[name])
    return {"json": fields} if row.method != "GET" else {}


def browser(cookies, **more):
    jar = "; ".join(f"{name}={value}" for name, value in (cookies | {"csrftoken": CSRF}).items())
    return {"cookie": jar, **(more or {"x-csrftoken": CSRF, "origin": SERVER})}


def credentials(row, role, world):
    """The usual one first. The other is tried only by those who must be turned away."""
    cookies, token = browser(world.cookies_of(role)), world.token_of(role)
    if token and TAKES_TOKENS.match(row.path):
        return [{"authorization": f"Bearer {token}"}, cookies]
    return [cookies]


def outcome(row, headers, world):
    """Is "away", "in", or "ruled out" for someone who got in and met a rule of the game."""
    path = Template(row.path).substitute(world)
    if row.method == "SOCKET":
        return knock(path, headers)
    content = content_of(row, world)
    response = http_client().request(row.method, SERVER + path, headers=headers, **content)
    if "sessionid" in response.cookies or "sign-out" in path:
        world.forget("sessions")
    if is_turned_away(response):
        return "away"
    if response.status_code >= 400 and "not_embedded" not in response.text:  # At scale, a setting.
        status = response.status_code
        return "ruled out" if status == 409 else f"{status} {response.text[:200]}"
    for name in row.uses_up:
        world.forget(name)
    return "in"


def knock(path, headers):
    try:
        Socket(path, headers=headers | {"host": SERVER.removeprefix("http://")}).close()
    except SocketClosed as closed:
        return "away" if closed.code == ACCESS_ENDED else f"closed with {closed.code}"
    return "in"


def is_turned_away(response):
    if response.status_code == 409:  # Numbers that each portfolio counts for itself.
        return response.json()["code"] in ("unknown_holding", "order_not_open")
    if response.status_code == 400:
        return "another host" in response.text
    if not response.is_redirect:
        return response.status_code in (401, 403, 404, 405)
    told = CookieStorage(None)._decode(response.cookies.get("messages")) or []
    to = response.headers["location"].partition("?")[0]
    is_sent_home = to == "/" and "set-cookie" not in response.headers
    is_told_off = any(each.level == messages.ERROR for each in told)
    return is_sent_home or is_told_off or to in ("/sign-in/", "/admin/login/")


def intruders(row, world):
    for role in ROLES:
        if role not in row.allowed:
            for headers in credentials(row, role, world):
                yield role, headers
    if row.method != "GET" and row.allowed != set(ROLES):
        cookies = world.cookies_of("host") | world.cookies_of("player")
        yield "another site, in their browser", browser(cookies, origin="http://other.example")


def intrusions(row, world):
    for role, headers in intruders(row, world):
        if (found := outcome(row, headers, world)) != "away":
            yield f"{row.method} {row.path} does not turn away {role}: {found}"


def shut_out(row, world):
    """Of two who may start a match, the second finds it started. So one success is enough."""
    results = {
        role: outcome(row, credentials(row, role, world)[0], world) for role in sorted(row.allowed)
    }
    if results and set(results.values()) not in ({"in"}, {"in", "ruled out"}):
        yield f"{row.method} {row.path} does not let in: {results}"


def with_the_other_method(rows):
    """A page's methods cannot be listed. One that has no row must let in nobody new."""
    for row in rows:
        other = {"GET": "POST", "POST": "GET"}.get(row.method)
        has_row = any((each.method, each.path) == (other, row.path) for each in rows)
        if not (TAKES_TOKENS.match(row.path) or has_row):
            yield row._replace(method=other), False
        yield row, True


@pytest.mark.parametrize("part", PARTS)
def test_each_role_gets_in_only_where_the_table_says(live, monkeypatch, part):
    monkeypatch.setattr(public_link, "open_tunnel", lambda port: None)
    table, stage, rules = PARTS[part]
    world, faults = World(stage, rules), []
    for row, is_listed in with_the_other_method(list(rows_of(table))):
        faults += intrusions(row, world)
        faults += shut_out(row, world) if is_listed else []
    assert not faults, "\n".join(faults)


def test_only_the_owner_reads_the_admin(live):
    world = World("lobby", {})
    for model in admin.site._registry:
        path = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        row = Row("GET", path, {"owner"}, [])
        assert [*intrusions(row, world), *shut_out(row, world)] == []


def test_the_table_has_every_route_and_method():
    listed = defaultdict(set)
    for row in ROWS:
        if row.method != "SOCKET" and row.path not in PROBES:
            listed[resolve(row.sample).route.lstrip("^")].add(row.method)
    for route in routes():
        found, view = listed[route.pattern.lstrip("^")], getattr(route.view, "cls", None)
        assert found, f"{route.pattern} has no row."
        if view and issubclass(view, APIView):
            assert found == set(view().allowed_methods) - {"OPTIONS", "HEAD"}, route.pattern
    assert PROBES.keys() <= {row.path for row in ROWS}


def test_the_table_has_every_socket():
    paths = [row.sample[1:] for row in ROWS if row.method == "SOCKET"]
    assert [each for each in socket_routes() if not any(map(each.resolve, paths))] == []
