"""Joins the tickers that one share had in turn."""

from collections.abc import Iterable, Mapping

import numpy as np

from apps.engine.calendar import Days
from apps.engine.history import Action, ActionKind
from apps.market.dossier import Dossier

MOST_HANDOVERS = 6


def families(pairs: Iterable[tuple[str, str]]) -> dict[str, frozenset[str]]:
    """For each ticker in a pair, all the names of that share."""
    family: dict[str, frozenset[str]] = {}
    for pair in pairs:
        names = frozenset(pair).union(*(family.get(name, ()) for name in pair))
        family |= dict.fromkeys(names, names)
    return family


def _own_days(name: str, members: Mapping[str, Dossier]) -> Days:
    """Yahoo files a share's whole past under its latest name. B3's record tells whose a day is."""
    others = [each for other in members if other != name for each in members[other].pieces]
    days = []
    for piece in members[name].pieces:
        own = piece.days
        for other in others:
            if other.official and not piece.official and np.isin(own, other.days).any():
                own = own[own > other.days[-1]]
        days.append(own)
    return np.unique(np.concatenate(days))


def join(members: Mapping[str, Dossier]) -> tuple[str, Dossier, list[Action]] | None:
    """The latest name, one dossier and the renames. None if two names traded on the same day."""
    priced = [name for name in members if members[name].pieces]
    if len(priced) < 2:
        return None
    own_days = {name: _own_days(name, members) for name in priced}
    days = np.concatenate(list(own_days.values()))
    order = days.argsort()
    names = np.repeat(list(own_days), [len(each) for each in own_days.values()])[order]
    days, handovers = days[order], np.flatnonzero(names[1:] != names[:-1])
    if (days[1:] == days[:-1]).any() or len(handovers) > MOST_HANDOVERS:
        return None
    latest = str(names[-1])
    joined = Dossier(members[latest].kind, members[latest].name)
    for name in sorted(members, key=lambda name: (name != latest, name)):
        dossier = members[name]
        for piece in dossier.pieces:
            joined.add_piece(piece)
        # Services list a company's whole past under each of its names.
        known = {(event.ex_date, event.is_payout, event.trust) for event in joined.events}
        joined.events += [
            e for e in dossier.events if (e.ex_date, e.is_payout, e.trust) not in known
        ]
        joined.covered += dossier.covered
        joined.sources += [each for each in dossier.sources if each not in joined.sources]
        joined.findings += dossier.findings
    renames = [
        Action(ActionKind.RENAME, days[row + 1].item(), former_symbol=str(names[row]))
        for row in handovers
    ]
    return latest, joined, renames
