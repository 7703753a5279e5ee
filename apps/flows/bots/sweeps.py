"""A sweep's variants, played on all of a runner's cores. Several runners may share one sweep."""

import os
import pickle
import time
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from copy import copy
from functools import cached_property
from inspect import getmembers
from multiprocessing import get_context

import msgspec

from apps.engine.market import MarketData
from apps.flows.bots import backtests, cores, shapes
from apps.flows.bots.backtests import BEAT_S, SILENT_S, Status
from apps.flows.bots.models import Backtest, Variant
from apps.games import store
from apps.games.database import writing
from apps.games.markets import market_of
from apps.games.models import Match
from apps.realtime.runtime import runtime

CORES = os.process_cpu_count() or 1


def play(backtest_id: int) -> None:
    """The bus's job, of which a runner does one at a time."""
    row = backtests.unfinished(backtest_id).select_related("match").first()
    if row is None or runtime.stopping.is_set():
        return
    try:
        Sweep(row).play()
    except Exception:
        backtests.update(row.pk, status=Status.FAILED)
        raise


def without_caches(market: MarketData) -> MarketData:
    """They cannot be pickled."""
    bare = copy(market)
    for name, _cache in getmembers(type(market), lambda each: isinstance(each, cached_property)):
        vars(bare).pop(name, None)
    return bare


class Sweep:
    def __init__(self, row: Backtest) -> None:
        self.row, self.total = row, row.variants.count()
        self.left = row.variants.filter(result="")
        self.running: dict[Future[shapes.Variant], int] = {}

    def play(self) -> None:
        ground = pickle.dumps(self._ground())
        pool = ProcessPoolExecutor(CORES, get_context("spawn"), cores.prepare, (ground,))
        try:
            while self._beat() and self._fill(pool):
                for future in wait(self.running, BEAT_S, FIRST_COMPLETED).done:
                    self._store(self.running.pop(future), future.result())
        finally:
            if self.running:
                pool.kill_workers()
            pool.shutdown()

    def _ground(self) -> cores.Ground:
        row, match = self.row, Match.objects.get(pk=self.row.match_id)
        market = without_caches(market_of(match))
        assert row.held_out_from
        # The held-out period starts at the close at which the fitted one ends.
        periods = (row.start, row.held_out_from), (row.held_out_from, row.end)
        return cores.Ground(match, market, backtests.program_of(row), *periods)

    def _beat(self) -> bool:
        with writing():
            self.left.filter(pk__in=self.running.values()).update(claimed_at=time.time())
            left = self.left.count()
            status = Status.RUNNING if left else Status.DONE
            goes_on = backtests.update(self.row.pk, status=status, progress=1 - left / self.total)
        return goes_on and not runtime.stopping.is_set()

    def _fill(self, pool: ProcessPoolExecutor) -> bool:
        while len(self.running) < CORES and (variant := self._claim()):
            params = msgspec.json.decode(variant.params)
            self.running[pool.submit(cores.play, params)] = variant.pk
        return bool(self.running)

    def _claim(self) -> Variant | None:
        free = self.left.filter(claimed_at__lt=time.time() - SILENT_S)
        while variant := free.order_by("id").first():
            with writing():
                if free.filter(pk=variant.pk).update(claimed_at=time.time()):
                    return variant
        return None

    def _store(self, variant_id: int, result: shapes.Variant) -> None:
        with writing():
            self.left.filter(pk=variant_id).update(result=store.to_json(result))
