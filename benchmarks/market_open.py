"""Creates and starts a match on 400 assets × 20 years, on a real server whose cache is empty.

Meanwhile another client asks for `/api/status` every 20 ms. The baseline only reads the
market's bytes from the database.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import date, timedelta

from django.conf import settings

from apps.market.models import Series
from benchmarks.harness import Figure, seconds
from benchmarks.markets import FIRST_DAY, random_histories, store_market
from tests.clients import http_client
from tests.servers import Home

ASSETS, DAYS = 400, 5_000


def run() -> Iterator[Figure]:
    histories = random_histories(ASSETS, DAYS)
    store_market("big", histories)
    end = histories[0].days[-1].item()
    with Home(settings.HOME) as home, ThreadPoolExecutor(1) as pool:
        token = home.token()
        home.play()
        host, bystander = http_client(token, home.url), http_client(url=home.url)

        def open_match(market: str, last: date) -> None:
            body = {"name": "m", "market": market, "start": str(FIRST_DAY), "end": str(last)}
            match = host.post("/api/v1/matches/", json=body).raise_for_status().json()
            host.post(f"/api/v1/matches/{match['id']}/start/").raise_for_status()

        open_match("practice", FIRST_DAY + timedelta(30))  # The first request imports the views.
        opening, answers = pool.submit(seconds, lambda: open_match("big", end)), []
        while not wait([opening], 0.02).done:
            answers.append(seconds(lambda: bystander.get("/api/status").raise_for_status()))
        yield Figure("Opening a match on 400 assets × 20 years", opening.result(), "s", at_most=1)
        yield Figure("Slowest other answer meanwhile", 1000 * max(answers, default=0), "ms")
        yield Figure(
            "Opening 20 years of the practice market",
            seconds(lambda: open_match("practice", end)),
            "s",
        )
    stored = Series.objects.filter(market__name="big").values_list("data")
    yield Figure("Baseline: reading its bytes", seconds(lambda: list(stored)), "s")
