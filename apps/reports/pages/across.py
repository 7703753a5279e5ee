"""A host's history, two matches side by side, seasons, and importing an archive."""

from statistics import median
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.timezone import localtime
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from apps.accounts import formats
from apps.accounts.api import Problem
from apps.accounts.templatetags.pregao import SITE_NAV
from apps.games.database import writing
from apps.games.models import Match
from apps.games.ranking import Ranking
from apps.reports import seasons
from apps.reports.archive import importing, reading
from apps.reports.background import FILES, later, with_debriefs
from apps.reports.debrief import Debrief
from apps.reports.models import Season
from apps.reports.pages import drawing, sections
from apps.reports.pages.waiting import prepare_to_wait
from apps.reports.present import Reading

MATCHES_PER_PAGE = 20

SITE_NAV["history"] = gettext_lazy("History")


def ended_matches(request: HttpRequest) -> Any:
    return seasons.matches_of(request.user).filter(status=Match.Status.ENDED)


def label(match: Match) -> str:
    """A teacher gives many matches the same name."""
    created = localtime(match.created_at)
    return f"{match.name} · {formats.day(created.date())} {created:%H:%M}"


@login_required
def history(request: HttpRequest) -> HttpResponse:
    return render_history(request)


def render_history(request: HttpRequest, status: int = 200, **more: Any) -> HttpResponse:
    matches = ended_matches(request)
    page = Paginator(matches.prefetch_related("seats"), MATCHES_PER_PAGE).get_page(
        request.GET.get("page")
    )
    rows = [outcome(each) for each in page]
    scale = drawing.Scale([0, *(gain for row in rows for gain in row.get("range", ()))], 0.02)
    for row in rows:
        if row["players"]:
            row |= {"bar": scale.bar(*row["range"]), "dot": scale.at(row["median"])}
    named = matches.only("name", "created_at")
    context: dict[str, Any] = {
        "page": page,
        "rows": rows,
        "choices": [(each.pk, label(each)) for each in named],
    }
    context["seasons"] = seasons.seasons_of(request.user)
    return render(request, "reports/history.html", context | more, status=status)


def outcome(match: Match) -> dict[str, Any]:
    standings = Ranking(match, match.seats.all()).leaders(None)
    gains, row = [each.gain for each in standings], {"match": match, "players": len(standings)}
    if not standings:
        return row
    return row | {
        "winner": standings[0],
        "median": median(gains),
        "range": (min(gains), max(gains)),
    }


@login_required
def compare(request: HttpRequest) -> HttpResponseBase:
    def respond(*debriefs: Debrief) -> HttpResponse:
        sides = [
            sections.class_overview(Reading(each)) | {"match": each.match} for each in debriefs
        ]
        return render(request, "reports/compare.html", {"sides": sides})

    field = forms.ModelChoiceField(ended_matches(request))
    try:
        matches = [cast(Match, field.clean(request.GET.get(side))) for side in ("a", "b")]
    except forms.ValidationError:
        messages.error(request, _("Choose two of your ended matches."))
        return redirect("history")
    prepare_to_wait(request)
    return with_debriefs(matches, respond)


@login_required
@require_POST
def import_archive(request: HttpRequest) -> HttpResponseBase:
    upload, host = request.FILES.get("archive"), cast(User, request.user)
    content = upload.read(reading.MOST_BYTES + 1) if upload else b""

    def attempt() -> Match | Problem:
        try:
            return importing.import_match(host, content)
        except Problem as problem:
            return problem

    def respond(result: Match | Problem) -> HttpResponse:
        if isinstance(result, Problem):
            return render_history(request, result.status_code, refusal=result.detail)
        return redirect("match", result.pk)

    prepare_to_wait(request)
    return later(FILES, attempt, respond)


class SeasonForm(forms.ModelForm):
    class Meta:
        model = Season
        fields = ["name", "matches"]
        widgets = {"matches": forms.CheckboxSelectMultiple}

    def clean_matches(self) -> Any:
        if len(self.cleaned_data["matches"]) > seasons.MOST_MATCHES:
            message = _("A season has at most %(limit)d matches.")
            raise forms.ValidationError(message % {"limit": seasons.MOST_MATCHES})
        return self.cleaned_data["matches"]


@login_required
def season(request: HttpRequest, season_id: int | None = None) -> HttpResponse:
    row = Season(host_id=request.user.pk) if season_id is None else own_season(request, season_id)
    described = seasons.describe(row) if row.pk else None
    form = SeasonForm(request.POST if request.method == "POST" else None, instance=row)
    choice: Any = form.fields["matches"]
    choice.queryset, choice.label_from_instance = seasons.matches_of(request.user), label
    if form.is_valid():
        with writing():
            return redirect("season", form.save().pk)
    standings = described.standings if described else []
    bars = drawing.bars([each.points for each in standings])
    context = {"form": form, "season": described, "rows": list(zip(standings, bars, strict=True))}
    return render(request, "reports/season.html", context, status=400 if form.errors else 200)


@login_required
@require_POST
def delete_season(request: HttpRequest, season_id: int) -> HttpResponse:
    with writing():
        own_season(request, season_id).delete()
    return redirect("history")


def own_season(request: HttpRequest, season_id: int) -> Season:
    return get_object_or_404(seasons.seasons_of(request.user), pk=season_id)
