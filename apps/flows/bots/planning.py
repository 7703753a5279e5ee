"""From a request to a backtest's row: its market and its days."""

from datetime import date
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from apps.accounts import formats
from apps.engine.calendar import trading_days
from apps.engine.history import AssetKind
from apps.flows.bots import backtests
from apps.flows.bots.models import Backtest
from apps.flows.bots.workshop import Workshop
from apps.games import store
from apps.games.api.serializers import NewMatch
from apps.games.creation import delete_match
from apps.games.management.options import PRACTICE_PERIOD
from apps.games.models import Match
from apps.games.scene import Scene
from apps.market import catalogue
from apps.market.models import Market

FITTED_SHARE = 0.7


def begin(workshop: Workshop, given: dict[str, Any]) -> Backtest:
    sweep, own = given["sweep"], workshop.all_backtests()
    backtests.require_room(own)
    name, program = workshop.program(given, {each: values[0] for each, values in sweep.items()})
    row = Backtest(name=name, program=store.to_json(program), **workshop.owner)
    split = given.get("held_out_from")
    if scene := workshop.scene:
        row.match, (row.start, row.end) = scene.match, within_what_was_seen(scene, given)
        split = split and scene.translator.real_date(split)
    else:
        row.match = own_match(User.objects.get(pk=workshop.owner["host_id"]), name, given)
        row.start, row.end = row.match.setup.start, row.match.setup.end
    try:
        row.held_out_from = held_out_from(row.start, row.end, split) if sweep else None
    except ValidationError:
        if not scene:
            delete_match(row.match)
        raise
    backtests.submit(row, own, sweep)
    return row


def usual_period(market: Market) -> tuple[date, date]:
    return PRACTICE_PERIOD if market.is_practice else catalogue.playable_range(market)


def own_match(host: User, name: str, given: dict[str, Any]) -> Match:
    market = catalogue.find_market(given["market"])
    start, end = usual_period(market) if market else PRACTICE_PERIOD
    fields = {"name": name, "start": start, "end": end} | given
    body = {each: fields[each] for each in fields.keys() & NewMatch().fields.keys()}
    match = NewMatch(data=body).create_for(host, given["seed"])
    match.listed = False
    match.save(update_fields=["listed"])
    return match


def seen_period(scene: Scene) -> tuple[date, date]:
    """From the first day with anything to trade, to today."""
    market = scene.game.market
    columns = [n for n, asset in enumerate(market.assets) if asset.kind is not AssetKind.INDEX]
    traded = market.close[: scene.game.day + 1, columns].any(axis=1)
    return market.days[int(traded.argmax())], scene.game.today


def within_what_was_seen(scene: Scene, given: dict[str, Any]) -> tuple[date, date]:
    (first, today), translator = seen_period(scene), scene.translator
    start = translator.real_date(given["start"]) if "start" in given else first
    end = translator.real_date(given["end"]) if "end" in given else today
    if not (first <= start <= today and first <= end <= today):
        shown = {"first": translator.date(first), "last": translator.date(today)}
        message = _("In this match you can test from %(first)s to %(last)s.")
        problem = message % {name: formats.day(day) for name, day in shown.items()}
        raise ValidationError({"end" if first <= start <= today else "start": [problem]})
    days = [day for day in scene.game.market.days if start <= day <= end]
    if len(days) < 2:
        raise ValidationError({"end": [_("A backtest needs at least two trading days.")]})
    return days[0], days[-1]


def held_out_from(start: date, end: date, asked: date | None) -> date:
    days = trading_days(start, end).tolist()
    split = asked or days[int((len(days) - 1) * FITTED_SHARE)]
    if not start < split < end or (day := next(each for each in days if each >= split)) == end:
        message = _("The held-out period must begin after the start and before the end.")
        raise ValidationError({"held_out_from": [message]})
    return day
