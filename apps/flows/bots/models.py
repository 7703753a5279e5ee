from django.contrib.auth.models import User
from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.games.models import Match, Seat


class Authored(models.Model):
    """A host's or a seat's."""

    host = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    seat = models.ForeignKey(Seat, models.CASCADE, null=True, related_name="+")
    name = models.CharField(_("name"), max_length=60)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name


class Strategy(Authored):
    code = models.TextField()


class Bot(models.Model):
    """A script or an outside program that plays a seat. Only the match's worker writes it."""

    class Status(models.TextChoices):
        ACTIVE = "active", pgettext_lazy("bot", "Playing")
        BENCHED = "benched", pgettext_lazy("bot", "Benched")
        FAILED = "failed", pgettext_lazy("bot", "Stopped by an error")
        STOPPED = "stopped", pgettext_lazy("bot", "Stopped")

    match = models.ForeignKey(Match, models.CASCADE, related_name="bots")
    seat = models.OneToOneField(Seat, models.CASCADE, related_name="+")
    is_rival = models.BooleanField(default=False)  # The host added it, seat and all.
    name = models.CharField(max_length=60)
    program = models.TextField()  # A script.Program, or empty for an outside program.
    status = models.CharField(max_length=7, choices=Status, default=Status.ACTIVE)
    acted_day = models.IntegerField(null=True)  # The last on which it did, counted from the first.
    missed_days = models.PositiveIntegerField(default=0)
    memory = models.TextField(default="{}")  # A pilot.Memory.

    def __str__(self) -> str:
        return self.name


class Backtest(Authored):
    class Status(models.TextChoices):
        QUEUED = "queued", pgettext_lazy("backtest", "Waiting")
        RUNNING = "running", pgettext_lazy("backtest", "Running")
        DONE = "done", pgettext_lazy("backtest", "Done")
        FAILED = "failed", pgettext_lazy("backtest", "Failed")
        CANCELLED = "cancelled", pgettext_lazy("backtest", "Cancelled")

    UNFINISHED = (Status.QUEUED, Status.RUNNING)

    # Whose market and rules it uses: an unlisted match of its own, or the one it was made in.
    match = models.ForeignKey(Match, models.CASCADE, related_name="backtests")
    created_at = models.DateTimeField(auto_now_add=True)
    program = models.TextField()
    start = models.DateField()
    end = models.DateField()
    held_out_from = models.DateField(null=True)  # Only a sweep has it.
    status = models.CharField(max_length=9, choices=Status, default=Status.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    heard_at = models.FloatField(default=0)  # Unix time of a runner's last sign of life.
    report = models.TextField(default="null")  # A shapes.Report.


class Variant(models.Model):
    """One choice of parameters in a sweep."""

    backtest = models.ForeignKey(Backtest, models.CASCADE, related_name="variants")
    params = models.TextField()
    claimed_at = models.FloatField(default=0)  # Unix time, renewed while it runs.
    result = models.TextField(blank=True)  # A shapes.Variant.

    def __str__(self) -> str:
        return self.params
