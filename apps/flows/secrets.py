"""An owner's named secrets, which go in and never come back out."""

import json
from collections.abc import Collection
from typing import Any
from urllib.parse import quote, quote_plus, urlsplit

from django.utils.translation import gettext as _

from apps.flows import checks, limits, vault
from apps.flows.models import Owner
from apps.flows.values import Invalid
from apps.games.database import writing

KEPT_IN_A_URL = "!#$%&'()*+,/:;=?@[]"


def store(owner: Owner, name: Any, value: Any) -> None:
    name, value = checks.name(name), checks.short_text(limits.LONGEST_SECRET)(value).strip()
    if len(value) < limits.SHORTEST_SECRET:
        raise Invalid(_("A secret has at least %d characters.") % limits.SHORTEST_SECRET)
    with writing():
        if owner.secrets().exclude(name=name).count() >= limits.SECRETS:
            raise Invalid(_("You may keep up to %d secrets.") % limits.SECRETS)
        sealed = {"sealed": vault.seal(value)}
        owner.secrets().update_or_create(sealed, name=name, **owner.columns)


def read(owner: Owner, names: Collection[str]) -> dict[str, str]:
    return {each.name: vault.unseal(each.sealed) for each in owner.secrets().filter(name__in=names)}


def spellings(secrets: Collection[str]) -> list[str]:
    """The ways in which another site may repeat them, the longest first."""
    found = {secret.rstrip("/") or secret for secret in secrets} | set(secrets)
    for secret in secrets:
        escaped = json.dumps(secret)[1:-1]
        found |= {quote(secret, safe=""), quote_plus(secret), escaped, escaped.replace("/", r"\/")}
        found.add(quote(secret, safe=KEPT_IN_A_URL))
        if secret.startswith(("http://", "https://")) and "[" not in secret:
            found.add(_telling_part(secret))
    return sorted(found, key=len, reverse=True)


def _telling_part(address: str) -> str:
    """Some webhooks have their key in the path, and others in the host's name."""
    parts = urlsplit(address)
    return parts.path[1:] if len(parts.path) > 16 else parts.hostname or address
