import json
from dataclasses import replace
from datetime import date
from itertools import permutations

import numpy as np
import pytest

from apps.engine.history import ActionKind
from apps.market.findings import DataError
from apps.market.quotes import Basis
from tests.market import sources
from tests.market.sources import bring, codes, holders_return, invent, loaded, plain_csv, stored

pytestmark = pytest.mark.django_db
SPLITS = {date(2021, 8, 2): 4, date(2022, 4, 4): 0.1, date(2022, 9, 5): 1.1}
DIVIDENDS = {date(2021, 3, 1): 1.2, date(2021, 11, 1): 0.45, date(2022, 8, 1): 3.0}
HEADER = "Date,Open,High,Low,Close,Volume,Dividends,Stock Splits\n"


def tellings(share):
    events = {"ABCD3 proventos.csv": sources.events_csv(share)}
    latest = {"ABCD3 proventos.csv": sources.events_csv(share, share.adjusted_dividends())}
    return {
        "cotahist": {"COTAHIST.TXT": sources.cotahist(share)} | events,
        "raw": {"ABCD3.csv": plain_csv(share)} | events,
        "splits": {"ABCD3.csv": plain_csv(share, share.split_adjusted())} | latest,
        "adjusted": {"ABCD3.csv": plain_csv(share, share.fully_adjusted())} | latest,
        "yahoo_and_list": {"ABCD3.SA.csv": sources.yahoo_csv(share)} | latest,
        "history": {"ABCD3.SA.csv": sources.yfinance_history_csv(share)},
        "chart": {"chart.json": json.dumps(sources.yahoo_reply(share))},
    }


KINDS = list(tellings(invent()))


def assert_is_the_truth(share):
    history = stored()
    assert history.close / 1e6 == pytest.approx(share.bars[:, 3], abs=0.002)
    assert history.volume == pytest.approx(share.bars[:, 4], rel=1e-3)
    assert holders_return(history) == pytest.approx(share.total_return, abs=1e-4)
    assert len(history.actions) == len(share.splits) + len(share.dividends)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", KINDS)
def test_every_source_tells_the_same_story(kind, seed):
    share = invent(splits=SPLITS, dividends=DIVIDENDS, seed=seed)
    bring(tellings(share)[kind])
    assert_is_the_truth(share)


@pytest.mark.parametrize("kinds", list(permutations(KINDS, 2)), ids="+".join)
def test_a_second_source_counts_nothing_twice(kinds):
    share = invent(splits=SPLITS, dividends=DIVIDENDS)
    for kind in kinds:
        bring(tellings(share)[kind])
    assert_is_the_truth(share)


@pytest.mark.parametrize("kind", ["cotahist", "raw", "splits", "adjusted"])
def test_events_may_come_before_or_after_the_prices(kind):
    share = invent(splits=SPLITS, dividends=DIVIDENDS)
    for market, order in (("m", 1), ("n", -1)):
        for name, text in list(tellings(share)[kind].items())[::order]:
            bring({name: text}, market)
    assert_is_the_truth(share)
    assert stored(market="n").actions == stored().actions


@pytest.mark.parametrize("kind", ["history", "chart", "cotahist"])
@pytest.mark.parametrize("resumed", [date(2022, 1, 3), date(2022, 2, 1)], ids=["overlap", "none"])
def test_a_later_file_goes_on_from_an_earlier_one(kind, resumed):
    share = invent(splits=SPLITS, dividends=DIVIDENDS)
    for part in (share.between(last=date(2022, 1, 31)), share.between(resumed)):
        bring(tellings(part)[kind])
    assert_is_the_truth(share)


@pytest.mark.parametrize("prices", ["cotahist", "raw", "splits"])
@pytest.mark.parametrize("events", ["raw", "splits"])
def test_a_lists_amounts_may_be_as_paid_or_adjusted_for_later_splits(prices, events):
    share, name = invent(splits=SPLITS, dividends=DIVIDENDS), "ABCD3 proventos.csv"
    bring(tellings(share)[prices] | {name: tellings(share)[events][name]})
    assert_is_the_truth(share)


def test_a_payout_that_the_better_list_lacks_counts_only_if_the_price_shows_it():
    lost = date(2021, 6, 1)
    share = invent(dividends=DIVIDENDS | {lost: 6.0})
    forgetful = replace(share, dividends=DIVIDENDS)
    listed = sources.events_csv(share, share.dividends | {date(2021, 9, 1): 5.0})
    bring({"ABCD3.SA.csv": sources.yahoo_csv(forgetful), "ABCD3 proventos.csv": listed})
    assert_is_the_truth(share)


def test_a_split_on_the_day_of_a_dividend():
    day = date(2021, 8, 2)
    share = invent(splits={day: 2}, dividends={day: 2.0})
    bring(tellings(share)["cotahist"])
    assert_is_the_truth(share)


def test_stored_closes_of_20_then_a_source_that_says_10_after_a_split():
    def rows(close, *splits):
        return HEADER + "".join(
            f"2023-03-0{n},{close},{close},{close},{close},1000,0,{split}\n"
            for n, split in enumerate(splits, 1)
        )

    bring({"ABCD3.csv": rows(20, 0, 0)})
    bring({"ABCD3.csv": rows(10, 0, 0, 2)})
    assert stored().close.tolist() == [20_000_000, 20_000_000, 10_000_000]
    assert [action.share_ratio for action in stored().actions] == [(2, 1)]


def test_a_split_that_the_source_lists_but_did_not_apply():
    rows = (
        "2023-03-01,0.019,0.019,0.019,0.019,900,0,0\n2023-03-02,2.51,2.51,2.51,2.51,9,0,0.005263\n"
    )
    bring({"ABCD3.csv": HEADER + rows})
    assert stored().close.tolist() == [19_000, 2_510_000]
    assert [action.share_ratio for action in stored().actions] == [(1, 190)]


@pytest.mark.parametrize("ratio", [2, 3, 4, 10, 0.5, 0.1, 0.01, 1.5])
@pytest.mark.parametrize("write", [plain_csv, sources.cotahist])
def test_a_split_that_nobody_listed_is_no_loss(write, ratio):
    share = invent(splits={date(2021, 8, 2): ratio})
    assert "unlisted_split" in codes(bring({"ABCD3.txt": write(share)}))
    assert_is_the_truth(share)


@pytest.mark.parametrize("fall", [0.5, 0.25, 2 / 3])
def test_a_crash_of_a_round_size_stays(fall):
    share = invent()
    share.bars[200:, :4] = (share.bars[200:, :4] * fall).round(2)
    share.bars[200, 1:3] = (share.bars[200, 3] * np.array([1.15, 0.85])).round(2)
    share.bars[200, 4] *= 20
    assert codes(bring({"ABCD3.csv": plain_csv(share)})) == ["big_move"]
    assert_is_the_truth(share)


def test_b3s_prices_stand_when_another_source_adds_days_around_them():
    share = invent()
    share.bars[200:, :4] = (share.bars[200:, :4] / 3.5).round(2)
    share.bars[300, :4] *= 3
    bring(
        {
            "ABCD3.csv": plain_csv(share),
            "COTAHIST.TXT": sources.cotahist(share.between(date(2021, 2, 1))),
        }
    )
    assert stored().close[100:] / 1e6 == pytest.approx(share.bars[100:, 3])


def test_one_odd_close_where_two_files_meet_rescales_nothing():
    share = invent()
    old = share.between(last=date(2022, 1, 31))
    old.bars[old.days.index(date(2022, 1, 3)), 3] *= 1.005
    for part in (old, share.between(date(2022, 1, 3))):
        bring({"ABCD3.csv": plain_csv(part)})
    assert_is_the_truth(share)


def test_a_listed_split_that_b3s_prices_deny_is_ignored():
    share = invent()
    events = "Date,Stock Splits\n2021-08-02,2\n"
    plan = bring({"COTAHIST.TXT": sources.cotahist(share), "ABCD3.csv": events})
    assert codes(plan) == ["split_not_in_prices"]
    assert_is_the_truth(share)


def test_prices_that_cannot_tell_ask_for_the_option():
    share = invent(dividends={date(2021, 3, 1): 0.02})
    files = tellings(share)["raw"]
    with pytest.raises(DataError, match="--prices"):
        bring(files)
    bring(files, prices=Basis.RAW)
    assert_is_the_truth(share)


def test_a_late_listing_a_halt_and_a_delisting():
    late = invent("LATE3", date(2021, 6, 1), date(2022, 3, 31))
    halted = invent("HALT3", splits={date(2021, 8, 10): 2})
    parts = halted.between(last=date(2021, 7, 30)), halted.between(date(2021, 10, 1))
    bring(
        {
            "COTAHIST.TXT": sources.cotahist(invent(), late, *parts),
            "HALT3.csv": sources.events_csv(halted),
        }
    )
    data = loaded()
    days = [date(2021, 5, 31), date(2021, 6, 1), date(2022, 4, 29), date(2022, 5, 3)]
    assert [data.is_listed("LATE3", data.day_of(day)) for day in days] == [False, True, True, False]
    paid = data.histories[data.column["LATE3"]].actions[-1]
    assert (paid.kind, float(paid.per_share)) == (ActionKind.DELISTING, late.bars[-1, 3])
    *_, close, volume = data.bar("HALT3", data.day_of(date(2021, 9, 1)))
    assert (close / 1e6, volume) == (pytest.approx(parts[0].bars[-1, 3] / 2), 0)


@pytest.mark.parametrize(
    ("old", "new", "stated"), [("NATU3", "NTCO3", False), ("VELH3", "NOVO3", True)]
)
def test_a_renamed_ticker_is_one_asset(old, new, stated):
    share = invent(new)
    bring({f"{old}.csv": plain_csv(share.between(last=date(2021, 12, 17)))})
    bring(
        {f"{new}.csv": plain_csv(share.between(date(2021, 12, 20)))}, renames=((old, new),) * stated
    )
    (history,) = loaded().histories
    assert (history.asset.symbol, len(history.days)) == (new, len(share.days))
    assert [(a.former_symbol, a.ex_date) for a in history.actions] == [(old, date(2021, 12, 20))]


def test_tickers_that_traded_on_the_same_days_cannot_be_joined():
    files = {"VELH3.csv": plain_csv(invent()), "NOVO3.csv": plain_csv(invent(seed=2))}
    with pytest.raises(DataError, match="on different days"):
        bring(files, renames=(("VELH3", "NOVO3"),))
