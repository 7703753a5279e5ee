"""Lists of dividends and splits."""

import re
from datetime import date

import numpy as np
from django.utils.translation import gettext

from apps.engine.history import ActionKind
from apps.market.findings import DataError, Finding, error_at
from apps.market.quotes import Batch, Event, Floats, Listing, Per, median, next_trading_day
from apps.market.readers import cells
from apps.market.readers.cells import fold
from apps.market.readers.table import Table

KINDS = {
    r"jcp|jscp|juros|jrs": ActionKind.JCP,
    r"divid|rend|income|amortiza|rest cap|^$": ActionKind.DIVIDEND,
    r"desdobra|grupamento|split": ActionKind.SPLIT,
    r"bonifica|bonus": ActionKind.BONUS,
}
PAIR = re.compile(r"(?<=\d)\s*(?:[:/]|para)\s*(?=\d)", re.IGNORECASE)
LARGEST_BONUS = 2  # A larger number is more likely a percent than a factor.


def event_kind(label: str) -> ActionKind | None:
    return next((kind for words, kind in KINDS.items() if re.search(words, fold(label))), None)


def lists_events(table: Table) -> bool:
    """For a table whose only numbers are "values", which could be prices too."""
    if table.options.holds:
        return table.options.holds == "dividends"
    if any(role in table for role in ("type", "last_with", "pay_date")):
        return True
    if re.search(r"divid|provent|rendim|jcp", fold(table.file)):
        return True
    days, _ = table.dates(daily=False)
    steps = np.concatenate([np.diff(np.unique(days[rows])) for _, rows in table.by_symbol()])
    if len(steps) > 1 and median(steps.astype(float)) < 4:
        return False
    raise DataError(gettext("These values could be prices or dividends. State which (--holds)."))


def split_ratios(table: Table, role: str = "split") -> Floats:
    """Written as 2, 2:1, 2/1 or "1 para 2"."""
    if role not in table or not PAIR.search("".join(table.columns[role])):
        return table.numbers(role)
    pairs = [_after_and_before(cell) for cell in table.columns[role]]
    after, before = (
        cells.numbers([pair[side] for pair in pairs], table.lines, table.mark) for side in (0, 1)
    )
    return after / np.where(before > 0, before, np.nan)


def _after_and_before(cell: str) -> list[str]:
    sides = [*PAIR.split(cell, maxsplit=1), "1"][:2]
    return sides[::-1] if "para" in cell.lower() else sides


def _ex_dates(table: Table) -> list[date]:
    """One day early, a payout could be had by selling before the price drops."""
    role = "date" if "date" in table else "last_with"
    days = table.dates(role, daily=False)[0].tolist()
    # B3's "data base" is the last day with the right, and so is Fundamentus's "Data".
    is_last_with = role == "last_with" or re.search("data base|por quantas", table.headers)
    return list(map(next_trading_day, days)) if is_last_with else days


def read_events(table: Table) -> Batch:
    days, role = _ex_dates(table), "dividend" if "dividend" in table else "value"
    lots = np.fmax(1, table.numbers("lot")).tolist()
    amounts = split_ratios(table, role).tolist()
    ratios, pay_dates = split_ratios(table).tolist(), _pay_dates(table)
    labels = table.columns.get("type") or [""] * len(days)
    kinds = {label: event_kind(label) for label in set(labels)}
    per = Per.LATEST if table.headers.startswith("date dividends") else Per.QUOTED  # Yahoo's.
    batch = Batch()
    for symbol, rows in table.by_symbol():
        events = []
        for row in rows.tolist():
            kind, amount, ratio = kinds[labels[row]], amounts[row], ratios[row]
            if not all(0 <= value < 1e7 for value in (amount, ratio) if not np.isnan(value)):
                raise error_at(table.lines[row], gettext("The amount is negative or absurd."))
            if kind in (ActionKind.SPLIT, ActionKind.BONUS):
                where, value = ("split", ratio) if ratio > 0 else (role, amount)
                ratio = _ratio(table, where, row, value) if value > 0 else 0
            elif kind and amount > 0:
                _require_reais(table, role, row)
                amount /= lots[row]
                events.append(Event(kind, days[row], amount, per=per, pay_date=pay_dates[row]))
            if kind and ratio > 0 and ratio != 1:
                share_kind = kind if kind is ActionKind.BONUS else ActionKind.SPLIT
                events.append(Event(share_kind, days[row], ratio))
        # Equal instalments differ in their pay dates, so rows that are equal in all are repeats.
        unique = list(dict.fromkeys(events))
        batch.listings.append(Listing(symbol, unique, span=payout_span(events)))
        blank = [row for row in rows if labels[row] and np.isnan([amounts[row], ratios[row]]).all()]
        if blank:
            batch.findings.append(Finding.at("no_amount", table.lines[blank], symbol))
        if repeats := len(events) - len(unique):
            batch.findings.append(Finding("duplicate", symbol, count=repeats))
    if unknown := sorted(label[:30] for label, kind in kinds.items() if not kind):
        batch.findings.append(Finding("other_events", values={"names": ", ".join(unknown[:5])}))
    return batch


def payout_span(events: list[Event]) -> tuple[date, date] | None:
    days = [event.ex_date for event in events if event.is_payout]
    return (min(days), max(days)) if days else None


def _require_reais(table: Table, role: str, row: int) -> None:
    if "%" in (cell := table.columns[role][row]) or PAIR.search(cell):
        message = gettext("“%(text)s” is not an amount in reais for each share.")
        raise error_at(table.lines[row], message % {"text": cell[:30]})


def _ratio(table: Table, role: str, row: int, value: float) -> float:
    """Shares after for each share before. Lists write "1:2" and "2:1" alike, so the label rules."""
    label, cell = fold(table.columns["type"][row]), table.columns[role][row]
    is_grouping = "grupamento" in label
    if "%" in cell and not is_grouping:
        return 1 + value / 100
    is_bonus = event_kind(label) is ActionKind.BONUS
    if "%" in cell or (is_bonus and (value > LARGEST_BONUS or "para" in cell.lower())):
        message = gettext(
            "“%(text)s” can be read in two ways. Write a bonus as 10%% and a grouping as 10:1."
        )
        raise error_at(table.lines[row], message % {"text": cell[:30]})
    if is_bonus:
        return value if value > 1 else 1 + value
    if is_grouping:
        return min(value, 1 / value)
    return max(value, 1 / value) if "desdobra" in label and PAIR.search(cell) else value


def _pay_dates(table: Table) -> list[date | None]:
    column = table.columns.get("pay_date", ())
    known = [row for row, cell in enumerate(column) if cells.is_date(cell)]
    days, _ = cells.dates(
        [column[row] for row in known], table.lines[known], table.options.dates, "dmy", daily=False
    )
    by_row = dict(zip(known, days.tolist(), strict=True))
    return [by_row.get(row) for row in range(len(table.lines))]
