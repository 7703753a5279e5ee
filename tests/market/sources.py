"""An invented share whose true story is known, written down as each kind of source would."""

import io
import zipfile
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from math import prod

import numpy as np

from apps.engine.calendar import trading_days
from apps.engine.history import PAYOUTS, ActionKind
from apps.market import catalogue
from apps.market.export import find_history
from apps.market.importing import import_batch
from apps.market.quotes import Options
from apps.market.readers import read_files


@dataclass
class Share:
    """`bars` are open, high, low, close and volume, as traded."""

    symbol: str
    days: list
    bars: np.ndarray
    splits: dict = field(default_factory=dict)
    dividends: dict = field(default_factory=dict)
    bdi: str = "02"
    species: str = "ON"

    def between(self, first=date.min, last=date.max, symbol=None):
        """As a source would have known it on `last`."""
        rows = [row for row, day in enumerate(self.days) if first <= day <= last]
        splits, dividends = (
            {day: value for day, value in events.items() if first <= day <= last}
            for events in (self.splits, self.dividends)
        )
        days, symbol = [self.days[row] for row in rows], symbol or self.symbol
        return Share(symbol, days, self.bars[rows], splits, dividends, self.bdi, self.species)

    @property
    def total_return(self):
        return total_return(self.days, self.bars[:, 3], self.splits, self.dividends)

    def later_splits(self, day):
        return prod(ratio for ex_date, ratio in self.splits.items() if ex_date > day)

    def split_adjusted(self):
        factors = np.array([self.later_splits(day) for day in self.days])[:, None]
        return np.hstack([self.bars[:, :4] / factors, self.bars[:, 4:] * factors])

    def dividend_factors(self):
        factors = np.ones(len(self.days))
        for day, amount in self.dividends.items():
            if row := self.days.index(day):
                factors[:row] *= 1 - amount / self.bars[row - 1, 3]
        return factors

    def fully_adjusted(self):
        bars = self.split_adjusted()
        bars[:, :4] *= self.dividend_factors()[:, None]
        return bars

    def adjusted_dividends(self):
        return {day: amount / self.later_splits(day) for day, amount in self.dividends.items()}


def invent(symbol="ABCD3", first=date(2021, 1, 4), last=date(2022, 12, 29), seed=1, **given):
    days, rng = trading_days(first, last).tolist(), np.random.default_rng(seed)
    splits, dividends = given.get("splits", {}), given.get("dividends", {})
    bars, close = [], given.pop("price", 40)
    for day in days:
        open_ = (close - dividends.get(day, 0)) / splits.get(day, 1) * rng.lognormal(0, 0.003)
        close = round(open_ * rng.lognormal(0, 0.012), 2)
        prices = open_, max(open_, close) * 1.006, min(open_, close) * 0.994, close
        bars.append([*np.round(prices, 2), rng.integers(9_000, 11_000) * 100])
    return Share(symbol, days, np.array(bars), **given)


def total_return(days, closes, splits, dividends):
    """Of one share, with its payouts kept as cash."""
    shares, cash = 1, 0
    for day in days[1:]:
        cash += shares * dividends.get(day, 0)
        shares *= splits.get(day, 1)
    return (shares * closes[-1] + cash) / closes[0] - 1


def holders_return(history):
    splits, dividends = {}, {}
    for action in history.actions:
        if action.kind in PAYOUTS:
            dividends[action.ex_date] = dividends.get(action.ex_date, 0) + float(action.per_share)
        elif action.kind in (ActionKind.SPLIT, ActionKind.BONUS):
            after, before = action.share_ratio
            splits[action.ex_date] = splits.get(action.ex_date, 1) * after / before
    return total_return(history.days.tolist(), history.close / 1e6, splits, dividends)


def table(header, days, *columns):
    rows = zip(days, np.column_stack(columns).tolist(), strict=True)
    return header + "\n" + "".join(f"{day},{','.join(map(repr, row))}\n" for day, row in rows)


def plain_csv(share, bars=None):
    return table(
        "Date,Open,High,Low,Close,Volume", share.days, share.bars if bars is None else bars
    )


def yahoo_csv(share):
    bars = share.split_adjusted()
    adjusted = bars[:, 3] * share.dividend_factors()
    header = "Date,Open,High,Low,Close,Adj Close,Volume"
    return table(header, share.days, bars[:, :4], adjusted, bars[:, 4])


def yfinance_history_csv(share):
    events = (
        [each.get(day, 0) for day in share.days]
        for each in (share.adjusted_dividends(), share.splits)
    )
    header = "Date,Open,High,Low,Close,Volume,Dividends,Stock Splits"
    return table(header, share.days, share.fully_adjusted(), *events)


def events_csv(share, dividends=None):
    rows = [f"{day},Dividendo,{amount}\n" for day, amount in (dividends or share.dividends).items()]
    rows += [f"{day},Desdobramento,{ratio}\n" for day, ratio in share.splits.items()]
    return "Data ex,Tipo,Valor\n" + "".join(rows)


def yahoo_reply(share):
    def stamp(day):
        return int(datetime.combine(day, time(13), UTC).timestamp())

    bars = share.split_adjusted()
    dividends = share.adjusted_dividends().items()
    result = {
        "meta": {"symbol": f"{share.symbol}.SA", "gmtoffset": -10800, "currency": "BRL"},
        "timestamp": [stamp(day) for day in share.days],
        "events": {
            "dividends": {str(d): {"date": stamp(d), "amount": value} for d, value in dividends},
            "splits": {
                str(day): {"date": stamp(day), "numerator": ratio, "denominator": 1}
                for day, ratio in share.splits.items()
            },
        },
        "indicators": {
            "quote": [
                dict(zip(("open", "high", "low", "close", "volume"), bars.T.tolist(), strict=True))
            ],
            "adjclose": [{"adjclose": (bars[:, 3] * share.dividend_factors()).tolist()}],
        },
    }
    return {"chart": {"result": [result], "error": None}}


def cotahist_line(symbol, day, bar, bdi="02", species="ON", market="010", factor=1):
    open_, high, low, close = (f"{round(price * 100 * factor):013}" for price in bar[:4])
    return (
        f"01{day:%Y%m%d}{bdi}{symbol:12}{market}{'EMPRESA':12}{species:10}   R$  "
        f"{open_}{high}{low}{close * 4}00100{int(bar[4]):018}{int(bar[3] * bar[4] * 100):018}"
        f"{0:013}099991231{factor:07}{0:013}BR{symbol[:4]}ACNOR0100"
    )


def cotahist_of(lines):
    trailer = f"99COTAHIST.2023BOVESPA 20230101{len(lines) + 2:011}"
    lines = ["00COTAHIST.2023BOVESPA 20230101", *lines, trailer]
    return "".join(f"{line:245}\r\n" for line in lines)


def cotahist(*shares):
    return cotahist_of(
        [
            cotahist_line(share.symbol, day, bar, share.bdi, share.species)
            for share in shares
            for day, bar in zip(share.days, share.bars.tolist(), strict=True)
        ]
    )


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


TESOURO_HEADER = (
    "Tipo Titulo;Data Vencimento;Data Base;Taxa Compra Manha;Taxa Venda Manha;"
    "PU Compra Manha;PU Venda Manha;PU Base Manha\n"
)


def tesouro_csv(days):
    row = "Tesouro Prefixado;01/01/2029;{:%d/%m/%Y};12,10;12,22;504,31;500,85;500,85\n"
    return TESOURO_HEADER + "".join(map(row.format, days))


def read(files, **options):
    streams = [
        (name, io.BytesIO(content.encode() if isinstance(content, str) else content))
        for name, content in files.items()
    ]
    return read_files(streams, Options(**options))


def bring(files, market="m", **options):
    """Imports files, given by name."""
    return import_batch(market, read(files, **options), Options(**options))


def stored(symbol="ABCD3", market="m"):
    return find_history(catalogue.find_market(market), symbol)


def loaded(market="m"):
    found = catalogue.find_market(market)
    first, last = catalogue.playable_range(found)
    return catalogue.load(catalogue.pin(found, first, last, 0), last)


def codes(plan):
    return [finding.code for finding in plan.findings]
