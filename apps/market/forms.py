import re
from collections.abc import Callable
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.fields import DayField
from apps.engine.history import AssetKind
from apps.market.findings import DataError
from apps.market.importing import check_name
from apps.market.quotes import Basis, Options
from apps.market.readers import MB
from apps.market.summary import BASIS_LABELS, KIND_LABELS
from apps.market.symbols import parse_renames, parse_symbols

MOST_UPLOAD_BYTES = 200 * MB
TOO_BIG = _("Up to 200 MB at a time. Send the files in parts, or zipped.")


class ParsedField(forms.CharField):
    """Read by the same function as the command's option."""

    def __init__(self, parse: Callable[[str], object], max_length: int = 4000, **more: Any) -> None:
        super().__init__(max_length=max_length, **more)
        self.parse = parse

    def clean(self, value: Any) -> object:
        try:
            return self.parse(super().clean(value))
        except DataError as error:
            raise ValidationError(str(error)) from None


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput({"data-most-bytes": MOST_UPLOAD_BYTES, "data-too-big": TOO_BIG})

    def clean(self, files: list[UploadedFile], initial: object = None) -> list[UploadedFile]:
        if not files:
            raise ValidationError(gettext("Choose at least one file."))
        if sum(file.size or 0 for file in files) > MOST_UPLOAD_BYTES:
            raise ValidationError(TOO_BIG)
        return files


def _choice(label: Any, choices: dict[Any, Any]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices={"": _("Detect")} | choices)


class DownloadForm(forms.Form):
    prefix = "download"
    start = DayField(label=_("First day to play"), required=False)
    symbols = ParsedField(
        parse_symbols,
        label=_("Symbols"),
        required=False,
        help_text=_("Such as PETR4 VALE3. Empty: what was most traded on the first day."),
    )
    market = ParsedField(check_name, label=_("Market"), max_length=60)


class ImportForm(forms.Form):
    uploads = FilesField(label=_("Drop files here, or choose them"))
    market = ParsedField(
        check_name,
        label=_("Market"),
        max_length=60,
        help_text=_("A new name, or one of your markets to add to."),
        widget=forms.TextInput({"list": "own-markets", "autocomplete": "off"}),
    )
    symbol = ParsedField(parse_symbols, label=_("Symbol"), required=False)
    prices = _choice(_("Prices are"), {b: BASIS_LABELS[b] for b in Basis if b != Basis.UNKNOWN})
    holds = _choice(_("Values are"), {"prices": _("Prices"), "dividends": _("Dividends")})
    decimal = _choice(_("Decimal mark"), {",": _("Comma (1.234,5)"), ".": _("Dot (1,234.5)")})
    dates = _choice(_("Date order"), {"dmy": _("Day first"), "mdy": _("Month first")})
    volume = _choice(_("Volume is in"), {"shares": _("Number of shares"), "reais": _("Reais")})
    type = _choice(_("Kind of asset"), KIND_LABELS)
    rename = ParsedField(parse_renames, label=_("Renamed tickers (OLD=NEW)"), required=False)

    def option_fields(self) -> list[forms.BoundField]:
        return self.visible_fields()[2:]

    def options(self) -> Options:
        given = self.cleaned_data
        return Options(
            symbols=given["symbol"],
            prices=Basis(given["prices"]) if given["prices"] else None,
            type=AssetKind(given["type"]) if given["type"] else None,
            renames=given["rename"],
            **{name: given[name] for name in ("holds", "decimal", "dates", "volume")},
        )

    def explain(self, error: DataError) -> tuple[str, str]:
        """The message with a field's label in place of the command's option, and that field."""
        asked = re.search(r"\(--(\w+)\)", message := str(error))
        if not asked or asked[1] not in self.fields:
            return message, ""
        return message.replace(asked[0], f"(“{self[asked[1]].label}”)"), asked[1]
