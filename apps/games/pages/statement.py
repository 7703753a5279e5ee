"""A seat's own history: every movement of cash, and every order."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet, Sum
from django.http import HttpRequest, HttpResponse

from apps.engine import records
from apps.engine.money import to_reais
from apps.games import present, store, words
from apps.games.access import Role, Viewer, match_page
from apps.games.pages.labels import ORDER_TYPES
from apps.games.pages.rendering import render_match

ROWS_PER_PAGE = 40


def newest_first(request: HttpRequest, rows: QuerySet) -> Page[Any]:
    return Paginator(rows.order_by("-number"), ROWS_PER_PAGE).get_page(request.GET.get("page"))


@match_page(Role.SEAT)
def ledger(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    rows = viewer.match.entries.filter(portfolio=viewer.own_seat.portfolio)
    page = newest_first(request, rows)
    entries = store.entries(page.object_list)  # type: ignore[arg-type]
    up_to_here = rows.filter(number__lte=entries[0].number if entries else -1)
    balance = up_to_here.aggregate(cents=Sum("amount_cents", default=0))["cents"]
    lines = []
    for entry in entries:
        shown = present.entry(viewer.public_scene, entry)
        lines.append((shown, words.ENTRY_KINDS[shown.kind], to_reais(balance)))
        balance -= entry.amount_cents
    return render_match(request, viewer, "games/ledger.html", {"page": page, "lines": lines})


@match_page(Role.SEAT)
def orders(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    page = newest_first(request, viewer.match.orders.filter(portfolio=viewer.own_seat.portfolio))
    stored = store.states(page.object_list, records.Order)  # type: ignore[arg-type]
    shown = [present.order(viewer.public_scene, each) for each in stored]
    lines = [
        (each, ORDER_TYPES[each.type], words.CANCELLED_BECAUSE.get(each.cancelled_because))
        for each in shown
    ]
    return render_match(request, viewer, "games/orders.html", {"page": page, "lines": lines})
