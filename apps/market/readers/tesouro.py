"""Tesouro Transparente's table of prices and rates."""

import numpy as np
from django.utils.translation import gettext

from apps.engine.history import BondHistory, BondKind
from apps.engine.money import PRICE_SCALE
from apps.market.findings import DataError, Finding
from apps.market.quotes import Batch
from apps.market.readers.cells import fold
from apps.market.readers.table import Table

KINDS = {
    "tesouro prefixado": BondKind.LTN,
    "tesouro prefixado com juros semestrais": BondKind.NTN_F,
    "tesouro selic": BondKind.LFT,
    "tesouro ipca": BondKind.NTN_B_PRINCIPAL,
    "tesouro ipca com juros semestrais": BondKind.NTN_B,
}
SCALES = {"buy_rate": 1e4, "sell_rate": 1e4, "buy_price": PRICE_SCALE, "sell_price": PRICE_SCALE}


def read_bonds(table: Table) -> Batch:
    if not all(role in table for role in ("maturity", *SCALES)):
        raise DataError(gettext("Some of Tesouro's columns are missing."))
    days, maturities = table.dates()[0], table.dates("maturity", daily=False)[0]
    figures = np.nan_to_num([table.numbers(role) for role in SCALES])
    bad = (figures[2:] < 0).any(0) | (np.abs(figures) > 1e6).any(0) | ~figures[2:].any(0)
    quotes = np.rint(np.where(bad, 0, figures).T * list(SCALES.values())).astype(np.int64)
    titles = np.array(table.columns["bond"])
    batch, others, repeats = Batch(), [], list[int]()
    for title in dict.fromkeys(table.columns["bond"]):
        if not (kind := KINDS.get(fold(title))):
            others.append(title)
            continue
        own = (titles == title) & ~bad
        for maturity in np.unique(maturities[own]):
            rows = np.flatnonzero(own & (maturities == maturity))
            unique, first = np.unique(days[rows], return_index=True)
            batch.bonds.append(BondHistory(kind, maturity.item(), unique, *quotes[rows[first]].T))
            repeats += np.delete(table.lines[rows], first).tolist()
    for code, lines in (("bad_price", table.lines[bad].tolist()), ("duplicate", repeats)):
        batch.findings += [Finding.at(code, lines)] * bool(lines)
    if others:
        count, names = int(np.isin(titles, others).sum()), ", ".join(sorted(others))[:200]
        batch.findings.append(Finding("other_bonds", count=count, values={"names": names}))
    return batch
