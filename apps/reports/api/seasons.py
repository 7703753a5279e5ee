"""A host's leagues."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.accounts.api import json_response
from apps.accounts.contract import contract
from apps.games.api.base import checked
from apps.games.api.serializers import Strict
from apps.games.database import consistent_read, writing
from apps.games.shapes import Page
from apps.reports import seasons, shapes
from apps.reports.models import Season


class NewSeason(Strict):
    name = serializers.CharField(max_length=80)
    matches = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**31),
        max_length=seasons.MOST_MATCHES,
    )


def save(season: Season, body: Any) -> shapes.Season:
    given = checked(NewSeason, body)
    with writing():
        matches = list(seasons.matches_of(season.host).filter(pk__in=given["matches"]))
        if len(matches) < len(set(given["matches"])):
            raise serializers.ValidationError({"matches": [_("Choose among your own matches.")]})
        season.name = given["name"]
        season.save()
        season.matches.set(matches)
    return seasons.describe(season)


class Seasons(APIView):
    @contract(Page[shapes.Named])
    def get(self, request: Request) -> HttpResponse:
        """The host's seasons, the newest first."""
        rows = seasons.seasons_of(request.user).values_list("id", "name")
        return json_response(Page([shapes.Named(*row) for row in rows]))

    @contract(shapes.Season, status=201, body=NewSeason)
    def post(self, request: Request) -> HttpResponse:
        """Joins some of the host's matches in a season."""
        return json_response(save(Season(host_id=request.user.pk), request.data), 201)


class OneSeason(APIView):
    @contract(shapes.Season)
    def get(self, request: Request, season_id: int) -> HttpResponse:
        """Its standings, from the matches that have ended."""
        with consistent_read():
            return json_response(seasons.describe(self.find(season_id)))

    @contract(shapes.Season, body=NewSeason)
    def put(self, request: Request, season_id: int) -> HttpResponse:
        """Replaces its name and its matches."""
        return json_response(save(self.find(season_id), request.data))

    @contract(status=204)
    def delete(self, request: Request, season_id: int) -> HttpResponse:
        """Its matches stay."""
        with writing():
            self.find(season_id).delete()
        return HttpResponse(status=204)

    def find(self, season_id: int) -> Season:
        return get_object_or_404(seasons.seasons_of(self.request.user), pk=season_id)
