"""Yahoo's chart: split-adjusted bars, with dividends and splits. It forgets delisted tickers."""

from datetime import UTC, date, datetime, time, timedelta
from urllib.parse import quote

import numpy as np
from django.utils import timezone

from apps.market.download.client import Client, Service
from apps.market.quotes import Batch
from apps.market.readers.replies import read_service_reply
from apps.market.symbols import IBOVESPA

YAHOO = Service("yahoo", "Yahoo Finance", interval_s=1)


def yahoo_symbol(symbol: str) -> str:
    return "^BVSP" if symbol == IBOVESPA else f"{symbol}.SA"


def daily_bars(client: Client, symbol: str, first: date, last: date) -> Batch | None:
    """None if Yahoo does not know the ticker. Today's unfinished bar is after `last`."""
    body = client.json(
        f"/v8/finance/chart/{quote(yahoo_symbol(symbol))}",
        period1=int(datetime.combine(first, time(), UTC).timestamp()),
        # Up to now, because the prices are adjusted for every split up to now.
        period2=int((timezone.now() + timedelta(1)).timestamp()),
        interval="1d",
        events="div|split",
    )
    if body is None:
        return None
    batch = read_service_reply(body, symbol)
    for quotes in batch.quotes:
        quotes.symbol = symbol  # Asked for an old ticker, Yahoo may answer with the new one.
        quotes.keep(quotes.piece.days <= np.datetime64(last))
    return batch
