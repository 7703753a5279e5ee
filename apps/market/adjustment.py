"""Undoes a source's adjustments, so that prices are as traded and each event counts once.

Sources misreport what they adjusted for, so the prices are asked: an event that was not adjusted
away shows as a gap on its ex-date.
"""

from collections.abc import Sequence
from datetime import date
from math import log, prod

import numpy as np
from django.utils.translation import gettext
from msgspec.structs import replace

from apps.engine.history import ActionKind
from apps.market.findings import DataError
from apps.market.jumps import round_ratio
from apps.market.quotes import (
    CLOSE,
    ONE_DAY,
    OPEN,
    PRICES,
    SCALE,
    VOLUME,
    Basis,
    Event,
    Floats,
    Listing,
    Per,
    Piece,
    Quotes,
    Trust,
    median,
)

RATIO_NOISE = 1e-5
PLAIN_TO_SEE = log(1.25)  # A smaller split is lost among ordinary gaps.
LEAST_GAP = 0.003
ODDS_TO_OVERRULE, ODDS_TO_DECIDE = 6, 2.5  # Natural logarithms.
SAME_SCALE = 0.002


def own_listing(quotes: Quotes) -> Listing | None:
    """The events that a price file lists or implies, each payout with the close before it."""
    piece, listed = quotes.piece, quotes.events or []
    if quotes.events is None and quotes.adjusted_close is None:
        return None
    events = listed
    if quotes.adjusted_close is not None:
        implied = _implied(piece, quotes.adjusted_close, listed)
        if any(event.is_payout for event in implied):
            piece.certain = True
        has_payouts = any(event.is_payout for event in listed)
        events = listed + [event for event in implied if not (has_payouts and event.is_payout)]
    payouts = [event for event in events if event.is_payout and piece.spans(event.ex_date)]
    paid = piece.rows(slice(None))
    if payouts and hides_payouts(piece, payouts, events, quotes.symbol):
        paid.bars = piece.bars.copy()
        restore_payouts(paid, payouts, ())
        piece.basis, piece.certain = Basis.TOTAL, True
    elif payouts and piece.basis is not Basis.RAW:
        piece.basis, piece.certain = Basis.SPLITS, True
    events = [event for event in events if not event.is_payout] + [
        replace(event, close_before=_close_before(paid, event)) for event in payouts
    ]
    # An event on the first day cannot be told from these prices.
    span = (piece.days[0] + ONE_DAY).item(), piece.days[-1].item()
    return Listing(quotes.symbol, events, Trust.WITH_PRICES, span)


def _close_before(piece: Piece, event: Event) -> float:
    return float(piece.bars[piece.row_of(event.ex_date) - 1, CLOSE])


def _implied(piece: Piece, adjusted: Floats, listed: Sequence[Event]) -> list[Event]:
    """Each step in adjusted close over close is a payout or, if the close is raw, a split."""
    known = np.isfinite(adjusted) & (adjusted > 0)
    days, close, adjusted = piece.days[known], piece.bars[known, CLOSE], adjusted[known]
    steps = (adjusted[1:] / close[1:]) / (adjusted[:-1] / close[:-1])
    # A close with two decimal places is exact, unless it was rounded along with the other column.
    noise = RATIO_NOISE + _last_place(adjusted) * (1 / adjusted[1:] + 1 / adjusted[:-1])
    splits = {event.ex_date: event.value for event in listed if not event.is_payout}
    events = []
    for row in np.flatnonzero(np.abs(steps - 1) > noise):
        day, step = days[row + 1].item(), float(steps[row])
        if day in splits:
            step = min(step, step / splits[day], key=lambda each: abs(log(each)))
        elif ratio := round_ratio(step, 0.005) or (step if step < 0.9 else None):
            events.append(Event(ActionKind.SPLIT, day, ratio, Trust.WITH_PRICES))
            step /= ratio
        if step - 1 > noise[row]:
            places = 5 - int(np.floor(np.log10(close[row])))  # The digits that are not noise.
            amount = round(float(close[row]) * (1 - 1 / step), places)
            events.append(Event(ActionKind.DIVIDEND, day, amount, Trust.WITH_PRICES))
    return events


def _last_place(values: Floats) -> float:
    for places in range(2, 7):
        scaled = values * 10**places
        if np.abs(scaled - np.rint(scaled)).max(initial=0) < 1e-4:
            return 10.0**-places
    return 0


def _gaps(piece: Piece) -> Floats:
    """The logarithm of each open over the close before. Row 0 has none."""
    return np.r_[0, np.log(piece.bars[1:, OPEN] / piece.bars[:-1, CLOSE])]


def restore_splits(piece: Piece, splits: Sequence[Event]) -> list[Event]:
    """Changes the piece in place. Returns the splits that raw prices prove false."""
    false = []
    for split in splits:
        if not piece.spans(split.ex_date):
            continue
        row, effect = piece.row_of(split.ex_date), log(split.value)
        gap = log(piece.bars[row, OPEN] / piece.bars[row - 1, CLOSE])
        adjacent = (piece.days[row] - piece.days[row - 1]).astype(int) < 30
        if adjacent and (abs(effect) >= PLAIN_TO_SEE or piece.basis is Basis.UNKNOWN):
            shows = abs(gap + effect) < abs(gap)
        else:
            shows = piece.basis is Basis.RAW
        if shows:
            continue
        if piece.basis is Basis.RAW:
            false.append(split)
        else:
            rescale(piece.bars[:row], split.value)
    return false


def rescale(bars: Floats, factor: float | Floats) -> None:
    """In place, as if there were that many times fewer shares."""
    bars[:, PRICES] *= np.reshape(factor, (-1, 1))
    bars[:, SCALE] *= factor
    bars[:, VOLUME] /= factor


def hides_payouts(
    piece: Piece, payouts: Sequence[Event], events: Sequence[Event], symbol: str
) -> bool:
    """Whether the prices are already adjusted for these payouts."""
    if piece.certain:
        return piece.basis is Basis.TOTAL
    odds_hidden = -_odds_shown(piece, payouts, [event for event in events if not event.is_payout])
    if abs(odds_hidden) > (ODDS_TO_DECIDE if piece.basis is Basis.UNKNOWN else ODDS_TO_OVERRULE):
        return odds_hidden > 0
    if piece.basis is Basis.UNKNOWN:
        message = gettext(
            "%(symbol)s: the prices do not tell whether they already include the dividends. "
            "State what they are adjusted for (--prices)."
        )
        raise DataError(message % {"symbol": symbol})
    return piece.basis is Basis.TOTAL


def _odds_shown(piece: Piece, payouts: Sequence[Event], splits: Sequence[Event]) -> float:
    """How much better the opening gaps fit these payouts than none at all."""
    gaps, drops = _gaps(piece), np.zeros(len(piece.days))
    for payout in payouts:
        row = piece.row_of(payout.ex_date)
        drops[row] += amount_paid(payout, piece, splits) / piece.bars[row - 1, CLOSE]
    drops[[piece.row_of(each.ex_date) for each in splits if piece.spans(each.ex_date)]] = 0
    rows = drops > 0
    usual = max(LEAST_GAP, 1.5 * median(np.abs(gaps[~rows])))

    def surprise(moves: Floats) -> float:
        return float(2 * np.log1p((moves / usual) ** 2 / 3).sum())  # Student's t, 3 degrees.

    return surprise(gaps[rows]) - surprise(gaps[rows] - np.log1p(-drops[rows].clip(max=0.99)))


def plainly_shows(piece: Piece, payout: Event, splits: Sequence[Event]) -> bool:
    return piece.spans(payout.ex_date) and _odds_shown(piece, [payout], splits) > ODDS_TO_OVERRULE


def settle_amounts(piece: Piece, payouts: list[Event], splits: Sequence[Event]) -> list[Event]:
    """A list seldom says whether its amounts were adjusted for later splits. The gaps may."""
    last_split = max((split.ex_date for split in splits), default=date.min)
    unsure = [each for each in payouts if each.per is Per.QUOTED and not each.close_before]
    telling = [each for each in unsure if each.ex_date <= last_split and piece.spans(each.ex_date)]
    if not telling:
        return payouts
    (other, _), (best, per) = sorted(
        (_odds_shown(piece, [replace(each, per=per) for each in telling], splits), per)
        for per in (Per.PAID, Per.LATEST)
    )
    if best - max(0, other) < ODDS_TO_DECIDE:
        return payouts
    return [replace(each, per=per) if each.per is Per.QUOTED else each for each in payouts]


def restore_payouts(piece: Piece, payouts: Sequence[Event], splits: Sequence[Event]) -> None:
    """In place. Adjusting multiplied all earlier prices by 1 - payout / close before."""
    by_row: dict[int, list[Event]] = {}
    for payout in payouts:
        by_row.setdefault(piece.row_of(payout.ex_date), []).append(payout)
    for row in sorted(by_row, reverse=True):
        part = sum(each.value / each.close_before for each in by_row[row] if each.close_before)
        reais = sum(
            amount_paid(each, piece, splits) for each in by_row[row] if not each.close_before
        )
        if part < 1:
            piece.bars[:row, PRICES] *= (1 + reais / piece.bars[row - 1, CLOSE]) / (1 - part)


def amount_paid(payout: Event, piece: Piece, splits: Sequence[Event]) -> float:
    """Reais for one share of these prices, held at the close before."""
    before = piece.bars[piece.row_of(payout.ex_date) - 1]
    if payout.close_before:
        scale = float(before[CLOSE]) / payout.close_before
        return payout.value * (1 if abs(scale - 1) < SAME_SCALE else scale)
    if payout.per is Per.LATEST and before[SCALE] == 1:
        # Only raw prices are surely unadjusted for a split that came after their last day.
        shown = [each for each in splits if piece.basis is Basis.RAW or piece.spans(each.ex_date)]
        return payout.value * prod(each.value for each in shown if each.ex_date >= payout.ex_date)
    return payout.value * (1 if payout.per is Per.PAID else float(before[SCALE]))
