"""The endpoints that a desk and a match have alike."""

from typing import Any, ClassVar

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.accounts import ntfy
from apps.accounts.api import Problem, json_response
from apps.accounts.contract import contract
from apps.accounts.throttle import Limit
from apps.charts import marks, present, shapes
from apps.charts.api import changes, serializers
from apps.charts.models import Alert, Drawing, Mark, Subscriber
from apps.charts.places import Person, Place
from apps.games.api.base import checked
from apps.games.database import writing
from apps.games.dispatch import MAX_KEY_CHARS
from apps.games.shapes import Page

EDITS = Limit("chart-edits", "600/minute")
TEST_MESSAGES = Limit("ntfy-tests", "10/hour")


class BoardView(APIView):
    place: Place
    person: Person

    def settle(self, symbol: str, response: HttpResponse) -> HttpResponseBase:
        """Tells whoever watches that symbol's alerts to read them again, and then answers."""
        raise NotImplementedError

    def identity(self, shown: str) -> str:
        if symbol := self.place.identity(shown):
            return symbol
        raise Problem("unknown_symbol", _("There is no such symbol here."))

    def spend(self, limit: Limit) -> None:
        if not limit.hit((self.place.topic, self.person.key)):
            raise Problem("too_many_requests", _("Too many changes. Wait a little."), 429)


class MarksView(BoardView):
    model: ClassVar[type[Mark]]

    def listed(self, request: Request) -> HttpResponse:
        rows = marks.visible(self.model, self.place, self.person)
        if shown := checked(serializers.SymbolQuery, request.query_params).get("symbol"):
            rows = rows.filter(symbol=self.place.identity(shown))
        return json_response(Page([present.mark(self.place, each) for each in rows]))

    def created(self, row: Mark, fields: dict[str, Any]) -> HttpResponseBase:
        self.spend(EDITS)
        vars(row).update(self.place.where, **fields)
        key = self.request.META.pop("HTTP_IDEMPOTENCY_KEY", "")[:MAX_KEY_CHARS]
        row = marks.create(self.place, self.person, row, key.replace("\0", ""))
        return self.answer(row, 201)

    def found(self, number: int, version: int | None) -> Any:
        self.spend(EDITS)
        self.request.META.pop("HTTP_IDEMPOTENCY_KEY", "")  # Its version does that job.
        row = get_object_or_404(marks.visible(self.model, self.place, self.person), pk=number)
        if version not in (None, row.version):
            raise marks.conflict()
        return row

    def changed(self, row: Mark, fields: dict[str, Any]) -> HttpResponseBase:
        row = marks.change(self.place, self.person, row, fields)
        return self.answer(row, 200)

    def answer(self, row: Mark, status: int) -> HttpResponseBase:
        response = json_response(present.mark(self.place, row), status)
        kinds = (Alert.Kind.LINE, Alert.Kind.CLUSTER)
        on_lines = Alert.objects.filter(symbol=row.symbol, kind__in=kinds, **self.place.where)
        matters = isinstance(row, Alert) or on_lines.exists()
        return self.settle(row.symbol, response) if matters else response


class OneMark(MarksView):
    @contract(status=204, query=(serializers.VersionQuery,))
    def delete(self, request: Request, number: int) -> HttpResponseBase:
        """Deletes it, and any alert on it. With `version`, only if nobody has changed it."""
        version = checked(serializers.VersionQuery, request.query_params).get("version")
        row = self.found(number, version)
        marks.delete(self.place, self.person, row)
        return self.settle(row.symbol, HttpResponse(status=204))


class Drawings(MarksView):
    model = Drawing

    @contract(Page[shapes.Drawing], query=(serializers.SymbolQuery,))
    def get(self, request: Request) -> HttpResponse:
        """Your lines and comments, and those shared with you."""
        return self.listed(request)

    @contract(shapes.Drawing, status=201, body=serializers.NewDrawing)
    def post(self, request: Request) -> HttpResponseBase:
        """Draws a horizontal line, a trend line or a comment. It is private unless `shared`."""
        given = checked(serializers.NewDrawing, request.data)
        row = Drawing(symbol=self.identity(given["symbol"]), kind=given["kind"])
        return self.created(row, changes.of_drawing(self.place, self.person, row, given))


class OneDrawing(OneMark):
    model = Drawing

    @contract(shapes.Drawing, body=serializers.DrawingChange)
    def patch(self, request: Request, number: int) -> HttpResponseBase:
        """Changes it, or answers 409 if it is no longer at `version`."""
        given = checked(serializers.DrawingChange, request.data)
        row = self.found(number, given["version"])
        return self.changed(row, changes.of_drawing(self.place, self.person, row, given))


class Alerts(MarksView):
    model = Alert

    @contract(Page[shapes.Alert], query=(serializers.SymbolQuery,))
    def get(self, request: Request) -> HttpResponse:
        """Your alerts, and those shared with you."""
        return self.listed(request)

    @contract(shapes.Alert, status=201, body=serializers.NewAlert)
    def post(self, request: Request) -> HttpResponseBase:
        """Arms an alert on one of: `above`, `below`, `price`, `line`, `average` or `cluster`."""
        given = checked(serializers.NewAlert, request.data)
        symbol = self.identity(given["symbol"])
        row = Alert(symbol=symbol, kind=given["kind"], period=given.get("average", 0))
        if "line" in given:
            row.line = changes.line_for(self.place, self.person, symbol, given["line"])
        return self.created(row, changes.of_alert(self.place, self.person, row, given))


class OneAlert(OneMark):
    model = Alert

    @contract(shapes.Alert, body=serializers.AlertChange)
    def patch(self, request: Request, number: int) -> HttpResponseBase:
        """Changes it, or answers 409 if it is no longer at `version`. `armed` arms it again."""
        given = checked(serializers.AlertChange, request.data)
        row = self.found(number, given["version"])
        return self.changed(row, changes.of_alert(self.place, self.person, row, given))


class Notifications(BoardView):
    @contract(shapes.Notifications)
    def get(self, request: Request) -> HttpResponse:
        """The ntfy topic that your alerts go to, and why its last message failed, if it did."""
        own = Subscriber.objects.filter(person__in=self.person.own_keys, **self.place.where).last()
        address = own.address if own else ""
        return json_response(shapes.Notifications(address, address and ntfy.last_problem(address)))

    @contract(shapes.Notifications, body=serializers.Address)
    def put(self, request: Request) -> HttpResponse:
        """Sets the topic, and sends it a test. An empty address stops the messages."""
        address = checked(serializers.Address, request.data)["address"]
        if address:
            self.spend(TEST_MESSAGES)
        keys, where, language = self.person.own_keys, self.place.where, request.LANGUAGE_CODE
        with writing():
            Subscriber.objects.filter(person__in=keys, **where).delete()
            for key in keys if address else ():
                Subscriber.objects.create(person=key, address=address, language=language, **where)
            if address:
                ntfy.send(
                    address, "Pregão", _("Alerts from %s will arrive here.") % self.place.name
                )
        return json_response(shapes.Notifications(address, ""))
