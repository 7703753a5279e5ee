"""The truth about matches. Only the worker that holds a match's lease writes these rows."""

import secrets
from functools import cached_property

import msgspec
from django.contrib.auth.models import User
from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.engine import records
from apps.engine.rules import Setup
from apps.market.models import Market, Series

CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # None that is mistaken for another.
CODE_LENGTH = 8
MAX_NICKNAME = 30
SEAT_TOKEN_PREFIX = "seat_"


def new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _letter in range(CODE_LENGTH))


def new_seat_token() -> str:
    return SEAT_TOKEN_PREFIX + secrets.token_urlsafe(24)


class Match(models.Model):
    class Status(models.TextChoices):
        LOBBY = "lobby", pgettext_lazy("match", "In the lobby")
        PAUSED = "paused", pgettext_lazy("match", "Paused")
        RUNNING = "running", pgettext_lazy("match", "Running")
        ENDED = "ended", pgettext_lazy("match", "Ended")

    host = models.ForeignKey(User, models.CASCADE, related_name="matches", verbose_name=_("host"))
    cohosts = models.ManyToManyField(User, related_name="cohosted", editable=False)
    name = models.CharField(_("name"), max_length=80)
    code = models.CharField(_("invite code"), max_length=CODE_LENGTH, unique=True, default=new_code)
    market = models.ForeignKey(
        Market, models.SET_NULL, null=True, related_name="matches", verbose_name=_("market")
    )
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    setup_json = models.TextField()  # Holds the seed and the true dates: never for a seat.
    rules_version = models.PositiveSmallIntegerField()
    options = models.JSONField(default=dict)  # By section: see options.py.
    listed = models.BooleanField(default=True)  # A backtest is not among its host's matches.
    data_revision = models.PositiveIntegerField(default=0)  # Rises when its data is appended to.

    status = models.CharField(_("status"), max_length=7, choices=Status, default=Status.LOBBY)
    today = models.DateField(_("today"))
    speed = models.FloatField(default=1)  # Days a second, when it runs.
    end_reason = models.CharField(max_length=9, blank=True)  # "completed" or "stopped".
    error = models.CharField(max_length=20, blank=True)  # Why it paused by itself.
    seq = models.BigIntegerField(default=0)  # The number of the last frame.
    wake_at = models.DateTimeField(null=True, db_index=True)  # A hook's next appointment.
    counters_json = models.TextField(default="{}")

    lease_owner = models.CharField(max_length=150, blank=True)  # A worker's inbox.
    lease_epoch = models.BigIntegerField(default=0)
    lease_expires = models.FloatField(default=0)  # Unix time.

    # Today's standings, packed like a DayClose.
    worths = models.BinaryField(default=b"")
    growths = models.BinaryField(default=b"")
    scores = models.BinaryField(default=b"")  # Empty when the return decides.

    class Meta:
        verbose_name = _("match")
        verbose_name_plural = _("matches")

    def __str__(self) -> str:
        return self.name

    @cached_property
    def setup(self) -> Setup:
        return msgspec.json.decode(self.setup_json, type=Setup)

    @property
    def topic(self) -> str:
        return f"match.{self.pk}"

    @property
    def has_ended(self) -> bool:
        return self.status == self.Status.ENDED


def part_of_match(related_name: str) -> models.ForeignKey[Match, Match]:
    """Each of these tables has an index that starts with the match."""
    return models.ForeignKey(
        Match, models.CASCADE, related_name=related_name, db_index=False, verbose_name=_("match")
    )


class Pin(models.Model):
    """A version of a series that a match began with, and keeps."""

    match = part_of_match("pins")
    series = models.ForeignKey(Series, models.PROTECT, related_name="pins")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["match", "series"], name="one_pin")]

    def __str__(self) -> str:
        return str(self.series)


class Seat(models.Model):
    """A person or a bot. Several seats may share one portfolio."""

    match = part_of_match("seats")
    nickname = models.CharField(_("nickname"), max_length=MAX_NICKNAME)
    portfolio = models.PositiveIntegerField(_("portfolio"))
    token = models.CharField(max_length=48, unique=True, default=new_seat_token, editable=False)
    late = models.BooleanField(_("joined late"), default=False)
    bot = models.BooleanField(_("bot"), default=False)
    removed = models.BooleanField(_("removed"), default=False)
    team = models.CharField(_("team"), max_length=MAX_NICKNAME, blank=True)
    ready_turn = models.PositiveIntegerField(default=0)  # The last turn that it was ready for.
    joined_at = models.DateTimeField(_("joined"), auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["match", "portfolio"])]
        verbose_name = _("seat")
        verbose_name_plural = _("seats")

    def __str__(self) -> str:
        return self.nickname


class Portfolio(models.Model):
    match = part_of_match("portfolios")
    number = models.PositiveIntegerField(_("number"))
    state = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["match", "number"], name="one_portfolio")]
        verbose_name = _("portfolio")
        verbose_name_plural = _("portfolios")

    def __str__(self) -> str:
        return f"#{self.number}"

    @cached_property
    def record(self) -> records.Portfolio:
        return msgspec.json.decode(self.state, type=records.Portfolio)


class Order(models.Model):
    match = part_of_match("orders")
    portfolio = models.PositiveIntegerField(_("portfolio"))
    number = models.BigIntegerField(_("number"))
    status = models.CharField(_("status"), max_length=12)
    state = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["match", "portfolio", "number"], name="one_order")
        ]
        indexes = [
            models.Index(
                fields=["match", "portfolio"], condition=models.Q(status="open"), name="open_orders"
            )
        ]
        verbose_name = _("order")
        verbose_name_plural = _("orders")

    def __str__(self) -> str:
        return f"#{self.number}"

    @cached_property
    def record(self) -> records.Order:
        return msgspec.json.decode(self.state, type=records.Order)


class Entry(models.Model):
    """The ledger. Its columns are the fields of the engine's Entry."""

    match = part_of_match("entries")
    number = models.BigIntegerField(_("number"))
    portfolio = models.PositiveIntegerField(_("portfolio"))
    date = models.DateField(_("date"))
    kind = models.CharField(_("kind"), max_length=32)
    amount_cents = models.BigIntegerField()
    symbol = models.CharField(_("symbol"), max_length=48)
    quantity = models.BigIntegerField(_("quantity"))
    price_micros = models.BigIntegerField()
    order = models.BigIntegerField(_("order"))
    spread_cents = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["match", "portfolio", "number"], name="one_entry")
        ]
        verbose_name = _("ledger entry")
        verbose_name_plural = _("ledger")

    def __str__(self) -> str:
        return f"#{self.number}"


class NoticeBundle(models.Model):
    """One portfolio's notices of one commit, and the numbers of the first and the last."""

    match = part_of_match("notices")
    portfolio = models.PositiveIntegerField(_("portfolio"))
    first = models.BigIntegerField()
    last = models.BigIntegerField()
    state = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["match", "portfolio", "last"], name="one_bundle")
        ]
        verbose_name = _("Notices")
        verbose_name_plural = _("Notices")

    def __str__(self) -> str:
        return f"#{self.first}–{self.last}"

    @cached_property
    def notices(self) -> list[records.Notice]:
        return msgspec.json.decode(self.state, type=list[records.Notice])


class DayClose(models.Model):
    """All net worths of a day that is over. Today's are on the match until then."""

    match = part_of_match("closes")
    date = models.DateField()
    worths = models.BinaryField()
    growths = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["match", "date"], name="one_close")]

    def __str__(self) -> str:
        return str(self.date)


class LoggedCommand(models.Model):
    """In order of id, these replay the match."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="commands")
    date = models.DateField()
    command = models.TextField()

    def __str__(self) -> str:
        return self.command


class Receipt(models.Model):
    """The first outcome of an idempotency key, stored with what it did."""

    match = part_of_match("receipts")
    key = models.CharField(max_length=64)
    fingerprint = models.CharField(max_length=32)
    outcome = models.BinaryField()
    stored_at = models.FloatField()  # Unix time.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["match", "key"], name="one_receipt")]

    def __str__(self) -> str:
        return self.key
