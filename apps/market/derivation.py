"""From a dossier to the one history that matches play: prices as traded, and their actions."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

import numpy as np
from django.utils.translation import gettext

from apps.engine.history import Action, ActionKind, Asset, AssetKind, History, Integers
from apps.engine.money import MICROS_PER_CENT, PRICE_SCALE
from apps.market.adjustment import (
    SAME_SCALE,
    amount_paid,
    hides_payouts,
    plainly_shows,
    rescale,
    restore_payouts,
    restore_splits,
    settle_amounts,
)
from apps.market.cleaning import HIGHEST_PRICE, MOST_SHARES
from apps.market.dossier import Dossier, overlay
from apps.market.findings import DataError, Finding
from apps.market.jumps import Verdict, find_jumps, find_spikes
from apps.market.quotes import (
    CLOSE,
    LINE,
    PRICES,
    VOLUME,
    Basis,
    Event,
    Floats,
    Mask,
    Piece,
    median,
    share_fraction,
)

FLOAT32_NOISE = 2.5e-7
NOISE_AFTER_RESTORING = 0.001  # Reais.
MOST_BIG_MOVES = 10
EDGE_DAYS = 3
MOST_SPLITS, MOST_EVENTS = 100, 10_000


class Derivation:
    def __init__(self, asset: Asset, dossier: Dossier) -> None:
        self.asset = asset
        self.findings: list[Finding] = []
        tradable = asset.kind is not AssetKind.INDEX
        self.splits = dossier.splits() if tradable else []
        self.payouts = dossier.payouts() if tradable else []
        if len(self.splits) > MOST_SPLITS or len(dossier.events) > MOST_EVENTS:
            message = gettext("%(symbol)s has more events than any share ever had.")
            raise DataError(message % {"symbol": asset.symbol})
        self.restored = False
        self.official_days = [piece.days for piece in dossier.pieces if piece.official]
        # B3's own record is asked first, and laid last, over whatever else there is.
        best_first = sorted(dossier.pieces, key=lambda piece: piece.official)[::-1]
        first, *others = [self._as_traded(piece) for piece in best_first][::-1]
        self.piece = first
        for piece in others:
            self._splice(piece)
        if len(self.piece.days) > 1:
            self._drop_spikes()
            if tradable:
                self._admit(dossier.disputed_payouts())
                self._explain_jumps()
                self.payouts = settle_amounts(self.piece, self.payouts, self.splits)

    def history(self, renames: Sequence[Action] = ()) -> History:
        bars = self.piece.bars
        open_, high, low, close = self._micros(bars[:, PRICES]).T
        volume = np.rint(np.minimum(bars[:, VOLUME], MOST_SHARES)).astype(np.int64)
        # A payout is for the shares held before that day's split, so it comes first.
        actions = [
            *self._payout_actions(),
            *map(_split_action, self._spanned(self.splits)),
            *renames,
        ]
        actions.sort(key=lambda action: action.ex_date)
        return History(self.asset, self.piece.days, open_, high, low, close, volume, tuple(actions))

    def _note(self, code: str, day: date | None = None, **values: int | float) -> None:
        self.findings.append(Finding(code, self.asset.symbol, day=day, values=dict(values)))

    def _note_row(self, code: str, row: int, **values: int | float) -> None:
        self._note(code, self.piece.days[row].item(), **values)
        self.findings[-1].lines, self.findings[-1].count = [int(self.piece.bars[row, LINE])], 1

    def _spanned(self, events: list[Event]) -> list[Event]:
        return [event for event in events if self.piece.spans(event.ex_date)]

    def _as_traded(self, source: Piece) -> Piece:
        piece = replace(source, bars=source.bars.copy())
        for split in restore_splits(piece, self.splits):
            self.splits.remove(split)
            self._note("split_not_in_prices", split.ex_date)
        self.payouts = settle_amounts(piece, self.payouts, self.splits)
        payouts = [event for event in self.payouts if piece.spans(event.ex_date)]
        if payouts and hides_payouts(piece, payouts, self.splits, self.asset.symbol):
            restore_payouts(piece, payouts, self.splits)
        if self.splits or payouts:
            self.restored |= not np.array_equal(piece.bars[:, CLOSE], source.bars[:, CLOSE])
        return piece

    def _splice(self, over: Piece) -> None:
        """What lies under takes the scale that both show on their nearest common days."""
        under = self.piece
        common, ours, theirs = np.intersect1d(under.days, over.days, True, return_indices=True)
        ratios = over.bars[theirs, CLOSE] / under.bars[ours, CLOSE]
        # One day that differs is a correction. Two that differ alike are a change of scale.
        steady = np.flatnonzero(np.abs(ratios[1:] / ratios[:-1] - 1) < 0.01)
        if len(steady):
            nearest = common[steady].searchsorted(under.days).clip(max=len(steady) - 1)
            factors = ratios[steady[nearest]]
            # The days at each end scale all that lies beyond, so one odd close must not decide.
            factors[under.days < common[0]] = median(ratios[steady[0] :][:EDGE_DAYS])
            factors[under.days > common[-1]] = median(ratios[: steady[-1] + 2][-EDGE_DAYS:])
            factors[np.abs(factors - 1) < SAME_SCALE] = 1
            rescale(under.bars, factors)
            if np.delete(factors != 1, ours).any():
                self._note("rescaled")
        self.piece = overlay(under, over)
        self.piece.official = over.official and len(self.piece.days) == len(over.days)
        if len(self.piece.days) > len(over.days) and under.basis is not over.basis:
            self.piece.basis = Basis.UNKNOWN

    def _admit(self, disputed: list[Event]) -> None:
        """Even the best list has holes. Another fills one if the price fell by that amount."""
        self.payouts += [each for each in disputed if plainly_shows(self.piece, each, self.splits)]

    def _expected(self) -> Floats:
        """Each close but the last, less the events of the day after it."""
        expected = self.piece.bars[:-1, CLOSE].copy()
        for payout in self._spanned(self.payouts):
            row = self.piece.row_of(payout.ex_date) - 1
            if (amount := amount_paid(payout, self.piece, self.splits)) < expected[row]:
                expected[row] -= amount
        for split in self._spanned(self.splits):
            expected[self.piece.row_of(split.ex_date) - 1] /= split.value
        return expected

    def _is_official(self) -> Mask:
        """By row. B3's own prices are never corrected, whatever other sources add around them."""
        return np.isin(self.piece.days, np.concatenate([self.piece.days[:0], *self.official_days]))

    def _drop_spikes(self) -> None:
        if self.piece.official:
            return
        if (spikes := find_spikes(self.piece, self._expected()) & ~self._is_official()).any():
            for row in np.flatnonzero(spikes).tolist():
                self._note_row("spike", row)
            self.piece = self.piece.rows(~spikes)

    def _explain_jumps(self) -> None:
        piece, moves = self.piece, 0
        explained = {piece.row_of(split.ex_date) for split in self.splits}
        for jump in find_jumps(piece, self._expected(), explained):
            factor = round(1 / jump.ratio, 2)
            if jump.verdict is Verdict.SPLIT:
                new, held = share_fraction(jump.ratio).as_integer_ratio()
                self.splits.append(Event(ActionKind.SPLIT, piece.days[jump.row].item(), jump.ratio))
                self._note_row("unlisted_split", jump.row, new=new, held=held)
            elif jump.verdict is Verdict.FALSE and not self._is_official()[jump.row - 1]:
                rescale(piece.bars[: jump.row], 1 / jump.ratio)
                self._note_row("false_jump", jump.row, factor=factor)
            elif (moves := moves + 1) <= MOST_BIG_MOVES:
                self._note_row("big_move", jump.row, factor=factor)

    def _payout_actions(self) -> list[Action]:
        actions = []
        for payout in self._spanned(self.payouts):
            amount, row = (
                amount_paid(payout, self.piece, self.splits),
                self.piece.row_of(payout.ex_date),
            )
            before, after = self.piece.bars[row - 1 : row + 1, CLOSE].tolist()
            # A payout of a third of the price that the price ignores would be money from nothing.
            if amount >= before or (amount > before / 3 and after > before - amount / 3):
                self._note("payout_too_big", payout.ex_date)
            elif per_share := Decimal(f"{amount:.6f}"):
                kind = ActionKind.FII_INCOME if self.asset.kind is AssetKind.FII else payout.kind
                later = payout.pay_date and payout.pay_date > payout.ex_date
                pay_date = payout.pay_date if later else None
                actions.append(Action(kind, payout.ex_date, per_share, pay_date))
        return actions

    def _micros(self, prices: Floats) -> Integers:
        """What is a whole centavo but for noise becomes one."""
        micros = np.minimum(prices, HIGHEST_PRICE) * PRICE_SCALE
        on_tick = np.rint(micros / MICROS_PER_CENT) * MICROS_PER_CENT
        noise = 1 + FLOAT32_NOISE * micros
        if self.restored:
            noise += np.minimum(NOISE_AFTER_RESTORING * PRICE_SCALE, 1e-4 * micros)
        micros = np.where(np.abs(micros - on_tick) <= noise, on_tick, np.rint(micros))
        return np.maximum(1, micros).astype(np.int64)


def _split_action(split: Event) -> Action:
    after, before = share_fraction(split.value).as_integer_ratio()
    if split.kind is ActionKind.BONUS and after > before:
        return Action(ActionKind.BONUS, split.ex_date, new_shares=after - before, per_held=before)
    return Action(ActionKind.SPLIT, split.ex_date, new_shares=after, per_held=before)
