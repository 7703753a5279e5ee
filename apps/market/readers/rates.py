"""Banco Central's series, as its API, its site or pandas writes them."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal

import numpy as np
from django.utils.translation import gettext

from apps.engine.calendar import Days
from apps.engine.money import round_half_up
from apps.market.findings import DataError, Finding, error_at
from apps.market.quotes import Batch, Floats, median
from apps.market.readers.cells import fold, within_calendar
from apps.market.readers.table import Table

SGS_CODES = {"cdi": 12, "selic": 11, "selic_target": 432, "ipca": 433, "tr": 226}
NAMES = {code: name for name, code in SGS_CODES.items()} | {4389: "cdi", 1178: "selic"}
WORDS = {
    r"\b(meta selic|selic meta|selic target)\b": "selic_target",
    r"\bcdi\b": "cdi",
    r"\bselic\b": "selic",
    r"\bipca\b": "ipca",
    r"\btr\b": "tr",
}
# Lowest and highest percent since the real began, with room to spare.
PLAUSIBLE = {
    "cdi": (0, 1),
    "selic": (0, 1),
    "selic_target": (0, 100),
    "ipca": (-3, 10),
    "tr": (0, 7),
}
REAL_BEGAN = np.datetime64("1994-07-01")


def rate_named(text: str) -> str | None:
    folded = fold(text)
    if found := re.search(r"sgs ?(\d{1,6})\b", folded) or re.match(
        r"(\d{1,6})( taxa| ind|$)", folded
    ):
        return NAMES.get(int(found[1]))
    return next((name for words, name in WORDS.items() if re.search(words, folded)), None)


def rate_columns(table: Table) -> dict[str, str]:
    """The rate that each column holds, by role."""
    if "value" in table and "symbol" not in table:
        stated = table.options.symbols
        name = (len(stated) == 1 and rate_named(stated[0])) or rate_named(table.file)
        return {"value": name} if name else {}
    return {role: name for role in table.unnamed if (name := rate_named(role))}


def read_rates(table: Table, columns: dict[str, str]) -> Batch:
    if not table.options.decimal:  # No rate reaches a thousand, so 0.125 is not ambiguous.
        comma = any("," in cell for role in columns for cell in table.columns[role])
        table = replace(table, options=replace(table.options, decimal="," if comma else "."))
    batch = Batch()
    for role, name in columns.items():
        days, _ = table.dates(daily=name != "ipca")
        percents = table.numbers(role)
        known = ~np.isnan(percents) & within_calendar(days)
        days, percents, lines = days[known], percents[known], table.lines[known]
        if name == "ipca":
            days = days.astype("M8[M]").astype("M8[D]")
        name, values = _as_fractions(name, days, percents)
        lowest, highest = PLAUSIBLE[name]
        series: dict[date, Decimal] = {}
        for day, value, line in zip(days.tolist(), values, lines, strict=True):
            if not lowest <= 100 * value <= highest and np.datetime64(day) >= REAL_BEGAN:
                raise error_at(line, gettext("This is not a plausible value for that rate."))
            # Series 226 has a row for each end of a month that starts on the 1st. The first counts.
            if series.setdefault(day, value) != value and name != "tr":
                raise error_at(line, gettext("That date already has another value."))
        batch.rates += [(name, series)] * bool(series)
        batch.findings += [Finding("no_rows")] * (not series)
    return batch


def _as_fractions(name: str, days: Days, percents: Floats) -> tuple[str, list[Decimal]]:
    values = [Decimal(repr(percent)).scaleb(-2) for percent in percents.clip(-99, 1e9).tolist()]
    if name not in ("cdi", "selic"):
        return name, values
    if median(np.diff(np.sort(days)).astype(float)) > 20:
        raise DataError(gettext("CDI and Selic must be daily series."))
    if median(percents[days >= REAL_BEGAN]) < 1:
        return name, values
    if name == "selic" and not np.is_busday(days).all():
        return "selic_target", values
    return name, [round_half_up((1 + yearly) ** (Decimal(1) / 252) - 1, 8) for yearly in values]
