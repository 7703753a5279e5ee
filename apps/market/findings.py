"""What was wrong with some data: an error stops the import, a finding is reported and kept."""

from collections.abc import Iterable
from datetime import date

import msgspec
from django.utils.translation import gettext, gettext_lazy, ngettext

from apps.accounts import formats

LINES_SHOWN = 8

WORDING = {
    "no_rows": gettext_lazy("There are no rows of data."),
    "cut": gettext_lazy("The file is cut short. What came before the cut was read."),
    "not_data": gettext_lazy("Not data: set aside."),
    "other_instruments": gettext_lazy(
        "Skipped: odd lots, options, forwards, rights or unknown codes."
    ),
    "other_bonds": gettext_lazy("Skipped: bonds that the game does not offer (%(names)s)."),
    "other_currency": gettext_lazy("Skipped: prices from before the real."),
    "foreign_currency": gettext_lazy("The prices are in %(currency)s: taken as reais."),
    "no_close": gettext_lazy("No closing price: set aside."),
    "no_amount": gettext_lazy("An event without an amount: set aside."),
    "bad_price": gettext_lazy("Zero, negative or absurd value: set aside."),
    "high_under_low": gettext_lazy("High under the low: set aside."),
    "closed_day": gettext_lazy("B3 was closed on that day: set aside."),
    "duplicate": gettext_lazy("Repeated row: counted once."),
    "conflict": gettext_lazy("Different values for the same day: all set aside."),
    "close_only": gettext_lazy("No open, high or low: only the close is used."),
    "outside_range": gettext_lazy("Open or close outside the day's range: mended."),
    "false_extreme": gettext_lazy("High or low too far from the day's other prices: removed."),
    "no_volume": gettext_lazy("No volume: a typical one is assumed."),
    "volume_in_reais": gettext_lazy("The volume is in reais: converted to shares."),
    "intraday": gettext_lazy("Intraday bars were joined into days."),
    "spike": gettext_lazy("On %(day)s the price jumps and comes back: set aside."),
    "false_jump": gettext_lazy(
        "False jump of ×%(factor)s on %(day)s: earlier prices were rescaled."
    ),
    "unlisted_split": gettext_lazy(
        "An unlisted split of %(new)s for %(held)s on %(day)s was inferred from the prices."
    ),
    "split_not_in_prices": gettext_lazy(
        "The split listed for %(day)s does not show in raw prices: ignored."
    ),
    "big_move": gettext_lazy("The move of ×%(factor)s on %(day)s looks real: kept."),
    "payout_too_big": gettext_lazy("The payout of %(day)s does not fit the prices: ignored."),
    "rescaled": gettext_lazy(
        "Sources differ in scale: stored prices were joined to the better one."
    ),
    "other_events": gettext_lazy("Skipped: events of an unknown kind (%(names)s)."),
}


class DataError(Exception):
    """Its text is for the user, and names the cause."""

    line = 0


def error_at(line: int, message: str) -> DataError:
    error = DataError(gettext("line %(line)s: %(message)s") % {"line": line, "message": message})
    error.line = line
    return error


class Finding(msgspec.Struct, omit_defaults=True):
    code: str
    symbol: str = ""
    file: str = ""
    lines: list[int] = []  # The first few.
    count: int = 0
    day: date | None = None
    values: dict[str, str | int | float] = {}

    @classmethod
    def at(cls, code: str, lines: Iterable[float], symbol: str = "", file: str = "") -> Finding:
        numbers = sorted(map(int, lines))
        return cls(code, symbol, file, numbers[:LINES_SHOWN], len(numbers))

    @property
    def text(self) -> str:
        values = {
            name: formats.number(str(value), 2) if isinstance(value, float) else value
            for name, value in self.values.items()
        }
        day = formats.day(self.day)
        return str(WORDING[self.code]) % (values | {"day": day})

    @property
    def place(self) -> str:
        lines = ", ".join(map(str, self.lines))
        if self.count > len(self.lines):
            lines = gettext("%(count)s rows") % {"count": self.count} + (lines and f": {lines}…")
        elif lines:
            lines = ngettext("line %(lines)s", "lines %(lines)s", self.count) % {"lines": lines}
        return ", ".join(filter(None, [self.file, lines]))

    def __str__(self) -> str:
        symbol, place = self.symbol and f"{self.symbol}: ", self.place and f" ({self.place})"
        return f"{symbol}{self.text}{place}"


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """A folder's files often share a flaw, down to its lines: it is told once, with the symbols."""
    alike: dict[object, list[Finding]] = {}
    for each in findings:
        key = each.symbol == "" and each.file, each.code, each.day, each.count, *each.lines
        alike.setdefault((*key, *each.values.items()), []).append(each)
    return [
        msgspec.structs.replace(group[0], symbol=", ".join(each.symbol for each in group), file="")
        if len({each.symbol for each in group}) > 1
        else group[0]
        for group in alike.values()
    ]
