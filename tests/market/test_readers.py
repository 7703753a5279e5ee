import io
import json
import os
import random
import zipfile
from datetime import date, datetime
from decimal import Decimal

import pytest
import xlsxwriter

from apps.engine.history import ActionKind, AssetKind
from apps.market import readers
from apps.market.archive import is_sound
from apps.market.findings import DataError
from apps.market.importing import import_batch
from apps.market.models import Series
from apps.market.quotes import Options
from tests.market import sources
from tests.market.sources import bring, codes, cotahist_line, cotahist_of, invent, stored

pytestmark = pytest.mark.django_db
FUZZ_ROUNDS = int(os.environ.get("PREGAO_FUZZ_ROUNDS", "40"))
DAYS = [date(2023, 3, 13), date(2023, 3, 14)]
BARS = [[1020.5, 1040.25, 1010.1, 1030.75, 1500], [1031, 1050.5, 1025.2, 1044.4, 2500]]
PLAIN = (
    "Date,Open,High,Low,Close,Volume\n"
    "2023-03-13,1020.5,1040.25,1010.1,1030.75,1500\n2023-03-14,1031,1050.5,1025.2,1044.4,2500\n"
)
BRAZILIAN = (
    "Data;Abertura;Máxima;Mínima;Fechamento;Quantidade\r\n"
    "13/03/2023;R$ 1.020,50;R$ 1.040,25;R$ 1.010,10;R$ 1.030,75;1.500\r\n"
    "14/03/2023;R$ 1.031,00;R$ 1.050,50;R$ 1.025,20;R$ 1.044,40;2.500\r\n"
)
BODY = PLAIN.partition("\n")[2]


def workbook(*rows, far=None):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yyyy"}) as book:
        book.add_worksheet("Capa").write(0, 0, "Cotações")
        sheet = book.add_worksheet("ABCD3")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        if far:
            sheet.write(far, 1)
    return content.getvalue()


XLSX = workbook(
    PLAIN.split("\n")[0].split(","),
    *([datetime(*day.timetuple()[:3]), *bar] for day, bar in zip(DAYS, BARS, strict=True)),
)
COTAHIST = cotahist_of([cotahist_line("ABCD3", *each) for each in zip(DAYS, BARS, strict=True)])
FORMS = {
    "ABCD3.csv": PLAIN,
    "abcd3 cp1252.csv": BRAZILIAN.encode("cp1252"),
    "abcd3 utf16.txt": BRAZILIAN.replace(";", "\t").encode("utf-16"),
    "abcd3 title.csv": f"\ufeffCotações;;;;;\r\n;;;;;\r\n{BRAZILIAN};;;;;\r\nFonte: B3;;;;;\r\n",
    "yfinance.csv": "Price,Open,High,Low,Close,Volume\nTicker"
    + ",ABCD3.SA" * 5
    + f"\nDate,,,,,\n{BODY}",
    "by ticker.csv": "Ticker"
    + ",ABCD3.SA" * 5
    + f"\nPrice,Open,High,Low,Close,Volume\nDate,,,,,\n{BODY}",
    "many.csv": "Ticker," + PLAIN.replace("\n2", "\nABCD3,2") + "EFGH3,2023-03-13,1,1,1,1,1\n",
    "ABCD3 Historical Data.csv": '"Date","Price","Open","High","Low","Vol.","Change %"\n'
    '"03/14/2023","1,044.40","1,031.00","1,050.50","1,025.20","2.50K","1.3%"\n'
    '"03/13/2023","1,030.75","1,020.50","1,040.25","1,010.10","1.50K","-0.2%"',
    "ABCD3 Dados Históricos.csv": '"Data","Último","Abertura","Máxima","Mínima","Vol.","Var%"\n'
    '"14.03.2023","1.044,40","1.031,00","1.050,50","1.025,20","2,50K","1,3%"\n'
    '"13.03.2023","1.030,75","1.020,50","1.040,25","1.010,10","1,50K","-0,2%"',
    "profit.csv": "ABCD3;14/03/2023;1031,00;1050,50;1025,20;1044,40;2600000,00;2500\n"
    "ABCD3;13/03/2023;1020,50;1040,25;1010,10;1030,75;1540000,00;1500\n",
    "ABCD3_H1.csv": "<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>\t<SPREAD>\n"
    "2023.03.13\t10:00:00\t1020.5\t1040.25\t1015\t1022\t7\t1000\t0\n"
    "2023.03.13\t11:00:00\t1022\t1035\t1010.1\t1030.75\t7\t500\t0\n"
    "2023.03.14\t10:00:00\t1031\t1050.5\t1025.2\t1044.4\t7\t2500\t0\n",
    "book.xlsx": XLSX,
    "COTAHIST.TXT": COTAHIST,
    "COTAHIST.ZIP": sources.zipped(**{"COTAHIST.A2023": COTAHIST}),
    "folder.zip": sources.zipped(**{"a/ABCD3.csv": PLAIN, "a/photo.png": "x"}),
}
FORMS |= {
    f"ABCD3 padded {name}": FORMS[name].replace("\n", f"{separator * 2}\n")
    for name, separator in (("yfinance.csv", ","), ("profit.csv", ";"), ("ABCD3.csv", ","))
}
SHARE = invent(
    last=date(2021, 2, 26), splits={date(2021, 2, 1): 2}, dividends={date(2021, 1, 20): 1}
)
OTHERS = {
    "bcdata.sgs.12.json": json.dumps(
        [{"data": f"{day:%d/%m/%Y}", "valor": "0.05"} for day in DAYS]
    ),
    "bcdata.sgs.433.csv": '"data";"valor"\n"01/02/2023";"0,84"\n"01/03/2023";"-0,71"\n',
    "tesouro.csv": sources.tesouro_csv(DAYS),
    "ABCD3 proventos.csv": sources.events_csv(SHARE),
    "ABCD3.SA.csv": sources.yahoo_csv(SHARE),
    "ABCD3 history.csv": sources.yfinance_history_csv(SHARE),
    "chart.json": json.dumps(sources.yahoo_reply(SHARE)),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_table_gives_the_same_bars(name):
    bring({name: FORMS[name]})
    history = stored()
    prices = (column / 1e6 for column in (history.open, history.high, history.low, history.close))
    assert history.days.tolist() == DAYS
    assert [list(bar) for bar in zip(*prices, history.volume, strict=True)] == BARS


@pytest.mark.parametrize(
    ("name", "text", "option", "stated"),
    [
        ("prices.csv", PLAIN, "--symbol", {"symbols": ("ABCD3",)}),
        (
            "ABCD3.csv",
            "Date;Close\n2023-03-13;1.030\n2023-03-14;1.044\n",
            "--decimal",
            {"decimal": ","},
        ),
        ("ABCD3.csv", "Date,Close\n01/03/2023,1030\n", "--dates", {"dates": "dmy"}),
        (
            "ABCD3.csv",
            "Data;Valor\n13/03/2023;1030\n13/06/2023;1044\n",
            "--holds",
            {"holds": "prices"},
        ),
    ],
)
def test_what_a_file_cannot_tell_is_asked_for(name, text, option, stated):
    with pytest.raises(DataError, match=option):
        bring({name: text})
    bring({name: text}, **stated)
    assert stored().close[0] // 10**6 == 1030


def test_a_long_table_is_read_in_parts(monkeypatch):
    monkeypatch.setattr("apps.market.readers.sheets.ROWS_AT_ONCE", 7)
    bring({"ABCD3.csv": sources.plain_csv(SHARE)})
    assert stored().close / 1e6 == pytest.approx(SHARE.bars[:, 3])


def test_a_column_for_each_symbol():
    bring({"closes.csv": "Date,ABCD3.SA,EFGH3.SA\n2023-03-13,10.5,\n2023-03-14,10.6,7.1\n"})
    assert (stored().close.tolist(), stored("EFGH3").close.tolist()) == (
        [10_500_000, 10_600_000],
        [7_100_000],
    )


def test_volume_in_reais_becomes_shares():
    bring({"ABCD3.csv": "Data;Fechamento;Volume (R$)\n13/03/2023;20,00;1.000.000,00\n"})
    assert stored().volume.tolist() == [50_000]


def test_cotahist_factors_kinds_and_unknown_codes():
    def line(symbol, **fields):
        return cotahist_line(symbol, DAYS[0], [0.02431] * 4 + [9], factor=1000, **fields)

    lines = [line("ABCD3"), line("RECU3", bdi="08"), line("FUND11", bdi="14", species="CI")]
    lines += [line("NOVO3", bdi="77"), line("NOVO4", market="099"), line("ABCD3F", market="020")]
    plan = bring({"COTAHIST.TXT": cotahist_of(lines)})
    assert [(each.code, each.count) for each in plan.findings] == [("other_instruments", 3)]
    assert [each.asset.kind for each in plan.values] == [
        AssetKind.STOCK,
        AssetKind.ETF,
        AssetKind.STOCK,
    ]
    assert stored().close.tolist() == [24_310]


def test_a_brokers_list_with_last_days_and_pay_dates():
    share = invent(dividends={date(2021, 5, 3): 2.0})
    events = "Tipo;Data COM;Pagamento;Valor\n"
    events += "JCP;30/04/2021;31/05/2021;1,50\nDividendo;30/04/2021;-;0,50\n"
    bring({"COTAHIST.TXT": sources.cotahist(share), "ABCD3.csv": events})
    assert [(a.kind, a.ex_date, a.per_share, a.pay_date) for a in stored().actions] == [
        (ActionKind.JCP, date(2021, 5, 3), Decimal("1.5"), date(2021, 5, 31)),
        (ActionKind.DIVIDEND, date(2021, 5, 3), Decimal("0.5"), None),
    ]


def test_a_yearly_cdi_becomes_a_daily_one():
    (series,) = bring({"cdi.csv": "data;valor\n13/03/2023;13,65\n14/03/2023;13,65\n"}).values
    assert series.values == dict.fromkeys(DAYS, Decimal("0.00050788"))


@pytest.mark.parametrize("spelling", ["01/0{}/2023", "0{}/01/2023"])
def test_a_monthly_series_is_dated_the_first(spelling):
    rows = "".join(f"{spelling.format(month)},0.5\n" for month in (1, 2, 3))
    (series,) = bring({"prices.csv": f"Date,ipca\n{rows}"}).values
    assert list(series.values) == [date(2023, month, 1) for month in (1, 2, 3)]


def test_infomoneys_volume_is_in_reais_whatever_the_order_of_columns():
    header = "DATA;VOLUME;ABERTURA;FECHAMENTO;VARIAÇÃO;MÍNIMO;MÁXIMO;Nota\n"
    bring({"ABCD3.csv": f"{header}13/03/2023;1,5M;30,00;30,00;0,65;29,50;30,10;x\n"})
    assert stored().volume.tolist() == [50_000]


def test_tesouros_rates_and_prices():
    (bond,) = bring({"tesouro.csv": OTHERS["tesouro.csv"]}).values
    figures = bond.buy_rate[0], bond.sell_rate[0], bond.buy_price[0], bond.sell_price[0]
    assert figures == (121_000, 122_200, 504_310_000, 500_850_000)


def test_a_cut_cotahist_is_reported():
    assert codes(bring({"COTAHIST.TXT": COTAHIST[: 247 * 2 + 100]})) == ["cut"]
    assert stored().days.tolist() == DAYS[:1]


@pytest.mark.parametrize(
    ("limit", "files"),
    [
        ("MOST_TABLE_BYTES", {"ABCD3.csv": PLAIN}),
        ("MOST_TABLE_BYTES", {"a.zip": FORMS["folder.zip"]}),
        ("MOST_TABLE_BYTES", {"a.xlsx": XLSX}),
        ("MOST_COTAHIST_BYTES", {"a.zip": FORMS["COTAHIST.ZIP"]}),
        ("MOST_COTAHIST_BYTES", {"a.txt": COTAHIST}),
        ("MOST_ROWS", {"ABCD3.csv": PLAIN}),
        ("MOST_FILES", {"ABCD3.csv": PLAIN, "EFGH3.csv": PLAIN}),
    ],
)
def test_past_a_limit_a_file_is_refused(monkeypatch, limit, files):
    monkeypatch.setattr(readers, limit, 1)
    with pytest.raises(DataError, match=r"more than|Too much"):
        bring(files)


def test_a_sheet_with_one_distant_cell_is_refused_before_it_is_laid_out():
    with pytest.raises(DataError, match="too large"):
        bring({"a.xlsx": workbook(["Date", "Close"], far="XFD1048576")})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Date,Close" + "," * 5_000, "columns"),
        (
            "Date,Ticker,Close\n" + "".join(f"2023-03-13,A{n},1\n" for n in range(10_001)),
            "Too much",
        ),
        (COTAHIST + "\n" * 100_000, "not a COTAHIST record"),
        ("Date,Close,Stock Splits\n" + "".join(f"{day},1,2\n" for day in invent().days), "events"),
    ],
    ids=["columns", "symbols", "blank lines", "splits"],
)
def test_an_absurd_shape_is_refused(text, cause):
    with pytest.raises(DataError, match=cause):
        bring({"ABCD3.csv": text})


def test_a_zip_inside_a_zip_is_refused():
    with pytest.raises(DataError, match="ZIP inside"):
        bring({"a.zip": sources.zipped(**{"b.zip": FORMS["folder.zip"]})})


SPLICES = [
    b"",
    b"\n",
    b",",
    b";",
    b'"',
    b"-",
    b"0",
    b".",
    b"\x00",
    b"\xff",
    b"1e400",
    b"nan",
    b"null",
    b"[]",
    b"9" * 30,
    b"0001-01-01",
    b"9999-12-31",
]


def damage(rng, content):
    if content.startswith(b"PK") and rng.random() < 0.7:
        book = zipfile.ZipFile(io.BytesIO(content))
        members = {name: book.read(name) for name in book.namelist()}
        name = max(members, key=lambda name: rng.random() + ("sheet2" in name))
        return sources.zipped(**members | {name: damage(rng, members[name])})
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 1, 1, 2, 10, 40, len(content)])
        content = content[:start] + rng.choice([*SPLICES, content[start:end] * 2]) + content[end:]
    return content


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FORMS | OTHERS)
def test_damaged_files_give_sound_data_or_a_clear_error_and_nothing_half_written(name):
    content = (FORMS | OTHERS)[name]
    content = content.encode() if isinstance(content, str) else content
    bring({"COTAHIST.TXT": sources.cotahist(SHARE)})
    for seed in range(FUZZ_ROUNDS):
        before = set(Series.objects.values_list("id", "market"))
        try:
            batch = sources.read({name: damage(random.Random(seed), content)})
            plan = import_batch("m", batch, Options())
        except DataError:
            assert set(Series.objects.values_list("id", "market")) == before, seed
        else:
            assert all(map(is_sound, plan.values)), seed
