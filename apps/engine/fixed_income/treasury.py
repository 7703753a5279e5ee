"""Tesouro Direto's prices: those that the market has, and the model's where it has none."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import msgspec
import numpy as np

from apps.engine.calendar import EPOCH
from apps.engine.fixed_income import curve, pricing
from apps.engine.fixed_income.indexes import STALE_AFTER, Indexes
from apps.engine.history import BondHistory, BondKind
from apps.engine.money import MICROS_PER_CENT, to_cents, to_reais, truncate

SHORTEST_OFFER = timedelta(30)
MODEL_SPREAD, MODEL_LFT_SPREAD = Decimal("0.0012"), Decimal("0.0001")


class Bond(msgspec.Struct, frozen=True, order=True, array_like=True):
    kind: BondKind
    maturity: date
    modelled: bool = False  # It exists only in the model, and never takes a real bond's price.


class Quote(NamedTuple):
    """Retail prices. A bond that cannot be bought has no buying price."""

    day: date
    buy_rate: Decimal
    sell_rate: Decimal
    buy_cents: int
    sell_cents: int
    published: bool = False
    awaited: bool = False  # Only today's price is missing, so orders wait for the next one.


class Treasury:
    def __init__(self, indexes: Indexes, histories: Sequence[BondHistory]) -> None:
        self.indexes = indexes
        self._real = {Bond(each.kind, each.maturity): each for each in histories}
        self._priced = lru_cache(None)(self._priced_rows)
        self.quote = lru_cache(65536)(self._quote)
        self.on_sale = lru_cache(64)(self._on_sale)

    def _priced_rows(self, bond: Bond) -> tuple[Sequence[int], Sequence[int]]:
        """The ordinals of the days with a selling price, and their rows."""
        history = self._real[bond]
        rows = np.flatnonzero(history.sell_price > 0)
        ordinals = history.days[rows].astype(np.int64) + EPOCH
        return ordinals.data, rows.data

    def last_published(self, bond: Bond, day: date) -> Quote | None:
        if bond.modelled:
            return None
        ordinals, rows = self._priced(bond)
        if not (found := bisect_right(ordinals, day.toordinal())):
            return None
        history, row = self._real[bond], rows[found - 1]
        return Quote(
            date.fromordinal(ordinals[found - 1]),
            Decimal(history.buy_rate.item(row)).scaleb(-6),
            Decimal(history.sell_rate.item(row)).scaleb(-6),
            history.buy_price.item(row) // MICROS_PER_CENT,
            history.sell_price.item(row) // MICROS_PER_CENT,
            published=True,
        )

    def _on_sale(self, day: date) -> list[tuple[Bond, Quote]]:
        latest = [(bond, self.last_published(bond, day)) for bond in sorted(self._real)]
        fresh = [(bond, last) for bond, last in latest if last and day - last.day <= STALE_AFTER]
        quotes = fresh or [(bond, self.quote(bond, day)) for bond in self._model_bonds(day)]
        return [
            (bond, quote)
            for bond, quote in quotes
            if quote.buy_cents and bond.maturity - day > SHORTEST_OFFER
        ]

    def _model_bonds(self, day: date) -> list[Bond]:
        if day < pricing.TESOURO_DIRETO_OPENED or not self.indexes.has_cdi(day):
            return []
        year, fifth = day.year, day.year // 5 * 5
        ladder = [
            (BondKind.LFT, date(year // 2 * 2 + 6, 3, 1)),
            (BondKind.LTN, date(year + 3, 1, 1)),
            (BondKind.LTN, date(year + 6, 1, 1)),
            (BondKind.NTN_F, date(year // 2 * 2 + 11, 1, 1)),
        ]
        if self.indexes.has_ipca(day):
            ladder += [
                (BondKind.NTN_B_PRINCIPAL, date(fifth + 9, 5, 15)),
                (BondKind.NTN_B_PRINCIPAL, date(fifth + 20, 5, 15)),
                (BondKind.NTN_B, date(fifth + 15, 8, 15)),
            ]
        return [Bond(kind, maturity, modelled=True) for kind, maturity in ladder]

    def _quote(self, bond: Bond, day: date) -> Quote:
        """A real bond without today's price keeps its last distance from the model's yield."""
        last = self.last_published(bond, day)
        if last and last.day == day:
            return last
        rate, settlement = self._model_yield(bond, day), pricing.sale_settlement(day)
        if last:
            rate += last.sell_rate - self._model_yield(bond, last.day)
            price = self._retail_cents(bond, day, settlement, rate)
            return Quote(day, rate, rate, 0, price, awaited=day - last.day <= STALE_AFTER)
        sell_rate = rate + (MODEL_LFT_SPREAD if bond.kind is BondKind.LFT else MODEL_SPREAD)
        buy = self._retail_cents(bond, day, pricing.purchase_priced_for(day), rate)
        return Quote(
            day, rate, sell_rate, buy, self._retail_cents(bond, day, settlement, sell_rate)
        )

    def _model_yield(self, bond: Bond, day: date) -> Decimal:
        if bond.kind is BondKind.LFT:
            return Decimal(0)
        model = curve.real_yield if bond.kind in pricing.INDEXED else curve.nominal_yield
        return model(self.indexes, day, bond.maturity)

    def _retail_cents(self, bond: Bond, day: date, settlement: date, rate: Decimal) -> int:
        face = self.face_value(bond, day, min(settlement, bond.maturity))
        return to_cents(pricing.unit_price(bond.kind, settlement, bond.maturity, rate, face))

    def face_value(self, bond: Bond, today: date, on: date) -> Decimal:
        """The VNA. A real bond's is implied by its last price and yield, and indexed from there."""
        if bond.kind not in pricing.INDEXED:
            return pricing.FACE_VALUE
        indexed, last = self._indexed(bond.kind, today, on), self.last_published(bond, today)
        if last is None:
            return indexed
        settlement = pricing.sale_settlement(last.day)
        quotation = pricing.quotation(bond.kind, settlement, bond.maturity, last.sell_rate)
        implied = to_reais(last.sell_cents) * 100 / quotation
        return truncate(implied * indexed / self._indexed(bond.kind, last.day, settlement), 6)

    def _indexed(self, kind: BondKind, today: date, on: date) -> Decimal:
        if kind is not BondKind.LFT:
            return self.indexes.ntn_b_vna(on)
        vna = self.indexes.lft_vna(min(today, on))
        if on <= today:
            return vna
        return pricing.lft_vna_next_day(vna, self.indexes.selic_target(today))
