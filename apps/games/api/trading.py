"""What a player reads, and their orders."""

from datetime import date

from django.http import Http404, HttpResponse
from rest_framework import serializers as fields
from rest_framework.request import Request

from apps.accounts.api import Problem, json_response
from apps.accounts.contract import contract
from apps.engine import records
from apps.games import instructions, notices, present, prices, shapes, store, words
from apps.games.access import Role
from apps.games.api import serializers
from apps.games.api.base import MatchView, PageQuery, checked, with_query
from apps.games.preview import preview
from apps.games.ranking import Ranking
from apps.realtime.held import Held

ORDER_OR_BASKET = (serializers.NewOrder, serializers.NewOrder(many=True))


class Quotes(MatchView):
    role = Role.AUDIENCE

    @contract(shapes.Page[shapes.Quote])
    def get(self, request: Request) -> HttpResponse:
        """Today's bar of everything that is listed."""
        return json_response(shapes.Page(prices.quotes(self.viewer.public_scene)))


class Bars(MatchView):
    role = Role.AUDIENCE

    @contract(shapes.Page[shapes.Bar], query=(serializers.BarsQuery,))
    def get(self, request: Request) -> HttpResponse:
        """One symbol's latest bars, oldest first. `next` leads to the ones before them."""
        query, scene = (
            checked(serializers.BarsQuery, request.query_params),
            self.viewer.public_scene,
        )
        history = prices.history_of(scene, query["symbol"])
        if history is None:
            raise Problem("unknown_symbol", words.refusal("unknown_symbol", {}), 404)
        until = scene.translator.real_date(query["until"]) if "until" in query else date.max
        adjusted = query["adjusted"] == "true"
        bars = prices.bars(scene, history, query["limit"] + 1, until=until, adjusted=adjusted)
        if len(bars) <= query["limit"]:
            return json_response(shapes.Page(bars))
        return json_response(shapes.Page(bars[1:], with_query(request, until=bars[0].date)))


class Standings(MatchView):
    role = Role.AUDIENCE

    @contract(shapes.Page[shapes.Standing])
    def get(self, request: Request) -> HttpResponse:
        """Everyone, in the order of the match's way of winning."""
        match = self.viewer.match
        return json_response(shapes.Page(Ranking(match, match.seats.all()).leaders(None)))


class SeatView(MatchView):
    role = Role.SEAT

    @property
    def portfolio(self) -> int:
        return self.viewer.own_seat.portfolio

    def order_request(self) -> instructions.PlaceOrders:
        body, seat = self.request.data, self.viewer.own_seat
        tickets = serializers.read_tickets(body)
        return instructions.PlaceOrders(seat.pk, seat.portfolio, tickets, isinstance(body, list))


class Portfolio(SeatView):
    @contract(shapes.Portfolio)
    def get(self, request: Request) -> HttpResponse:
        return json_response(present.portfolio(self.viewer.scene, self.portfolio))


class OrdersQuery(fields.Serializer):
    status = fields.ChoiceField([str(each) for each in records.OrderStatus], required=False)


class Orders(SeatView):
    @contract(shapes.Page[shapes.Order], query=(OrdersQuery, PageQuery))
    def get(self, request: Request) -> HttpResponse:
        scene, query = self.viewer.public_scene, checked(OrdersQuery, request.query_params)
        return self.page(
            self.viewer.match.orders.filter(portfolio=self.portfolio, **query),
            lambda rows: [present.order(scene, each) for each in store.states(rows, records.Order)],
        )

    @contract(shapes.Order | shapes.Page[shapes.Order], status=201, body=ORDER_OR_BASKET)
    def post(self, request: Request) -> Held:
        """One order, or a list: a basket, which is placed in order, and whole or not at all."""
        return self.hold(self.order_request(), status=201)


class OrderPreview(SeatView):
    @contract(shapes.Preview, body=ORDER_OR_BASKET)
    def post(self, request: Request) -> HttpResponse:
        """Takes what `orders/` takes, and tells what it would cost. It changes nothing."""
        return json_response(preview(self.viewer, self.order_request()))


class OneOrder(SeatView):
    @contract(shapes.Order)
    def get(self, request: Request, number: int) -> HttpResponse:
        return json_response(present.order(self.viewer.public_scene, self.find(number)))

    @contract(shapes.Order)
    def delete(self, request: Request, number: int) -> Held:
        """Cancels what is left of it."""
        seat = self.viewer.own_seat
        return self.hold(instructions.CancelOrder(seat.pk, seat.portfolio, self.find(number).id))

    def find(self, number: int) -> records.Order:
        rows = self.viewer.match.orders.filter(portfolio=self.portfolio, number=number)
        for order in store.states(rows, records.Order):
            return order
        raise Http404


class Ledger(SeatView):
    @contract(shapes.Page[shapes.Entry], query=(PageQuery,))
    def get(self, request: Request) -> HttpResponse:
        """Every movement of the portfolio's cash."""
        scene = self.viewer.public_scene
        return self.page(
            self.viewer.match.entries.filter(portfolio=self.portfolio),
            lambda rows: [present.entry(scene, each) for each in store.entries(rows)],
        )


class Notices(SeatView):
    @contract(shapes.Page[shapes.Notice], query=(PageQuery,))
    def get(self, request: Request) -> HttpResponse:
        scene = self.viewer.public_scene
        query = checked(PageQuery, request.query_params)
        read = notices.newest if query["order"] == "newest" else notices.oldest
        found = read(scene.match, self.portfolio, query["limit"] + 1, query.get("after"))
        return self.page_of([present.notice(scene, each) for each in found], query["limit"])
