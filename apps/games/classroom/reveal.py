"""What a blind match hid, once it has ended."""

from django.http import Http404
from django.utils.translation import gettext as _

from apps.accounts.api import Problem
from apps.engine.history import AssetKind
from apps.engine.yardsticks import HolderGrowth
from apps.games.access import Viewer
from apps.games.blind import BlindMarket
from apps.games.classroom import shapes


def reveal(viewer: Viewer) -> shapes.Reveal:
    """The index first, then what the viewer traded, then the rest, each by its change."""
    game = viewer.public_scene.game
    market = game.market
    if not isinstance(market, BlindMarket):
        raise Http404
    if not viewer.match.has_ended:
        raise Problem("not_revealed", _("The disguise comes off when the match ends."))
    columns = market.close[game.day].nonzero()[0].tolist()
    growths = HolderGrowth(market, columns, game.first_day, game.day).total[-1].tolist()
    traded, symbols = symbols_traded(viewer), []
    for column, growth in zip(columns, growths, strict=True):
        alias = market.assets[column].symbol
        asset, factor = market.truths[alias]
        about = (asset.symbol, asset.name, str(asset.kind), asset.sector)
        symbols.append(
            shapes.Unmasked(alias, *about, factor, round(growth - 1, 6), alias in traded)
        )
    symbols.sort(key=lambda each: (each.kind != AssetKind.INDEX, not each.held, -each.change))
    start, end = game.setup.start, game.today
    return shapes.Reveal(start, end, start + market.shift, end + market.shift, symbols)


def symbols_traded(viewer: Viewer) -> set[str]:
    if not viewer.seat:
        return set()
    entries = viewer.match.entries.filter(portfolio=viewer.seat.portfolio)
    return set(entries.values_list("symbol", flat=True).distinct())
