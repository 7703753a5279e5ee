import msgspec
from django.urls import reverse

from apps.flows.bots import models, shapes
from apps.flows.bots.pilot import Line, Memory
from apps.flows.bots.rivals import RIVALS
from apps.flows.bots.script import Program, source_of
from apps.games.access import Viewer
from apps.games.scene import Scene
from apps.games.translator import Translator


def strategy(row: models.Strategy) -> shapes.Strategy:
    return shapes.Strategy(row.pk, row.name, row.code)


def built_in(key: str) -> shapes.Strategy:
    return shapes.Strategy(key, str(RIVALS[key].name), source_of(key), str(RIVALS[key].about))


def bot(row: models.Bot, translator: Translator) -> shapes.Bot:
    memory = msgspec.json.decode(row.memory, type=Memory)
    return shapes.Bot(
        seat=row.seat.pk,
        nickname=row.seat.nickname,
        name=row.name,
        kind="rival" if row.is_rival else "script" if row.program else "program",
        status=str(row.status),
        missed_days=row.missed_days,
        error=mistake(memory),
        log=log(memory, translator),
    )


def bots(viewer: Viewer) -> list[shapes.Bot]:
    rows = viewer.match.bots.filter(seat__removed=False).select_related("seat").order_by("seat")
    if not viewer.is_host:
        rows = rows.filter(seat=viewer.own_seat)
    return [bot(row, viewer.public_scene.translator) for row in rows]


def mistake(memory: Memory) -> shapes.Mistake | None:
    return shapes.Mistake(memory.error, memory.error_line) if memory.error else None


def log(memory: Memory, translator: Translator) -> list[Line]:
    return [Line(translator.date(each.date), each.kind, each.text) for each in memory.log]


def listed_backtest(row: models.Backtest, scene: Scene | None) -> shapes.ListedBacktest:
    """`scene` is of the match that it was made in, if any."""
    days = [row.start, row.end, row.held_out_from]
    shown = [day and scene.translator.date(day) for day in days] if scene else days
    about = (row.pk, row.name, str(row.status), row.progress, row.created_at)
    return shapes.ListedBacktest(*about, *shown)  # type: ignore[arg-type]


def backtest(row: models.Backtest, scene: Scene | None) -> shapes.Backtest:
    program = msgspec.json.decode(row.program, type=Program)
    is_stored = not row.match.listed and row.match.has_ended
    return shapes.Backtest(
        **msgspec.structs.asdict(listed_backtest(row, scene)),
        code=program.code,
        params=program.params,
        report=msgspec.json.decode(row.report, type=shapes.Report | None),
        variants=variants(row),
        match=row.match_id if is_stored else None,
        debrief_url=reverse("debrief_of", args=[row.match_id, 0]) if is_stored else None,
    )


def variants(row: models.Backtest) -> list[shapes.Variant]:
    results = row.variants.exclude(result="").order_by("id").values_list("result", flat=True)
    found = [msgspec.json.decode(each, type=shapes.Variant) for each in results]
    later = [each.held_out.total_return for each in found if each.held_out]
    for each in found:
        if each.held_out:
            each.held_out_rank = 1 + sum(other > each.held_out.total_return for other in later)
    return sorted(
        found, key=lambda each: -each.fitted.total_return if each.fitted else float("inf")
    )
