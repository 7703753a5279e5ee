"""Charles Schwab, through schwabdev, which keeps the tokens and renews the half-hour one."""

import base64
import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlencode

import msgspec
import schwabdev
from django.conf import settings
from django.utils.crypto import salted_hmac
from websockets.sync.client import connect

from apps.market.feeds.base import (
    DAYS_OF_MINUTES,
    YEARS_OF_DAYS,
    Feed,
    FeedError,
    Past,
    Quote,
    days_table,
    minutes_table,
    quote_of,
)
from apps.market.readers.replies import FIELDS

# A sign-in lasts a week, but schwabdev stops renewing a little over an hour before.
SIGN_IN_LIFE = timedelta(days=7, seconds=-3630)
LOGIN_TIMEOUT_S = 10
SILENCE_S = 60  # Schwab sends a heartbeat several times a minute.
# The regular session's last trade, as in the daily bars.
VOLUME, PRICE, TRADE_TIME = "8", "29", "36"
PROBLEMS = {3: "sign_in", 12: "in_use", 19: "plan"}

# It logs the replies to token requests and the address that holds the sign-in code.
logging.getLogger("Schwabdev").disabled = True


def sign_in_address() -> str:
    query = {"client_id": settings.SCHWAB_APP_KEY, "redirect_uri": settings.SCHWAB_CALLBACK}
    return f"https://api.schwabapi.com/v1/oauth/authorize?{urlencode(query)}"


def sign_in(landed_on: str) -> datetime:
    """Takes the address that Schwab sent the browser to, and tells when the sign-in ends."""
    began, unused = datetime.now(UTC), [landed_on]
    with _client(lambda _address: unused.pop() if unused else None) as client:
        if unused:  # The old sign-in still holds, so it did not ask.
            client.update_tokens(force_refresh_token=True)
        if client.tokens._refresh_token_issued < began:
            raise FeedError("sign_in")
        return _ends(client)


def _client(ask_for_code: Callable[[str], str | None] = lambda _address: None) -> Any:
    key = salted_hmac("schwab", "tokens", algorithm="sha256").digest()
    tokens = settings.HOME / "schwab.sqlite3"
    tokens.touch(mode=0o600)
    app = (settings.SCHWAB_APP_KEY, settings.SCHWAB_APP_SECRET, settings.SCHWAB_CALLBACK)
    if not all(app):  # Or it would look for them in the user's own folder.
        raise FeedError("credentials")
    try:
        cipher = base64.urlsafe_b64encode(key).decode()
        return schwabdev.Client(*app, str(tokens), cipher, call_on_auth=ask_for_code)
    except ValueError:
        raise FeedError("credentials") from None


def _ends(client: Any) -> datetime:
    return client.tokens._refresh_token_issued + SIGN_IN_LIFE


class SchwabFeed(Feed):
    starters = ("SPY", "EWZ", "PBR", "VALE", "AAPL")

    def __init__(self, stopping: threading.Event) -> None:
        super().__init__(stopping)
        self.ends: datetime | None = None

    def expires_at(self) -> float | None:
        return self.ends.timestamp() if self.ends else None

    def signed_in(self) -> Any:
        """A new client each time: it reads the stored tokens, which a new sign-in replaces."""
        client = _client()
        self.ends = _ends(client) if client.tokens.access_token else None
        if self.ends is None or self.ends < datetime.now(UTC):
            raise FeedError("sign_in")
        return client

    def past(self, symbol: str) -> Past:
        with self.signed_in() as client:
            days = _candles(client, symbol, "year", "daily", YEARS_OF_DAYS * 366)
            minutes = _candles(client, symbol, "day", "minute", DAYS_OF_MINUTES)
        if not days[0]:
            raise FeedError("unknown_symbol")
        return Past(days_table(*days), minutes_table(*minutes), at=max(minutes[0], default=0))

    def connect(self) -> SchwabConnection:
        return SchwabConnection(self)


def _candles(
    client: Any, symbol: str, period: str, each: str, days: int
) -> tuple[list[float], list[list[float]]]:
    now = datetime.now(UTC)
    span = {"startDate": now - timedelta(days), "endDate": now}  # Or it leaves today out.
    response = client.price_history(
        symbol, period, frequencyType=each, frequency=1, needExtendedHoursData=False, **span
    )
    if not response.ok:
        problems = {400: "unknown_symbol", 401: "sign_in", 429: "refused"}
        raise FeedError(problems.get(response.status_code, "unreachable"))
    rows = response.json()["candles"]
    return [row["datetime"] / 1000 for row in rows], [[row[n] for row in rows] for n in FIELDS]


class SchwabConnection:
    """schwabdev words the requests. Its own loop would hide a refused login and a lost line."""

    def __init__(self, feed: SchwabFeed) -> None:
        self.feed, client = feed, feed.signed_in()
        self.requests = schwabdev.Stream(client)
        info = self.requests._streamer_info = client._get_streamer_info()
        if info is None:
            raise FeedError("unreachable")
        self.socket = connect(info["streamerSocketUrl"], legacy=True)
        self.latest: dict[str, dict[str, Any]] = defaultdict(dict)
        self.heard_at = self.renewed_at = time.monotonic()
        login = {
            "Authorization": client.tokens.access_token,
            "SchwabClientChannel": info["schwabClientChannel"],
            "SchwabClientFunctionId": info["schwabClientFunctionId"],
        }
        try:
            self._send(self.requests.basic_request("ADMIN", "LOGIN", login))
            while "response" not in self._read(LOGIN_TIMEOUT_S):
                pass
        except BaseException:
            self.close()
            raise

    def subscribe(self, symbols: list[str]) -> None:
        if symbols:
            fields = ["0", VOLUME, PRICE, TRADE_TIME]
            self._send(self.requests.level_one_equities(symbols, fields, "SUBS"))

    def receive(self, timeout_s: float) -> list[Quote]:
        if time.monotonic() - self.renewed_at > SILENCE_S:
            self.renewed_at = time.monotonic()
            self.feed.signed_in().close()  # Renews the token, and learns of a new sign-in.
        try:
            message = self._read(timeout_s)
        except TimeoutError:
            if time.monotonic() - self.heard_at > SILENCE_S:
                raise
            return []
        changes = [change for each in message.get("data", ()) for change in each["content"]]
        return [quote for change in changes for quote in self._quotes(change)]

    def _quotes(self, change: dict[str, Any]) -> list[Quote]:
        """Only the fields that changed are sent."""
        fields = self.latest[change["key"]]
        fields |= change
        at = fields.get(TRADE_TIME, 0) / 1000
        return quote_of(change["key"], at, fields.get(PRICE), fields.get(VOLUME))

    def _send(self, request: dict[str, Any]) -> None:
        self.socket.send(msgspec.json.encode({"requests": [request]}).decode())

    def _read(self, timeout_s: float) -> dict[str, Any]:
        message = msgspec.json.decode(self.socket.recv(timeout_s))
        self.heard_at = time.monotonic()
        for each in [*message.get("response", ()), *message.get("notify", ())]:
            code = each.get("content", {}).get("code", 0)
            if code and not 26 <= code <= 29:  # Those four say that a subscription succeeded.
                raise FeedError(PROBLEMS.get(code, "unreachable"))
        return message

    def close(self) -> None:
        self.socket.close()
