"""Public files, against what EXPECTED.tsv says is printed in them."""

import csv
from datetime import date
from decimal import Decimal
from functools import cache

import exchange_calendars
import numpy as np
import pytest

from apps.engine.history import ActionKind, AssetKind
from apps.market.download.b3 import most_traded
from apps.market.findings import DataError
from apps.market.importing import import_batch
from apps.market.quotes import CLOSE, Options, next_trading_day
from apps.market.readers import open_paths, read_files
from apps.market.readers.cells import fold
from apps.market.readers.rates import NAMES
from apps.market.readers.tesouro import KINDS
from apps.market.symbols import clean_symbol
from tests.market.sources import codes, holders_return, loaded, stored
from tests.shared_data import DATA, needs_data

pytestmark = [needs_data, pytest.mark.django_db]
LISTS = ("market_events", "replies/b3_events")
NOT_BARS = (*LISTS, "rates", "tesouro", "calendar")
# Their prices are restored to what was traded, mended or joined into days. Tests below check how.
CHANGED = ("market_yf_history", "UGPA3", "NVDA", "_H1_")


def expected(wanted):
    if not DATA.is_dir():
        return []
    with (DATA / "EXPECTED.tsv").open(encoding="utf-8") as file:
        rows = filter(wanted, csv.DictReader(file, delimiter="\t"))
        return [pytest.param(row, id=f"{row['path']}-{row['symbol']}") for row in rows]


def has_bars(row):
    return not row["path"].startswith(NOT_BARS) and row["symbol"] != "*" and row["rows"] != "0"


def read(*paths, **options):
    return read_files(open_paths([DATA / path for path in paths]), Options(**options))


def bring(*paths, market="m", **options):
    return import_batch(market, read(*paths, **options), Options(**options))


def ends(row):
    factor = 1000 if "FATCOT 1000" in (row["note"] or "") else 1
    return [float(row[name]) / factor for name in ("first_close", "last_close")]


@cache
def b3_sessions():
    return set(exchange_calendars.get_calendar("BVMF", "2001-01-01", "2026-12-31").sessions.date)


@pytest.mark.parametrize("row", expected(has_bars))
def test_bars_are_read_as_printed_and_stored_less_the_closed_days(row):
    symbol = clean_symbol(row["symbol"])
    batch = read(row["path"], symbols=(symbol,) * ("COTAHIST" in row["path"]))
    quotes = next(each for each in batch.quotes if each.symbol == symbol)
    order = np.lexsort(
        [quotes.piece.days] if quotes.seconds is None else [quotes.seconds, quotes.piece.days]
    )
    piece = quotes.piece.rows(order)
    piece = piece.rows(~np.isnan(piece.bars[:, CLOSE]))
    assert len(piece.days) == int(row["rows"])
    assert [str(day) for day in piece.days[[0, -1]]] == [
        row["first_date"][:10],
        row["last_date"][:10],
    ]
    assert piece.bars[[0, -1], CLOSE] == pytest.approx(ends(row))

    import_batch("m", batch, Options())
    history = stored(symbol)
    printed = {day for day in piece.days.tolist() if day.year > 2000}
    kept = {day for day in history.days.tolist() if day.year > 2000}
    assert kept == printed & b3_sessions()
    if not any(part in row["path"] for part in CHANGED):
        assert history.close[[0, -1]] / 1e6 == pytest.approx(ends(row), rel=1e-6, abs=1e-6)


@pytest.mark.parametrize(
    "row", expected(lambda row: row["symbol"] == "*" and "FATCOT" in row["note"])
)
def test_every_cotahist_row_is_read_or_counted_as_skipped(row):
    batch = read(row["path"])
    skipped = sum(each.count for each in batch.findings if each.code == "other_instruments")
    assert sum(len(each.piece.days) for each in batch.quotes) + skipped == int(row["rows"])
    assert ("cut" in codes(batch)) == ("_cut" in row["path"])


@pytest.mark.parametrize("row", expected(lambda row: row["path"].startswith("rates")))
def test_rates(row):
    (series,) = bring(row["path"]).values
    assert (series.name, len(series.values)) == (NAMES[int(row["symbol"][3:])], int(row["rows"]))
    for end, day in (("first", min(series.values)), ("last", max(series.values))):
        assert (str(day), series.values[day] * 100) == (
            row[f"{end}_date"],
            Decimal(row[f"{end}_close"]),
        )


@pytest.mark.parametrize("row", expected(lambda row: row["path"].startswith("tesouro")))
def test_tesouro(row):
    batch = read(row["path"])
    assert "cut" in codes(batch)
    if row["symbol"] == "*":
        others = sum(each.count for each in batch.findings if each.code != "cut")
        assert sum(len(bond.days) for bond in batch.bonds) + others == int(row["rows"])
        return
    title, maturity = row["symbol"].rsplit(" ", 1)
    key = KINDS[fold(title)], date.strptime(maturity, "%d/%m/%Y")
    bond = next(each for each in batch.bonds if (each.kind, each.maturity) == key)
    assert (len(bond.days), str(bond.days[0])) == (int(row["rows"]), row["first_date"])
    assert (bond.sell_price[[0, -1]] / 1e6).tolist() == ends(row)


@pytest.mark.parametrize("row", expected(lambda row: row["path"].startswith(LISTS)))
def test_lists_of_payouts(row):
    from_b3 = "b3_events" in row["path"]
    batch = read(row["path"], symbols=("ABEV3",) * from_b3)
    listings, repeats = batch.listings, sum(each.count for each in batch.findings)
    events = [e for each in listings if row["symbol"] in ("*", each.symbol) for e in each.events]
    assert len(events) + repeats * (row["symbol"] == "*") == int(row["rows"])
    for end, day in (
        ("first", min(e.ex_date for e in events)),
        ("last", max(e.ex_date for e in events)),
    ):
        printed = date.fromisoformat(row[f"{end}_date"])
        assert day == (next_trading_day(printed) if from_b3 else printed)
        if row[f"{end}_close"]:
            assert float(row[f"{end}_close"]) in [e.value for e in events if e.ex_date == day]


@pytest.mark.parametrize("row", expected(lambda row: row["rows"] == "0"))
def test_a_file_without_rows_says_so(row):
    with pytest.raises(DataError, match="no rows of data"):
        bring(row["path"])


def test_the_whole_market_keeps_its_crashes_and_pays_what_adj_close_implies():
    plan = bring("market", "market_events/dividendos.csv", "rates")
    assert set(codes(plan)) == {"closed_day", "no_close", "big_move", "duplicate"}
    data = loaded()
    day = data.day_of(date(2023, 1, 12))
    assert data.close[day - 1 : day + 1, data.column["AMER3"]].tolist() == [12_000_000, 2_720_000]
    for path in (DATA / "market").glob("*.SA.csv"):
        history, rows = stored(path.name.split(".")[0]), path.read_text().splitlines()
        growth = history.close[-1] / history.close[0]
        for action in history.actions:
            before = history.close[history.days.searchsorted(np.datetime64(action.ex_date)) - 1]
            growth /= 1 - float(action.per_share) * 1e6 / before
        first, last = (float(rows[n].split(",")[5]) for n in (1, -1))
        assert growth == pytest.approx(last / first, rel=2e-4), path.name


@pytest.mark.parametrize("symbol", ["PETR4", "VALE3", "CMIG4"])
def test_two_real_sources_agree_on_a_holders_return(symbol):
    returns = []
    for folder in ("market", "market_yf_history"):
        bring(f"{folder}/{symbol}.SA.csv", market=folder)
        history = stored(symbol, folder)
        rows = (history.days >= np.datetime64("2020-01-02")) & (
            history.days <= np.datetime64("2022-08-11")
        )
        columns = (
            getattr(history, name)[rows]
            for name in ("days", "open", "high", "low", "close", "volume")
        )
        returns.append(holders_return(type(history)(history.asset, *columns, history.actions)))
    assert returns[0] == pytest.approx(returns[1], abs=0.01)


@pytest.mark.parametrize(
    ("symbol", "close"), [("PETR4", 22.92), ("VALE3", 89.40), ("CMIG4", 10.91)]
)
def test_fully_adjusted_prices_are_restored_to_b3s_record(symbol, close):
    bring(f"market_yf_history/{symbol}.SA.csv")
    history = stored(symbol)
    row = history.days.searchsorted(np.datetime64("2023-01-02"))
    assert history.close[row] / 1e6 == pytest.approx(close, abs=0.01)


def test_a_dividend_that_yfinance_lost_is_taken_from_a_list():
    bring("market_yf_history/PETR4.SA.csv")
    before = set(stored("PETR4").actions)
    (found,) = set(bring("market_events/dividendos.csv").values[0].actions) - before
    assert (found.ex_date, float(found.per_share)) == (date(2022, 8, 12), 6.667932)


def test_the_false_jump_earns_nothing():
    assert "false_jump" in codes(bring("damaged/UGPA3.SA_false_jump.csv"))
    closes = stored("UGPA3").close
    assert (closes[1:] / closes[:-1]).max() < 1.3


def test_b3s_flag_reveals_ois_grouping_of_ten_into_one():
    bring("cotahist/COTAHIST_A2023.ZIP", symbols=("OIBR3", "OIBR4", "AMER3"))
    for symbol in ("OIBR3", "OIBR4"):
        (action,) = stored(symbol).actions
        assert (action.kind, action.ex_date, action.share_ratio) == (
            ActionKind.SPLIT,
            date(2023, 1, 9),
            (1, 10),
        )
    assert stored("AMER3").actions == ()


def test_the_ready_list_of_january_2023_holds_americanas():
    chosen = most_traded([read("cotahist/COTAHIST_A2023.ZIP")], date(2023, 1, 11))
    assert {"AMER3", "PETR4", "BOVA11", "HGLG11"} <= set(chosen)


def test_hourly_bars_make_the_same_days_as_the_daily_file():
    for name, path in zip("dh", sorted((DATA / "exports/mt5").glob("WIN*")), strict=True):
        bring(path, market=name)
    daily, hourly = stored("WIN$", "d"), stored("WIN$", "h")
    assert daily.asset.kind is AssetKind.INDEX
    for column in ("days", "open", "high", "close", "volume"):
        assert (getattr(daily, column) == getattr(hourly, column)).mean() > 0.99


@pytest.mark.parametrize("path", ["exports/xlsx/PETR4.xlsx", "exports/profit"])
def test_volume_in_reais_is_not_taken_for_shares(path):
    bring(path)
    bring("market/PETR4.SA.csv", market="yahoo")
    ours, yahoos = stored("PETR4"), stored("PETR4", "yahoo")
    _, left, right = np.intersect1d(ours.days, yahoos.days, return_indices=True)
    assert np.median(ours.volume[left] / np.maximum(1, yahoos.volume[right])) == pytest.approx(
        1, abs=0.15
    )
