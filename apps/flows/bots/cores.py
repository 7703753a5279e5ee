"""What runs in a sweep's own processes. They import this before Django is set up."""

import os
import pickle
import threading
from datetime import date
from multiprocessing import parent_process
from typing import TYPE_CHECKING, Any, NamedTuple

import django
import msgspec

if TYPE_CHECKING:
    from apps.engine.market import MarketData
    from apps.flows.bots.script import Program
    from apps.flows.bots.shapes import Variant
    from apps.games.models import Match


class Ground(NamedTuple):
    match: Match
    market: MarketData
    program: Program
    fitted: tuple[date, date]
    held_out: tuple[date, date]


_ground: Ground


def prepare(pickled: bytes) -> None:
    global _ground
    threading.Thread(target=_die_with_the_parent, daemon=True).start()  # There is no runtime here.
    django.setup()
    _ground = pickle.loads(pickled)


def _die_with_the_parent() -> None:
    parent = parent_process()
    assert parent
    parent.join()
    os._exit(1)


def play(params: dict[str, Any]) -> Variant:
    from apps.flows.bots import present, rehearsal, shapes

    program = msgspec.structs.replace(_ground.program, params=_ground.program.params | params)
    summaries = []
    for period in (_ground.fitted, _ground.held_out):
        stage = rehearsal.Scratch(_ground.match, _ground.market, *period)
        if error := present.mistake(rehearsal.rehearse(stage, program, lambda progress: None)):
            return shapes.Variant(params, error=error)
        summaries.append(rehearsal.summary(stage.game))
    return shapes.Variant(params, summaries[0], summaries[1])
