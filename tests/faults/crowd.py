"""Scripted players, who behave as the pages do and remember what they were told."""

import json
import threading
import uuid
from collections import Counter

import httpx
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from tests.flows.studio import SavedFlow, command, script
from tests.games.table import order

TRY_AGAIN = (408, 429, 503)
GIVE_UP_ONE_IN = 20


class Trader:
    """Each order's reason is a mark of its own, so that it can be counted afterwards."""

    def __init__(self, player, symbols, rng, url):
        self.player, self.symbols, self.rng = player, symbols, rng
        self.acknowledged, self.refused, self.unknown = set(), set(), set()
        self.cancelled, self.resting, self.statuses = set(), [], Counter()
        self.flow = SavedFlow(
            player.client, script("inputs"), command("order", "${previous}"), url=url, timeout=5
        )

    def run(self, done):
        while not done.wait(self.rng.uniform(0, 0.3)):
            self.rng.choice([self.place, self.place, self.rest, self.cancel, self.call_flow])()

    def draw(self, **more):
        side = self.rng.choice(["buy", "buy", "sell"])
        quantity = self.rng.choice([1, 2, 3, 10**6])
        return order(self.rng.choice(self.symbols), side, quantity, reason=uuid.uuid4().hex) | more

    def place(self):
        basket = [self.draw() for _ in range(self.rng.randint(1, 3))]
        self.settle(basket, lambda key: self.player.send("POST", "orders/", basket, key))

    def rest(self):
        ticket = self.draw(side="buy", quantity=1, type="limit", limit_price="0.01")
        reply = self.settle([ticket], lambda key: self.player.send("POST", "orders/", ticket, key))
        if reply and reply.is_success:
            self.resting.append(reply.json()["id"])

    def cancel(self):
        if self.resting:
            path = f"orders/{(number := self.resting.pop())}/"
            reply = self.insist(lambda key: self.player.send("DELETE", path, key=key))
            if reply and reply.is_success:
                self.cancelled.add(number)

    def call_flow(self):
        ticket = self.draw(side="buy", quantity=1)
        self.settle([ticket], lambda key: self.flow.call(ticket, key))

    def settle(self, tickets, send):
        reply = self.insist(send)
        marks = {ticket["reason"] for ticket in tickets}
        (
            self.unknown if not reply else self.acknowledged if reply.is_success else self.refused
        ).update(marks)
        return reply

    def insist(self, send):
        """Retries with the same key until there is an answer, but now and then walks away."""
        key = uuid.uuid4().hex
        while True:
            try:
                reply = send(key)
                named_a_step = reply.status_code == 500 and "run_id" in reply.text
                self.statuses["step failed" if named_a_step else reply.status_code] += 1
                if reply.status_code not in TRY_AGAIN:
                    return reply
            except httpx.TransportError:
                self.statuses["no reply"] += 1
            if not self.rng.randrange(GIVE_UP_ONE_IN):
                return None
            threading.Event().wait(0.2)


class Screen:
    """What a page would show: a snapshot, then frames by their numbers."""

    def __init__(self, player, url):
        self.player = player
        self.url = f"{url.replace('http', 'ws')}/ws/matches/{player.match_id}/"
        self.shown, self.seq, self.reloads = {}, 0, 0

    def run(self, done):
        headers = {"Authorization": f"Bearer {self.player.token}"}
        while not done.wait(0.2):
            try:
                with connect(self.url, additional_headers=headers, proxy=None) as socket:
                    self.follow(socket, done)
            except WebSocketException, OSError, httpx.HTTPError:
                continue

    def follow(self, socket, done):
        while not done.is_set():
            try:
                message = json.loads(socket.recv(timeout=0.2))
            except TimeoutError:
                continue
            if message["event"] == "ping":
                socket.send('{"pong": true}')
            elif message["event"] == "hello":
                self.reload()
            elif message["event"] == "frame" and message["seq"] > self.seq:
                if message["seq"] > self.seq + 1 or "mine" not in message:
                    self.reload()
                else:
                    self.seq = message["seq"]
                    self.shown |= essentials(message["data"]["clock"], message["mine"])

    def reload(self):
        snapshot = self.player.send("GET", "snapshot/").raise_for_status().json()
        self.shown, self.seq = essentials(snapshot["match"], snapshot["mine"]), snapshot["seq"]
        self.reloads += 1

    def is_true(self):
        snapshot = self.player.get("snapshot/")
        return self.shown == essentials(snapshot["match"], snapshot["mine"])


def essentials(clock, mine):
    shown = {"day": clock["day"], "status": clock["status"], "standing": mine["standing"]}
    if "balances" in mine:
        shown["cash"] = mine["balances"]["cash"]
    if "portfolio" in mine:
        shown["cash"] = mine["portfolio"]["cash"]
        shown["shares"] = {
            each["symbol"]: each["quantity"] for each in mine["portfolio"]["positions"]
        }
        shown["open"] = [each["id"] for each in mine["orders"] if each["status"] == "open"]
    return shown
