"""Adds a batch to a market. All is worked out first, and then written in one transaction."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date

import msgspec
import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext

from apps.engine.history import Action, AssetKind, BondHistory, History
from apps.market import renames, store
from apps.market.adjustment import own_listing
from apps.market.cleaning import Cleaner
from apps.market.derivation import Derivation
from apps.market.dossier import MOST_FINDINGS, MOST_SOURCES, Dossier, dump_dossier, load_dossier
from apps.market.findings import DataError, Finding
from apps.market.models import PRACTICE, Market, Series
from apps.market.packing import RateSeries, Value, bond_key, unpack
from apps.market.quotes import Basis, Batch, Listing, Options, Quotes
from apps.market.symbols import describe_asset, guess_kind
from apps.market.well_known import RENAMES

ATTEMPTS = 3
SAID_OF_AN_INDEX_FOR_NOTHING = {"no_volume", "volume_in_reais"}


class NothingToImport(DataError):
    pass


@dataclass(slots=True)
class Plan:
    """What an import would write. A preview shows it, and `save` writes it."""

    name: str
    based_on: Market | None
    values: list[Value] = field(default_factory=list)
    rows: list[Series] = field(default_factory=list)
    drop: list[tuple[str, str]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    renames: list[tuple[str, str]] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)  # Symbols with events and no prices yet.


def check_name(name: str) -> str:
    name = " ".join(name.split())
    if name.lower() == PRACTICE:
        raise DataError(gettext("The practice market is generated. Choose another name."))
    if not re.fullmatch(r"\w[\w .,()&+–-]{0,59}", name):
        raise DataError(gettext("A market's name has up to 60 letters, digits, spaces or dashes."))
    return name


def import_batch(name: str, batch: Batch, options: Options, by: User | None = None) -> Plan:
    """Whole or not at all. The database is not locked while the work is done."""
    prepared = prepare(batch, options)
    for _ in range(ATTEMPTS):
        plan = plan_import(name, prepared, options)
        if _save(plan, by):
            return plan
    raise DataError(gettext("Another import keeps changing this market. Try again."))


def prepare(batch: Batch, options: Options) -> Batch:
    """Cleans the quotes, and adds the events that they carry to the listings."""
    ready = replace(batch, quotes=[], listings=list(batch.listings), findings=list(batch.findings))
    for quotes in batch.quotes:
        ready.findings += Cleaner(quotes).run()
        if options.prices and not quotes.piece.official:
            quotes.piece.basis, quotes.piece.certain = options.prices, True
        if len(quotes.piece.days):
            ready.quotes.append(quotes)
            ready.listings += filter(None, [own_listing(quotes)])
    ready.findings = [
        finding
        for finding in ready.findings
        if finding.code not in SAID_OF_AN_INDEX_FOR_NOTHING
        or guess_kind(finding.symbol) is not AssetKind.INDEX
    ]
    if not ready.subjects():
        causes = "; ".join(map(str, ready.findings[:3]))
        raise NothingToImport(f"{gettext('Nothing to import.')} {causes}".strip())
    return ready


def plan_import(name: str, batch: Batch, options: Options) -> Plan:
    """`batch` comes from `prepare`."""
    name = check_name(name)
    market = Market.objects.filter(name=name).first()
    plan = Plan(name, market, findings=list(batch.findings))
    pairs = [*(market.renames if market else []), *options.renames]
    plan.renames = sorted({(old, new) for old, new in pairs})
    _plan_symbols(plan, batch, options)
    _plan_rates(plan, batch)
    _plan_bonds(plan, batch)
    return plan


@transaction.atomic
def _save(plan: Plan, by: User | None) -> bool:
    """False if the market changed after the plan was made."""
    market = store.lock_market(plan.name, by)
    if market.revision != (plan.based_on.revision if plan.based_on else 0):
        return False
    market.renames = plan.renames
    store.put(market, plan.rows, plan.drop)
    return True


def _stored(plan: Plan, kind: str, keys: Iterable[str]) -> dict[str, Series]:
    if not plan.based_on:
        return {}
    return {row.key: row for row in plan.based_on.series.filter(kind=kind, key__in=list(keys))}


def _by_symbol[T: (Quotes, Listing, Finding)](items: Iterable[T]) -> dict[str, list[T]]:
    grouped = defaultdict(list)
    for item in items:
        grouped[item.symbol].append(item)
    return grouped


def _plan_symbols(plan: Plan, batch: Batch, options: Options) -> None:
    family = renames.families([*RENAMES, *plan.renames])
    touched = batch.symbols() | {name for pair in options.renames for name in pair}
    groups = {family.get(symbol, frozenset([symbol])) for symbol in touched}
    stored = _stored(plan, Series.Kind.DOSSIER, set().union(*groups))
    dossiers = {symbol: load_dossier(row.data) for symbol, row in stored.items()}
    quotes, listings = _by_symbol(batch.quotes), _by_symbol(batch.listings)
    findings = _by_symbol(batch.findings)
    for symbol in sorted(batch.symbols()):
        dossier = dossiers.setdefault(symbol, Dossier())
        _update(dossier, quotes[symbol], listings[symbol], options)
        files = batch.sources.get(symbol, [])
        cuts = [each for each in findings[""] if each.code == "cut" and each.file in files]
        dossier.add_notes(files, findings[symbol] + cuts)
        plan.rows.append(_dossier_row(symbol, dossier))
    for group in sorted(groups, key=min):
        members = {symbol: dossiers[symbol] for symbol in sorted(group) if symbol in dossiers}
        if joined := renames.join(members):
            _derive(plan, *joined)
            plan.drop += [(Series.Kind.ASSET, symbol) for symbol in members]
            continue
        if stated := [pair for pair in options.renames if pair[0] in group]:
            message = gettext("To join %(old)s and %(new)s, both need prices, on different days.")
            raise DataError(message % dict(zip(("old", "new"), stated[0], strict=True)))
        for symbol, dossier in members.items():
            _derive(plan, symbol, dossier, [])


def _update(
    dossier: Dossier, quotes: list[Quotes], listings: list[Listing], options: Options
) -> None:
    for each in quotes:
        dossier.add_piece(each.piece)
        dossier.kind, dossier.name = dossier.kind or each.kind, each.name or dossier.name
    for listing in listings:
        dossier.add_listing(listing)
    dossier.kind = options.type or dossier.kind
    for piece in dossier.pieces:
        if options.prices and piece.basis is Basis.UNKNOWN:
            piece.basis, piece.certain = options.prices, True


def _dossier_row(symbol: str, dossier: Dossier) -> Series:
    data = dump_dossier(dossier)
    return Series(
        kind=Series.Kind.DOSSIER,
        key=symbol,
        first_day=date.max,
        last_day=date.max,
        rows=0,
        data=data,
    )


def _derive(plan: Plan, symbol: str, dossier: Dossier, renamed: list[Action]) -> None:
    if not dossier.pieces:
        plan.waiting.append(symbol)
        return
    derivation = Derivation(describe_asset(symbol, dossier.kind, dossier.name), dossier)
    history: History = derivation.history(renamed)
    plan.findings += derivation.findings
    findings = [*dossier.findings, *derivation.findings[:MOST_FINDINGS]]
    _add(
        plan,
        history,
        sources=dossier.sources,
        basis=derivation.piece.basis,
        findings=msgspec.to_builtins(findings),
        former=[action.former_symbol for action in renamed],
    )


def _add(plan: Plan, value: Value, **about: object) -> None:
    plan.values.append(value)
    plan.rows.append(store.describe(value, **about))


def _sources(old: Series | None, new: list[str]) -> list[str]:
    return list(dict.fromkeys([*(old.about.get("sources", []) if old else []), *new]))[
        -MOST_SOURCES:
    ]


def _plan_rates(plan: Plan, batch: Batch) -> None:
    names = sorted({name for name, _ in batch.rates})
    stored = _stored(plan, Series.Kind.RATE, names)
    for name in names:
        old = unpack(stored[name].data) if name in stored else None
        values = old.values if isinstance(old, RateSeries) else {}
        for each, series in batch.rates:
            values |= series if each == name else {}
        sources = _sources(stored.get(name), batch.sources.get(name, []))
        _add(plan, RateSeries(name, dict(sorted(values.items()))), sources=sources)


def _plan_bonds(plan: Plan, batch: Batch) -> None:
    parts: dict[str, list[BondHistory]] = defaultdict(list)
    for bond in batch.bonds:
        parts[bond_key(bond.kind, bond.maturity)].insert(0, bond)
    stored = _stored(plan, Series.Kind.BOND, parts)
    for key, newest_first in sorted(parts.items()):
        if key in stored and isinstance(old := unpack(stored[key].data), BondHistory):
            newest_first.append(old)
        days, rows = np.unique(
            np.concatenate([each.days for each in newest_first]), return_index=True
        )
        columns = [
            np.concatenate([getattr(each, name) for each in newest_first])[rows]
            for name in ("buy_rate", "sell_rate", "buy_price", "sell_price")
        ]
        bond = BondHistory(newest_first[0].kind, newest_first[0].maturity, days, *columns)
        _add(plan, bond, sources=_sources(stored.get(key), batch.sources.get("bonds", [])))
