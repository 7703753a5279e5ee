import io
import zlib
from datetime import date

import msgspec
import pytest
from django.core.management import CommandError, call_command

from apps.market import archive, catalogue, importing, store
from apps.market.findings import DataError
from apps.market.models import Market, Series
from apps.market.summary import coverage
from tests.market import sources
from tests.market.sources import bring, codes, invent, loaded, plain_csv, stored

pytestmark = pytest.mark.django_db
SHARE = invent(last=date(2021, 3, 31), price=10)
LINES = plain_csv(SHARE).splitlines(keepends=True)
DAY = "2021-01-20"  # On line 14.


def with_row(*rows):
    return {"ABCD3.csv": "".join([*LINES[:13], *(f"{row}\n" for row in rows), *LINES[14:]])}


def versions():
    return set(Series.objects.values_list("id", "market"))


@pytest.mark.parametrize(
    ("rows", "code", "lines"),
    [
        ([f"{DAY},10,11,9,0,500"], "bad_price", [14]),
        ([f"{DAY},10,11,-9,10,500"], "bad_price", [14]),
        ([f"{DAY},10,11,9,1e400,500"], "bad_price", [14]),
        ([f"{DAY},10,11,9,10,-5"], "bad_price", [14]),
        ([f"{DAY},10,9,11,10,500"], "high_under_low", [14]),
        ([f"{DAY},null,null,null,null,null"], "no_close", [14]),
        (["2021-01-25,10,11,9,10,500"], "closed_day", [14]),
        ([f"{DAY},10,11,9,10,500", f"{DAY},10,11,9,10.5,500"], "conflict", [14, 15]),
        ([f"{DAY},100,101,99,100,500"], "spike", [14]),
    ],
)
def test_a_bad_row_is_reported_by_symbol_and_line_and_takes_no_fill(rows, code, lines):
    (finding,) = bring(with_row(*rows)).findings
    assert (finding.code, finding.symbol, finding.lines) == (code, "ABCD3", lines)
    data = loaded()
    assert data.bar("ABCD3", data.day_of(date.fromisoformat(DAY)))[4] == 0
    assert len(stored().days) == len(SHARE.days) - 1


@pytest.mark.parametrize(
    ("rows", "code", "bar"),
    [
        ([f"{DAY},10,11,9,10,500"] * 2, "duplicate", [10, 11, 9, 10]),
        ([f"{DAY},0,0,0,10,500"], "close_only", [10, 10, 10, 10]),
        ([f"{DAY},12,11,9,10,500"], "outside_range", [11, 11, 9, 10]),
        ([f"{DAY},10,11,0.09,10,500"], "false_extreme", [10, 11, 10, 10]),
    ],
)
def test_a_row_is_mended_only_with_prices_that_it_holds(rows, code, bar):
    assert codes(bring(with_row(*rows))) == [code]
    data = loaded()
    assert data.bar("ABCD3", data.day_of(date.fromisoformat(DAY)))[:4] == [10**6 * p for p in bar]


def test_a_last_row_that_was_cut_is_left_out():
    plan = bring({"ABCD3.csv": "".join(LINES)[:-16]})
    assert (codes(plan), len(stored().days)) == (["cut"], len(SHARE.days) - 1)


def test_a_file_that_breaks_halfway_leaves_the_old_history_whole():
    bring({"ABCD3.csv": "".join(LINES)})
    before = versions()
    with pytest.raises(DataError, match=r"ABCD3.csv: line 14: “oops” is not a number"):
        bring({"GOOD3.csv": "".join(LINES)} | with_row(f"{DAY},10,11,9,oops,500"))
    assert versions() == before


def test_a_failure_while_writing_leaves_nothing(monkeypatch):
    monkeypatch.setattr(store, "MOST_CELLS", 100)
    with pytest.raises(DataError, match="too many for one market"):
        bring({"ABCD3.csv": "".join(LINES), "GOOD3.csv": "".join(LINES)})
    assert (Market.objects.count(), Series.objects.count()) == (0, 0)


def test_two_imports_at_once_lose_nothing(monkeypatch):
    plan_import = importing.plan_import

    def plan_while_another_saves(*arguments):
        plan = plan_import(*arguments)
        monkeypatch.undo()
        bring({"ABCD3.csv": LINES[0] + "".join(LINES[30:])})
        return plan

    monkeypatch.setattr(importing, "plan_import", plan_while_another_saves)
    bring({"ABCD3.csv": "".join(LINES[:30])})
    assert stored().days.tolist() == SHARE.days


def test_what_a_match_pinned_is_not_changed_by_an_import():
    bring({"ABCD3.csv": "".join(LINES)})
    pinned = catalogue.pin(catalogue.find_market("m"), SHARE.days[0], SHARE.days[-1], 0)
    bring({"ABCD3.csv": plain_csv(invent(last=date(2021, 3, 31), price=70))})
    assert catalogue.load(pinned, SHARE.days[-1]).close[:, 0] / 1e6 == pytest.approx(
        SHARE.bars[:, 3]
    )
    assert stored().close[0] > 60e6


def test_only_the_longest_stretch_without_a_hole_can_be_played():
    share = invent()
    parts = share.between(last=date(2021, 2, 26)), share.between(date(2021, 6, 1))
    bring(
        {
            "COTAHIST.TXT": sources.cotahist(*parts),
            "IBOV.csv": plain_csv(invent(first=date(2010, 1, 4))),
        }
    )
    market = catalogue.find_market("m")
    assert catalogue.playable_range(market) == (date(2021, 6, 1), date(2022, 12, 29))


def test_a_market_with_nothing_to_trade_is_not_offered():
    bring({"IBOV.csv": "".join(LINES)})
    assert [market.name for market in catalogue.playable_markets()] == ["practice"]


def test_a_market_is_of_survivors_until_a_company_leaves():
    bring({"COTAHIST.TXT": sources.cotahist(invent(), invent("EFGH3"))})
    assert catalogue.find_market("m").survivors_only
    bring({"COTAHIST.TXT": sources.cotahist(invent("FALI3", last=date(2021, 9, 30)))})
    assert not catalogue.find_market("m").survivors_only


def test_one_short_file_among_many_is_named_and_leaves_the_label():
    whole = plain_csv(invent())
    bring(
        {f"AB{letter}D3.csv": whole for letter in "ABCDEFGHIJKLMNOPQRST"}
        | {"CURT3.csv": "".join(LINES)}
    )
    assert catalogue.find_market("m").survivors_only
    assert "paid at the last close: CURT3." in coverage("m")


def test_one_newer_file_does_not_delist_all_the_others():
    older, newer = plain_csv(invent()), plain_csv(invent(last=date(2023, 12, 28)))
    bring({"AAAA3.csv": older, "BBBB3.csv": older, "CCCC3.csv": newer})
    assert catalogue.find_market("m").last_day == date(2022, 12, 29)
    assert not any(sources.loaded().actions.values())
    bring({"AAAA3.csv": newer, "BBBB3.csv": newer})
    assert catalogue.find_market("m").last_day == date(2023, 12, 28)


def test_an_archive_carries_the_same_versions():
    pinned = catalogue.pin(catalogue.find_market("practice"), date(2024, 1, 2), date(2024, 6, 3), 1)
    restored = archive.restore(archive.dump(pinned))
    ours, theirs = (
        Series.objects.filter(id__in=ids).values_list("digest") for ids in (pinned, restored)
    )
    assert set(ours) == set(theirs)
    assert not set(pinned) & set(restored)


def test_a_damaged_archive_stores_nothing():
    bring({"ABCD3.csv": "".join(LINES)})
    row, before = Series.objects.get(kind=Series.Kind.ASSET), versions()
    data, whole = bytes(row.data), archive.dump([row.pk])
    forged = ([data, data], [data[:-8] + b"\xff" * 8], [data[:-3]], [], "text")
    for content in (
        b"",
        whole[:-5],
        *(zlib.compress(msgspec.msgpack.encode(each)) for each in forged),
    ):
        with pytest.raises(DataError, match="damaged"):
            archive.restore(content)
    assert versions() == before


def run(*arguments):
    call_command(*map(str, arguments), stdout=(out := io.StringIO()))
    return out.getvalue()


def test_what_is_exported_can_be_imported_again(tmp_path):
    (tmp_path / "prices.csv").write_text(
        "Date,Close,Volume\n2023-03-01,0.466,700\n2023-03-02,0.5,900\n"
    )
    run("import_market", tmp_path, "--market", "a", "--symbol", "abcd3.sa")
    exported = run("export_market", "a", "--symbol", "ABCD3")
    assert exported.splitlines()[::2] == [
        "date,open,high,low,close,volume",
        "2023-03-02,0.50,0.50,0.50,0.50,900",
    ]
    (tmp_path / "ABCD3.csv").write_text(exported)
    run("import_market", tmp_path / "ABCD3.csv", "--market", "b")
    assert run("export_market", "b", "--symbol", "ABCD3") == exported


def test_a_dry_run_reports_alike_findings_once_and_saves_nothing(tmp_path):
    for symbol in ("ABCD3", "EFGH3"):
        (tmp_path / f"{symbol}.csv").write_text(*with_row("2021-01-25,10,11,9,10,500").values())
    report = run("import_market", tmp_path, "--market", "a", "--dry-run")
    assert "ABCD3, EFGH3: B3 was closed on that day: set aside. (line 14)" in report
    assert not Market.objects.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import_market", "absent.csv", "--market", "m"], "absent.csv: No such file"),
        (["import_market", "absent.csv", "--market", "practice"], "Choose another name"),
        (["import_market", "absent.csv", "--market", "<b>"], "A market's name"),
        (["export_market", "absent", "--symbol", "ABCD3"], "There is no market"),
        (["export_market", "practice", "--symbol", "SACI3"], "has no prices of SACI3"),
    ],
)
def test_commands_name_the_cause(arguments, cause):
    with pytest.raises(CommandError, match=cause):
        run(*arguments)
