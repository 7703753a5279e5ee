"""An archive comes from anywhere. This opens it and checks its form, before anything is stored."""

import io
import zipfile
import zlib
from datetime import date
from typing import Any

import msgspec
import numpy as np
from django.utils.translation import gettext as _

from apps.accounts.api import Problem
from apps.engine.calendar import is_trading_day, trading_days
from apps.engine.commands import AnyCommand, Finish, OpenPortfolio
from apps.engine.money import to_cents
from apps.games.api.serializers import MAX_CASH, MAX_CONTRIBUTION, MAX_REASON_CHARS
from apps.games.instructions import MAX_SEATS
from apps.market.readers.cells import within_calendar
from apps.reports.archive import format

MEGABYTE = 2**20
MOST_BYTES = 200 * MEGABYTE  # Of the archive, and of each file in it.
MOST_COMMANDS = 1_000_000
MOST_PORTFOLIO_DAYS = 5_000_000
LARGEST_NUMBER, LONGEST_LIST = 10**15, 10_000

type Log = list[tuple[date, AnyCommand]]


def refuse(detail: str) -> Problem:
    return Problem("bad_archive", detail, 400)


def damaged(cause: object) -> Problem:
    return refuse(_("The archive is damaged: %(cause)s") % {"cause": str(cause)[:200]})


def too_large() -> Problem:
    detail = _(
        "The archive is too large. The limits are %(megabytes)d MB, %(commands)d commands, "
        "%(seats)d seats, and %(days)d for portfolios times days."
    )
    sizes = {"megabytes": MOST_BYTES // MEGABYTE, "commands": MOST_COMMANDS, "seats": MAX_SEATS}
    return Problem("too_large", detail % (sizes | {"days": MOST_PORTFOLIO_DAYS}), 413)


def read(content: bytes) -> tuple[format.ArchivedMatch, Log, bytes]:
    described, market = _unzip(content)
    try:
        if msgspec.json.decode(described, type=format.Header).format != format.FORMAT:
            raise refuse(_("This archive is of another version of Pregão. Update both servers."))
        match = msgspec.json.decode(described, type=format.ArchivedMatch)
        if (
            len(match.log) + len(match.questions) + len(match.answers) > MOST_COMMANDS
            or len(match.seats) > MAX_SEATS
        ):
            raise too_large()
        decode = msgspec.json.Decoder(AnyCommand).decode
        log = [(day, decode(command)) for day, command in match.log]
        match.options = format.carried(match.options)
        _check(match, log)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise damaged(error) from None
    return match, log, market


def _unzip(content: bytes) -> list[bytes]:
    if len(content) > MOST_BYTES:
        raise too_large()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return [_member(archive, name) for name in (format.MATCH_FILE, format.MARKET_FILE)]
    except zipfile.BadZipFile, KeyError, zlib.error, RuntimeError, EOFError, ValueError:
        raise refuse(_("This file is not a Pregão archive, or it was cut short.")) from None


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """In any folder: a Mac unpacks a download, and packs it again inside one."""
    member = {each.filename.rpartition("/")[2]: each for each in archive.infolist()}[name]
    if member.file_size > MOST_BYTES:
        raise too_large()
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise KeyError(name)  # The others are inflated with no bound.
    with archive.open(member) as file:
        return file.read(member.file_size).removeprefix(b"\xef\xbb\xbf")


def _check(match: format.ArchivedMatch, log: Log) -> None:
    setup, days = match.setup, [day for day, _command in log]
    timeline = [setup.start, *days, match.today, setup.end]
    portfolios = sum(isinstance(command, OpenPortfolio) for _day, command in log)
    seats = {each.id for each in match.seats}
    facts = {
        "dates": timeline == sorted(timeline) and _are_playable(setup.start, setup.end),
        "cash": 0 < setup.cash_cents <= to_cents(MAX_CASH)
        and 0 <= setup.contribution_cents <= to_cents(MAX_CONTRIBUTION),
        "seats": all(seat.portfolio < portfolios for seat in match.seats)
        and len(seats) == len(match.seats),
        "answers": len({each.number for each in match.questions}) == len(match.questions)
        and len({(each.question, each.seat_id) for each in match.answers}) == len(match.answers)
        and all(each.seat_id in seats for each in match.answers),
        "log": all(_is_tame(command) for _day, command in log)
        and not any(isinstance(command, Finish) for _day, command in log[:-1])
        and not (log and isinstance(log[-1][1], Finish) and days[-1] != match.today),
    }
    for name, holds in facts.items():
        if not holds:
            raise damaged(name)
    if portfolios * len(trading_days(setup.start, match.today)) > MOST_PORTFOLIO_DAYS:
        raise too_large()


def _are_playable(start: date, end: date) -> bool:
    ends = np.array([start, end], "M8[D]")
    return bool(within_calendar(ends).all()) and start < end and is_trading_day(start)


def _is_tame(value: Any) -> bool:
    """The engine trusts the API to have refused negative amounts and endless text."""
    match value:
        case int():
            return 0 <= value <= LARGEST_NUMBER
        case str():
            return len(value) <= MAX_REASON_CHARS and "\0" not in value
        case msgspec.Struct():  # A notice's facts move no money.
            return all(_is_tame(getattr(value, n)) for n in value.__struct_fields__ if n != "facts")
        case dict():
            return all(map(_is_tame, value.items()))
        case list() | tuple():
            return len(value) <= LONGEST_LIST and all(map(_is_tame, value))
    return True
