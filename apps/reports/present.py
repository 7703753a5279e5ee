"""A debrief as its readers see it. Every symbol and date passes through the scene's translator."""

from collections.abc import Mapping
from copy import copy
from typing import Any

import numpy as np

from apps.accounts import formats
from apps.engine.history import Integers
from apps.engine.money import to_price, to_reais
from apps.engine.records import Portfolio
from apps.engine.statistics import Summary
from apps.games.ranking import Ranking
from apps.games.scene import Scene
from apps.reports import books, decisions, shapes, words
from apps.reports.accounting import COSTS, Part
from apps.reports.comparisons import Period
from apps.reports.debrief import Account, Debrief

CHART_POINTS = 520


class Reading:
    """Names and ranks are read anew, since a host may change them after the debrief was made."""

    def __init__(self, debrief: Debrief) -> None:
        self.debrief, self.match = debrief, copy(debrief.match)
        self.match.refresh_from_db(fields=["name", "options"])
        self.scene = Scene.of(self.match, debrief.game)
        seats = self.match.seats.filter(portfolio__lt=len(debrief.accounts))
        self.seats = list(seats.order_by("id"))
        self.ranking = Ranking(self.match, self.seats)

    def grades(self) -> list[shapes.Grade]:
        accounts = self.debrief.accounts
        return [
            shapes.Grade(
                **self._result(account := accounts[standing.portfolio]),
                standing=standing,
                percentile=account.percentile,
                habits=account.habits,
                achievements=account.achievements,
            )
            for standing in self.ranking.leaders(None)
        ]

    def of(self, portfolio: int) -> shapes.Debrief:
        debrief, account = self.debrief, self.debrief.accounts[portfolio]
        best, worst = debrief.judge.best_and_worst(books.trades_of(debrief.trades, portfolio))
        invested, facts = debrief.first_invested.get(portfolio), self.remark_facts(account)
        return shapes.Debrief(
            **self._result(account),
            standing=self.ranking.of(portfolio),
            first_invested=invested and self.scene.translator.date(invested),
            alternatives=[
                shapes.Alternative(kind, to_reais(cents), to_reais(account.worth_cents - cents))
                for kind, cents in account.alternatives.items()
            ],
            percentile=account.percentile,
            best=[self._decision(each) for each in best],
            worst=[self._decision(each) for each in worst],
            habits=_remarks(account.habits, words.HABITS, facts),
            achievements=_remarks(account.achievements, words.ACHIEVEMENTS, facts),
        )

    def chart_of(self, portfolio: int) -> shapes.Chart:
        debrief, account = self.debrief, self.debrief.accounts[portfolio]
        period = account.period
        lines = worth_lines(period, debrief.curves.worths[period.opened :, portfolio])
        if "held" in account.alternatives:
            lines["held"] = debrief.if_held[period.opened :, portfolio]
        drawn = chart(self.scene, period.opened, lines)
        if account.percentile is not None:
            band = (account.random.band(thinned(len(period.payments))) / 100).round(2).tolist()
            drawn.lines.update(zip(("low", "random", "high"), band, strict=True))
        return drawn

    def remark_facts(self, account: Account) -> dict[str, object]:
        conduct = account.conduct
        return {
            "panic_share": words.whole_percent(conduct.panic.share),
            "panics": conduct.panic.count,
            "panics_regretted": conduct.panic.regretted,
            "chase_share": words.whole_percent(conduct.chase.share),
            "chases": conduct.chase.count,
            "chases_regretted": conduct.chase.regretted,
            "turnover": formats.number(conduct.turnover),
            "costs": formats.money(to_reais(-sum(account.parts[each] for each in COSTS))),
            "symbol": self.scene.translator.symbol(conduct.largest_symbol),
            "largest_share": words.whole_percent(conduct.largest_share),
        }

    def _result(self, account: Account) -> dict[str, Any]:
        return result(self.scene, account.portfolio, account.period, account.parts, account.summary)

    def _decision(self, decision: decisions.Decision) -> shapes.Decision:
        order, translator = decision.order, self.scene.translator
        day, until = dates(self.scene, np.array([decision.day, decision.until]))
        return shapes.Decision(
            order=order.id,
            date=day,
            until=until,
            symbol=translator.symbol(order.symbol),
            side=str(order.side),
            quantity=order.filled_quantity,
            price=to_price(order.filled_micros // order.filled_quantity),
            closing=decision.closing,
            effect=to_reais(round(decision.effect_cents)),
            reason=order.reason,
            author=order.author,
        )


def result(
    scene: Scene, portfolio: Portfolio, period: Period, parts: Mapping[Part, int], summary: Summary
) -> dict[str, Any]:
    """The fields of shapes.Result."""
    gain = sum(parts.values())
    return {
        "portfolio": portfolio.number,
        "since": scene.translator.date(portfolio.opened_on),
        "until": scene.translator.date(scene.game.today),
        "contributed": to_reais(portfolio.contributed_cents),
        "net_worth": to_reais(portfolio.contributed_cents + gain),
        "result": to_reais(gain),
        "parts": [shapes.Amount(part.value, to_reais(cents)) for part, cents in parts.items()],
        "statistics": summary,
        "yardsticks": {name: float(each[-1]) - 1 for name, each in period.growths.items()},
    }


def worth_lines(period: Period, worths: Integers) -> dict[str, np.ndarray]:
    yardsticks = {name: period.invested_in(growth) for name, growth in period.growths.items()}
    return {"net_worth": worths, **yardsticks, "contributed": period.payments.cumsum()}


def chart(scene: Scene, opened: int, lines: Mapping[str, np.ndarray]) -> shapes.Chart:
    """From centavos on each day since `opened`."""
    days = thinned(len(lines["net_worth"]))
    return shapes.Chart(
        dates(scene, opened + days),
        {
            name: (cents[days[days < len(cents)]] / 100).round(2).tolist()
            for name, cents in lines.items()
        },
    )


def thinned(days: int) -> Integers:
    return np.linspace(0, days - 1, min(days, CHART_POINTS)).round().astype(np.int64)


def dates(scene: Scene, days: Integers) -> list[Any]:
    game = scene.game
    return list(map(scene.translator.date, game.market.calendar[game.first_day + days].tolist()))


def _remarks(
    kinds: list[str], wording: Mapping[str, tuple[Any, Any]], facts: Mapping[str, object]
) -> list[shapes.Remark]:
    return [shapes.Remark(kind, str(wording[kind][0]), wording[kind][1] % facts) for kind in kinds]
