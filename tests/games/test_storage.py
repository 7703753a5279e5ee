import gc
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest
from django.core.handlers.asgi import ASGIRequest
from django.db import connection

from apps.engine.history import Action, ActionKind
from apps.games import models, receipts
from apps.games.database import insert, writing
from apps.games.upkeep import MANY_ROWS, committing
from tests.games.table import Table, history, started

FLAT = history("AAAA3", [10] * 12)


@pytest.mark.parametrize("order", ["oldest", "newest"])
def test_notices_are_paged_alike_however_the_days_shared_commits(host_api, order):
    days = FLAT.days.tolist()[1:]
    paid = [Action(ActionKind.DIVIDEND, day, Decimal(at)) for at, day in enumerate(days, 1)]
    table, player = started(host_api, history("AAAA3", [10] * 13, *paid))
    for holder in (player, table.join("Rival")):
        holder.buy("AAAA3", 1)
    for step in (1, 6, 4):
        table.step(step)
    expected = [100 * reais for reais in range(1, 12)][:: 1 if order == "oldest" else -1]
    for limit in (1, 2, 5, 11):
        page = player.get(f"notices/?order={order}&limit={limit}")
        found = page["results"]
        while page.get("next"):
            page = player.client.get(page["next"]).json()
            found += page["results"]
        assert [each["facts"]["net_cents"] for each in found] == expected


def test_any_number_of_rows_goes_in_whole_and_in_order(host_api):
    match = models.Match.objects.get(pk=Table(host_api).id)
    for count in range(76):
        match.commands.all().delete()
        rows = ((match.pk, "2020-01-02", f"%s '{each}") for each in range(count))
        with writing():
            insert(models.LoggedCommand, ("match_id", "date", "command"), rows)
        stored = match.commands.order_by("id").values_list("command", flat=True)
        assert list(stored) == [f"%s '{each}" for each in range(count)]


@pytest.mark.parametrize("writers", [[MANY_ROWS], [MANY_ROWS, MANY_ROWS, 1, MANY_ROWS, 1]])
def test_large_commits_do_not_pile_up_in_sqlite_s_log(host_api, writers):
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite has this log.")
    match, row_bytes = Table(host_api).id, 500
    connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def write(count):
        with closing(connection):
            for _ in range(12):
                with committing(count):
                    rows = [(match, "2020-01-02", "x" * row_bytes)] * count
                    insert(models.LoggedCommand, ("match_id", "date", "command"), rows)
            return connection.cursor().execute("PRAGMA wal_autocheckpoint").fetchone()

    with ThreadPoolExecutor(len(writers)) as threads:
        assert set(threads.map(write, writers)) == {(1000,)}
    log = Path(f"{connection.settings_dict['NAME']}-wal")
    assert log.stat().st_size < 6 * MANY_ROWS * row_bytes


def test_only_receipts_older_than_a_week_are_forgotten(host_api):
    match = models.Match.objects.get(pk=Table(host_api).id)
    ages = [7.1] * (2 * receipts.AT_ONCE + 1) + [6.9, 0]
    models.Receipt.objects.bulk_create(
        models.Receipt(match=match, key=str(at), stored_at=time.time() - days * 86_400)
        for at, days in enumerate(ages)
    )
    receipts.forget_the_old()
    kept = match.receipts.order_by("id").values_list("key", flat=True)
    assert list(kept) == [str(len(ages) - 2), str(len(ages) - 1)]


def test_an_order_leaves_no_request_for_the_collector(host_api):
    _, player = started(host_api, FLAT)
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        for _ in range(3):
            player.buy("AAAA3", 1)
        gc.collect()
        assert [each for each in gc.garbage if type(each) is ASGIRequest] == []
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
