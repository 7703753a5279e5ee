"""The API's shapes, with the labels and bars that the templates draw."""

from collections import Counter
from collections.abc import Callable, Iterable
from statistics import median
from typing import Any

import msgspec
import numpy as np
from django.utils.translation import gettext as _

from apps.market.sectors import sector_label
from apps.reports import present, shapes, words
from apps.reports.accounting import Part
from apps.reports.comparisons import YARDSTICKS
from apps.reports.pages import drawing
from apps.reports.present import Reading

CORRELATION_LEVELS = (0, 0.3, 0.6)


def chart_data(chart: shapes.Chart, names: dict[str, str]) -> dict[str, Any]:
    return msgspec.to_builtins(chart) | {"names": names}


def parts(result: shapes.Result) -> list[dict[str, Any]]:
    rows = [(*words.PARTS[part.kind], part.amount) for part in result.parts]
    rows.append((_("Result"), "", result.result))
    drawn = drawing.waterfall([part.amount for part in result.parts])
    return [
        {"label": label, "help": meaning, "amount": amount, "bar": bar}
        for (label, meaning, amount), bar in zip(rows, drawn, strict=True)
    ]


def slices(shares: list[shapes.Slice], label: Callable[[str], Any]) -> list[tuple[Any, ...]]:
    drawn = drawing.bars([each.amount for each in shares])
    return [(label(each.kind), each, bar) for each, bar in zip(shares, drawn, strict=True)]


def performance(report: shapes.Performance, names: dict[str, str]) -> dict[str, Any]:
    correlation = report.correlation
    return {
        "report": report,
        "chart": chart_data(report.chart, names),
        "yardsticks": [(names[each], report.yardsticks.get(each)) for each in YARDSTICKS],
        "parts": parts(report),
        "income": next(part.amount for part in report.parts if part.kind == Part.INCOME),
        "classes": slices(report.classes, words.CLASSES.get),
        "sectors": slices(report.sectors, sector_label),
        "correlations": [
            (symbol, [(each, _level(each)) for each in row])
            for symbol, row in zip(correlation.symbols, correlation.rows, strict=True)
        ],
    }


def _level(correlation: float | None) -> int | None:
    return None if correlation is None else sum(correlation >= each for each in CORRELATION_LEVELS)


def debrief(reading: Reading, portfolio: int) -> dict[str, Any]:
    report, names = reading.of(portfolio), words.line_names(reading.scene)
    account = reading.debrief.accounts[portfolio]
    others = [(names[each.kind], each.net_worth, each.difference) for each in report.alternatives]
    rows = sorted([(_("You"), report.net_worth, None), *others], key=lambda row: -row[1])
    drawn = drawing.bars([worth - report.contributed for _name, worth, _gap in rows])
    found = {
        "report": report,
        "yardsticks": [(names[each], report.yardsticks.get(each)) for each in YARDSTICKS],
        "parts": parts(report),
        "alternatives": [(*row, bar) for row, bar in zip(rows, drawn, strict=True)],
    }
    if account.random.final is not None and report.percentile is not None:
        found["luck"] = drawing.histogram(account.random.final, account.worth_cents) | {
            "beaten": round(report.percentile * len(account.random.final) / 100),
            "verdict": words.luck(report.percentile),
        }
    return found


def class_overview(reading: Reading) -> dict[str, Any]:
    grades = reading.grades()
    people = [each for each in grades if not each.standing.bot] or grades
    return {
        "grades": grades,
        "figures": class_figures(people),
        "chart": class_chart(reading, [each.portfolio for each in people]),
        "scatter": scatter(grades),
        "habits": _counted((each.habits for each in people), words.HABITS, len(people)),
        "achievements": _counted(
            (each.achievements for each in people), words.ACHIEVEMENTS, len(people)
        ),
    }


def class_figures(grades: list[shapes.Grade]) -> dict[str, Any]:
    def middle(values: Iterable[Any]) -> Any:
        known = [each for each in values if each is not None]
        return median(known) if known else None

    def share_above(name: str) -> float | None:
        judged = [each for each in grades if name in each.yardsticks]
        above = sum(each.statistics.total_return > each.yardsticks[name] for each in judged)
        return above / len(judged) if judged else None

    # A late joiner's return is of another period. Percentiles and yardsticks are each one's own.
    first_day = min((each.since for each in grades), default=None)
    founders = [each.statistics for each in grades if each.since == first_day]
    return {
        "players": len(grades),
        "return": middle(each.total_return for each in founders),
        "volatility": middle(each.volatility for each in founders),
        "drawdown": middle(each.drawdown for each in founders),
        "percentile": middle(each.percentile for each in grades),
        "above_cdi": share_above("cdi"),
        "above_index": share_above("index"),
    }


def class_chart(reading: Reading, portfolios: list[int]) -> dict[str, Any]:
    """Of those who played from the first day: others' returns would start from zero midway."""
    accounts = reading.debrief.accounts
    founders = [each for each in portfolios if not accounts[each].period.opened]
    if not founders:
        return {}
    days = present.thinned(len(reading.debrief.curves.growths))
    growths = reading.debrief.curves.growths[np.ix_(days, founders)]
    lines = dict(
        zip(("low", "median", "high"), np.percentile(growths, [10, 50, 90], 1), strict=True)
    )
    for name, growth in accounts[founders[0]].period.growths.items():
        lines[name] = growth[days[days < len(growth)]]
    returns = {name: (growth - 1).round(5).tolist() for name, growth in lines.items()}
    names = {"median": _("Typical player"), "band": _("8 in 10 players")}
    chart = shapes.Chart(present.dates(reading.scene, days), returns)
    return chart_data(chart, words.line_names(reading.scene) | names)


def scatter(grades: list[shapes.Grade]) -> dict[str, Any]:
    points = [
        (each.standing, each.statistics.volatility, each.statistics.total_return)
        for each in grades
        if each.statistics.volatility is not None
    ]
    if len(points) < 2:
        return {}
    risks, returns = [0, *(each[1] for each in points)], [0, *(each[2] for each in points)]
    across, up = drawing.Scale(risks, 0.03), drawing.Scale(returns, 0.08)
    return {
        "dots": [
            (*each, across.at(each[1]), up.up(each[2]), across.share(each[1]) > 0.5)
            for each in reversed(points)
        ],
        "zero": up.up(0),
        "most_risk": max(risks),
        "best": max(returns),
        "worst": min(returns),
    }


def _counted(
    kinds: Iterable[list[str]], wording: dict[str, tuple[Any, Any]], people: int
) -> list[tuple[Any, int, drawing.Bar]]:
    counts, scale = Counter(kind for each in kinds for kind in each), drawing.Scale([0, people])
    return [(wording[kind][0], count, scale.bar(0, count)) for kind, count in counts.most_common()]
