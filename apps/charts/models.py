"""Desks, and what people leave on a chart, whether it is a desk's or a match's."""

import secrets
from typing import Any, Self

from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from apps.accounts import ntfy
from apps.charts.levels import DEFAULT_AVERAGES, DEFAULT_CLUSTER_PERCENT
from apps.games.models import MAX_NICKNAME, Match
from apps.market.feeds import REPLAY

EVERYONE = ""


def new_secret() -> str:
    return secrets.token_urlsafe(18)


def default_averages() -> list[int]:
    return list(DEFAULT_AVERAGES)


class Desk(models.Model):
    owner = models.ForeignKey(User, models.CASCADE, related_name="desks", verbose_name=_("host"))
    name = models.CharField(_("name"), max_length=80)
    feed = models.CharField(_("feed"), max_length=10, default=REPLAY)
    invite = models.CharField(max_length=24, unique=True, default=new_secret, editable=False)
    averages = models.JSONField(default=default_averages)
    cluster_percent = models.FloatField(default=DEFAULT_CLUSTER_PERCENT)

    class Meta:
        ordering = ["id"]
        verbose_name = _("desk")
        verbose_name_plural = _("desks")

    def __str__(self) -> str:
        return self.name

    @property
    def topic(self) -> str:
        return f"desk.{self.pk}"


class Member(models.Model):
    """Someone at a desk. Only a host has a user: the others have their personal link."""

    desk = models.ForeignKey(Desk, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="desk_memberships")
    nickname = models.CharField(_("nickname"), max_length=MAX_NICKNAME)
    secret = models.CharField(max_length=24, unique=True, default=new_secret, editable=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["desk", "user"], name="one_membership")]

    def __str__(self) -> str:
        return self.nickname

    @property
    def key(self) -> str:
        return f"member:{self.pk}"


class Listing(models.Model):
    """A symbol at a desk. It outlives its place in the watchlist, as its drawings do."""

    desk = models.ForeignKey(Desk, models.CASCADE, related_name="listings")
    symbol = models.CharField(max_length=48)
    watched = models.BooleanField(default=True)
    shares = models.FloatField(default=1)  # What one share has become, by splits.
    # One day's close as last seen. A feed that later tells another has adjusted it for a split.
    anchor_time = models.BigIntegerField(default=0)
    anchor_close = models.FloatField(default=0)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["desk", "symbol"], name="one_listing")]

    def __str__(self) -> str:
        return self.symbol


class OnBoard(models.Model):
    desk = models.ForeignKey(Desk, models.CASCADE, null=True, related_name="+")
    match = models.ForeignKey(Match, models.CASCADE, null=True, related_name="+")

    class Meta:
        abstract = True


class Mark(OnBoard):
    """Its prices are never rewritten: a split changes only what they are divided by."""

    symbol = models.CharField(_("symbol"), max_length=48)
    author = models.CharField(max_length=24)  # A person's key, such as "seat:3".
    author_name = models.CharField(_("author"), max_length=MAX_NICKNAME)
    audience = models.CharField(max_length=24, blank=True)  # A person's key, a team's, or nobody's.
    version = models.PositiveIntegerField(default=1)
    request_key = models.CharField(max_length=255, blank=True)
    price_micros = models.BigIntegerField(default=0)
    shares = models.FloatField(default=1)  # The symbol's, when the prices were given.
    text = models.TextField(_("text"), blank=True)

    class Meta:
        abstract = True

    def in_shares(self, micros: int, shares: float) -> int:
        return round(micros * self.shares / shares)

    def unchanged(self) -> models.QuerySet[Self]:
        """Its row, unless someone changed that since it was read."""
        return type(self)._default_manager.filter(pk=self.pk, version=self.version)


class Drawing(Mark):
    class Kind(models.TextChoices):
        LINE = "line"
        TREND = "trend"
        COMMENT = "comment"

    kind = models.CharField(_("kind"), max_length=7, choices=Kind)
    intraday = models.BooleanField(default=False)  # Its times are minutes, and not days.
    time = models.BigIntegerField(default=0)
    end_time = models.BigIntegerField(default=0)
    end_micros = models.BigIntegerField(default=0)

    class Meta:
        verbose_name = _("drawing")
        verbose_name_plural = _("drawings")

    def __str__(self) -> str:
        return f"{self.symbol} {self.kind}"


class Alert(Mark):
    class Kind(models.TextChoices):
        PRICE = "price"
        LINE = "line"
        AVERAGE = "average"
        CLUSTER = "cluster"

    class Direction(models.TextChoices):
        ABOVE = "above"
        BELOW = "below"
        CROSS = "cross"

    kind = models.CharField(_("kind"), max_length=7, choices=Kind, default=Kind.PRICE)
    direction = models.CharField(max_length=5, choices=Direction, default=Direction.CROSS)
    rising = models.BooleanField(null=True)  # Of a crossing: set once the price has been seen.
    line = models.ForeignKey(Drawing, models.CASCADE, null=True, related_name="alerts")
    period = models.PositiveSmallIntegerField(default=0)
    sees = models.JSONField(default=list)  # The audiences whose lines join its clusters.
    order = models.JSONField(null=True)  # A ticket, as priced when the alert was.
    pause = models.BooleanField(default=False)

    armed = models.BooleanField(_("armed"), default=True)
    fired_on = models.DateField(_("fired on"), null=True)
    fired_at = models.DateTimeField(null=True)  # Only on live prices.
    outcome = models.JSONField(default=dict)  # The level, the price, and what became of the order.

    class Meta:
        verbose_name = _("alert")
        verbose_name_plural = _("alerts")

    def __str__(self) -> str:
        return f"{self.symbol} {self.kind}"


class Subscriber(OnBoard):
    """Where one person wants the alerts that they can see."""

    person = models.CharField(max_length=24)
    address = models.CharField(max_length=200)
    language = models.CharField(max_length=10)

    def __str__(self) -> str:
        return self.person


@receiver(pre_delete, sender=Match)
def forget_its_players_pushes(instance: Match, **_: Any) -> None:
    for each in Subscriber.objects.filter(match=instance, person__startswith="seat:"):
        ntfy.forget(each.address)


class FeedLease(models.Model):
    feed = models.CharField(max_length=10, primary_key=True)
    owner = models.CharField(max_length=150, blank=True)
    expires = models.FloatField(default=0)  # Unix time.
    warned_of = models.FloatField(default=0)  # The end of the sign-in that was last announced.

    def __str__(self) -> str:
        return self.feed


class LiveMatch(models.Model):
    match = models.OneToOneField(Match, models.CASCADE, primary_key=True, related_name="live")
    feed = models.CharField(max_length=10)
    symbols = models.JSONField()

    def __str__(self) -> str:
        return self.feed


class LiveDay(models.Model):
    """What a live match has added to the history that it began with."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="live_days")
    date = models.DateField()
    session = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["match", "date"], name="one_live_day")]

    def __str__(self) -> str:
        return str(self.date)
