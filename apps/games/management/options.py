"""The options with which a command describes a new match."""

from datetime import date
from typing import Any

from django.core.exceptions import ValidationError as InvalidName
from django.core.management import CommandError, CommandParser
from rest_framework.exceptions import ValidationError

from apps.accounts import hosts
from apps.accounts.api import decode, in_one_line
from apps.games.api.serializers import NewMatch
from apps.games.models import Match
from apps.market import catalogue
from apps.market.models import PRACTICE

PRACTICE_PERIOD = (date(2020, 1, 1), date(2022, 12, 31))


def add_match_options(parser: CommandParser, name: str) -> None:
    parser.add_argument("--name", default=name)
    parser.add_argument("--market", default=PRACTICE)
    parser.add_argument("--start", metavar="YYYY-MM-DD", help="default: the market's first day")
    parser.add_argument("--end", metavar="YYYY-MM-DD", help="default: its last")
    parser.add_argument("--cash", default="100000")
    parser.add_argument("--monthly-contribution", default="0")
    parser.add_argument("--rules", type=json, default={}, help='such as {"costs": false}')
    parser.add_argument("--host", default=hosts.OWNER, help="a username")


def json(text: str) -> Any:
    return decode(text)


def create_from(options: dict[str, Any], seed: int | None = None) -> Match:
    given = {name: options[name] for name in map(str, NewMatch().fields) if name in options}
    if market := catalogue.find_market(options["market"]):
        period = PRACTICE_PERIOD if market.is_practice else catalogue.playable_range(market)
        given |= {"start": given["start"] or period[0], "end": given["end"] or period[1]}
    else:
        given |= {"start": date.min, "end": date.max}
    try:
        return NewMatch(data=given).create_for(hosts.find_or_create(options["host"]), seed)
    except ValidationError as error:
        raise CommandError(in_one_line(error)) from None
    except InvalidName as error:
        raise CommandError(" ".join(error.messages)) from None
