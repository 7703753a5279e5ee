"""What each market holds. Every host may look, since every host may play it."""

from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_GET, require_POST

from apps.engine.history import History
from apps.market import coverage, store, summary
from apps.market.download.progress import running
from apps.market.models import PRACTICE, Market, Series
from apps.market.packing import unpack

ROWS_A_PAGE = 150
MOST_POINTS = 10_000


def host_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def _markets() -> QuerySet[Market]:
    return Market.objects.exclude(name=PRACTICE).select_related("owner")


def _shown(market: Market) -> QuerySet[Series]:
    return market.series.exclude(kind=Series.Kind.DOSSIER)


def _own_market(request: HttpRequest, pk: int) -> Market:
    market = get_object_or_404(_markets(), pk=pk)
    if not market.may_be_changed_by(host_of(request)):
        raise PermissionDenied
    return market


@require_GET
@login_required
def index(request: HttpRequest) -> HttpResponse:
    assets = Count("series", filter=Q(series__kind=Series.Kind.ASSET))
    markets = _markets().annotate(assets=assets).order_by("name")
    return render(request, "market/index.html", {"markets": markets})


@require_GET
@login_required
def market(request: HttpRequest, pk: int) -> HttpResponse:
    market = get_object_or_404(_markets(), pk=pk)
    rows = list(_shown(market).defer("data"))
    wanted = request.GET.get("q", "").strip().upper()
    found = [
        entry
        for entry in coverage.entries(rows)
        if wanted in f"{entry.title} {entry.series.about.get('name', '')}".upper()
    ]
    context = {
        "market": market,
        "assets": sum(row.kind == Series.Kind.ASSET for row in rows),
        "warnings": list(summary.warnings(market, rows)),
        "page": Paginator(found, ROWS_A_PAGE).get_page(request.GET.get("page")),
        "may_change": market.may_be_changed_by(host_of(request)),
    }
    return render(request, "market/market.html", context)


@require_GET
@login_required
def series(request: HttpRequest, pk: int, key: str) -> HttpResponse:
    market = get_object_or_404(_markets(), pk=pk)
    (entry,) = coverage.entries([get_object_or_404(_shown(market), key=key)])
    value = unpack(entry.series.data)
    actions = value.actions if isinstance(value, History) else ()
    context = {
        "market": market,
        "entry": entry,
        "lines": [coverage.line(entry.title, value, MOST_POINTS)],
        "actions": [(summary.ACTION_LABELS[each.kind], each) for each in reversed(actions)],
        "may_change": market.may_be_changed_by(host_of(request)),
    }
    return render(request, "market/series.html", context)


@require_POST
@login_required
def remove_series(request: HttpRequest, pk: int, key: str) -> HttpResponse:
    market = _own_market(request, pk)
    store.remove(market, get_object_or_404(_shown(market).defer("data"), key=key))
    messages.success(request, gettext("“%(name)s” was deleted.") % {"name": key})
    return redirect("market", pk)


@require_POST
@login_required
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    market = _own_market(request, pk)
    if (download := running()) and download.market == market:
        messages.error(request, gettext("A download is already running. Wait for it to end."))
    else:
        store.delete_market(market)
        messages.success(request, gettext("“%(name)s” was deleted.") % {"name": market.name})
    return redirect("markets")
