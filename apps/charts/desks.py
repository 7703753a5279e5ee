"""Making a desk and changing it: its settings, its watchlist and its members."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from apps.accounts.api import Problem
from apps.charts import present
from apps.charts.api.serializers import MOST_SYMBOLS
from apps.charts.models import Alert, Desk, Drawing, Listing, Member, Subscriber, new_secret
from apps.charts.stream.service import tell_of_change
from apps.games.database import writing
from apps.games.models import MAX_NICKNAME
from apps.games.nicknames import skeleton
from apps.market import feeds
from apps.realtime.notify import Event, expel, notify

MOST_DESKS, MOST_MEMBERS = 20, 200


def create(owner: User, **fields: Any) -> Desk:
    desk = Desk(owner=owner, **fields)
    starters = feeds.kind_of(desk.feed).starters
    with writing():
        if owner.desks.count() >= MOST_DESKS:
            raise Problem("too_many", _("A host has at most %d desks.") % MOST_DESKS)
        desk.save()
        desk.members.create(user=owner, nickname=owner.username[:MAX_NICKNAME])
        _watch(desk, starters)
    tell_of_change()
    return desk


def change(desk: Desk, **fields: Any) -> None:
    """The replay feed's companies are not real ones, so that watchlist is kept apart."""
    old, new = desk.feed, fields.get("feed", desk.feed)
    starters = feeds.kind_of(new).starters
    vars(desk).update(fields)
    with writing():
        desk.save(update_fields=fields)
        if new != old:
            desk.listings.update(anchor_time=0)  # Two feeds' closes may differ without a split.
        if new != old and feeds.REPLAY in (old, new):
            desk.listings.update(watched=False)
            _watch(desk, starters)
    _announce(desk)


def delete(desk: Desk) -> None:
    topic = desk.topic
    with writing():
        desk.delete()
    expel(topic)
    tell_of_change()


def watch(desk: Desk, symbols: Sequence[str]) -> None:
    with writing():
        _watch(desk, symbols)
        if desk.listings.filter(watched=True).count() > MOST_SYMBOLS:
            raise Problem("too_many", _("A watchlist has at most %d symbols.") % MOST_SYMBOLS)
    _announce(desk)


def unwatch(desk: Desk, symbol: str) -> None:
    """Its drawings and alerts stay, for when it is added again."""
    listing = desk.listings.filter(symbol=symbol)
    with writing():
        if any(kind.objects.filter(desk=desk, symbol=symbol).exists() for kind in (Alert, Drawing)):
            listing.update(watched=False)
        else:
            listing.delete()
    _announce(desk)


def join(desk: Desk, nickname: str, user: User | None) -> Member:
    with writing():
        list(Desk.objects.select_for_update().filter(pk=desk.pk))
        taken = [skeleton(each) for each in desk.members.values_list("nickname", flat=True)]
        if skeleton(nickname) in taken:
            raise Problem("nickname_taken", _("Someone at this desk has that nickname."))
        if len(taken) >= MOST_MEMBERS:
            raise Problem("too_many", _("A desk has at most %d members.") % MOST_MEMBERS)
        member = desk.members.create(nickname=nickname, user=user)
    _announce(desk)
    return member


def dismiss(member: Member, *, new_invite: bool) -> None:
    """What they shared stays, and what was private goes."""
    desk, key = member.desk, member.key
    with writing():
        Alert.objects.filter(desk=desk, audience=key).delete()
        Drawing.objects.filter(desk=desk, audience=key).delete()
        Subscriber.objects.filter(desk=desk, person=key).delete()
        member.delete()
        if new_invite:
            Desk.objects.filter(pk=desk.pk).update(invite=new_secret())
    expel(desk.topic, key)
    _announce(desk)


def _watch(desk: Desk, symbols: Sequence[str]) -> None:
    Listing.objects.bulk_create(
        [Listing(desk=desk, symbol=symbol) for symbol in symbols],
        update_conflicts=True,
        update_fields=["watched"],
        unique_fields=["desk", "symbol"],
    )


def _announce(desk: Desk) -> None:
    notify(Event(desk.topic, "desk"), present.desk(desk))
    tell_of_change()
