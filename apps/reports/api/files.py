"""What a host or a player takes away, and the import of an archive."""

from collections.abc import Callable
from typing import ClassVar, cast

from django.contrib.auth.models import User
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.accounts.api import json_response
from apps.accounts.contract import contract
from apps.games.access import Role
from apps.games.api.base import MatchView
from apps.games.database import consistent_read
from apps.games.models import Match
from apps.reports import access, shapes
from apps.reports.api.reports import ReportView, Whose
from apps.reports.archive import importing, reading, writing
from apps.reports.background import FILES, later, with_debriefs
from apps.reports.debrief import Debrief
from apps.reports.exports import sheets
from apps.reports.exports.gradebook import gradebook
from apps.reports.exports.statements import statements
from apps.reports.present import Reading

CSV, ZIP = "text/csv", "application/zip"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def download(content: bytes, media_type: str, name: str) -> HttpResponse:
    response = HttpResponse(content, f"{CSV}; charset=utf-8" if media_type == CSV else media_type)
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response


class SheetView(ReportView):
    write: ClassVar[Callable[[sheets.Table], bytes]]
    media_type: ClassVar[str]

    def sheet(self, table: sheets.Table) -> HttpResponse:
        name = slugify(f"{table.name} {self.viewer.match.name}")
        ending = "csv" if self.media_type == CSV else "xlsx"
        return download(type(self).write(table), self.media_type, f"{name}.{ending}")

    def gradebook(self) -> HttpResponseBase:
        def respond(debrief: Debrief) -> HttpResponse:
            return self.sheet(gradebook(Reading(debrief)))

        return with_debriefs([self.viewer.match], respond)

    def statements(self) -> HttpResponseBase:
        only = None if self.viewer.is_host and self.asked() is None else self.portfolio()

        def write() -> HttpResponse:
            with consistent_read():
                return self.sheet(statements(Match.objects.get(pk=self.match_id), only))

        return later(FILES, write, lambda response: response)


class GradebookCsv(SheetView):
    role, write, media_type = Role.HOST, sheets.as_csv, CSV

    @contract(str, media_type=CSV)
    def get(self, request: Request) -> HttpResponseBase:
        """A line for each seat. In Portuguese it has semicolons and decimal commas."""
        return self.gradebook()


class GradebookXlsx(SheetView):
    role, write, media_type = Role.HOST, sheets.as_xlsx, XLSX

    @contract(bytes, media_type=XLSX)
    def get(self, request: Request) -> HttpResponseBase:
        """A line for each seat."""
        return self.gradebook()


class StatementsCsv(SheetView):
    write, media_type = sheets.as_csv, CSV

    @contract(str, media_type=CSV, query=(Whose,))
    def get(self, request: Request) -> HttpResponseBase:
        """Every movement of cash: a seat's own, and for a host everyone's or one `portfolio`'s."""
        return self.statements()


class StatementsXlsx(SheetView):
    write, media_type = sheets.as_xlsx, XLSX

    @contract(bytes, media_type=XLSX, query=(Whose,))
    def get(self, request: Request) -> HttpResponseBase:
        """The same as `statements.csv`, as a workbook."""
        return self.statements()


class Archive(MatchView):
    role = Role.HOST

    @contract(bytes, media_type=ZIP)
    def get(self, request: Request) -> HttpResponseBase:
        """An ended match with its market data, for another server to import and verify."""
        access.require_ended(self.viewer)  # A host may be playing, and it holds the future.
        name = writing.file_name(self.viewer.match)
        return later(
            FILES, lambda: writing.export_match(self.match_id), lambda it: download(it, ZIP, name)
        )


class Archives(APIView):
    @contract(shapes.Named, status=201)
    def post(self, request: Request) -> HttpResponseBase:
        """Imports the archive that is the request's body, if playing it again gives its result."""
        host, content = cast(User, request.user), request._request.read(reading.MOST_BYTES + 1)
        return later(
            FILES,
            lambda: importing.import_match(host, content),
            lambda match: json_response(shapes.Named(match.pk, match.name), 201),
        )
