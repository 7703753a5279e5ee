"""A line for each seat. The members of a team share its figures."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from apps.reports import shapes, words
from apps.reports.exports.sheets import Style, Table
from apps.reports.habits import CHOSEN
from apps.reports.present import Reading


def gradebook(reading: Reading) -> Table:
    names = words.line_names(reading.scene)
    questions = dict(reading.match.questions.order_by("number").values_list("number", "text"))
    columns = [
        (_("Nickname"), Style.TEXT),
        (_("Team"), Style.TEXT),
        (_("Rank"), Style.WHOLE),
        (_("Return"), Style.PERCENT),
        (_("Net worth"), Style.MONEY),
        (_("Money put in"), Style.MONEY),
        (_("Result"), Style.MONEY),
        *((str(name), Style.MONEY) for name, _text in words.PARTS.values()),
        (_("First day"), Style.DATE),
        *((names[each], Style.PERCENT) for each in ("cdi", "index", "inflation")),
        (_("Volatility"), Style.PERCENT),
        (_("Deepest fall"), Style.PERCENT),
        ("Sharpe", Style.RATIO),
        ("Sortino", Style.RATIO),
        (_("Percentile among random portfolios"), Style.RATIO),
        (_("Orders sent"), Style.WHOLE),
        (_("Orders with a reason"), Style.WHOLE),
        (_("Habits"), Style.TEXT),
        (_("Achievements"), Style.TEXT),
        *((text, Style.TEXT) for text in questions.values()),
    ]
    return Table(_("Gradebook"), columns, list(_rows(reading, list(questions))))


def _rows(reading: Reading, questions: list[int]) -> Iterator[list[Any]]:
    members, orders = defaultdict(list), reading.debrief.orders.values()
    for seat in reading.seats:
        if not seat.removed:
            members[seat.portfolio].append(seat)
    written = reading.match.answers.values_list("seat", "question", "text")
    answers = {(seat, question): text for seat, question, text in written}
    own = [each for each in orders if each.origin in CHOSEN]
    sent = Counter(each.author for each in own)
    reasoned = Counter(each.author for each in own if each.reason)
    for grade in reading.grades():
        for seat in members[grade.portfolio]:
            yield [
                seat.nickname,
                seat.team,
                *_figures(grade),
                sent[seat.pk],
                reasoned[seat.pk],
                " | ".join(str(words.HABITS[each][0]) for each in grade.habits),
                " | ".join(str(words.ACHIEVEMENTS[each][0]) for each in grade.achievements),
                *(answers.get((seat.pk, each)) for each in questions),
            ]


def _figures(grade: shapes.Grade) -> list[Any]:
    summary = grade.statistics
    return [
        grade.standing.rank,
        grade.standing.gain,
        grade.net_worth,
        grade.contributed,
        grade.result,
        *(part.amount for part in grade.parts),
        grade.since,
        *map(grade.yardsticks.get, ("cdi", "index", "inflation")),
        summary.volatility,
        summary.drawdown,
        summary.sharpe,
        summary.sortino,
        grade.percentile,
    ]
