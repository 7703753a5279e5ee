"""formats.json has each case in Portuguese and in English. The browser tests read it too."""

import json
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from django.core.exceptions import ValidationError
from django.template import Context, Template
from django.utils import translation

from apps.accounts import formats
from apps.accounts.fields import DayField, MoneyField

CASES = json.loads(Path(__file__).with_name("formats.json").read_text(encoding="utf-8"))


def in_both(job):
    return [translation.override(language)(job)() for language in ("pt-br", "en")]


@pytest.mark.parametrize("case", CASES["written"], ids=str)
def test_each_language_writes_its_own_way(case):
    style, value, *expected = case
    assert in_both(lambda: formats.FORMATS[style](value)) == expected


@pytest.mark.parametrize("case", CASES["typed"], ids=str)
def test_a_number_is_read_only_as_the_language_types_it(case):
    typed, *expected = case
    assert in_both(lambda: formats.parse_number(typed)) == [
        each and Decimal(each) for each in expected
    ]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("2020-03-09", [date(2020, 3, 9)] * 2),
        ("9/3/2020", [date(2020, 3, 9), date(2020, 9, 3)]),
        ("31.01.2020", [date(2020, 1, 31), None]),
        ("9/3/20", [None, None]),
        ("2020-02-30", [None, None]),
    ],
)
def test_a_date_is_read_in_the_languages_order(typed, expected):
    assert in_both(lambda: formats.parse_day(typed)) == expected


@translation.override("pt-br")
def test_a_field_reads_back_what_it_shows_and_explains_a_mistake():
    field = MoneyField()
    assert field.clean(field.prepare_value(Decimal("100000.5"))) == Decimal("100000.50")
    with pytest.raises(ValidationError, match=r"1\.234,56"):
        field.clean("12.5")
    with pytest.raises(ValidationError, match="dia/mês/ano"):
        DayField().clean("ontem")


def test_a_bound_value_stays_text():
    page = Template('{% load pregao %}{% bind seat "nickname" %}')
    assert ">&lt;b&gt;</span>" in page.render(Context({"seat": {"nickname": "<b>"}}))
