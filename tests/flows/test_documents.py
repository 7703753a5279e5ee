"""Reading a flow's text: every mistake with its line, and never a crash."""

import json
import random
from contextlib import suppress
from decimal import Decimal

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.flows import library, limits
from apps.flows.document import Mistakes, Parsed, written
from apps.flows.models import Owner
from apps.flows.pages.diagram import diagram
from apps.flows.pages.examples import FOLDER
from apps.flows.steps import KINDS
from apps.flows.validation import FLOW, read

CLEAN = """\
slug: media
name: Ação 📈
steps:
  - type: script
    code: |
      a = 1
      a + 1
"""


def mistakes(source):
    with pytest.raises(Mistakes) as caught:
        library.check(Owner(host_id=1), source)
    return [(each.line, each.message) for each in caught.value.found]


def test_all_mistakes_are_told_at_once_with_their_lines():
    source = """\
slug: two words
scop: public
inputs:
  price: money
steps:
  - type: scrip
  - type: wait
    seconds: -1
  - type: http
    body:
      a: ${inputs.prise}
      b: ${item}
  - type: wait
    seconds: ${secrets.KEY}
"""
    expected = [
        (1, "Use up to 60 letters"),
        (2, "Did you mean “scope”?"),
        (4, "The choices are: text, integer"),
        (6, "Did you mean “script”?"),
        (8, "between 0 and 86400"),
        (9, "This is missing."),
        (11, "Did you mean “price”?"),
        (12, "“item” is not known here"),
        (14, "Only an http or a notify step"),
    ]
    for (line, message), (wanted_line, words) in zip(mistakes(source), expected, strict=True):
        assert (line, words in message) == (wanted_line, True), message


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("a + 1", "a +* 1", 7, "SyntaxError"),
        ("  - type", "\t- type", 4, "spaces, not tabs"),
        ("Ação", "Ação: PETR4", 2, "put quotes around"),
        ("Ação", '"Ação', 2, "the quotes"),
        ("Ação", "{{ inputs.a }}", 2, "${name}"),
        ("Ação", "*all", 2, "Put quotes around"),
        ("Ação", "\x07", 2, "not text"),
        ("name", "slug", 2, "appears twice"),
        ("name: Ação 📈", "scope: scheduler", 2, "go together"),
        ("name: Ação 📈", "schedule: {cron: 61 * * * *}", 2, "minute, hour"),
        ("name: Ação 📈", "schedule: {cron: 0 0 * * *, timezone: Rio}", 2, "time zone"),
        ("name: Ação 📈", "idempotency_key: always", 2, "from the inputs"),
        ("a + 1", "a\n---\nslug: b", 9, "one flow"),
        ("Ação 📈", "[" * 50_000, 2, "levels deep"),
        ("Ação", "x" * limits.DOCUMENT_CHARS, 1, "at most"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_names_its_line_and_cause(old, new, line, words):
    [(found_line, message)] = mistakes(CLEAN.replace(old, new, 1))[:1]
    assert (found_line, words in message) == (line, True), message


@pytest.mark.parametrize(
    "file",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        f"# Title\n\n---\n{CLEAN}\n\n---\n".encode(),
        CLEAN.replace("  ", "\xa0\xa0").replace(": ", ":\xa0").encode(),
        f"```yaml\n{CLEAN}```\n".encode(),
        CLEAN.replace("script", "Script").replace("media", "Media").encode(),
        json.dumps(yaml.safe_load(CLEAN), indent="\t").encode(),
        json.dumps(yaml.safe_load(CLEAN), separators=(",", ":")).encode(),
    ],
)
def test_a_file_as_people_save_it_is_the_same_flow(file):
    flow = read(library.tidied(library.decoded(file)))
    [step] = flow.steps()
    assert (flow.slug, flow.name, step.fields["code"]) == ("media", "Ação 📈", "a = 1\na + 1\n")


def test_yamls_surprises_stay_text():
    assert Parsed("[no, on, 010, 12:30, 2020-03-09, 0.10]").data == [
        *("no", "on", "010", "12:30", "2020-03-09"),
        Decimal("0.10"),
    ]


def test_code_in_json_may_look_like_any_other_value():
    steps = [{"type": "script", "code": code} for code in ("1", "True", "None", "[1]", "1.50")]
    flow = read(written({"slug": "a", "steps": steps}))
    assert [step.fields["code"] for step in flow.steps()] == ["1", "True", "None", "[1]", "1.50"]


def test_steps_are_limited_in_number_and_nesting():
    step = {"type": "wait", "seconds": 0}
    assert "at most 100 steps" in mistakes(written({"slug": "a", "steps": [step] * 101}))[0][1]
    for _ in range(limits.STEP_NESTING + 1):
        step = {"type": "for_each", "steps": [step]}
    assert "levels deep" in mistakes(written({"slug": "a", "steps": [step]}))[0][1]


TEXTS = st.text(st.characters(codec="utf-8"), max_size=20) | st.text(
    " \n\t\xa0#:-a1'\"", max_size=8
)
DATA = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(10**20), 10**20)
    | st.decimals(-9, 9, places=3)
    | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=300)
@given(DATA)
def test_json_survives_being_kept_as_yaml(data):
    assert Parsed(written({"a": data})).data == {"a": data}


SOURCES = [path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("*.yaml"))]
NAMES = [
    *FLOW,
    "on_error",
    *(name for kind in KINDS.values() for name in [*kind.fields, *kind.blocks]),
]
ODD = [
    None,
    True,
    -1,
    0,
    10**25,
    "",
    "${",
    "${}",
    "${steps.x.9}",
    "${previous}",
    [],
    [[]],
    {},
    *KINDS,
]


def bent(rng, data):
    """The same data with one part of it replaced or added."""
    if not isinstance(data, list | dict) or not data or rng.random() < 0.15:
        step = {"type": rng.choice(list(KINDS)), rng.choice(NAMES): rng.choice(ODD)}
        return rng.choice([*ODD, step, [step], {"a": [step]}])
    if isinstance(data, list):
        at = rng.randrange(len(data))
        return [*data[:at], bent(rng, data[at]), *data[at + 1 :]]
    name = rng.choice([*data, *data, rng.choice(NAMES)])
    return data | {name: bent(rng, data.get(name))}


def torn(rng, source):
    at = rng.randrange(len(source))
    scrap = rng.choice([*"\n\t :-[]{}\"'|>#&*!%?,\0\ud800\u2028", "\n  ", "${", "\\", ""])
    return source[:at] + scrap + source[at + rng.choice([0, 1, 9]) :]


@pytest.mark.django_db
@pytest.mark.parametrize("seed", range(4))
def test_any_document_is_a_flow_or_a_list_of_mistakes(seed):
    rng, accepted = random.Random(seed), 0
    for _ in range(250):
        source = rng.choice(SOURCES)
        for _ in range(rng.randint(1, 3)):
            with suppress(Mistakes):
                is_torn = rng.random() < 0.4
                source = torn(rng, source) if is_torn else written(bent(rng, Parsed(source).data))
        try:
            diagram(read(source))
            accepted += 1
            library.check(Owner(host_id=1), source)
        except Mistakes as error:
            lines = [each.line for each in error.found]
        else:
            continue
        assert lines, source
        assert 1 <= min(lines) <= max(lines) <= len(source.splitlines()) + 1, source
    assert 0 < accepted < 250
