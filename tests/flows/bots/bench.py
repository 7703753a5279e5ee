"""A script alone on a small market, in memory."""

import json
from textwrap import dedent

from apps.engine.market import MarketData
from apps.engine.rules import Rules, Setup
from apps.flows.bots.rehearsal import Scratch, rehearse
from apps.flows.bots.script import Program
from apps.games import store
from apps.games.models import Match


class Run:
    def __init__(self, code, *histories, start=0, cash=10_000, params=None, extra=(), **rules):
        first = min(each.days[0] for each in histories).item()
        last = max(each.days[-1] for each in histories).item()
        market = MarketData(histories, first, last, *extra)
        rules = Rules(**{"costs": False, "taxes": False} | rules)
        setup = Setup(start=market.days[start], end=last, cash_cents=cash * 100, rules=rules)
        stage = Scratch(Match(setup_json=store.to_json(setup)), market, setup.start, last)
        self.memory = rehearse(stage, Program(dedent(code), params or {}), lambda progress: None)
        self.game, self.portfolio = stage.game, stage.game.portfolios[0]
        self.error = self.memory.error and (self.memory.error_line, self.memory.error)
        self.state = json.loads(self.memory.state)
        self.orders = list(self.game.changes.orders.values())

    @property
    def trades(self):
        entries = (each for each in self.game.changes.entries if each.kind in ("buy", "sell"))
        return [(e.date, e.symbol, str(e.kind), e.quantity, e.price_micros) for e in entries]


def seen(top, expression, *histories, **options):
    """The expression's value on each day but the last, on which nobody acts."""
    code = f"{top}\ndef on_day(day):\n    state.setdefault('seen', []).append({expression})"
    run = Run(
        code.replace(f"({expression})", f"(copied({expression}))") + COPIED, *histories, **options
    )
    assert not run.error
    return run.state["seen"]


COPIED = "\nimport json\ndef copied(value):\n    return json.loads(json.dumps(value))"
