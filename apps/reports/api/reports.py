"""A match's performance, debrief and past days."""

from collections.abc import Callable

from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from rest_framework import serializers
from rest_framework.request import Request

from apps.accounts.api import json_response
from apps.accounts.contract import contract
from apps.games.access import Role
from apps.games.api.base import MatchView, checked
from apps.games.shapes import Page
from apps.reports import access, shapes
from apps.reports.background import with_debriefs
from apps.reports.performance import performance
from apps.reports.present import Reading
from apps.reports.time_travel import TimeTravel


class Whose(serializers.Serializer):
    portfolio = serializers.IntegerField(min_value=0, default=None)


class TapeQuery(serializers.Serializer):
    symbol = serializers.CharField(max_length=48, default="", allow_blank=True)


class MomentQuery(TapeQuery):
    date = serializers.DateField()


class ReportView(MatchView):
    def asked(self) -> int | None:
        return checked(Whose, self.request.query_params)["portfolio"]

    def portfolio(self) -> int:
        return access.portfolio_for(self.viewer, self.asked())

    def read(self, show: Callable[[Reading], object]) -> HttpResponseBase:
        return with_debriefs([self.viewer.match], lambda made: json_response(show(Reading(made))))


class Performance(ReportView):
    @contract(shapes.Performance, query=(Whose,))
    def get(self, request: Request) -> HttpResponse:
        """The seat's returns, risk and allocation up to today. A host names the `portfolio`."""
        return json_response(performance(self.viewer.match, self.portfolio()))


class Debrief(ReportView):
    @contract(shapes.Debrief | Page[shapes.Grade], query=(Whose,))
    def get(self, request: Request) -> HttpResponseBase:
        """The seat's `result` in reais, the `parts` that sum to it, and what explains it.

        A host names the `portfolio`, or else gets what `debriefs/` gives.
        """
        if not self.viewer.seat and self.asked() is None:
            return self.read(lambda reading: Page(reading.grades()))
        number = self.portfolio()
        return self.read(lambda reading: reading.of(number))


class Debriefs(ReportView):
    role = Role.HOST

    @contract(Page[shapes.Grade])
    def get(self, request: Request) -> HttpResponseBase:
        """Every portfolio's result, in the order of the ranking."""
        return self.read(lambda reading: Page(reading.grades()))


class DebriefChart(ReportView):
    @contract(shapes.Chart, query=(Whose,))
    def get(self, request: Request) -> HttpResponseBase:
        """Net worth beside its alternatives, and the band of nine in ten random portfolios."""
        number = self.portfolio()
        return self.read(lambda reading: reading.chart_of(number))


class TimeTravelView(MatchView):
    role = Role.HOST

    def travel(self, symbol: str, show: Callable[[TimeTravel], object]) -> HttpResponseBase:
        access.require_ended(self.viewer)
        scene = self.viewer.public_scene
        if symbol and scene.translator.identity(symbol) not in scene.game.market.column:
            raise Http404
        return with_debriefs(
            [self.viewer.match], lambda made: json_response(show(TimeTravel(made)))
        )


class Moment(TimeTravelView):
    @contract(shapes.Moment, query=(MomentQuery,))
    def get(self, request: Request) -> HttpResponseBase:
        """The ranking on a day of an ended match, and the latest trades up to it."""
        query = checked(MomentQuery, request.query_params)
        return self.travel(
            query["symbol"], lambda each: each.moment(query["date"], query["symbol"])
        )


class Tape(TimeTravelView):
    @contract(shapes.Tape, query=(TapeQuery,))
    def get(self, request: Request) -> HttpResponseBase:
        """A symbol's closes through an ended match, with the days on which players traded it."""
        symbol = checked(TapeQuery, request.query_params)["symbol"]
        return self.travel(symbol, lambda each: each.tape(symbol))
