"""Tickers: how sources spell them, and what a ticker tells."""

import re
from pathlib import PurePath

from django.utils.translation import gettext

from apps.engine.history import Asset, AssetKind
from apps.market.findings import DataError
from apps.market.well_known import COMPANIES, ETFS, INDEXES, OTHER_ETFS, OTHER_UNITS

TICKER = r"[A-Z][A-Z0-9]{3}(?:11|3[1-9]|5[34]|[3-8])B?"
FUTURE = r"(?:WIN|IND|WDO|DOL)(?:[$@][A-Z]?|FUT|[FGHJKMNQUVXZ]\d\d)"
METATRADER_PERIOD = r"(?:DAILY|[DHM]\d{1,2})"
IBOVESPA = "IBOV"
IBOVESPA_SPELLINGS = r"\^?BVSP|I?BOVESPA|IBOV"
MOST_SYMBOLS = 10_000


def check_symbol_count(count: int) -> None:
    if count > MOST_SYMBOLS:
        raise DataError(gettext("Too much for one import. Bring it in parts."))


def clean_symbol(text: str) -> str:
    symbol = re.sub(r"^(BVMF|BMFBOVESPA):|\.SAO?$", "", text.strip().upper())
    if re.fullmatch(IBOVESPA_SPELLINGS, symbol):
        return IBOVESPA
    if not re.fullmatch(r"[A-Z0-9^][A-Z0-9.$@^_-]{0,11}", symbol):
        raise DataError(gettext("“%(text)s” is not a ticker.") % {"text": text[:30]})
    return symbol


def is_b3_ticker(symbol: str) -> bool:
    return bool(re.fullmatch(TICKER, symbol))


def looks_like_symbol(text: str) -> bool:
    return bool(re.fullmatch(rf"{TICKER}|.+\.SA|{IBOVESPA_SPELLINGS}", text.strip().upper()))


def symbol_in(file: str) -> str | None:
    """The one symbol that a file's name tells."""
    stem = PurePath(file).stem
    known = "|".join([TICKER, FUTURE, IBOVESPA_SPELLINGS, *INDEXES])
    found = re.findall(rf"(?<![A-Z0-9])({known}){METATRADER_PERIOD}?(?![A-Z0-9])", stem.upper())
    symbols = {clean_symbol(each) for each in found}
    if len(symbols) > 1:
        # As in "BOVA11 - iShares Ibovespa" or "PETR4 utf16".
        symbols = {each for each in symbols if each != IBOVESPA and not each[3].isdigit()}
    if not symbols and re.fullmatch(r"\^?[A-Z]{2,5}\d{0,2}(\.[A-Z]{2})?", stem):
        return clean_symbol(stem)
    return symbols.pop() if len(symbols) == 1 else None


def guess_kind(symbol: str) -> AssetKind:
    if symbol in INDEXES or symbol.startswith("^") or re.fullmatch(FUTURE, symbol):
        return AssetKind.INDEX
    if symbol in ETFS or symbol in OTHER_ETFS:
        return AssetKind.ETF
    if re.fullmatch(r".{4}3[1-9]", symbol):
        return AssetKind.BDR
    if re.fullmatch(r".{4}11B?", symbol) and symbol[:4] not in COMPANIES:
        return AssetKind.STOCK if symbol in OTHER_UNITS else AssetKind.FII
    return AssetKind.STOCK


def describe_asset(symbol: str, kind: AssetKind | None, name: str) -> Asset:
    kind = kind or guess_kind(symbol)
    if kind is AssetKind.STOCK and is_b3_ticker(symbol) and symbol[:4] in COMPANIES:
        return Asset(symbol, kind, *COMPANIES[symbol[:4]])
    sector = {AssetKind.ETF: "index", AssetKind.FII: "real_estate"}.get(kind, "")
    return Asset(symbol, kind, INDEXES.get(symbol) or ETFS.get(symbol) or name[:60], sector)


def parse_symbols(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(clean_symbol, re.findall(r"[^\s,;]+", text))))


def parse_renames(text: str) -> tuple[tuple[str, str], ...]:
    pairs = [pair.partition("=") for pair in re.findall(r"[^\s,;]+", text)]
    if not all(old and new for old, _, new in pairs):
        raise DataError(gettext("Write each rename as OLD=NEW."))
    return tuple((clean_symbol(old), clean_symbol(new)) for old, _, new in pairs)
