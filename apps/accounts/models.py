import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

SIGN_IN_LINK_LIFE = timedelta(hours=12)


class Token(models.Model):
    """A host's secret. Only its hash is stored."""

    class Use(models.TextChoices):
        API = "api", _("API")
        SIGN_IN = "sign_in", _("One-time sign-in link")

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens", verbose_name=_("host"))
    use = models.CharField(_("use"), max_length=7, choices=Use, default=Use.API)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.user} ({self.get_use_display()})"

    @classmethod
    def issue(cls, user: User, use: str = Use.API) -> str:
        secret = f"host_{secrets.token_urlsafe(32)}"
        cls.objects.create(user=user, use=use, digest=digest_of(secret))
        return secret

    @classmethod
    def find(cls, secret: str, use: str = Use.API) -> Token | None:
        found = cls.objects.select_related("user").filter(digest=digest_of(secret), use=use)
        return next((token for token in found if token.user.is_active), None)

    @classmethod
    def redeem(cls, secret: str) -> User | None:
        """The deletion decides, so of two who race for a link only one gets in."""
        token = cls.find(secret, cls.Use.SIGN_IN)
        if token and token.delete()[0] and timezone.now() - token.created_at < SIGN_IN_LINK_LIFE:
            return token.user
        return None


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Push(models.Model):
    """A message for ntfy. Sent ones stay for a day, to be counted against its limits."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        JOINED = "joined"  # Sent inside another.
        FAILED = "failed"

    server = models.CharField(max_length=200)
    topic = models.CharField(max_length=64)  # A secret: whoever knows it reads the messages.
    title = models.TextField()
    message = models.TextField()
    click = models.TextField(blank=True)
    status = models.CharField(max_length=7, choices=Status, default=Status.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    problem = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)  # Once sent, when that was.

    class Meta:
        indexes = [
            models.Index(fields=["status", "due_at"]),
            models.Index(fields=["topic", "status"]),
        ]

    def __str__(self) -> str:
        return self.title
