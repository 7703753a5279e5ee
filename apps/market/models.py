from datetime import date, timedelta

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy

from apps.engine.history import AssetKind

PRACTICE = "practice"
RANKING_DAYS = timedelta(
    90
)  # The ready list is of what traded most in these days before the start.


class Market(models.Model):
    """A named set of series. The practice market has none: each match generates its own."""

    name = models.CharField(gettext_lazy("name"), max_length=60, unique=True)
    # The host who made it on a page. Every host may play it.
    owner = models.ForeignKey(User, models.SET_NULL, null=True, editable=False, related_name="+")
    # The dates that can be played. Empty until something tradable has two days of prices.
    first_day = models.DateField(gettext_lazy("First day"), null=True, editable=False)
    last_day = models.DateField(gettext_lazy("Last day"), null=True, editable=False)
    survivors_only = models.BooleanField(
        gettext_lazy("survivors only"), default=False, editable=False
    )
    updated_at = models.DateTimeField(gettext_lazy("updated at"), auto_now=True)
    revision = models.PositiveIntegerField(default=0, editable=False)
    renames = models.JSONField(default=list, editable=False)  # Pairs of tickers that a host joined.

    class Meta:
        ordering = ["name"]
        verbose_name = gettext_lazy("market")
        verbose_name_plural = gettext_lazy("markets")

    def __str__(self) -> str:
        return gettext("Practice market") if self.is_practice else self.name

    @property
    def is_practice(self) -> bool:
        return self.name == PRACTICE

    def may_be_changed_by(self, user: User) -> bool:
        return not self.is_practice and (user.is_superuser or self.owner_id == user.pk)


class Series(models.Model):
    """One version of one symbol, bond or rate. Its data never changes, so a match can pin it."""

    class Kind(models.TextChoices):
        ASSET = "asset", gettext_lazy("Asset")
        BOND = "bond", gettext_lazy("Bond")
        RATE = "rate", gettext_lazy("Rate")
        # What sources said of a ticker. Only imports read it.
        DOSSIER = "source", gettext_lazy("Dossier")

    # Set while this is the market's current version.
    market = models.ForeignKey(
        Market,
        models.SET_NULL,
        null=True,
        related_name="series",
        verbose_name=gettext_lazy("market"),
    )
    kind = models.CharField(gettext_lazy("kind"), max_length=6, choices=Kind)
    key = models.CharField(gettext_lazy("key"), max_length=40)
    first_day = models.DateField(gettext_lazy("First day"))
    last_day = models.DateField(gettext_lazy("Last day"))
    rows = models.PositiveIntegerField(gettext_lazy("rows"))
    about = models.JSONField(default=dict)  # Sources, gaps and findings: for hosts, not the engine.
    digest = models.CharField(max_length=64)
    touched_at = models.DateTimeField(auto_now_add=True)  # When it was made, or replaced.
    data = models.BinaryField()  # Last, so that SQLite reads the other columns without it.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["market", "kind", "key"], name="one_current_version")
        ]
        verbose_name = gettext_lazy("series")
        verbose_name_plural = gettext_lazy("stored series")

    def __str__(self) -> str:
        return self.key

    @property
    def is_tradable(self) -> bool:
        return self.kind == self.Kind.ASSET and self.about["type"] != AssetKind.INDEX


class Download(models.Model):
    """How far a market's download has come, so that the next one goes on from there."""

    class Status(models.TextChoices):
        RUNNING = "running"
        STOPPING = "stopping"
        ENDED = "ended"

    market = models.OneToOneField(Market, models.CASCADE, related_name="download")
    start = models.DateField()
    symbols = models.JSONField(default=list)  # As asked for. Empty: the ready list.
    ready_list = models.JSONField(default=list)
    fetched = models.JSONField(default=dict)  # First and last day, by service and symbol.
    status = models.CharField(max_length=8, choices=Status, default=Status.ENDED)
    progress = models.JSONField(default=list)
    alive_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.market)

    @property
    def history_start(self) -> date:
        return date((self.start - RANKING_DAYS).year, 1, 1)
