from django.db import models
from django.utils.translation import gettext, gettext_lazy

PRACTICE = "practice"


class Market(models.Model):
    """A named set of series. The practice market has none: each match generates its own."""

    name = models.CharField(gettext_lazy("name"), max_length=60, unique=True)
    # The dates that can be played. Empty until something tradable has two days of prices.
    first_day = models.DateField(null=True, editable=False)
    last_day = models.DateField(null=True, editable=False)
    survivors_only = models.BooleanField(default=False, editable=False)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["name"]
        verbose_name = gettext_lazy("market")
        verbose_name_plural = gettext_lazy("markets")

    def __str__(self) -> str:
        return gettext("Practice market") if self.is_practice else self.name

    @property
    def is_practice(self) -> bool:
        return self.name == PRACTICE


class Series(models.Model):
    """One version of one symbol, bond or rate. Its data never changes, so a match can pin it."""

    class Kind(models.TextChoices):
        ASSET = "asset"
        BOND = "bond"
        RATE = "rate"
        EVENTS = "events"  # Listed for a symbol whose prices have not come yet.

    # Set while this is the market's current version.
    market = models.ForeignKey(Market, models.SET_NULL, null=True, related_name="series")
    kind = models.CharField(max_length=6, choices=Kind)
    key = models.CharField(max_length=40)
    first_day = models.DateField()
    last_day = models.DateField()
    rows = models.PositiveIntegerField()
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
