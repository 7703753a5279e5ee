"""Form fields that read numbers and dates the way the page's language types them."""

from datetime import date
from decimal import Decimal
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from apps.accounts import formats


class NumberField(forms.DecimalField):
    """Cleans to a Decimal."""

    widget = forms.TextInput

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {"inputmode": "decimal", "autocomplete": "off"}

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, Decimal | int):
            return formats.number(value, self.decimal_places or len(str(value).partition(".")[2]))
        return value

    def to_python(self, value: Any) -> Decimal | None:  # type: ignore[override]
        if value is None or not str(value).strip():
            return None
        parsed = formats.parse_number(str(value))
        if parsed is None:
            example = {"example": formats.number("1234.56", 2)}
            raise ValidationError(_("Type a number such as %(example)s.") % example, "invalid")
        return parsed


class MoneyField(NumberField):
    """Cleans to reais."""

    def __init__(self, **options: Any) -> None:
        super().__init__(decimal_places=2, **options)


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")

    def to_python(self, value: Any) -> date | None:
        if isinstance(value, date) or not value:
            return value or None
        parsed = formats.parse_day(value)
        if parsed is None:
            raise ValidationError(_("Type a date as month/day/year."), "invalid")
        return parsed
