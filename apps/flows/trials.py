"""An owner's own try of a flow, of any scope, with inputs that they typed."""

from typing import Any

from apps.flows import holding, inputs, library, orchestrator
from apps.flows.models import Document, Flow, Run
from apps.flows.values import plain
from apps.games.database import writing

DRAFT = 0  # The version of a text that was not saved.


def trial_run(flow: Flow, given: Any, key: str = "", draft: str | None = None) -> Run:
    """It is a real run: its orders are placed and its messages sent."""
    if draft is not None and library.tidied(draft) != flow.document.source:
        flow.definition = library.check(flow.owner, draft).definition
        with writing():
            flow.document, flow.version = Document.of(library.tidied(draft)), DRAFT
    typed = inputs.by_name(flow.definition.inputs, plain(given))
    holding.admit(flow)
    return orchestrator.new_run(flow, typed, "try", key and f"try {key}")
