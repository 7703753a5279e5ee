"""Fixed income, taxes, trading by weights, and the shared book."""

from decimal import Decimal
from typing import Any

from django.http import HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request

from apps.accounts.api import Problem, json_response
from apps.accounts.contract import contract
from apps.engine.money import to_cents
from apps.games import shapes as game_shapes
from apps.games import words
from apps.games.api.base import MatchView, checked
from apps.games.api.serializers import (
    MAX_AMOUNT,
    MAX_BASKET,
    MAX_REASON_CHARS,
    Strict,
    money_field,
    percent_field,
    to_bp,
)
from apps.games.api.trading import SeatView
from apps.games.money import book, fixed_income, instructions, shapes, taxes
from apps.games.preview import preview
from apps.realtime.held import Held

USUAL_AMOUNT, USUAL_MONTHS, MAX_MONTHS = Decimal(1000), 12, 120


class OffersQuery(serializers.Serializer):
    amount = money_field("1", MAX_AMOUNT, default=USUAL_AMOUNT)
    months = serializers.IntegerField(min_value=1, max_value=MAX_MONTHS, default=USUAL_MONTHS)


class Investment(Strict):
    offer = serializers.CharField(max_length=48)
    amount = money_field("0.01", MAX_AMOUNT)


class Redemption(Strict):
    amount = money_field("0.01", MAX_AMOUNT, default=None, allow_null=True)


class Weights(serializers.DictField):
    """Percents in, basis points out."""

    child = percent_field("0", 100)

    def to_internal_value(self, data: Any) -> dict[str, int]:
        if isinstance(data, dict) and len(data) > MAX_BASKET:
            raise serializers.ValidationError(
                _("Give at most %(limit)s weights.") % {"limit": MAX_BASKET}
            )
        return {name: to_bp(percent) for name, percent in super().to_internal_value(data).items()}


class TargetWeights(Strict):
    weights = Weights()
    reason = serializers.CharField(max_length=MAX_REASON_CHARS, default="", allow_blank=True)


class NewPlan(Strict):
    shares = Weights(default=dict)
    offers = Weights(default=dict)
    reason = serializers.CharField(max_length=MAX_REASON_CHARS, default="", allow_blank=True)


class BookQuery(serializers.Serializer):
    symbol = serializers.CharField(max_length=48)


class AuthoredView(SeatView):
    @property
    def author(self) -> tuple[int, int]:
        return self.viewer.own_seat.pk, self.portfolio


class Offers(SeatView):
    @contract(shapes.Shelf, query=(OffersQuery,))
    def get(self, request: Request) -> HttpResponse:
        """What is on sale today, and what `amount` would net in `months` at today's rates."""
        query = checked(OffersQuery, request.query_params)
        asked = (to_cents(query["amount"]), query["months"])
        return json_response(fixed_income.offers(self.viewer.scene, self.portfolio, *asked))


class Holdings(AuthoredView):
    @contract(shapes.Holdings)
    def get(self, request: Request) -> HttpResponse:
        """The portfolio's deposits and bonds, at what they would pay today."""
        return json_response(fixed_income.holdings(self.viewer.scene, self.portfolio))

    @contract(shapes.Receipt, status=201, body=Investment)
    def post(self, request: Request) -> Held:
        """Invests in an offer. A deposit is made at once; Tesouro waits for its next price."""
        given = checked(Investment, request.data)
        wanted = instructions.Invest(*self.author, given["offer"], to_cents(given["amount"]))
        return self.hold(wanted, status=201)


class Redeem(AuthoredView):
    @contract(shapes.Receipt, body=Redemption)
    def post(self, request: Request, number: int) -> Held:
        """Redeems or sells `amount`, before tax, or all of it if there is no amount."""
        amount = checked(Redemption, request.data)["amount"]
        return self.hold(instructions.Redeem(*self.author, number, amount and to_cents(amount)))


class OneBondOrder(AuthoredView):
    @contract(shapes.Receipt)
    def delete(self, request: Request, number: int) -> Held:
        """Cancels a Tesouro order that still waits for its price."""
        return self.hold(instructions.CancelBondOrder(*self.author, number))


class Taxes(SeatView):
    @contract(shapes.Taxes)
    def get(self, request: Request) -> HttpResponse:
        """The exchange tax of each month that had a sale, and what is owed."""
        return json_response(taxes.taxes(self.viewer.scene, self.portfolio))


class Rebalance(AuthoredView):
    @contract(game_shapes.Page[game_shapes.Order], status=201, body=TargetWeights)
    def post(self, request: Request) -> Held:
        """Trades to these percents of the positions and free cash. What is not named is sold."""
        wanted = instructions.Rebalance(*self.author, **checked(TargetWeights, request.data))
        return self.hold(wanted, status=201)


class RebalancePreview(AuthoredView):
    @contract(game_shapes.Preview, body=TargetWeights)
    def post(self, request: Request) -> HttpResponse:
        """Takes what `rebalance/` takes, and tells what it would do. It changes nothing."""
        wanted = instructions.Rebalance(*self.author, **checked(TargetWeights, request.data))
        return json_response(preview(self.viewer, wanted))


class Plan(AuthoredView):
    @contract(shapes.Plan)
    def get(self, request: Request) -> HttpResponse:
        """How each monthly contribution is invested."""
        scene = self.viewer.scene
        return json_response(instructions.plan(scene, scene.game.portfolios[self.portfolio].plan))

    @contract(shapes.Plan, body=NewPlan)
    def post(self, request: Request) -> Held:
        """Replaces the plan, in percents by symbol and by offer. An empty one stops it."""
        return self.hold(instructions.SetPlan(*self.author, **checked(NewPlan, request.data)))


class Book(MatchView):
    @contract(shapes.Book, query=(BookQuery,))
    def get(self, request: Request) -> HttpResponse:
        """The players' limit orders for a symbol, in a shared market."""
        scene, query = self.viewer.public_scene, checked(BookQuery, request.query_params)
        if not scene.game.rules.shared_market:
            raise Problem("market_not_shared", words.refusal("market_not_shared", {}))
        symbol = scene.translator.identity(query["symbol"])
        if not scene.game.market.is_listed(symbol, scene.game.day):
            raise Problem("unknown_symbol", words.refusal("unknown_symbol", {}), 404)
        return json_response(book.book(scene, symbol))


urlpatterns = [
    path("fixed-income/", Holdings.as_view()),
    path("fixed-income/offers/", Offers.as_view()),
    path("fixed-income/<int:number>/redeem/", Redeem.as_view()),
    path("fixed-income/orders/<int:number>/", OneBondOrder.as_view()),
    path("taxes/", Taxes.as_view()),
    path("rebalance/", Rebalance.as_view()),
    path("rebalance/preview/", RebalancePreview.as_view()),
    path("plan/", Plan.as_view()),
    path("book/", Book.as_view()),
]
