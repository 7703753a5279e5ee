"""The JSON of Yahoo's chart, brapi and B3's event lists."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from typing import Any

import numpy as np
from django.utils.translation import gettext

from apps.engine.history import PAYOUTS, ActionKind
from apps.market.findings import DataError, Finding
from apps.market.quotes import (
    VOLUME,
    Basis,
    Batch,
    Event,
    Listing,
    Options,
    Per,
    Piece,
    Quotes,
    Trust,
    blank_bars,
    next_trading_day,
)
from apps.market.readers.cells import BRASILIA_SECONDS
from apps.market.readers.events import event_kind, payout_span
from apps.market.readers.table import name_symbol
from apps.market.symbols import clean_symbol

FIELDS = ("open", "high", "low", "close", "volume")
# By a ticker's number: the class in B3's lists, and its part of an ISIN.
CLASSES = {
    "3": ("ON", "ACNOR"),
    "4": ("PN", "ACNPR"),
    "5": ("PNA", "ACNPA"),
    "6": ("PNB", "ACNPB"),
    "7": ("PNC", "ACNPC"),
    "8": ("PND", "ACNPD"),
    "11": ("UNT", "CDAM|CTF"),
}
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)


def read_reply(body: Any, file: str, options: Options) -> Batch | None:
    """None if it is none of these services'."""
    with expected_form():
        if isinstance(body, list) and body and "cashDividends" in body[0]:
            body = body[0]
        if not isinstance(body, dict):
            return None
        body = body.get("response", {}).get("bodyJson", body)  # A recording of the exchange.
        if "chart" in body:
            return _yahoo(body["chart"])
        if "cashDividends" in body:
            return Batch(listings=_b3_recent(body))
        results = body.get("results", [body])
        if "page" in body:
            return Batch(listings=[_b3_payouts(results, name_symbol(file, options))])
        if results and "symbol" in results[0]:
            return Batch([_brapi(each | each.get("data", {})) for each in results])
    return None


def read_service_reply(body: Any, symbol: str) -> Batch:
    with expected_form():
        if (batch := read_reply(body, "", Options(symbols=(symbol,)))) is None:
            raise ValueError
    return batch


@contextmanager
def expected_form() -> Iterator[None]:
    try:
        yield
    except MALFORMED:
        raise DataError(gettext("The JSON does not have the expected form.")) from None


def _piece(stamps: list[int], columns: list[list[float | None]], offset: int) -> Piece:
    bars = blank_bars(len(stamps))
    bars[:, : VOLUME + 1] = np.array(columns, float).T
    return Piece(_day(stamps, offset), bars, Basis.SPLITS)


def _day(stamps: Any, offset: int) -> Any:
    # An hour is added because `offset` is today's, and a bar may be stamped at midnight in summer.
    return (np.array(stamps, "M8[s]") + np.timedelta64(offset + 3600, "s")).astype("M8[D]")


def _yahoo(chart: dict[str, Any]) -> Batch:
    if not chart["result"]:
        raise DataError(f"Yahoo: {chart['error']['description']}"[:200])
    result = chart["result"][0]
    meta, stamps = result["meta"], result.get("timestamp")
    if not stamps:
        return Batch()
    offset, indicators = meta["gmtoffset"], result["indicators"]
    piece = _piece(stamps, [indicators["quote"][0][name] for name in FIELDS], offset)
    quotes = Quotes(clean_symbol(meta["symbol"]), piece, name=str(meta.get("longName") or ""))
    if meta.get("dataGranularity", "1d")[-1] in "mh":
        quotes.seconds = (np.array(stamps) + offset) % 86_400
    elif "adjclose" in indicators:
        quotes.adjusted_close = np.array(indicators["adjclose"][0]["adjclose"], float).reshape(
            len(stamps)
        )

    events = result.get("events", {})
    amounts = [
        (ActionKind.DIVIDEND, each["date"], float(each["amount"]))
        for each in events.get("dividends", {}).values()
    ] + [
        (ActionKind.SPLIT, each["date"], each["numerator"] / each["denominator"])
        for each in events.get("splits", {}).values()
    ]
    quotes.events = [
        Event(kind, _day(stamp, offset).item(), value, Trust.WITH_PRICES)
        for kind, stamp, value in amounts
        if value > 0
    ]
    piece.certain = True
    currency = str(meta.get("currency") or "BRL")[:5]
    foreign = Finding("foreign_currency", quotes.symbol, values={"currency": currency})
    return Batch([quotes], findings=[foreign] * (currency != "BRL"))


def _brapi(result: dict[str, Any]) -> Quotes:
    rows = result.get("historicalDataPrice")
    if not rows:
        names = ("Open", "DayHigh", "DayLow", "Price", "Volume")
        row = {key: result[f"regularMarket{name}"] for key, name in zip(FIELDS, names, strict=True)}
        rows = [
            row | {"date": int(datetime.fromisoformat(result["regularMarketTime"]).timestamp())}
        ]
    columns = [[row.get(name) for row in rows] for name in FIELDS]
    piece = _piece([row["date"] for row in rows], columns, BRASILIA_SECONDS)
    quotes = Quotes(clean_symbol(result["symbol"]), piece, name=str(result.get("longName") or ""))
    if "adjustedClose" in rows[0]:
        quotes.adjusted_close = np.array([row["adjustedClose"] for row in rows], float)
    return quotes


def _number(text: str | None) -> float:
    return float(text.replace(".", "").replace(",", ".")) if text else 0


def _date(text: str) -> date:
    return date.strptime(text, "%d/%m/%Y")


def _b3_payouts(rows: list[dict[str, str]], symbol: str) -> Listing:
    """A company's whole list, for all its classes of shares. Its dates are the last WITH rights."""
    share_class, _ = CLASSES.get(symbol[4:], ("", ""))
    events = []
    for row in rows:
        kind, lot = event_kind(row["corporateAction"]), _number(row.get("quotedPerShares")) or 1
        if row["typeStock"].strip() == share_class and kind in PAYOUTS and row["lastDatePriorEx"]:
            day, amount = next_trading_day(_date(row["lastDatePriorEx"])), _number(row["valueCash"])
            amount /= _number(row.get("ratio")) or 1
            close = _number(row.get("closingPricePriorExDate")) / lot
            events += [Event(kind, day, amount, Trust.B3, Per.PAID, close)] * (amount > 0)
    return Listing(symbol, events, Trust.B3, payout_span(events))


def _b3_recent(company: dict[str, Any]) -> list[Listing]:
    """Splits, and those payouts that were paid lately or are still to be."""
    events: dict[str, list[Event]] = {}
    for row in (company["cashDividends"] or []) + (company.get("stockDividends") or []):
        kind, symbol = event_kind(row["label"]), _ticker(row["isinCode"])
        if not kind or not symbol or (kind in PAYOUTS) != ("rate" in row):
            continue
        pay_date = None
        if kind in PAYOUTS:
            value = _number(row["rate"])
            if re.fullmatch(r"\d\d/\d\d/20\d\d", row.get("paymentDate") or ""):
                pay_date = _date(row["paymentDate"])
        else:  # A grouping's factor is a ratio, and the others' a percentage.
            factor = _number(row["factor"])
            value = factor if "GRUPAMENTO" in row["label"].upper() else 1 + factor / 100
        day = next_trading_day(_date(row["lastDatePrior"]))
        event = Event(kind, day, value, Trust.B3_RECENT, Per.PAID, pay_date=pay_date)
        events.setdefault(symbol, []).extend([event] * (value > 0))
    return [
        Listing(symbol, list(dict.fromkeys(own)), Trust.B3_RECENT) for symbol, own in events.items()
    ]


def _ticker(isin: str) -> str | None:
    numbers = (number for number, (_, code) in CLASSES.items() if re.match(code, isin[6:]))
    return next((clean_symbol(isin[2:6] + number) for number in numbers), None)
