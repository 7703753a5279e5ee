"""Whose reports a viewer may read."""

from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.utils.translation import gettext as _

from apps.accounts.api import Problem
from apps.games.access import Viewer


def portfolio_for(viewer: Viewer, asked: int | None) -> int:
    """A host reads any. A seat reads its own alone, since reasons are written for the host."""
    own = viewer.seat.portfolio if viewer.seat else None
    number = own if asked is None else asked
    if number is None:
        raise Http404
    if number != own and not viewer.is_host:
        raise PermissionDenied(_("Only the host may do this."))
    if 8 * number >= len(viewer.match.worths):
        raise Http404
    return number


def require_ended(viewer: Viewer) -> None:
    if not viewer.match.has_ended:
        raise Problem("not_ended", _("This is available once the match has ended."))
