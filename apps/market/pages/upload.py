"""Files dropped on a page. Saving sends them again, so that a preview leaves nothing behind."""

import threading
from typing import IO, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.http import require_http_methods

from apps.market import coverage, store
from apps.market.findings import DataError, merged
from apps.market.forms import ImportForm
from apps.market.importing import Plan, import_batch, plan_import, prepare
from apps.market.models import Market, Series
from apps.market.pages.markets import host_of
from apps.market.readers import read_files
from apps.market.summary import summarise

MOST_SHOWN, PREVIEW_POINTS = 60, 500
# Each takes a request thread and much memory, and players need the other threads.
_places = threading.BoundedSemaphore(2)


@require_http_methods(["GET", "POST"])
@login_required
def upload(request: HttpRequest) -> HttpResponse:
    host = host_of(request)
    if request.method == "GET":
        form = ImportForm(initial={"market": request.GET.get("market", "")})
        own = [market.name for market in Market.objects.all() if market.may_be_changed_by(host)]
        return render(request, "market/upload.html", {"form": form, "own": own})
    form = ImportForm(request.POST, request.FILES)
    if not form.is_valid():
        field = next(each for each in form if each.errors)
        return _refusal(request, str(field.errors[0]), field.name)
    if not _places.acquire(blocking=False):
        return _refusal(request, gettext("The server is reading other files. Try again shortly."))
    try:
        return _read(request, form, host)
    except DataError as error:
        return _refusal(request, *form.explain(error))
    finally:
        _places.release()


def _refusal(request: HttpRequest, message: str, field: str = "") -> HttpResponse:
    context = {"message": message, "field": field}
    return render(request, "market/upload.html#refusal", context, status=400)


def _read(request: HttpRequest, form: ImportForm, host: User) -> HttpResponse:
    name, options = form.cleaned_data["market"], form.options()
    store.check_allowed(name, host)
    files = [(file.name, cast(IO[bytes], file)) for file in form.cleaned_data["uploads"]]
    batch = read_files(files, options)
    if "save" not in request.POST:
        plan = plan_import(name, prepare(batch, options), options)
        return render(request, "market/_preview.html", _preview(plan))
    saved = summarise(import_batch(name, batch, options, host))
    messages.success(request, " ".join([gettext("The files were saved."), *saved]))
    address = reverse("market", args=[Market.objects.get(name=name).pk])
    return HttpResponse(headers={"HX-Redirect": address})


def _preview(plan: Plan) -> dict[str, object]:
    rows = [row for row in plan.rows if row.kind != Series.Kind.DOSSIER]
    values = {row.key: value for row, value in zip(rows, plan.values, strict=True)}
    shown, findings = coverage.entries(rows)[:MOST_SHOWN], merged(plan.findings)
    stored = plan.based_on.series.exclude(kind=Series.Kind.DOSSIER) if plan.based_on else None
    return {
        "name": plan.name,
        "summary": list(summarise(plan)),
        "updated": len(values.keys() & set(stored.values_list("key", flat=True)))
        if stored is not None
        else 0,
        "entries": shown,
        "more_entries": len(rows) - len(shown),
        "lines": [coverage.line(e.title, values[e.series.key], PREVIEW_POINTS) for e in shown],
        "findings": findings[:MOST_SHOWN],
        "more_findings": len(findings[MOST_SHOWN:]),
    }
