"""Matches to report on."""

import random
from contextlib import suppress
from datetime import date
from decimal import Decimal

from apps.engine.records import Refusal
from apps.games.creation import create_match
from apps.games.hooks import DayHook
from apps.games.simulation import SeatPlayers, play_through
from apps.market import catalogue
from tests.engine.random_play import random_command, random_market
from tests.games.table import Member

LENDING = {"short_selling": True, "margin": True}


def parts(debrief):
    return {part["kind"]: Decimal(part["amount"]) for part in debrief["parts"]}


def kinds(rows):
    return [row["kind"] for row in rows]


def wild_match(host, host_api, seed, **rules):
    """Three players send every kind of command for eight months. Gives the host's side."""
    rng = random.Random(seed)
    first, last = date(2021, 1, 4), date(2021, 8, 31)
    data = random_market(rng, first, last)
    market = catalogue.save_market(f"wild-{seed}", data.histories, data.rates)
    match = create_match(host, "Wild", market, first, last, 10_000_000, 100_000, rules, seed)

    class Wild(DayHook):
        def after_day(self):
            for _ in range(3):
                with suppress(Refusal):
                    self.match.apply(random_command(self.match.game, rng))

    play_through(match, [SeatPlayers(3)], [Wild])
    return Member(host_api, match.pk)
