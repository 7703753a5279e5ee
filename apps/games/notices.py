"""Notices are stored in bundles, one for each portfolio and commit: most are never read."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

import msgspec
from django.db.models import QuerySet

from apps.engine.records import Notice
from apps.games.database import insert
from apps.games.models import Match, NoticeBundle

_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder(list[Notice]).decode


def save(match_id: int, notices: Iterable[Notice]) -> None:
    bundles: dict[int, list[Notice]] = defaultdict(list)
    for notice in notices:
        bundles[notice.portfolio].append(notice)
    rows = [
        (match_id, portfolio, own[0].number, own[-1].number, _encode(own).decode())
        for portfolio, own in sorted(bundles.items())
    ]
    insert(NoticeBundle, ("match_id", "portfolio", "first", "last", "state"), rows)


def oldest(match: Match, portfolio: int, most: int, after: int | None = None) -> list[Notice]:
    after = after or 0
    rows = match.notices.filter(portfolio=portfolio, last__gt=after).order_by("last")[:most]
    found = (each for bundle in _unpacked(rows) for each in bundle if each.number > after)
    return list(islice(found, most))


def newest(match: Match, portfolio: int, most: int, before: int | None = None) -> list[Notice]:
    before = sys.maxsize if before is None else before
    rows = match.notices.filter(portfolio=portfolio, first__lt=before).order_by("-last")[:most]
    found = (each for bundle in _unpacked(rows) for each in bundle[::-1] if each.number < before)
    return list(islice(found, most))


def with_code(match: Match, portfolio: int, code: str) -> list[Notice]:
    """Oldest first."""
    rows = match.notices.filter(portfolio=portfolio, state__contains=f'"{code}"').order_by("last")
    return [each for bundle in _unpacked(rows) for each in bundle if each.code == code]


def _unpacked(rows: QuerySet[NoticeBundle]) -> Iterator[list[Notice]]:
    return map(_decode, rows.values_list("state", flat=True))
