"""All that sources have said of one ticker. Its history is worked out from this anew each time,
so the order in which prices and events arrive does not matter."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from math import prod

import msgspec
import numpy as np

from apps.engine.history import ActionKind, AssetKind
from apps.market.findings import Finding
from apps.market.quotes import CLOSE, COLUMNS, Basis, Event, Listing, Piece, Trust

MOST_FINDINGS, MOST_SOURCES = 40, 12
SAME_EVENT_DAYS = 4  # Sources disagree on an ex-date by up to a long weekend.


@dataclass(slots=True)
class Dossier:
    kind: AssetKind | None = None
    name: str = ""
    pieces: list[Piece] = field(default_factory=list)  # Oldest import first.
    events: list[Event] = field(default_factory=list)
    covered: list[tuple[Trust, date, date]] = field(default_factory=list)  # By lists of payouts.
    sources: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def add_piece(self, new: Piece) -> None:
        kept = []
        for old in self.pieces:
            if _supersedes(new, old):
                continue
            if _continues(new, old):
                new = overlay(old, new)
            else:
                kept.append(old)
        self.pieces = [*kept, new]

    def add_listing(self, listing: Listing) -> None:
        """It replaces what an equally trusted list said of the same days."""
        first, last = listing.span or (date.max, date.min)
        days = {(event.is_payout, event.ex_date) for event in listing.events}
        self.events = listing.events + [
            event
            for event in self.events
            if event.trust != listing.trust
            or not (
                (event.is_payout, event.ex_date) in days
                or (event.is_payout and first <= event.ex_date <= last)
            )
        ]
        self.covered = [
            (trust, since, until)
            for trust, since, until in self.covered
            if trust != listing.trust or since < first or until > last
        ]
        if listing.span and any(event.is_payout for event in listing.events):
            self.covered.append((listing.trust, first, last))

    def add_notes(self, sources: Iterable[str], findings: Iterable[Finding]) -> None:
        files = dict.fromkeys(sources)
        self.sources = [*(each for each in self.sources if each not in files), *files]
        self.findings = [*(each for each in self.findings if each.file not in files), *findings]
        del self.sources[:-MOST_SOURCES], self.findings[:-MOST_FINDINGS]

    def splits(self) -> list[Event]:
        """From every list, since none is complete. A day's splits are joined into one."""
        chosen = _most_trusted([event for event in self.events if not event.is_payout], [])
        joined = []
        for _, same_day in groupby(chosen, lambda event: event.ex_date):
            first, *others = same_day
            ratio = prod(event.value for event in (first, *others))
            kind = ActionKind.SPLIT if others else first.kind
            if abs(ratio - 1) > 1e-6 and 1e-6 < ratio < 1e6:
                joined.append(msgspec.structs.replace(first, kind=kind, value=ratio))
        return joined

    def payouts(self) -> list[Event]:
        """Lists replace one another and never add up. Any of them may supply a pay date."""
        listed = [event for event in self.events if event.is_payout]
        pay_dates = {
            (each.ex_date, round(each.value, 5)): each.pay_date for each in listed if each.pay_date
        }
        return [
            event
            if event.pay_date or not pay_dates
            else msgspec.structs.replace(
                event, pay_date=pay_dates.get((event.ex_date, round(event.value, 5)))
            )
            for event in _most_trusted(listed, self.covered)
        ]

    def disputed_payouts(self) -> list[Event]:
        """Those that a more trusted list lacks."""
        listed = [event for event in self.events if event.is_payout]
        chosen = set(_most_trusted(listed, self.covered))
        return [event for event in _most_trusted(listed, []) if event not in chosen]


def _most_trusted(events: list[Event], covered: list[tuple[Trust, date, date]]) -> list[Event]:
    chosen: list[Event] = []
    for trust in sorted({event.trust for event in events}, reverse=True):
        better = [(first, last) for other, first, last in covered if other > trust]
        taken = {
            event.ex_date.toordinal() + shift
            for event in chosen
            for shift in range(-SAME_EVENT_DAYS, SAME_EVENT_DAYS + 1)
        }
        chosen += [
            event
            for event in events
            if event.trust == trust
            and event.ex_date.toordinal() not in taken
            and not any(first <= event.ex_date <= last for first, last in better)
        ]
    return sorted(chosen, key=lambda event: event.ex_date)


def _supersedes(new: Piece, old: Piece) -> bool:
    """A file of the same period replaces the old one, rows that it left out included."""
    spans = new.days[0] <= old.days[0] and new.days[-1] >= old.days[-1]
    return bool(spans and not old.official and np.isin(old.days, new.days).mean() > 0.9)


def _continues(new: Piece, old: Piece) -> bool:
    if (new.basis, new.certain, new.official) != (old.basis, old.certain, old.official):
        return False
    if new.basis is Basis.RAW:
        return True
    _, ours, theirs = np.intersect1d(new.days, old.days, assume_unique=True, return_indices=True)
    return len(ours) > 0 and np.allclose(new.bars[ours, CLOSE], old.bars[theirs, CLOSE], rtol=1e-6)


def overlay(under: Piece, over: Piece) -> Piece:
    """The days of both. Where both have one, `over` wins."""
    days, rows = np.unique(np.concatenate([over.days, under.days]), return_index=True)
    bars = np.concatenate([over.bars, under.bars])[rows]
    return Piece(days, bars, over.basis, over.certain, over.official)


def _encode(value: object) -> bytes:
    assert isinstance(value, np.ndarray)
    return value.tobytes()


class _StoredPiece(msgspec.Struct):
    days: bytes
    bars: bytes
    basis: Basis
    certain: bool
    official: bool


class _Stored(msgspec.Struct):
    kind: AssetKind | None
    name: str
    pieces: list[_StoredPiece]
    events: list[Event]
    covered: list[tuple[Trust, date, date]]
    sources: list[str]
    findings: list[Finding]


def dump_dossier(dossier: Dossier) -> bytes:
    return msgspec.msgpack.encode(dossier, enc_hook=_encode)


def load_dossier(data: bytes | memoryview) -> Dossier:
    fields = msgspec.structs.asdict(msgspec.msgpack.decode(data, type=_Stored))
    fields["pieces"] = [
        Piece(
            np.frombuffer(each.days, "M8[D]"),
            np.frombuffer(each.bars).reshape(-1, COLUMNS),
            each.basis,
            each.certain,
            each.official,
        )
        for each in fields["pieces"]
    ]
    return Dossier(**fields)
