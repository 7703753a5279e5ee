"""Rows of text to named columns, whichever program wrote them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from operator import itemgetter

import numpy as np
from django.utils.translation import gettext
from numpy.typing import NDArray

from apps.engine.calendar import Days
from apps.market.findings import DataError, Finding, error_at
from apps.market.quotes import Floats, Options
from apps.market.readers import cells
from apps.market.readers.cells import Cells, Lines, fold, is_date
from apps.market.symbols import check_symbol_count, clean_symbol, looks_like_symbol, symbol_in

type Rows = list[list[str]]

HEADER_WITHIN = 30
MOST_COLUMNS = 5_000
SPELLINGS = {
    "date": "date|datetime|timestamp|dtyyyymmdd|ref date|refdate|day|data|"
    "dia|data hora|data pregao|data do pregao|pregao|data base|dt",
    "ex_date": "ex date|ex dividend date|data ex",
    "time": "time|hora|horario",
    "last_with": "data com|ultima data com|ultimo dia com|ult dia com|data base com|"
    "negocios com ate",
    "pay_date": "pay date|payment date|pagamento|data pagamento|data de pagamento",
    "symbol": "symbol|ticker|code|stock|asset|simbolo|codigo|ativo|acao|papel|codneg|"
    "codigo de negociacao",
    "open": "open|opening|price open|open price|abertura|abert|preco abertura|preco de abertura",
    "high": "high|price high|high price|maxima|maximo|max|alta|preco maximo",
    "low": "low|price low|low price|minima|minimo|min|baixa|preco minimo",
    "close": "close|closing|close last|price close|close price|closing price|last|ultimo|"
    "fechamento|fech|preco fechamento|preco de fechamento|ultimo preco|fechar",
    "price": "price|preco|cotacao",
    "adjusted": "adj close|adjclose|adjusted close|adjustedclose|adjusted|price adjusted|"
    "fechamento ajustado|fech ajustado|preco ajustado",
    "volume": "volume|vol",
    "shares": "quantity|shares|real volume|quantidade|qtd|qtde|vol quantidade|volume quantidade",
    "reais": "turnover|volume financeiro|vol financeiro|financeiro|volume r|vol r|volume em reais",
    "change": "change|var|variacao",
    "dividend": "dividend|dividends|dividend amount|dividendo|dividendos|provento|proventos|"
    "rendimento|rendimentos|valor por acao|valor por cota|valor do provento",
    "lot": "por quantas acoes|proventos por unidade ou mil",
    "split": "stock splits|splits|split|split coefficient|desdobramento|fator|proporcao",
    "value": "value|amount|valor",
    "type": "type|tipo|evento|tipo de provento|tipo do provento",
    "bond": "tipo titulo",
    "maturity": "data vencimento",
    "buy_rate": "taxa compra manha",
    "sell_rate": "taxa venda manha",
    "buy_price": "pu compra manha",
    "sell_price": "pu venda manha",
}
ROLES = {name: role for role, names in SPELLINGS.items() for name in names.split("|")}
PORTUGUESE = re.compile(r"\b(data|dia|valor|abertura|fechamento|ultimo|preco|cotacao|acao)\b")
PRICE_ROLES = ("close", "price", "open", "high", "low", "adjusted", "buy_price", "sell_price")
AMOUNT_ROLES = ("dividend", "value", "split")
DATE_ROLES = ("ex_date", "last_with", "date")  # The surest first.
IGNORED = ":"


def role_of(name: str) -> str:
    """A column that we do not know keeps its own name, after a colon."""
    folded = fold(name)
    bare = re.sub(r" (r|brl|em r|pts|pontos)$", "", folded)
    return ROLES.get(folded) or ROLES.get(bare) or f":{name.strip()}"


@dataclass
class Table:
    file: str
    options: Options
    headers: str  # Folded and joined.
    columns: dict[str, Cells]  # By role.
    lines: Lines
    findings: list[Finding] = field(default_factory=list)
    symbol: str = ""  # Where the header names it.
    may_be_cut_in: str = ""  # The role of the last cell, if no line break follows it.

    def __contains__(self, role: str) -> bool:
        return role in self.columns

    @property
    def unnamed(self) -> list[str]:
        return [role for role in self.columns if role.startswith(":") and len(role) > 1]

    @cached_property
    def mark(self) -> str:
        def among(roles: Sequence[str]) -> list[Cells]:
            return [self.columns[role] for role in roles if role in self]

        main = among((*PRICE_ROLES, *AMOUNT_ROLES)) or among(self.unnamed)
        others = among(("change", "volume", "shares", "reais"))
        return self.options.decimal or cells.decimal_mark(main, others, self.lines)

    def numbers(self, role: str) -> Floats:
        if role not in self:
            return np.full(len(self.lines), np.nan)
        return cells.numbers(self.columns[role], self.lines, self.mark)

    def dates(self, role: str = "date", daily: bool = True) -> tuple[Days, Lines]:
        habit = "dmy" if PORTUGUESE.search(self.headers) else ""
        return cells.dates(self.columns[role], self.lines, self.options.dates, habit, daily)

    def by_symbol(self) -> Iterator[tuple[str, NDArray[np.intp]]]:
        """Each symbol, with its rows."""
        if "symbol" not in self:
            yield self.symbol or name_symbol(self.file, self.options), np.arange(len(self.lines))
            return
        column, codes, symbols = self.columns["symbol"], {}, dict[str, int]()
        check_symbol_count(len(spellings := dict.fromkeys(column)))
        for spelling in spellings:
            try:
                codes[spelling] = symbols.setdefault(clean_symbol(spelling), len(symbols))
            except DataError as error:
                raise error_at(self.lines[column.index(spelling)], str(error)) from None
        numbers = np.array(list(map(codes.__getitem__, column)))
        order = numbers.argsort(kind="stable")
        yield from zip(symbols, np.split(order, np.bincount(numbers).cumsum()[:-1]), strict=True)


def name_symbol(file: str, options: Options) -> str:
    """For data that does not hold its own symbol."""
    if symbol := options.symbols[0] if len(options.symbols) == 1 else symbol_in(file):
        return clean_symbol(symbol)
    raise DataError(
        gettext(
            "Neither the file nor its name tells what it is of. "
            "State a ticker, or CDI, SELIC, SELIC_TARGET, IPCA or TR (--symbol)."
        )
    )


def tables(rows: Rows, file: str, options: Options, ends_well: bool = True) -> list[Table]:
    """One table, or one for each ticker where they stand side by side."""
    if max(map(len, rows), default=0) > MOST_COLUMNS:
        raise DataError(gettext("More than %(limit)s columns.") % {"limit": MOST_COLUMNS})
    start, names, tickers = _header(rows)
    roles = _with_one_date([role_of(name) for name in names])
    key = roles.index("date" if "date" in roles else "last_with")
    body, lines, findings = _body(rows, start, len(names), key, ends_well)
    columns = [list(map(itemgetter(index), body)) for index in range(len(names))]
    for index, role in enumerate(roles):
        if role == "dividend" and _is_a_yield(names[index], columns[index]):
            roles[index] = IGNORED
    headers = " ".join(fold(n) for n, role in zip(names, roles, strict=True) if role != IGNORED)
    found = []
    for ticker in dict.fromkeys(filter(None, tickers)) or [""]:
        own: dict[str, Cells] = {}
        for index, (role, owner) in enumerate(zip_longest(roles, tickers, fillvalue="")):
            if index < len(columns) and (owner == ticker or index == key):
                if role in own and role in PRICE_ROLES and own[role] != columns[index]:
                    message = gettext("Two columns are called “%(text)s”.")
                    raise error_at(start, message % {"text": names[index]})
                own.setdefault(role, columns[index])
        cut_in = "" if ends_well else roles[-1]
        symbol = ticker and clean_symbol(ticker)
        found.append(Table(file, options, headers, own, lines, findings, symbol, cut_in))
        findings = []
    return found


def _with_one_date(roles: list[str]) -> list[str]:
    """Beside an ex-date or a "data com", a plain date is when the event was approved or paid."""
    best = next((role for role in DATE_ROLES if role in roles), None)
    if best is None:
        roles[roles.index("time") if "time" in roles else 0] = best = "date"
    named = dict.fromkeys(DATE_ROLES, IGNORED) | {best: "date" if best == "ex_date" else best}
    return [named.get(role, role) for role in roles]


def _is_a_yield(name: str, column: Cells) -> bool:
    """A "rendimento" may be reais a share, or a percent of the price."""
    return "%" in name or 2 * "".join(column).count("%") > sum(map(bool, column))


def _header(rows: Rows) -> tuple[int, list[str], list[str]]:
    """The first row of data, each column's name and, in yfinance's wide form, its ticker."""
    top = _without_empty_columns(rows[: 2 * HEADER_WITHIN])
    for index, row in enumerate(top[:HEADER_WITHIN]):
        if names := _known_layout(row):
            return index, names, []
        below = top[index + 1] if index + 1 < len(top) else []
        for fields, tickers in ((row, below), (below, row)):
            if _are_fields_and_tickers(fields, tickers):
                return index + 2, ["date", *fields[1:]], ["", *tickers[1:]]
        roles = set(map(role_of, row))
        named = sum(bool(cell.strip()) for cell in row)
        if named > 1 and roles & {"time", *DATE_ROLES} and not any(map(is_date, row)):
            return index + 1, row, []
        if roles & {"close", "dividend"} and below and is_date(below[0]) and not is_date(row[0]):
            return index + 1, row, []
    raise DataError(
        gettext("Not recognised: a table needs a header with a date and a close or a value.")
    )


def _without_empty_columns(rows: Rows) -> Rows:
    """Spreadsheets end each line with a separator for every column that was ever touched."""
    width = max((n for row in rows for n, cell in enumerate(row, 1) if cell.strip()), default=0)
    return [row[:width] for row in rows]


def _are_fields_and_tickers(fields: list[str], tickers: list[str]) -> bool:
    return (
        len(fields) == len(tickers) > 1
        and "close" in map(role_of, fields[1:])
        and fold(tickers[0]) in ("", "ticker", "symbols")
        and all(re.fullmatch(r"\^?[A-Z][\w.=$-]*", cell.strip()) for cell in tickers[1:])
    )


def _known_layout(row: list[str]) -> list[str]:
    """Profit and MetaTrader write no header."""
    bar = ["abertura", "maxima", "minima", "fechamento"]
    if len(row) in (8, 9) and row[0][:1].isalpha() and is_date(row[1]):
        return ["ativo", "data", *["hora"] * (len(row) - 8), *bar, "financeiro", "quantidade"]
    if len(row) >= 6 and re.match(r"\d{4}\.\d\d\.\d\d", row[0]):
        names = ["data", *["hora"] * (":" in row[1]), *bar, "ticks", "quantidade", "spread"]
        return names[: len(row)]
    return []


def _body(
    rows: Rows, start: int, width: int, key: int, ends_well: bool
) -> tuple[Rows, Lines, list[Finding]]:
    """Leaves out blank rows, repeated headers, notes and a last row that was cut."""
    body = rows[start:]
    lines = np.arange(start + 1, len(rows) + 1)
    odd = _odd_rows(body, width, key)
    last = next((i for i in reversed(range(len(body))) if any(body[i])), -1)
    dropped, notes, findings = [], [], []
    for index in odd:
        row = body[index]
        filled = [cell for cell in row if cell.strip()]
        dated = key < len(row) and is_date(row[key])
        if index == last and len(row) < width and (dated or not ends_well) and len(body) > 1:
            findings.append(Finding.at("cut", [start + 1 + index]))
        elif dated and len(row) >= width and not any(map(str.strip, row[width:])):
            del row[width:]
            continue
        elif dated or _is_broken_row(row, key):
            message = gettext("This row does not match the header: “%(text)s”.")
            raise error_at(start + 1 + index, message % {"text": " | ".join(row)[:60]})
        elif filled and not any(role_of(cell) in ("date", "close") for cell in filled):
            notes.append(start + 1 + index)
        dropped.append(index)
    if dropped:
        gone = set(dropped)
        body, lines = (
            [row for i, row in enumerate(body) if i not in gone],
            np.delete(lines, dropped),
        )
    return body, lines, findings + [Finding.at("not_data", notes)] * bool(notes)


def _odd_rows(body: Rows, width: int, key: int) -> list[int]:
    """Those of another width, or whose date does not begin with a digit. Most tables have none."""
    if set(map(len, body)) == {width}:
        keys = list(map(itemgetter(key), body))
        if min(keys) >= "0" and max(keys) < ":":
            return []
    return [i for i, row in enumerate(body) if len(row) != width or not row[key][:1].isdecimal()]


def _is_broken_row(row: list[str], key: int) -> bool:
    """Numbers without a date, unlike a total or a note, may be a day that would be lost."""
    label = fold(" ".join(cell for cell in row if not re.search(r"\d", cell)))
    if re.search(r"\b(total|totais|sum|soma|media|average|mean|fonte|source)\b", label):
        return False
    figures = sum(bool(re.fullmatch(r"[\d.,-]*\d", cell.strip())) for cell in row)
    return figures >= min(2, len(row) - 1) > 0 and len(row) > key


def side_by_side(table: Table) -> list[str]:
    """The columns that are named after a ticker, and hold its closes."""
    named = table.unnamed
    return named if any(looks_like_symbol(role[1:]) for role in named) else []
