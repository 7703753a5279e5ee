import hashlib
import secrets
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from apps.flows import limits, validation, vault
from apps.flows.bots import models as bot_models  # noqa: F401
from apps.flows.definition import Definition
from apps.flows.options import FlowOptions
from apps.flows.values import Invalid
from apps.games.access import Viewer, is_hosted_by
from apps.games.models import Match, Seat

UNFINISHED = models.Q(due_at__isnull=False)


@dataclass(frozen=True)
class Owner:
    """A host or a seat. A flow has its owner's rights, as they are when each step runs."""

    host_id: int | None = None
    seat_id: int | None = None

    @property
    def columns(self) -> dict[str, Any]:
        return {"host_id": self.host_id, "seat_id": self.seat_id}

    @property
    def name(self) -> str:
        return f"seat {self.seat_id}" if self.seat_id else f"host {self.host_id}"

    @property
    def allowance(self) -> limits.Allowance:
        return limits.SEAT if self.seat_id else limits.HOST

    def flows(self) -> models.QuerySet[Flow]:
        return Flow.objects.filter(**self.columns)

    def secrets(self) -> models.QuerySet[Secret]:
        return Secret.objects.filter(**self.columns)

    def seat(self) -> Seat:
        seats = Seat.objects.select_related("match").filter(pk=self.seat_id or 0, removed=False)
        if (seat := seats.first()) is None:
            raise Invalid(_("This flow's player has left the match."), "not_allowed")
        return seat

    def viewer(self, match_id: int | None) -> Viewer:
        if self.host_id is None:
            seat = self.seat()
            return Viewer(seat.match, seat)
        if match_id is None:
            raise Invalid(_("Say which match this flow is for, with “match: NUMBER”."), "no_match")
        match = Match.objects.filter(pk=match_id).first()
        if match is None or not is_hosted_by(match, self.host_id):
            raise Invalid(_("You host no match with the number %d.") % match_id, "no_match")
        return Viewer(match, host_id=self.host_id)

    def may_call_out(self) -> bool:
        return self.host_id is not None or FlowOptions.of(self.seat().match).outbound_http


class Owned(models.Model):
    host = models.ForeignKey(User, models.CASCADE, null=True, verbose_name=gettext_lazy("host"))
    seat = models.ForeignKey(Seat, models.CASCADE, null=True, verbose_name=gettext_lazy("seat"))

    class Meta:
        abstract = True

    @property
    def owner(self) -> Owner:
        return Owner(self.host_id, self.seat_id)


class Document(models.Model):
    """One version of a flow's text. It never changes, so every process may keep it in memory."""

    digest = models.CharField(max_length=64, primary_key=True)
    source = models.TextField()

    def __str__(self) -> str:
        return self.digest

    @classmethod
    def of(cls, source: str) -> Document:
        digest = hashlib.sha256(source.encode()).hexdigest()
        return cls.objects.get_or_create(digest=digest, defaults={"source": source})[0]


@lru_cache(maxsize=500)
def definition_of(digest: str) -> Definition:
    return validation.read(Document.objects.get(pk=digest).source)


def new_sealed_key() -> str:
    return vault.seal(f"flow_{secrets.token_urlsafe(32)}")


class Flow(Owned):
    slug = models.CharField(gettext_lazy("name"), max_length=60, unique=True)
    match = models.ForeignKey(
        Match, models.SET_NULL, null=True, related_name="flows", verbose_name=gettext_lazy("match")
    )
    document = models.ForeignKey(Document, models.PROTECT, related_name="flows")
    version = models.PositiveIntegerField(gettext_lazy("version"), default=1)
    language = models.CharField(max_length=10)  # Of its runs' messages.
    sealed_key = models.TextField(default=new_sealed_key, editable=False)
    listens = models.BooleanField(default=False)  # It is enabled, and has events.
    fires_at = models.FloatField(null=True, db_index=True)  # Unix time.
    skipped = models.BigIntegerField(default=0)  # Events and schedules that found it overloaded.
    saved_at = models.DateTimeField(gettext_lazy("saved"), auto_now=True)

    class Meta:
        verbose_name = gettext_lazy("flow")
        verbose_name_plural = gettext_lazy("flows")

    def __str__(self) -> str:
        return self.slug

    @cached_property
    def definition(self) -> Definition:
        return definition_of(self.document_id)

    @property
    def path(self) -> str:
        parts = [f"{{{each.name}}}/" for each in self.definition.inputs if each.source == "path"]
        return f"/flows/{self.definition.scope}/{self.slug}/{''.join(parts)}"

    @property
    def runs_a_minute(self) -> int:
        allowed = self.owner.allowance.runs_a_minute
        return min(self.definition.runs_a_minute or allowed, allowed)


class Secret(Owned):
    name = models.CharField(max_length=50)
    sealed = models.TextField(editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["host", "name"], name="one_secret_of_a_host"),
            models.UniqueConstraint(fields=["seat", "name"], name="one_secret_of_a_seat"),
        ]

    def __str__(self) -> str:
        return self.name


class Run(models.Model):
    """The truth about a run. A message on the bus only says "look at this row"."""

    class Status(models.TextChoices):
        RUNNING = "running", pgettext_lazy("run", "Running")
        WAITING = "waiting", pgettext_lazy("run", "Waiting")
        SUCCEEDED = "succeeded", pgettext_lazy("run", "Succeeded")
        FAILED = "failed", pgettext_lazy("run", "Failed")
        INTERRUPTED = "interrupted", pgettext_lazy("run", "Interrupted")

    id = models.CharField(max_length=32, primary_key=True)
    flow = models.ForeignKey(Flow, models.CASCADE, related_name="runs", db_index=False)
    # No constraint, which would need one more index on the busiest table.
    document = models.ForeignKey(
        Document, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    version = models.PositiveIntegerField(gettext_lazy("version"))
    parent = models.CharField(max_length=32, blank=True)
    trigger = models.CharField(max_length=20)
    fingerprint = models.CharField(max_length=32, blank=True)  # Of its inputs, if it has a key.
    reply_to = models.TextField(blank=True)  # The inboxes of the processes that hold its requests.
    status = models.CharField(gettext_lazy("status"), max_length=11, choices=Status)
    turn = models.PositiveIntegerField(default=0)  # Rises with each commit, which checks it.
    # Unix times. Until it ends, a run is sent to the bus again whenever it is overdue.
    created_at = models.FloatField()
    due_at = models.FloatField(null=True)
    finished_at = models.FloatField(null=True)
    state = models.BinaryField()  # Once it has ended, only the start of its inputs.
    log = models.BinaryField(default=b"")  # The latest records. Older ones are in `parts`.
    result = models.BinaryField(default=b"")

    owner: Owner | None = None  # Its flow's, once this process has needed it.

    class Meta:
        indexes = [
            models.Index(fields=["flow", "created_at", "trigger"], name="runs_of_a_flow"),
            models.Index(fields=["due_at", "flow"], condition=UNFINISHED, name="due_runs"),
            models.Index(fields=["flow", "due_at"], condition=UNFINISHED, name="unfinished_runs"),
        ]
        verbose_name = gettext_lazy("run")
        verbose_name_plural = gettext_lazy("runs")

    def __str__(self) -> str:
        return self.id

    @property
    def definition(self) -> Definition:
        return definition_of(self.document_id)

    @property
    def has_ended(self) -> bool:
        return self.finished_at is not None


@receiver(pre_delete, sender=Match)
def forget_its_runs(instance: Match, **_: Any) -> None:
    """A host's flow outlives its match, but its runs hold players' nicknames and reasons."""
    Run.objects.filter(flow__match=instance).only("id").delete()


class LogPart(models.Model):
    """Records moved out of a long run's row, so that each commit does not write them again."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="parts")
    log = models.BinaryField()

    def __str__(self) -> str:
        return str(self.run_id)
