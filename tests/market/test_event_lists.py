"""Lists of payouts and splits, as Brazilian sites and people write them."""

from datetime import date

import pytest

from apps.engine.history import AssetKind
from apps.market.findings import DataError
from apps.market.symbols import guess_kind
from tests.market import sources
from tests.market.sources import bring, holders_return, invent, stored

EX_DATE = date(2023, 3, 14)


def events_in(text):
    (listing,) = sources.read({"ABCD3 proventos.csv": text}).listings
    return [(each.ex_date, pytest.approx(each.value)) for each in listing.events]


@pytest.mark.parametrize(
    "text",
    [
        "Data Base;Data Pagamento;Cotação Base;DY;Rendimento\n13/03/2023;-;160,00;0,69%;R$ 1,10",
        "Data Base;Valor\n13/03/2023;1,10",
        "Data Base;Data ex;Valor\n13/03/2023;14/03/2023;1,10",
        "Data;Data com;Tipo;Valor\n01/02/2023;13/03/2023;JCP;1,10",
        "Data;Data ex;Tipo;Valor\n01/02/2023;14/03/2023;JCP;1,10",
        "Data com;Data ex;Tipo;Valor\n13/03/2023;14/03/2023;JCP;1,10",
        "Tipo;Data com;Cotação;Valor;Rendimento\nRendimento;13/03/2023;160,00;R$ 1,10;0,69%",
        "Tipo;Data com;Rendimento (%);Valor\nRendimento;13/03/2023;0,69;1,10",
        "Data;Valor;Tipo;Data de Pagamento;Por quantas ações\n13/03/2023;1,10;DIVIDENDO;-;1",
        "Data;Valor;Tipo;Data de Pagamento;Por quantas ações\n13/03/2023;1100,00;JUROS;-;1000",
        "Valor do Provento (R$);Proventos por unidade ou mil;Tipo do Provento;Últ. Dia 'Com'\n"
        "1,10;1;DIVIDENDO;13/03/2023",
    ],
)
def test_every_list_gives_the_same_payout_on_the_same_day(text):
    assert events_in(text + "\n") == [(EX_DATE, 1.10)]


@pytest.mark.parametrize("column", ["Valor", "Fator", "Proporção"])
@pytest.mark.parametrize(
    ("kind", "spellings", "shares_after"),
    [
        ("Desdobramento", ["2", "2:1", "1:2", "1/2", "1 para 2", "100%"], 2),
        ("Grupamento", ["10", "0,1", "10:1", "1:10", "10 para 1"], 0.1),
        ("Bonificação", ["10%", "10,00 %", "0,1", "1,1", "1:10"], 1.1),
        ("Bonificação", ["0,5%"], 1.005),
        ("Split", ["1:10", "0,1", "10 para 1"], 0.1),
    ],
)
def test_every_spelling_of_a_ratio(column, kind, spellings, shares_after):
    for each in spellings:
        text = f"Tipo;Data com;{column}\n{kind};13/03/2023;{each}\n"
        assert events_in(text) == [(EX_DATE, shares_after)], each


@pytest.mark.parametrize(
    "cells",
    ["Bonificação;10", "Bonificação;1 para 10", "Grupamento;10%", "Dividendo;0,85%", "JCP;1/2"],
)
def test_a_value_that_could_be_misread_is_refused_by_line(cells):
    with pytest.raises(DataError, match=f"line 2: “{cells.split(';')[1]}”"):
        events_in(f"Data ex;Tipo;Valor\n14/03/2023;{cells}\n")


def test_an_event_without_an_amount_is_reported_by_line():
    text = "Data ex;Tipo;Valor\n14/03/2023;JCP;0,50\n15/06/2023;Dividendo;\n"
    (finding,) = sources.read({"ABCD3.csv": text}).findings
    assert (finding.code, finding.lines) == ("no_amount", [3])


def test_a_column_of_daily_returns_pays_no_dividend():
    text = "Data;Fechamento;Rendimento\n13/03/2023;30,00;1,2%\n14/03/2023;30,30;1,0%\n"
    (quotes,) = sources.read({"ABCD3.csv": text}).quotes
    assert not quotes.events


def test_a_bonus_in_percent_leaves_prices_as_traded_and_the_return_whole(db):
    share = invent(splits={date(2021, 5, 3): 1.1})
    events = "Tipo;Data com;Valor\nBonificação;30/04/2021;10%\n"
    bring({"ABCD3.csv": sources.plain_csv(share), "ABCD3 eventos.csv": events})
    assert stored().close[0] == round(share.bars[0, 3] * 1e6)
    assert holders_return(stored()) == pytest.approx(share.total_return)


def test_not_every_ticker_that_ends_in_11_is_a_fii():
    kinds = [guess_kind(each) for each in ("WRLD11", "RNEW11", "HGLG11")]
    assert kinds == [AssetKind.ETF, AssetKind.STOCK, AssetKind.FII]
