import csv
import io
import zipfile
from datetime import date
from decimal import Decimal

import pytest
from python_calamine import CalamineWorkbook

from apps.reports.exports import sheets
from tests.games.table import history, started

FORMULA = '=HYPERLINK("x";"y")'


@pytest.fixture
def table(host_api):
    table, player = started(host_api, history("AAAA3", [10, 12.345]), name="Turma 3ª")
    table.player = player
    player.buy("AAAA3", 1000, reason="Ação barata;\n@vou")
    table.join(FORMULA)
    table.step()
    return table


def fetch(member, path, language="pt-BR"):
    url = f"/api/v1/matches/{member.match_id}/{path}"
    return member.client.get(url, headers={"Accept-Language": language}).raise_for_status()


def csv_rows(response, delimiter=";"):
    assert response.content.startswith(b"\xef\xbb\xbf")
    return list(
        csv.DictReader(io.StringIO(response.content.decode("utf-8-sig")), delimiter=delimiter)
    )


def xlsx_sheets(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    }


def test_the_gradebook_is_written_as_excel_reads_it_in_each_language(table):
    response = fetch(table, "gradebook.csv")
    first, second = csv_rows(response)
    assert response.headers["content-disposition"].endswith('turma-3a.csv"')
    assert (first["Apelido"], first["Resultado"], first["Sharpe"]) == ("Player", "2345,00", "")
    assert {"23,4500%", "02/01/2020", "12345,00"} < set(first.values())
    assert second["Apelido"].startswith("'=")
    english = csv_rows(fetch(table, "gradebook.csv", "en"), ",")[0]
    assert (english["Result"], english["First day"]) == ("2345.00", "2020-01-02")
    assert (english["Orders sent"], english["Orders with a reason"]) == ("1", "1")


def test_a_workbook_has_numbers_dates_and_text_and_no_formula(table):
    content = fetch(table, "gradebook.xlsx", "en").content
    header, first, second = xlsx_sheets(content)["Gradebook"]
    found = dict(zip(header, first, strict=True))
    assert (found["Return"], found["Result"], found["First day"]) == (
        0.2345,
        2345,
        date(2020, 1, 2),
    )
    assert second[0] == FORMULA
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


def test_a_host_gets_every_statement_and_a_seat_its_own(table):
    rows = xlsx_sheets(fetch(table, "statements.xlsx", "en").content)["Statement"]
    assert [(row[0], row[2], row[6], row[7], row[9]) for row in rows[1:]] == [
        ("Player", "Starting cash", 10_000, 10_000, ""),
        ("Player", "Purchase", -10_000, 0, "Ação barata;\n@vou"),
        (FORMULA, "Starting cash", 10_000, 10_000, ""),
    ]
    own = csv_rows(fetch(table.player, "statements.csv"))
    assert [row["Valor"] for row in own] == ["10000,00", "-10000,00"]


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@A1", "\t=1", " =1", "a,=1", "a;=1", "＝1", '"=1']
)
def test_no_cell_is_a_formula_whichever_separator_cuts_it(text):
    cells = sheets.as_text(text).replace(",", ";").replace("\t", ";").split(";")
    assert not [each for each in cells if each.lstrip(' "').startswith(tuple("=+-@＝"))]


def test_text_that_looks_like_a_number_stays_text_and_plain_text_is_untouched():
    assert [sheets.as_text(each) for each in ("007", "1/2", "Ana-Luísa 2", "3B")] == [
        "'007",
        "'1/2",
        "Ana-Luísa 2",
        "3B",
    ]


def test_rows_past_a_sheets_limit_go_on_in_the_next(monkeypatch):
    monkeypatch.setattr(sheets, "XLSX_ROWS", 2)
    rows = [[Decimal(each)] for each in range(4)]
    content = sheets.as_xlsx(sheets.Table("T", [("n", sheets.Style.MONEY)], rows))
    assert xlsx_sheets(content) == {"T": [["n"], [0], [1]], "T 2": [["n"], [2], [3]]}
