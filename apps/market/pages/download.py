"""The download panel. It asks again each second while a download runs."""

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import translation
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from apps.market.download.job import DEFAULT_MARKET, Job, claim, default_start
from apps.market.download.progress import State, is_running, running, steps_of
from apps.market.findings import DataError
from apps.market.forms import DownloadForm
from apps.market.models import Download, Market
from apps.market.pages.markets import host_of
from apps.realtime.runtime import runtime


@require_http_methods(["GET", "POST"])
@login_required
def panel(request: HttpRequest) -> HttpResponse:
    if request.method == "GET":
        return _panel(request, running() or _unfinished(host_of(request)))
    form = DownloadForm(request.POST)
    if form.is_valid():
        given = form.cleaned_data
        try:
            download = claim(given["market"], given["start"], given["symbols"], host_of(request))
        except DataError as error:
            form.add_error(None, str(error))
        else:
            job = translation.override(translation.get_language())(
                Job(download, runtime.stopping).run
            )
            runtime.spawn(job, "download")
            return _panel(request, download)
    return render(request, "market/_download_panel.html", {"form": form}, status=400)


@require_GET
@login_required
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    response = _panel(request, download := Download.objects.filter(pk=pk).first())
    if not (download and is_running(download)):
        response["HX-Trigger"] = "markets-changed"
    return response


@require_POST
@login_required
def stop(request: HttpRequest, pk: int) -> HttpResponse:
    download = get_object_or_404(Download, pk=pk)
    if not download.market.may_be_changed_by(host_of(request)):
        raise PermissionDenied
    Download.objects.filter(pk=pk, status=Download.Status.RUNNING).update(
        status=Download.Status.STOPPING
    )
    return _panel(request, download)


def _panel(request: HttpRequest, download: Download | None) -> HttpResponse:
    host = host_of(request)
    context: dict[str, object] = {"form": DownloadForm(initial=_suggestion(host))}
    if download:
        context |= {
            "download": download,
            "steps": [step for step in steps_of(download) if step.state is not State.NEEDLESS],
            "running": is_running(download),
            "complete": _is_complete(download),
            "may_stop": download.market.may_be_changed_by(host),
        }
    return render(request, "market/_download_panel.html", context)


def _is_complete(download: Download) -> bool:
    return all(step.succeeded for step in steps_of(download))


def _latest(host: User) -> Download | None:
    downloads = Download.objects.select_related("market").order_by("-alive_at")
    return next((each for each in downloads if each.market.may_be_changed_by(host)), None)


def _unfinished(host: User) -> Download | None:
    """A host who left the page must still learn what failed."""
    latest = _latest(host)
    return latest if latest and not _is_complete(latest) else None


def _suggestion(host: User) -> dict[str, object]:
    """To go on with the host's latest download, or else to begin one."""
    if latest := _latest(host):
        symbols = " ".join(latest.symbols)
        return {"market": latest.market.name, "start": latest.start, "symbols": symbols}
    taken = Market.objects.filter(name=DEFAULT_MARKET).first()
    suffix = f"-{host.pk}" if taken and not taken.may_be_changed_by(host) else ""
    return {"market": DEFAULT_MARKET + suffix, "start": default_start()}
