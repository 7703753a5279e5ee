import io
import zipfile

import msgspec
from django.db.models import Manager

from apps.engine.records import Order
from apps.games import store
from apps.games.database import consistent_read
from apps.games.models import Match
from apps.market import archive as market_archive
from apps.reports.archive import format


def export_match(match_id: int) -> bytes:
    """It holds the seed, the true dates and every later price: never for a match's players
    before its end."""
    with consistent_read():
        match = Match.objects.get(pk=match_id)
        described = msgspec.json.encode(describe(match))
        market = market_archive.dump(list(match.pins.values_list("series", flat=True)))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(format.MATCH_FILE, described, zipfile.ZIP_DEFLATED)
        archive.writestr(format.MARKET_FILE, market)
    return content.getvalue()


def describe(match: Match) -> format.ArchivedMatch:
    log = match.commands.order_by("id").values_list("date", "command")
    described = format.ArchivedMatch(
        format=format.FORMAT,
        name=match.name,
        rules_version=match.rules_version,
        setup=match.setup,
        options=format.carried(match.options),
        today=match.today,
        fingerprint="",
        seats=_rows(match.seats, format.ArchivedSeat),
        questions=_rows(match.questions, format.ArchivedQuestion),
        answers=_rows(match.answers, format.ArchivedAnswer),
        log=[(day, msgspec.Raw(command)) for day, command in log],
    )
    orders = store.states(match.orders.all(), Order)
    entries = store.entries(match.entries.order_by("number"))
    described.fingerprint = format.fingerprint(described, orders, entries, store.closes(match))
    return described


def _rows[T: msgspec.Struct](rows: Manager, kind: type[T]) -> list[T]:
    return [kind(*each) for each in rows.order_by("id").values_list(*kind.__struct_fields__)]


def file_name(match: Match) -> str:
    return f"pregao-{match.pk}.zip"
