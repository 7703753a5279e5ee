"""Standings across matches. Places count, not returns: one lucky bet cannot win a season."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from apps.games.models import Match
from apps.games.nicknames import skeleton
from apps.games.ranking import Ranking
from apps.reports import shapes
from apps.reports.models import Season

MOST_MATCHES = 100
WINNERS_POINTS = 100


def matches_of(host: Any) -> QuerySet[Match]:
    return Match.objects.filter(host=host, listed=True).order_by("-id")


def seasons_of(host: Any) -> QuerySet[Season]:
    return Season.objects.filter(host=host).order_by("-id")


def describe(season: Season) -> shapes.Season:
    matches = list(season.matches.order_by("id").prefetch_related("seats"))
    players: dict[str, shapes.SeasonStanding] = {}
    for column, match in enumerate(matches):
        for nickname, place, points in _scores(match):
            new = shapes.SeasonStanding(0, nickname, 0, 0, [None] * len(matches))
            player = players.setdefault(skeleton(nickname), new)
            if player.by_match[column] is None:
                player.nickname, player.by_match[column] = nickname, points
                player.points += points
                player.wins += place == 1
    standings = sorted(players.values(), key=_merit)
    for each in standings:
        each.rank = 1 + bisect_left(standings, _merit(each), key=_merit)
    listed = [shapes.SeasonMatch(each.pk, each.name, each.has_ended) for each in matches]
    return shapes.Season(season.pk, season.name, listed, standings)


def _merit(standing: shapes.SeasonStanding) -> tuple[int, int]:
    return -standing.points, -standing.wins


def _scores(match: Match) -> Iterator[tuple[str, int, int]]:
    """Each gets the share of the field that did no better. Bots and the unranked do not count."""
    leaders = Ranking(match, match.seats.all()).leaders(None) if match.has_ended else []
    field = [(each.rank, each.nickname) for each in leaders if each.rank and not each.bot]
    for rank, nickname in field:
        ahead = bisect_left(field, rank, key=lambda each: each[0])
        yield nickname, ahead + 1, round(WINNERS_POINTS * (len(field) - ahead) / len(field))
