"""Where a chart is: at a desk or in a match. The rest of the app treats them alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Annotated, Any, ClassVar

import msgspec
from django.urls import reverse

from apps.charts.levels import DEFAULT_AVERAGES, DEFAULT_CLUSTER_PERCENT
from apps.charts.models import EVERYONE, Desk, Listing
from apps.games import prices
from apps.games.classroom.talk import members_topic
from apps.games.options import Options
from apps.games.scene import Scene
from apps.market.feeds.base import DAY_S, date_at, day_time
from apps.market.findings import DataError
from apps.market.symbols import clean_symbol

MOST_AVERAGES, LONGEST_AVERAGE, WIDEST_CLUSTER_PERCENT = 5, 1000, 10

type Period = Annotated[int, msgspec.Meta(ge=2, le=LONGEST_AVERAGE)]


class ChartOptions(Options, frozen=True):
    section: ClassVar[str] = "charts"
    averages: Annotated[tuple[Period, ...], msgspec.Meta(max_length=MOST_AVERAGES)] = (
        DEFAULT_AVERAGES
    )
    cluster_percent: Annotated[float, msgspec.Meta(gt=0, le=WIDEST_CLUSTER_PERCENT)] = (
        DEFAULT_CLUSTER_PERCENT
    )


@dataclass(frozen=True)
class Person:
    key: str
    name: str
    team: str = ""
    host_key: str = ""  # For the desk's owner or the match's host, who may have a seat too.

    @property
    def own_keys(self) -> list[str]:
        return [key for key in (self.key, self.host_key) if key]

    @property
    def audiences(self) -> list[str]:
        return [EVERYONE, *self.own_keys, *filter(None, [self.team])]


class Place:
    where: dict[str, Any]  # Picks its rows.
    topic: str
    name: str
    host_id: int
    averages: Sequence[int]
    cluster_percent: float
    most_alerts: ClassVar[int]  # For each person.
    is_live = True

    def identity(self, shown: str) -> str:
        """An empty string for a symbol that is not here."""
        raise NotImplementedError

    def shares(self, symbol: str) -> float:
        """What one share has become, by splits."""
        raise NotImplementedError

    def path(self) -> str:
        raise NotImplementedError

    def symbol(self, identity: str) -> str:
        return identity

    def shown_date(self, real: date) -> date:
        return real

    def real_date(self, shown: date) -> date:
        return shown

    def shown_time(self, real: int) -> int:
        return day_time(self.shown_date(date_at(real))) + real % DAY_S

    def people_in(self, audience: str) -> list[str]:
        """Their keys."""
        raise NotImplementedError


class DeskPlace(Place):
    most_alerts = 2000

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.where, self.topic = {"desk_id": desk.pk}, desk.topic
        self.name, self.host_id = desk.name, desk.owner_id
        self.averages, self.cluster_percent = desk.averages, desk.cluster_percent

    @cached_property
    def listings(self) -> dict[str, Listing]:
        return {each.symbol: each for each in self.desk.listings.all()}

    @cached_property
    def watchlist(self) -> list[str]:
        return [symbol for symbol, each in self.listings.items() if each.watched]

    def identity(self, shown: str) -> str:
        try:
            symbol = clean_symbol(shown)
        except DataError:
            return ""
        return symbol if symbol in self.listings and self.listings[symbol].watched else ""

    def shares(self, symbol: str) -> float:
        return self.listings[symbol].shares if symbol in self.listings else 1

    def path(self) -> str:
        return reverse("desk", args=[self.desk.pk])

    def people_in(self, audience: str) -> list[str]:
        return [audience] if audience else [each.key for each in self.desk.members.all()]


class MatchPlace(Place):
    most_alerts = 100

    def __init__(self, scene: Scene) -> None:
        self.scene, self.match = scene, scene.match
        self.is_live = scene.game.rules.is_live
        options = ChartOptions.of(self.match)
        self.where, self.topic = {"match_id": self.match.pk}, members_topic(self.match)
        self.name, self.host_id = self.match.name, self.match.host_id
        self.averages, self.cluster_percent = options.averages, options.cluster_percent

    def identity(self, shown: str) -> str:
        history = prices.history_of(self.scene, shown)
        return history.asset.symbol if history else ""

    def shares(self, symbol: str) -> float:
        game = self.scene.game
        history = game.market.histories[game.market.column[symbol]]
        splits = prices.splits(self.scene, history, game.setup.start)
        return 1 / math.prod(factor for _, factor in splits)

    def path(self) -> str:
        return f"/matches/{self.match.pk}/"

    def symbol(self, identity: str) -> str:
        return self.scene.translator.symbol(identity)

    def shown_date(self, real: date) -> date:
        return self.scene.translator.date(real)

    def real_date(self, shown: date) -> date:
        return self.scene.translator.real_date(shown)

    def people_in(self, audience: str) -> list[str]:
        kind, _, number = audience.partition(":")
        seats = self.match.seats.filter(removed=False)
        if kind == "team":
            return [f"seat:{each.pk}" for each in seats.filter(portfolio=number)]
        if audience == EVERYONE:
            hosts = [self.host_id, *self.match.cohosts.values_list("id", flat=True)]
            return [*(f"host:{each}" for each in hosts), *(f"seat:{each.pk}" for each in seats)]
        return [audience]
