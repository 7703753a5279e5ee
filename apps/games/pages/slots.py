"""Where other modules add to the pages of a match. They call these when their app is ready."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from django import forms
from django.http import HttpRequest
from django.utils.functional import Promise

from apps.games.access import Viewer
from apps.games.models import Match

type Place = Literal[
    "head",  # Of every page of a match.
    "banner",  # Under the bar with the date, on every page of a match.
    "chart_tools",
    "ticket",  # Inside the ticket's form, under "More options".
    "panel",  # A tab under the chart, which needs a label.
    "lobby",  # Its side column. The lobby stays open after the start.
    "invite",  # For hosts: inside the invite's card.
    "console",  # For hosts: the lobby's main column.
    "results",
    "seat",
    "home",  # It has no viewer.
]


def anyone(viewer: Viewer) -> bool:
    return True


def seated(viewer: Viewer) -> bool:
    return viewer.seat is not None


def hosting(viewer: Viewer) -> bool:
    return viewer.is_host


def no_context(request: HttpRequest, viewer: Viewer) -> Mapping[str, Any]:
    return {}


@dataclass(frozen=True)
class Slot:
    template: str  # It sees the page's context, and its own.
    when: Callable[[Viewer], bool] = anyone
    context: Callable[[HttpRequest, Viewer], Mapping[str, Any]] = no_context
    label: str | Promise = ""
    order: int = 50


@dataclass(frozen=True)
class NavEntry:
    url_name: str  # Takes the match's id.
    label: str | Promise
    when: Callable[[Viewer], bool] = anyone
    order: int = 50


class Section(forms.Form):
    """A part of the new-match form. It needs a `prefix`, and the page's query can fill it in."""

    title: ClassVar[str | Promise]
    order: ClassVar[int] = 50
    folded: ClassVar[bool] = True
    template: ClassVar[str] = "kit/fields.html"  # It has `form`.

    def rules(self) -> dict[str, Any]:
        """What it adds to the `rules` of the API's new match."""
        return self.cleaned_data

    def adjust(self, body: dict[str, Any]) -> None:
        """May change anything else in that body, such as `start`."""

    def created(self, request: HttpRequest, match: Match) -> None:
        """Runs once the match exists."""


SLOTS: dict[Place, list[Slot]] = defaultdict(list)
NAV: list[NavEntry] = []
SECTIONS: list[type[Section]] = []


def add_slot(place: Place, template: str, **options: Any) -> None:
    SLOTS[place].append(Slot(template, **options))
    SLOTS[place].sort(key=lambda slot: slot.order)


def add_nav(url_name: str, label: str | Promise, **options: Any) -> None:
    NAV.append(NavEntry(url_name, label, **options))
    NAV.sort(key=lambda entry: entry.order)


def add_section(section: type[Section]) -> type[Section]:
    SECTIONS.append(section)
    SECTIONS.sort(key=lambda each: each.order)
    return section
