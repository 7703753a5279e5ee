"""Columns of text to numbers and dates. A whole column is converted at once, for speed."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date
from functools import lru_cache

import numpy as np
from django.utils.translation import gettext
from numpy.typing import NDArray

from apps.engine.calendar import FIRST_YEAR, LAST_YEAR, Days
from apps.market.findings import error_at
from apps.market.quotes import Floats

type Cells = Sequence[str]
type Lines = NDArray[np.int64]

BLANKS = {"", "-", "–", "—", "--", "null", "none", "nan", "na", "n/a", "n/d", "nd", "#n/a", "#n/d"}
MULTIPLIERS = {"k": 1e3, "mil": 1e3, "m": 1e6, "mi": 1e6, "b": 1e9, "bi": 1e9}
MONTHS = {
    name: number
    for names in (
        "jan feb mar apr may jun jul aug sep oct nov dec",
        "jan fev mar abr mai jun jul ago set out nov dez",
    )
    for number, name in enumerate(names.split(), 1)
}
TIME = re.compile(r"(?:^|[ T,]+)(\d{1,2}):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)?.*", re.IGNORECASE)
EXCEL_EPOCH, UNIX_EPOCH = date(1899, 12, 30), date(1970, 1, 1)
BRASILIA_SECONDS = -3 * 3600


def fold(text: str) -> str:
    """Lower-case words without accents or signs."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return " ".join(re.findall(r"[a-z0-9]+", plain.lower()))


def shows_decimal(mark: str, text: str) -> bool:
    """Whether some number in the text can only be read with this decimal mark."""
    other = "," if mark == "." else "."
    as_decimal = rf"[{mark}](?:(?!\d{{3}}(?!\d))\d|(?<=\d{{4}}.)|(?<=(?<!\d)0.)|(?<=[{other}]....))"
    return (mark in text and bool(re.search(as_decimal, text))) or (
        other in text and bool(re.search(rf"[{other}]\d{{3}}[{other}]\d{{3}}", text))
    )


def decimal_mark(columns: Sequence[Cells], others: Sequence[Cells], lines: Lines) -> str:
    """Prices decide. If they all look like 161.092, the other numeric columns do."""
    for group in (columns, others):
        for column in group:
            text = "\n".join(column)
            marks = [mark for mark in ".," if shows_decimal(mark, text)]
            if marks:
                return max(marks, key=text.count)
    for column in columns:
        for line, cell in zip(lines, column, strict=True):
            if "." in cell or "," in cell:
                message = gettext(
                    "“%(text)s” can be read in two ways. State the decimal mark (--decimal)."
                )
                raise error_at(line, message % {"text": cell[:30]})
    return "."


def numbers(cells: Cells, lines: Lines, mark: str) -> Floats:
    """NaN where a cell is blank."""
    grouping = "," if mark == "." else "."
    text = "\n".join(cells)
    misplaced = rf"[{grouping}](?!\d{{3}}(?!\d))|[{mark}]\d*[{grouping}]"
    if "_" not in text and not (grouping in text and re.search(misplaced, text)):
        plain = cells
        if "," in text or grouping in text:
            plain = text.replace(grouping, "").replace(",", ".").split("\n")
        try:
            if len(plain) == len(cells):
                return np.array([cell or "nan" for cell in plain] if "" in plain else plain, float)
        except ValueError:
            pass
    pattern = re.compile(
        rf"([+-]?(?:\d{{1,3}}(?:[{grouping}]\d{{3}})+|\d*)(?:[{mark}]\d*)?(?:e[+-]?\d+)?)([a-z]*)"
    )
    values = [_number(cell, pattern, grouping) for cell in cells]
    if None in values:
        row = values.index(None)
        message = gettext("“%(text)s” is not a number.") % {"text": cells[row][:30]}
        raise error_at(lines[row], message)
    return np.array(values, float)


def _number(cell: str, pattern: re.Pattern[str], grouping: str) -> float | None:
    text = re.sub(r"\s|r?\$|brl|[%'’]", "", cell.lower()).replace("−", "-")
    if text in BLANKS:
        return np.nan
    if not (found := pattern.fullmatch(re.sub(r"^\((.*)\)$", r"-\1", text))):
        return None
    try:
        multiplier = MULTIPLIERS[found[2]] if found[2] else 1
        return float(found[1].replace(grouping, "").replace(",", ".")) * multiplier
    except KeyError, ValueError:
        return None


def seconds_of(cell: str) -> int:
    if not (found := TIME.search(cell)):
        return int(cell[:-4] or 0) * 3600 + int(cell[-4:-2] or 0) * 60 if cell.isdecimal() else 0
    hour = int(found[1]) % 12 + 12 * (found[4].lower() == "pm") if found[4] else int(found[1])
    return hour * 3600 + int(found[2]) * 60 + int(found[3] or 0)


@lru_cache(maxsize=16_384)  # A folder's files repeat the same dates.
def readings(cell: str) -> tuple[int, int, int]:
    """Days since 1970 if read day first and month first (0: impossible), and the time of day."""
    text = cell.strip().lstrip("'")
    if re.fullmatch(r"\d{9,10}(\d{3})?(\.0)?", text):
        stamp = float(text) / (1000 if float(text) > 1e11 else 1)
        day, seconds = divmod(int(stamp) + (BRASILIA_SECONDS if stamp % 86_400 else 0), 86_400)
        return day, day, seconds
    if re.fullmatch(r"[3-7]\d{4}([.,]\d+)?", text):
        day, seconds = divmod(round(float(text.replace(",", ".")) * 86_400), 86_400)
        day -= (UNIX_EPOCH - EXCEL_EPOCH).days
        return day, day, seconds
    seconds = seconds_of(text) if ":" in text else 0
    text = TIME.sub("", text)
    if re.fullmatch(r"\d{8}(\.0)?", text):
        day = _day(text[:4], text[4:6], text[6:8]) or _day(text[4:8], text[2:4], text[:2])
        return day, day, seconds
    parts = re.findall(r"\d+", text)
    words = re.findall(r"[^\W\d]{3,}", text.lower())
    if months := [str(MONTHS[word[:3]]) for word in words if word[:3] in MONTHS]:
        parts.insert(len(parts) - 1 if parts else 0, months[0])
    if len(parts) == 2 and 4 in map(len, parts):  # A month, as Banco Central writes it.
        parts = [*sorted(parts, key=len, reverse=True), "1"]
    if len(parts) != 3:
        return 0, 0, 0
    first, second, third = parts
    if len(first) == 4:
        return _day(first, second, third), _day(first, second, third), seconds
    day_first = _day(third, second, first)
    return day_first, day_first if months else _day(third, first, second), seconds


def _day(year: str, month: str, day: str) -> int:
    try:
        number = int(year) + (0 if len(year) > 2 else 1900 if int(year) > 85 else 2000)
        return (date(number, int(month), int(day)) - UNIX_EPOCH).days if 1900 < number < 2200 else 0
    except ValueError, OverflowError:
        return 0


def is_date(cell: str) -> bool:
    return len(cell) < 60 and any(readings(cell)[:2])


def dates(cells: Cells, lines: Lines, order: str, habit: str, daily: bool) -> tuple[Days, Lines]:
    """Days and times of day. `order` is what the user stated, `habit` what the headers suggest."""
    text = "\n".join(cells) + "\n"
    if len(text) == 11 * len(cells) and text[4::11] == text[7::11] == "-" * len(cells):
        try:
            return np.array(cells, "M8[D]"), np.zeros(len(cells), np.int64)
        except ValueError:
            pass
    known = {cell: row for row, cell in enumerate(dict.fromkeys(cells))}
    table = np.array([readings(cell[:60]) for cell in known], np.int64).reshape(-1, 3)
    day_first, month_first, seconds = table[list(map(known.__getitem__, cells))].T
    order = order or _order(day_first, month_first, daily) or habit
    if not order:
        row = int((day_first != month_first).argmax())
        message = gettext("“%(text)s” can be read in two ways. State the date order (--dates).")
        raise error_at(lines[row], message % {"text": cells[row]})
    days = day_first if order == "dmy" else month_first
    if not days.all():
        row = int((days == 0).argmax())
        raise error_at(lines[row], gettext("“%(text)s” is not a date.") % {"text": cells[row][:30]})
    return np.ascontiguousarray(days).view("M8[D]"), seconds


def _order(day_first: Lines, month_first: Lines, daily: bool) -> str:
    valid = np.count_nonzero(day_first), np.count_nonzero(month_first)
    if valid[0] != valid[1] or valid[0] < len(day_first) or (day_first == month_first).all():
        return "dmy" if valid[0] >= valid[1] else "mdy"
    # Daily rows that are days apart in one reading are months apart in the other.
    spans = np.ptp(day_first), np.ptp(month_first)
    if daily and 8 * min(spans) < max(spans):
        return "dmy" if spans[0] < spans[1] else "mdy"
    if not daily and len(day_first) > 2:  # A monthly series is dated the 1st.
        for order, days in (("dmy", day_first), ("mdy", month_first)):
            if (days.astype("M8[D]") == days.astype("M8[D]").astype("M8[M]")).all():
                return order
    return ""


def within_calendar(days: Days) -> NDArray[np.bool_]:
    return (days >= np.datetime64(f"{FIRST_YEAR}-01-01")) & (days < np.datetime64(f"{LAST_YEAR}"))
