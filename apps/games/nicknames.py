import unicodedata

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from apps.games.models import MAX_NICKNAME

JOINS_EMOJI = "\u200d"


def clean(typed: str) -> str:
    nickname = " ".join(unicodedata.normalize("NFC", typed).split())
    if len(nickname) > MAX_NICKNAME:
        message = _("A nickname has at most %(limit)d characters.")
        raise ValidationError(message % {"limit": MAX_NICKNAME})
    if not nickname.replace(JOINS_EMOJI, "").isprintable() or not skeleton(nickname):
        raise ValidationError(
            _("A nickname needs letters, digits or emoji, and nothing invisible.")
        )
    return nickname


def skeleton(nickname: str) -> str:
    """Two nicknames that differ only in case, accents or spaces would pass for each other."""
    letters = unicodedata.normalize("NFKD", nickname).casefold()
    return "".join(each for each in letters if unicodedata.category(each)[0] not in "MZC")
