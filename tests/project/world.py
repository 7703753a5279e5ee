"""One person in each role, and a real object behind each `$name` in the table of roles."""

from datetime import date, timedelta
from functools import cached_property
from itertools import count

from django.contrib.auth.models import User
from django.test import Client

from apps.accounts import hosts, local_server
from apps.accounts.models import Token
from apps.charts.models import Desk
from apps.market import catalogue
from apps.market.models import Download, Market
from tests.charts.desk import Owner
from tests.clients import http_client
from tests.flows.studio import SavedFlow, document, script
from tests.games.table import FIRST_DAY, Table, history, ok

HOSTS = ("host", "cohost", "other_host", hosts.OWNER)
CSRF = "x" * 32
CODE = "def on_day(day):\n    pass\n"
PARENTS = ("match", "desk", "flow", "seat_flow", "market")


made = cached_property  # When a row first names it, and again after a row has deleted it.


class World:
    def __init__(self, stage, rules):
        self.stage, self.rules, self.numbers = stage, rules, count(1)
        self.users = {name: hosts.find_or_create(name) for name in HOSTS}
        self.tokens = {name: Token.issue(user) for name, user in self.users.items()}
        self.api = http_client(self.tokens["host"])
        self.other_match = self.new_table(self.api)
        self.outsider = self.other_match.join()
        self.other_watch = self.other_match.get("audience/")["token"]
        self.market  # noqa: B018  Rows name it, too.
        self.lasting = set(vars(self)) - {"market"} | {"lasting", "sessions"}

    def __getitem__(self, name):
        return getattr(self, name)

    def forget(self, name):
        for each in set(vars(self)) - self.lasting if name in PARENTS else [name]:
            vars(self).pop(each, None)

    # Credentials

    def token_of(self, role):
        seats = {"player": self.player, "rival": self.rival, "other_player": self.outsider}
        tokens = self.tokens | {name: each.token for name, each in seats.items()}
        return (tokens | {"spectator": self.watch}).get(role)

    def cookies_of(self, role):
        seat, watch = f"seat_{self.match}", f"watch_{self.match}"
        if role in HOSTS:
            return {"sessionid": self.sessions[role]}
        if role == "guest":
            return {f"desk_{self.desk}": self.guest.secret}
        if role == "other_player":  # Even under this match's names.
            own = f"seat_{self.other_match.id}"
            return {own: self.outsider.token, seat: self.outsider.token, watch: self.other_watch}
        name = {"spectator": watch, "player": seat, "rival": seat}.get(role)
        return {name: self.token_of(role)} if name else {}

    @made
    def sessions(self):
        browsers = {name: Client() for name in HOSTS}
        for name, browser in browsers.items():
            browser.force_login(self.users[name])
        return {name: browser.cookies["sessionid"].value for name, browser in browsers.items()}

    @property
    def sign_in_link(self):
        return Token.issue(self.users["host"], Token.Use.SIGN_IN)

    @property
    def new(self):
        return f"name-{next(self.numbers)}"

    @made
    def local(self):
        local_server.publish(0)
        return "Step"

    # The host's match, and what its first player has in it

    def new_table(self, api, **rules):
        return Table(api, end="2020-02-28", cash="100000", rules=rules)

    @made
    def table(self):
        table = self.new_table(self.api, **self.rules)
        table.players = table.join("Player"), table.join("Rival")
        table.post("cohosts/", {"username": "cohost"})
        if self.stage != "lobby":
            table.start()
        if self.stage in ("open", "ended"):
            table.step(3)
        if self.stage == "ended":
            table.stop()
        return table

    match = property(lambda self: self.table.id)
    code = property(lambda self: self.table.code)
    player = property(lambda self: self.table.players[0])
    rival = property(lambda self: self.table.players[1])
    seat = property(lambda self: self.player.seat["id"])
    seat_token = property(lambda self: self.player.token)
    portfolio = property(lambda self: self.player.seat["portfolio"])
    today = property(lambda self: self.table.get()["today"])
    watch = made(lambda self: self.table.get("audience/")["token"])
    extra_seat = made(lambda self: self.table.join(self.new).seat["id"])
    question = made(lambda self: self.table.post("questions/", {"text": "Why?"})["id"])
    message = made(lambda self: self.player.post("messages/", {"text": "Hello"})["id"])
    preset = made(lambda self: self.table.post("preset/", {"name": self.new})["id"])
    archive = made(lambda self: self.table.send("GET", "archive.zip").content)
    archive_file = property(lambda self: ("match.zip", self.archive))
    order = made(
        lambda self: self.player.buy(self.share, 1, type="limit", limit_price="0.01")["id"]
    )
    deposit = property(lambda self: self.invest("cdb-daily"))
    drawing = made(lambda self: self.player.post("drawings/", self.line(self.share))["id"])
    alert = made(lambda self: self.player.post("alerts/", self.alarm(self.share))["id"])
    seat_strategy = made(lambda self: self.player.post("strategies/", self.source)["id"])
    seat_backtest = made(lambda self: self.player.post("backtests/", {"strategy": "cdi"})["id"])
    bot = made(lambda self: self.player.post("bots/mine/", {"strategy": "cdi"}) and self.seat)

    @made
    def share(self):
        return next(
            each["symbol"] for each in self.table.rows("quotes/") if each["kind"] == "stock"
        )

    @made
    def bond_order(self):
        offers = self.player.rows("fixed-income/offers/")
        return self.invest(next(e["key"] for e in offers if e["terms"]["product"] == "LTN"))

    def invest(self, offer):
        return self.player.post("fixed-income/", {"offer": offer, "amount": "2000"})["id"]

    @made
    def helper(self):
        user = User.objects.create(username=self.new)
        return self.table.post("cohosts/", {"username": user.username})["id"]

    # The host's own things

    def create(self, path, body):
        return ok(self.api.post(f"/api/v1/{path}", json=body))["id"]

    source = property(lambda self: {"name": self.new, "code": CODE})
    trial = {"strategy": "cdi", "start": "2020-01-02", "end": "2020-01-10"}
    strategy = made(lambda self: self.create("strategies/", self.source))
    backtest = made(lambda self: self.create("backtests/", self.trial))
    season = made(lambda self: self.create("seasons/", {"name": "League", "matches": [self.match]}))
    prices = ("ABCD3.csv", b"Date,Close\n2020-01-02,10.50\n2020-01-03,10.70\n")

    @made
    def market(self):
        market = catalogue.save_market("own", [history("AAAA3", [10, 11])])
        Market.objects.filter(pk=market.pk).update(owner=self.users["host"])
        return market.pk

    @made
    def series(self):
        catalogue.save_market(Market.objects.get(pk=self.market).name, [history("BBBB3", [5, 6])])
        return "BBBB3"

    @made
    def download(self):
        return Download.objects.create(market_id=self.market, start=FIRST_DAY).pk

    # The host's desk, and its guest

    def line(self, symbol):
        return {"symbol": symbol, "kind": "line", "price": "10"}

    def alarm(self, symbol):
        return {"symbol": symbol, "below": "0.01"}

    @made
    def sitter(self):
        return Owner(self.api)

    @made
    def warm_desk(self):
        self.sitter.warm().close()
        return self.desk

    @made
    def guest(self):
        return Desk.objects.get(pk=self.desk).members.create(nickname=self.new)

    @made
    def extra_member(self):
        return Desk.objects.get(pk=self.desk).members.create(nickname=self.new).pk

    next_month = property(lambda self: date.today() + timedelta(30))
    desk = property(lambda self: self.sitter.id)
    invite = property(lambda self: Desk.objects.get(pk=self.desk).invite)
    guest_secret = property(lambda self: self.guest.secret)
    listing = made(lambda self: self.sitter.get()["watchlist"][0])
    last_listing = made(lambda self: self.sitter.get()["watchlist"][-1])
    desk_drawing = made(lambda self: self.sitter.post("drawings/", self.line(self.listing))["id"])
    desk_alert = made(lambda self: self.sitter.post("alerts/", self.alarm(self.listing))["id"])

    # Flows

    def new_flow(self, api=None, **fields):
        return SavedFlow(api or self.api, script("1"), **fields)

    @made
    def saved_flow(self):
        return self.new_flow(scope="internal", auth="token")

    @made
    def run(self):
        ok(self.api.post(self.saved_flow.path))
        return self.saved_flow.runs()[0]["id"]

    @made
    def secret(self):
        ok(self.api.put("/api/v1/flows/secrets/chat/", json={"value": "a secret value"}))
        return "chat"

    flow = property(lambda self: self.saved_flow.id)
    internal = property(lambda self: self.saved_flow.slug)
    same_flow = property(lambda self: self.saved_flow.document)
    document = property(lambda self: document(script("1")))
    seat_flow = made(lambda self: self.new_flow(self.player.client).id)
    open = made(lambda self: self.new_flow().slug)
    keyed = made(lambda self: self.new_flow(auth="token").slug)
    signed = made(lambda self: self.new_flow(auth="hmac").slug)
    scheduled = made(
        lambda self: self.new_flow(scope="scheduler", schedule={"cron": "0 0 1 1 *"}).slug
    )
