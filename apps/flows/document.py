"""A flow's text, in YAML or JSON, as plain data that remembers its lines.

Only JSON's kinds of value exist, so `no`, `2020-03-09` and `010` stay the text that was typed.
"""

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import yaml
from django.utils.translation import gettext as _

from apps.flows import limits
from apps.flows.values import as_text

type Place = tuple[str | int, ...]

WORDS = {"true": True, "false": False, "null": None, "none": None, "~": None, "": None}
INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,30})")
DECIMAL = re.compile(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]{1,30})?([eE][-+]?[0-9]{1,2})?")
# JSON writes an emoji as two halves, which YAML does not read.
JSON_ESCAPE = re.compile(r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)
# Text copied from a web page or a chat comes with no-break spaces, or inside a Markdown fence.
LINE_OPENING = re.compile(r"^[ \xa0-]*+(\w++:\xa0)?", re.MULTILINE)
FENCE = re.compile(r"^```\w*$", re.MULTILINE)


@dataclass(frozen=True)
class Mistake:
    line: int
    place: str
    message: str

    def __str__(self) -> str:
        where = _("Line %(line)d: %(message)s")
        said = f"{self.place}: {self.message}" if self.place else self.message
        return where % {"line": self.line, "message": said}


class Mistakes(Exception):
    def __init__(self, *found: Mistake) -> None:
        self.found = sorted(found, key=lambda each: each.line)[: limits.MISTAKES_SHOWN]
        super().__init__("\n".join(map(str, self.found)))


def refusal(line: int, message: str) -> Mistakes:
    return Mistakes(Mistake(line, "", message))


def check_length(source: str) -> None:
    if len(source) > limits.DOCUMENT_CHARS:
        raise refusal(1, _("A flow has at most %d characters.") % limits.DOCUMENT_CHARS)


class Parsed:
    def __init__(self, source: str) -> None:
        self.lines: dict[Place, int] = {(): 1}
        self.blocks: set[Place] = set()  # Texts written with `|`, which keep their own lines.
        check_length(source)
        try:
            self.events = yaml.parse(_for_yaml(source), yaml.CSafeLoader)
            self.data = self._only_document()
        except yaml.MarkedYAMLError as error:
            raise refusal(_line_of(error, source), _explained(error)) from None
        except yaml.YAMLError, UnicodeError:
            found = yaml.reader.Reader.NON_PRINTABLE.search(source)
            line = source.count("\n", 0, found.start() if found else 0) + 1
            raise refusal(line, _("There is a character here that is not text.")) from None

    def mistake(self, place: Place, message: str, line_within: int | None = None) -> Mistake:
        known = place
        while known not in self.lines:
            known = known[:-1]
        below = (line_within or 0) if place in self.blocks else 0
        name = ".".join(str(part + 1 if isinstance(part, int) else part) for part in place)
        return Mistake(self.lines[known] + below, name, message)

    def _only_document(self) -> Any:
        values = []
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                values.append(self._value(event, ()))
                if values[0] is None:
                    values.clear()
                elif len(values) > 1 and values.pop() is not None:
                    raise _at(event, _("A file holds one flow."))
        return values[0] if values else None

    def _value(self, event: Any, place: Place) -> Any:
        self.lines.setdefault(place, _line(event))
        if len(place) > limits.DOCUMENT_DEPTH:
            raise _at(event, _("This is nested over %d levels deep.") % limits.DOCUMENT_DEPTH)
        if isinstance(event, yaml.AliasEvent) or event.anchor or event.tag:
            raise _at(event, _("Put quotes around a text that starts with *, & or !."))
        if isinstance(event, yaml.ScalarEvent):
            if event.style == "|":
                self.blocks.add(place)
            return event.value if event.style else _scalar(event.value)
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(place)
        items: list[Any] = []
        while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
            items.append(self._value(item, (*place, len(items))))
        return items

    def _mapping(self, place: Place) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while not isinstance(key := next(self.events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise _at(key, _("A name is expected here. A placeholder is written ${name}."))
            if key.value in mapping:
                raise _at(key, _("“%s” appears twice.") % key.value)
            self.lines[(*place, key.value)] = _line(key)
            mapping[key.value] = self._value(next(self.events), (*place, key.value))
        return mapping


def _for_yaml(source: str) -> str:
    source = FENCE.sub("", source.removeprefix("\ufeff"))
    if source.lstrip().startswith("{"):
        source = JSON_ESCAPE.sub(_joined, source).replace("\t", " ")
    return LINE_OPENING.sub(lambda found: found[0].replace("\xa0", " "), source)


def _joined(escape: re.Match[str]) -> str:
    return escape[0] if len(escape[0]) == 2 else json.loads(f'"{escape[0]}"')


def _scalar(text: str) -> Any:
    if INTEGER.fullmatch(text):
        return int(text)
    if DECIMAL.fullmatch(text):
        return Decimal(text)
    return WORDS.get(text.lower(), text)


def _line(event: Any) -> int:
    return event.start_mark.line + 1


def _at(event: Any, message: str) -> Mistakes:
    return refusal(_line(event), message)


def _line_of(error: yaml.MarkedYAMLError, source: str) -> int:
    unclosed = "quoted" in (error.context or "") or "simple key" in (error.context or "")
    mark = error.context_mark if unclosed else error.problem_mark
    return min(mark.line if mark else 0, source.rstrip().count("\n")) + 1


def _explained(error: yaml.MarkedYAMLError) -> str:
    problem = error.problem or ""
    if "tab character" in problem or "cannot start any token" in problem:
        return _("Indent with spaces, not tabs, and quote a text that starts with a symbol.")
    if "mapping values are not allowed" in problem:
        return _("Check the indentation, and put quotes around a text that has “: ” in it.")
    if "nesting" in problem:
        return _("This is nested over %d levels deep.") % limits.DOCUMENT_DEPTH
    if "flow" in (error.context or ""):
        return _("A comma or a closing bracket is missing. Inside brackets, quote placeholders.")
    return _("This is not valid YAML (%s). Check the indentation and the quotes.") % problem


class Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = "|" if "\n" in text else None if _scalar(text) is text else '"'
        return self.represent_scalar(
            "tag:yaml.org,2002:str", text, '"' if "\xa0" in text else style
        )

    def represent_decimal(self, number: Decimal) -> yaml.ScalarNode:
        text = f"{number:f}"
        return self.represent_scalar(f"tag:yaml.org,2002:{'float' if '.' in text else 'int'}", text)


Dumper.add_representer(str, Dumper.represent_text)
Dumper.add_representer(Decimal, Dumper.represent_decimal)


def written(data: Any) -> str:
    check_length(as_text(data))
    return yaml.dump(data, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=100)
