"""Strategies and backtests. Each is served twice: for a host, and within a match."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.accounts.api import Problem, json_response
from apps.accounts.contract import contract
from apps.flows.bots import backtests, planning, present, serializers, shapes
from apps.flows.bots.models import Backtest, Strategy
from apps.flows.bots.options import BotOptions
from apps.flows.bots.script import Program
from apps.flows.bots.workshop import MAX_STRATEGIES, Workshop
from apps.games import words
from apps.games.api.base import MatchView, checked
from apps.games.database import writing
from apps.games.shapes import Page


class WorkshopView(APIView):
    @property
    def workshop(self) -> Workshop:
        if isinstance(self, MatchView):
            return Workshop.within(self.viewer)
        return Workshop(self.request.user.pk)


class Strategies(WorkshopView):
    @contract(Page[shapes.Strategy])
    def get(self, request: Request) -> HttpResponse:
        """Your own strategies, and then the built-in ones."""
        return json_response(Page(self.workshop.library()))

    @contract(shapes.Strategy, status=201, body=serializers.NewStrategy)
    def post(self, request: Request) -> HttpResponse:
        """Saves a strategy, even an unfinished one."""
        row = Strategy(**checked(serializers.NewStrategy, request.data), **self.workshop.owner)
        with writing():
            if self.workshop.strategies().count() >= MAX_STRATEGIES:
                detail = _("You can keep at most %d strategies.") % MAX_STRATEGIES
                raise Problem("too_many_strategies", detail)
            row.save()
        return json_response(present.strategy(row), 201)


class OneStrategy(WorkshopView):
    @contract(shapes.Strategy, body=serializers.NewStrategy)
    def put(self, request: Request, number: int) -> HttpResponse:
        """Bots and backtests that began with the old code keep it."""
        given, own = checked(serializers.NewStrategy, request.data), self.workshop.strategies()
        with writing():
            own.filter(pk=number).update(**given)
            return json_response(present.strategy(get_object_or_404(own, pk=number)))

    @contract(status=204)
    def delete(self, request: Request, number: int) -> HttpResponse:
        with writing():
            get_object_or_404(self.workshop.strategies(), pk=number).delete()
        return HttpResponse(status=204)


class Check(WorkshopView):
    @contract(shapes.Check, body=serializers.Source)
    def post(self, request: Request) -> HttpResponse:
        """Runs the top of a script, and gives its parameters or its first mistake."""
        code = checked(serializers.Source, request.data)["code"]
        return json_response(self.workshop.check(Program(code)))


class BacktestView(WorkshopView):
    def find(self, number: int) -> Backtest:
        return get_object_or_404(self.workshop.backtests().select_related("match"), pk=number)

    def shown(self, row: Backtest, status: int = 200) -> HttpResponse:
        return json_response(present.backtest(row, self.workshop.scene), status)


class Backtests(BacktestView):
    @contract(Page[shapes.ListedBacktest])
    def get(self, request: Request) -> HttpResponse:
        """The newest first."""
        return json_response(Page(self.workshop.listed_backtests()))

    @contract(shapes.Backtest, status=202, body=serializers.NewBacktest)
    def post(self, request: Request) -> HttpResponse:
        """Starts a backtest or a sweep. Ask for it until its status is final."""
        given = checked(serializers.NewBacktest, request.data)
        return self.shown(planning.begin(self.workshop, given), 202)


class BacktestsInMatch(Backtests, MatchView):
    @contract(shapes.Backtest, status=202, body=serializers.NewBacktestInMatch)
    def post(self, request: Request) -> HttpResponse:
        """Starts a backtest or a sweep under the match's rules, on days up to today."""
        if not (self.viewer.is_host or BotOptions.of(self.viewer.match).allowed):
            raise Problem("bots_not_allowed", words.refusal("bots_not_allowed", {}))
        given = checked(serializers.NewBacktestInMatch, request.data)
        return self.shown(planning.begin(self.workshop, given), 202)


class OneBacktest(BacktestView):
    @contract(shapes.Backtest)
    def get(self, request: Request, number: int) -> HttpResponse:
        return self.shown(self.find(number))

    @contract(status=204)
    def delete(self, request: Request, number: int) -> HttpResponse:
        backtests.delete(self.find(number))
        return HttpResponse(status=204)


class Cancel(BacktestView):
    @contract(shapes.Backtest)
    def post(self, request: Request, number: int) -> HttpResponse:
        """A sweep keeps the variants that have ended. A finished backtest is left as it is."""
        backtests.update(self.find(number).pk, status=Backtest.Status.CANCELLED)
        return self.shown(self.find(number))


def in_match(view: type[WorkshopView]) -> Any:
    return BacktestsInMatch if view is Backtests else type(view.__name__, (view, MatchView), {})


VIEWS = {
    "strategies/": Strategies,
    "strategies/check/": Check,
    "strategies/<int:number>/": OneStrategy,
    "backtests/": Backtests,
    "backtests/<int:number>/": OneBacktest,
    "backtests/<int:number>/cancel/": Cancel,
}
of_a_host: list[URLPattern] = [path(route, view.as_view()) for route, view in VIEWS.items()]
of_a_match = [path(route, in_match(view).as_view()) for route, view in VIEWS.items()]
