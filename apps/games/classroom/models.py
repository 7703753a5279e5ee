"""What a class writes. All of it goes when its match is deleted."""

from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver

from apps.accounts import ntfy
from apps.games.classroom.options import MAX_QUESTION_CHARS
from apps.games.models import Match, Seat, part_of_match

MAX_MESSAGE_CHARS = 300
MAX_ANSWER_CHARS = 1000


class Message(models.Model):
    match = models.ForeignKey(Match, models.CASCADE, related_name="messages")
    seat = models.ForeignKey(Seat, models.CASCADE, null=True, related_name="+")  # None: a host.
    is_announcement = models.BooleanField(default=False)
    text = models.CharField(max_length=MAX_MESSAGE_CHARS)
    sent_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.text


class Question(models.Model):
    match = part_of_match("questions")
    number = models.PositiveIntegerField()
    date = models.DateField()
    text = models.CharField(max_length=MAX_QUESTION_CHARS)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["match", "number"], name="one_question")]

    def __str__(self) -> str:
        return self.text


class Answer(models.Model):
    match = part_of_match("answers")
    question = models.PositiveIntegerField()
    seat = models.ForeignKey(Seat, models.CASCADE, related_name="answers")
    date = models.DateField()  # The match's, which shows an answer that came with hindsight.
    text = models.CharField(max_length=MAX_ANSWER_CHARS)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["match", "question", "seat"], name="one_answer")
        ]

    def __str__(self) -> str:
        return self.text


class Reminder(models.Model):
    """Where a player wants to hear of turns."""

    seat = models.OneToOneField(Seat, models.CASCADE, related_name="reminder")
    address = models.CharField(max_length=200)
    language = models.CharField(max_length=10)

    def __str__(self) -> str:
        return str(self.seat)


@receiver(post_delete, sender=Reminder)
def forget_its_pushes(instance: Reminder, **_: Any) -> None:
    ntfy.forget(instance.address)


class Preset(models.Model):
    host = models.ForeignKey(User, models.CASCADE, related_name="presets")
    name = models.CharField(max_length=80)
    body = models.JSONField()  # What `POST matches/` takes.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["host", "name"], name="one_preset")]

    def __str__(self) -> str:
        return self.name
