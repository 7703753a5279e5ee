"""News written from the day's own data. It knows nothing later than today."""

from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from apps.accounts import formats
from apps.engine.history import AssetKind
from apps.games import prices
from apps.games.scene import Scene

MOST = 3
LARGE_INDEX_MOVE, LARGE_SHARE_MOVE, BEAR_MARKET = 0.02, 0.03, 0.2
YEAR_DAYS = 240  # A blind match has this many days of history at its start.
RATE_IS_NEWS_FOR = timedelta(7)


def in_every_language(scene: Scene) -> list[dict[str, str]]:
    moves, written = prices.changes(scene), {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            news = [*of_rates(scene), *of_index(scene, moves), *of_shares(scene, moves)]
            written[language] = news[:MOST]
    return [dict(zip(written, each, strict=True)) for each in zip(*written.values(), strict=True)]


def of_rates(scene: Scene) -> Iterator[str]:
    indexes, today = scene.game.market.desk.indexes, scene.game.today
    if not indexes.has_cdi(earlier := today - RATE_IS_NEWS_FOR):
        return
    before, now = indexes.selic_target(earlier), indexes.selic_target(today)
    if now > before:
        yield _("The Selic rises to %(rate)s a year") % {"rate": formats.percent(now)}
    elif now < before:
        yield _("The Selic is cut to %(rate)s a year") % {"rate": formats.percent(now)}


def of_index(scene: Scene, moves: list[float | None]) -> Iterator[str]:
    market, day = scene.game.market, scene.game.day
    if not market.benchmark or (move := moves[column := market.column[market.benchmark]]) is None:
        return
    year = market.close[max(0, day - YEAR_DAYS) : day + 1, column]
    fall = 1 - year[-1] / year.max()
    facts = {"move": formats.percent(abs(move), 1), "fall": formats.percent(fall, 0)}
    if move <= -LARGE_INDEX_MOVE:
        yield _("The market tumbles %(move)s in one day") % facts
    elif move >= LARGE_INDEX_MOVE:
        yield _("The market jumps %(move)s in one day") % facts
    elif move < 0:
        yield _("The market closes down %(move)s") % facts
    else:
        yield _("The market closes up %(move)s") % facts
    if fall >= BEAR_MARKET:
        yield _("Shares stand %(fall)s below their peak") % facts
    elif not fall and len(year) > YEAR_DAYS:
        yield _("The index is at its highest in a year")


def of_shares(scene: Scene, moves: list[float | None]) -> Iterator[str]:
    market = scene.game.market
    movers = [
        (abs(move), move, market.assets[column].symbol)
        for column in market.listed(scene.game.day)
        if (move := moves[column]) and market.assets[column].kind is not AssetKind.INDEX
    ]
    size, move, symbol = max(movers, default=(0, 0, ""))
    if size >= LARGE_SHARE_MOVE:
        facts = {"symbol": scene.translator.symbol(symbol), "move": formats.percent(size, 1)}
        rise, fall = _("%(symbol)s soars %(move)s"), _("%(symbol)s sinks %(move)s")
        yield (rise if move > 0 else fall) % facts
