"""Replays a match from its command log, and compares the result with what is stored."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import msgspec

from apps.engine import days, records
from apps.engine.commands import AnyCommand
from apps.engine.game import Game
from apps.engine.rules import RULES_VERSION
from apps.games import store
from apps.games.database import consistent_read
from apps.games.markets import market_of
from apps.games.models import Match


@dataclass(frozen=True)
class Verdict:
    digest: str
    mismatches: list[str]


def verify(match_id: int) -> Verdict:
    """The match may be running: all is read from one commit."""
    with consistent_read():
        match = Match.objects.get(pk=match_id)
        stored = store.load_game(match)
        try:
            mismatches = compare(match, stored, replay(match))
        except records.Refusal as refusal:
            mismatches = [f"a logged command is refused ({refusal.code})"]
    if mismatches and match.rules_version != RULES_VERSION:
        versions = f"version {match.rules_version} of the rules, and these are {RULES_VERSION}"
        mismatches.insert(0, f"it was played under {versions}")
    return Verdict(stored.digest(), mismatches)


def replay(match: Match) -> Game:
    decode = msgspec.json.Decoder(AnyCommand).decode
    rows = match.commands.order_by("id").values_list("date", "command")
    log = ((day, decode(command)) for day, command in rows)
    return play_log(Game(market_of(match), match.setup), log, match.today)


def play_log(game: Game, log: Iterable[tuple[date, AnyCommand]], until: date) -> Game:
    for day, command in log:
        while game.today < day:
            days.advance(game)
        command.apply(game)
    while game.today < until:
        days.advance(game)
    return game


def compare(match: Match, stored: Game, replayed: Game) -> list[str]:
    changes = replayed.take_changes()
    entries = store.entries(match.entries.order_by("number"))
    orders = store.states(match.orders.all(), records.Order)
    closes = changes.closes if match.has_ended else [*changes.closes, replayed.standings()]
    sums: Counter[int] = Counter()
    for entry in entries:
        sums[entry.portfolio] += entry.amount_cents
    holds = {
        "the portfolios differ": stored.digest() == replayed.digest(),
        "the orders differ": {each.id: each for each in orders} == changes.orders,
        "the ledger differs": entries == changes.entries,
        "the daily net worths differ": store.closes(match) == closes,
        "the ledger does not sum to the cash": all(
            sums[number] == each.cash_cents for number, each in stored.portfolios.items()
        ),
    }
    return [mismatch for mismatch, agrees in holds.items() if not agrees]
