"""Checking, saving and deleting an owner's flows: the same from a page, the API or a command."""

import time
from collections.abc import Iterator

from django.db import IntegrityError
from django.db.models import F
from django.http import HttpResponse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from apps.accounts.api import Problem
from apps.flows import orchestrator
from apps.flows.definition import Definition
from apps.flows.document import Mistake, Mistakes, Parsed, refusal
from apps.flows.models import UNFINISHED, Document, Flow, Owner, new_sealed_key
from apps.flows.steps.script import syntax_error
from apps.flows.validation import Reader
from apps.flows.values import Invalid
from apps.games.database import writing


def decoded(file: bytes) -> str:
    """A file as an editor saved it."""
    if file[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return file.decode("utf-16", errors="replace")
    try:
        return file.decode("utf-8-sig")
    except UnicodeDecodeError:
        return file.decode("cp1252", errors="replace")


def tidied(source: str) -> str:
    return source.replace("\r\n", "\n").replace("\r", "\n")


def as_file(flow: Flow) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{flow.slug}.yaml"'}
    return HttpResponse(flow.document.source, "application/yaml; charset=utf-8", headers=headers)


def check(owner: Owner, source: str) -> Flow:
    """An unsaved flow, or Mistakes."""
    if "\0" in source:
        raise refusal(1, _("There is a character here that is not text."))
    parsed = Parsed(source)
    flow = Flow(**owner.columns)
    flow.definition = definition = Reader(parsed).flow()
    flow.slug = definition.slug
    flow.match_id = owner.seat().match_id if owner.seat_id else definition.match
    if found := [*_syntax_errors(definition, parsed), *_beyond_rights(flow, parsed)]:
        raise Mistakes(*found)
    return flow


def _syntax_errors(definition: Definition, parsed: Parsed) -> Iterator[Mistake]:
    for step in definition.steps():
        if (name := step.kind.code) and (error := syntax_error(step.fields[name])):
            yield parsed.mistake((*step.place, name), error.message, error.line)


def _beyond_rights(flow: Flow, parsed: Parsed) -> Iterator[Mistake]:
    definition = flow.definition
    try:
        if definition.match or set(definition.events) - {"alert_fired"}:
            flow.owner.viewer(definition.match)
    except Invalid as error:
        yield parsed.mistake(("match" if definition.match else "events",), str(error))
        return
    for step in definition.steps():
        try:
            if step.kind.permit:
                step.kind.permit(flow.owner, definition.match, step.fields)
        except Invalid as error:
            yield parsed.mistake(step.place, str(error))


def missing_secrets(flow: Flow) -> list[str]:
    wanted = {*flow.definition.secrets, *filter(None, [flow.definition.auth_secret])}
    return sorted(wanted - set(flow.owner.secrets().values_list("name", flat=True)))


def methods_of(flow: Flow) -> list[str]:
    """Its subflows may have changed since it was saved."""
    trades = flow.definition.subflows_decide_methods and _reaches_a_command(flow)
    return ["POST"] if trades else flow.definition.methods


def _reaches_a_command(flow: Flow) -> bool:
    seen, level = {flow.slug}, [flow]
    while level and not any(each.definition.has_step("command") for each in level):
        steps = (step for each in level for step in each.definition.steps())
        called = {step.fields["flow"] for step in steps if step.kind.name == "subflow"} - seen
        seen, level = seen | called, list(flow.owner.flows().filter(slug__in=called))
    return bool(level)


def save(owner: Owner, source: str, replacing: Flow | None = None) -> Flow:
    """Runs under way keep the version that they began with."""
    source = tidied(source)
    flow = check(owner, source)
    definition = flow.definition
    flow.language = translation.get_language() or ""
    flow.listens = definition.enabled and bool(definition.events)
    if definition.enabled and definition.schedule:
        flow.fires_at = definition.schedule.after(time.time())
    try:
        with writing():
            flow.document = Document.of(source)
            if replacing:
                _replace(replacing, flow)
            else:
                _add(flow)
    except IntegrityError:
        detail = _("There is already a flow “%s” on this server. Choose another slug.")
        raise Problem("slug_taken", detail % flow.slug) from None
    return Flow.objects.get(slug=flow.slug)


def _add(flow: Flow) -> None:
    if flow.owner.flows().count() >= (most := flow.owner.allowance.flows):
        raise Problem("too_many_flows", _("You may keep up to %d flows.") % most)
    flow.save()


def _replace(old: Flow, new: Flow) -> None:
    names = ("slug", "match_id", "document_id", "language", "listens", "fires_at")
    changed = Flow.objects.filter(pk=old.pk).exclude(document=new.document)
    changes = {name: getattr(new, name) for name in names}
    changed.update(**changes, version=F("version") + 1, saved_at=timezone.now())


def renew_key(flow: Flow) -> None:
    flow.sealed_key = new_sealed_key()
    with writing():
        flow.save(update_fields=["sealed_key"])


def delete(flow: Flow) -> None:
    for id in flow.runs.filter(UNFINISHED).values_list("id", flat=True):
        orchestrator.interrupt(id)
    with writing():
        Flow.objects.select_for_update().filter(pk=flow.pk).first()  # No run is added meanwhile.
        flow.runs.only("id").delete()
        flow.delete()
