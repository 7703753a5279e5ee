"""No result is taken from an archive. Its log is played again, and what that gives is stored."""

import time
from collections.abc import Callable, Iterator
from datetime import date

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from msgspec.structs import asdict, replace

from apps.engine.commands import AnyCommand, Finish
from apps.engine.game import Game
from apps.engine.live_market import LiveMarket
from apps.engine.records import Refusal
from apps.engine.rules import RULES_VERSION
from apps.games import store
from apps.games.blind import BlindMarket
from apps.games.classroom.models import Answer, Question
from apps.games.classroom.options import Winning
from apps.games.classroom.winning import scores_by_day
from apps.games.database import writing
from apps.games.models import Match, Pin, Seat
from apps.games.verify import play_log
from apps.market import archive as market_archive
from apps.market import catalogue
from apps.market.findings import DataError
from apps.reports.archive import format, reading
from apps.reports.archive.reading import Log

REPLAY_S = 300

# For later apps that keep rows of their own which follow from the replay.
ALSO_STORED: list[Callable[[Match, Game], None]] = []


def import_match(host: User, content: bytes) -> Match:
    """Raises a Problem, and then has stored nothing. An unfinished match arrives as stopped."""
    archived, log, market = reading.read(content)
    try:
        with writing():
            series = market_archive.restore(market)
    except DataError as error:
        raise reading.refuse(str(error)) from None
    try:
        game = _verified(archived, log, series)
        with writing():
            return _store(host, archived, log, game, series)
    except BaseException:
        with writing():
            catalogue.release(series)
        raise


def _verified(archived: format.ArchivedMatch, log: Log, series: list[int]) -> Game:
    setup = archived.setup
    try:
        market = catalogue.load(series, setup.end)
        if setup.rules.blind:
            market = BlindMarket(market, setup)
        game = Game(LiveMarket(market) if setup.rules.is_live else market, setup)
        play_log(game, _in_time(log), archived.today)
        ended = bool(log) and isinstance(log[-1][1], Finish)
        closes = game.changes.closes + ([] if ended else [game.standings()])
        books = game.changes.orders.values(), game.changes.entries, closes
        agrees = archived.fingerprint == format.fingerprint(archived, *books)
        agrees &= game.today == archived.today and game.first_day >= 0
        if not ended:
            Finish().apply(game)
            log.append((game.today, Finish()))
    except Refusal, LookupError, AssertionError, ArithmeticError, ValueError:
        agrees = False
    if agrees:
        return game
    if archived.rules_version != RULES_VERSION:
        detail = _("It was played under version %(theirs)d of the rules, and these are %(ours)d.")
        raise reading.refuse(detail % {"theirs": archived.rules_version, "ours": RULES_VERSION})
    raise reading.refuse(_("Played again, this match gives another result. The file was changed."))


def _in_time(log: Log) -> Iterator[tuple[date, AnyCommand]]:
    deadline = time.monotonic() + REPLAY_S
    for each in log:
        if time.monotonic() > deadline:
            detail = _("This match takes more than %(seconds)d seconds to play again.")
            raise reading.refuse(detail % {"seconds": REPLAY_S})
        yield each


def _store(
    host: User, archived: format.ArchivedMatch, log: Log, game: Game, series: list[int]
) -> Match:
    last = game.standings()
    match = Match(
        host=host,
        name=archived.name,
        setup_json=store.to_json(archived.setup),
        rules_version=RULES_VERSION,
        options=archived.options,
        status=Match.Status.ENDED,
        end_reason="completed" if game.day == game.last_day else "stopped",
        today=game.today,
        counters_json=store.to_json(game.counters),
        worths=last.worths,
        growths=last.growths,
    )
    match.scores = scores_by_day(Winning.of(match), game, game.changes.closes)[-1]
    match.save()
    Pin.objects.bulk_create(Pin(match=match, series_id=each) for each in series)
    authors = _store_seats(match, archived.seats)
    _store_answers(match, archived, authors)
    changes = game.take_changes()
    for order in changes.orders.values():
        order.author = authors.get(order.author)
    store.save(match.pk, game, changes)
    store.save_log(match.pk, [(day, store.to_json(_by(each, authors))) for day, each in log])
    for also_store in ALSO_STORED:
        also_store(match, game)
    return match


def _store_seats(match: Match, archived: list[format.ArchivedSeat]) -> dict[int | None, int]:
    """Gives each seat's new id by its old one."""
    fields = (asdict(each) | {"id": None} for each in archived)
    seats = Seat.objects.bulk_create(Seat(match=match, **each) for each in fields)
    return {old.id: new.pk for old, new in zip(archived, seats, strict=True)}


def _store_answers(
    match: Match, archived: format.ArchivedMatch, ids: dict[int | None, int]
) -> None:
    Question.objects.bulk_create(
        Question(match=match, **asdict(each)) for each in archived.questions
    )
    answers = (asdict(each) | {"seat_id": ids[each.seat_id]} for each in archived.answers)
    Answer.objects.bulk_create(Answer(match=match, **each) for each in answers)


def _by(command: AnyCommand, authors: dict[int | None, int]) -> AnyCommand:
    author = getattr(command, "author", None)
    return command if author is None else replace(command, author=authors.get(author))
