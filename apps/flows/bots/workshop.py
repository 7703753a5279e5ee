"""Where someone keeps strategies and backtests: a host's own, or within one match."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from apps.accounts.api import Problem
from apps.accounts.throttle import Limit
from apps.flows.bots import present, shapes
from apps.flows.bots.models import Backtest, Strategy
from apps.flows.bots.rivals import RIVALS
from apps.flows.bots.script import Program, parameters_of
from apps.flows.sandbox import ScriptError
from apps.games.access import Viewer
from apps.games.scene import Scene

MAX_STRATEGIES = 100
CHECKS = Limit("script-checks", "90/minute")


@dataclass(frozen=True)
class Workshop:
    host_id: int | None
    viewer: Viewer | None = None

    @classmethod
    def within(cls, viewer: Viewer) -> Workshop:
        return cls(viewer.host_id, viewer)

    @property
    def owner(self) -> dict[str, int]:
        if self.host_id:
            return {"host_id": self.host_id}
        assert self.viewer
        return {"seat_id": self.viewer.own_seat.pk}

    @property
    def scene(self) -> Scene | None:
        return self.viewer.public_scene if self.viewer else None

    def strategies(self) -> QuerySet[Strategy]:
        return Strategy.objects.filter(**self.owner)

    def library(self) -> list[shapes.Strategy]:
        own = self.strategies().order_by("name", "id")
        return [*map(present.strategy, own), *map(present.built_in, RIVALS)]

    def all_backtests(self) -> QuerySet[Backtest]:
        return Backtest.objects.filter(**self.owner)

    def backtests(self) -> QuerySet[Backtest]:
        here = {"match": self.viewer.match} if self.viewer else {"match__listed": False}
        return self.all_backtests().filter(**here)

    def listed_backtests(self) -> list[shapes.ListedBacktest]:
        rows = self.backtests().defer("program", "report").order_by("-id")
        return [present.listed_backtest(row, self.scene) for row in rows]

    def find(self, key: str) -> shapes.Strategy:
        if key in RIVALS:
            return present.built_in(key)
        if key.isascii() and key.isdigit() and (row := self.strategies().filter(pk=key).first()):
            return present.strategy(row)
        message = _("There is no such strategy. The built-in ones are: %s.") % ", ".join(RIVALS)
        raise ValidationError({"strategy": [message]})

    def check(self, program: Program) -> shapes.Check:
        if not CHECKS.hit(self.owner):
            raise Problem(
                "too_many_requests", _("Too many scripts in a minute. Wait a little."), 429
            )
        try:
            return shapes.Check(parameters_of(program))
        except ScriptError as error:
            return shapes.Check({}, shapes.Mistake(error.message, error.line))

    def program(
        self, given: dict[str, Any], also: dict[str, Any] | None = None
    ) -> tuple[str, Program]:
        """The name and the program of a ChosenScript, which has these parameters `also`."""
        found = self.find(given["strategy"]) if "strategy" in given else None
        code, name = (found.code, found.name) if found else (given["code"], _("Script"))
        if error := self.check(Program(code, given["params"] | (also or {}))).error:
            raise ValidationError({"code": [str(ScriptError(error.message, error.line))]})
        return given.get("name", name), Program(code, given["params"], get_language() or "en")
