from django.contrib.auth.models import User
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.games.models import Match


class Season(models.Model):
    """A league's matches. Its standings are worked out from theirs, so it keeps no player."""

    host = models.ForeignKey(User, models.CASCADE, related_name="seasons", verbose_name=_("host"))
    name = models.CharField(_("name"), max_length=80)
    matches = models.ManyToManyField(Match, related_name="seasons", verbose_name=_("matches"))

    class Meta:
        verbose_name = _("season")
        verbose_name_plural = _("seasons")

    def __str__(self) -> str:
        return self.name
