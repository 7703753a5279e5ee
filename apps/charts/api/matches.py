"""Charts under /api/v1/matches/{id}/."""

from typing import Any

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request

from apps.accounts.api import json_response
from apps.accounts.contract import contract
from apps.charts import plots
from apps.charts.access import person_in_match
from apps.charts.api import board, serializers
from apps.charts.hook import RereadAlerts
from apps.charts.match_tracks import MatchTracks
from apps.charts.places import MatchPlace
from apps.charts.stream import service
from apps.charts.tracks import MINUTE
from apps.games.api.base import MatchView, checked


class InMatch(MatchView, board.BoardView):
    place: MatchPlace

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.place = MatchPlace(self.viewer.public_scene)
        self.person = person_in_match(self.viewer)

    def settle(self, symbol: str, response: HttpResponse) -> HttpResponseBase:
        """The answer waits for the worker, so that the very next day already counts."""
        if self.viewer.match.has_ended:
            return response
        return self.hold(RereadAlerts(symbol), respond=lambda _outcome: response)


class Plot(InMatch):
    @contract(dict[str, Any], query=(serializers.PlotQuery,))
    def get(self, request: Request) -> HttpResponseBase:
        """A symbol's bars and indicators up to today, in columns. Minutes need a live match."""
        query = checked(serializers.PlotQuery, request.query_params)
        symbol, match = self.identity(query["symbol"]), self.viewer.match
        if query["interval"] == MINUTE:
            if not self.place.is_live or match.has_ended:
                raise ValidationError({"interval": [_("Only live prices have bars of minutes.")]})
            about = {"symbol": symbol, "interval": MINUTE}
            return service.ask(match.live.feed, self.place.topic, "plot", service.as_json, **about)
        track = MatchTracks().shown(self.place, symbol)
        plot = plots.Plot(track, query["interval"], self.place.averages)
        return json_response({"symbol": self.place.symbol(symbol), **(plot.changes() or {})})
